"""Multivariate splits: each node's linear discriminant competes as one more feature."""

import numpy as np

from leastcost.engine.trees.layout import Ranked
from leastcost.engine.trees.tasks import TASKS, Work
from leastcost.learners.trees.ranking import rank_numbers

_RIDGE = 0.01
_LARGEST = 1e150  # The square of a larger number would overflow.
# With fewer rows than this for each feature, a plane separates them by chance.
_ROWS_PER_FEATURE = 2


class Projector:
    """Keeps a last column in `table`, and fills it afresh for the rows of each node.

    It is tried last, so it wins only where it beats every single feature.
    """

    def __init__(self, table: Ranked, y: np.ndarray, weights: np.ndarray, n_classes: int) -> None:
        self.y, self.n_classes = y, n_classes
        self.n_features, n_rows = table.columns.shape
        too_large = (np.abs(table.columns) > _LARGEST).any(axis=1)
        self.numeric = np.flatnonzero(~table.nominal & ~too_large)
        values, weights = table.columns[self.numeric].T, weights / weights.sum()
        known = ~np.isnan(values)
        known_weight = np.maximum(weights @ known, 1e-300)
        self.means = weights @ np.where(known, values, 0) / known_weight
        distances = np.where(known, values - self.means, 0)
        spreads = np.sqrt(weights @ distances**2 / known_weight)
        self.scales = 1 / np.where(spreads > 1e-12 * np.abs(self.means), spreads, np.inf)
        self.standardised = distances * self.scales
        self.table = Ranked(
            np.vstack([table.columns, np.zeros(n_rows)]),
            np.vstack([table.ranks, np.zeros(n_rows, np.uint32)]),
            np.append(table.n_values, n_rows),
            np.append(table.nominal, False),
            np.append(table.has_gaps, False),
        )
        self.direction = np.zeros(len(self.numeric))
        self.chosen: dict[int, np.ndarray] = {}

    def aim(self, work: Work) -> int:
        """Project the rows of the next task, and give its node."""
        task = work.tasks[work.used[TASKS] - 1]
        own, gaps = slice(task["start"], task["stop"]), slice(task["gap_start"], task["gap_stop"])
        rows = np.concatenate([work.rows[own], work.rows[gaps]])
        weights = np.concatenate([work.weights[own], work.weights[gaps] * task["share"]])
        values, y = self.standardised[rows], self.y[rows]
        enough = len(self.numeric) > 1 and weights.sum() > _ROWS_PER_FEATURE * len(self.numeric)
        self.table.ranks[-1, rows] = 0
        if enough and y.min() < y.max():
            self.direction = discriminant(values, self._responses(y, weights), weights)
            # Rounded, so that no threshold falls between sums that differ only by their rounding.
            projected = (values * self.direction).sum(axis=1).round(9)
            self.table.columns[-1, rows] = projected
            self.table.ranks[-1, rows] = rank_numbers(projected)[0]
        return int(task["node"])

    def keep_if_chosen(self, node: int, nodes: np.ndarray) -> None:
        if nodes["feature"][node] == self.n_features:
            self.chosen[node] = self.direction * self.scales

    def finish(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Number the nodes' directions in place, and give the centres and those directions."""
        centres = np.zeros(self.n_features)
        centres[self.numeric] = self.means
        directions = np.zeros((len(self.chosen), self.n_features))
        for position, (node, direction) in enumerate(self.chosen.items()):
            directions[position, self.numeric] = direction
            nodes["feature"][node] = self.n_features + position
        return centres, directions

    def _responses(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if not self.n_classes:
            return (y - y.mean())[:, None] / np.ptp(y)
        counts = np.bincount(y, weights)
        present = np.flatnonzero(counts)
        return (y[:, None] == present) / np.sqrt(counts[present])


def discriminant(values: np.ndarray, responses: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The unit direction that best explains the responses.

    For class indicators, each over the root of its class's weight, this is Fisher's first
    discriminant. For one numeric response it is the least-squares fit.
    """
    shares = weights / weights.sum()
    centred = values - shares @ values
    weighted = centred.T * shares
    covariance, between = weighted @ centred, weighted @ responses
    ridge = _RIDGE * covariance.diagonal() + 1e-9
    slopes = np.linalg.solve(covariance + np.diag(ridge), between)
    direction = slopes @ np.linalg.eigh(between.T @ slopes)[1][:, -1]
    length = np.linalg.norm(direction) * np.sign(direction[np.abs(direction).argmax()])
    return direction / length if length else direction
