"""Nearest neighbours on mixed columns (Aha, Kibler and Albert, 1991)."""

import numpy as np

from leastcost.engine.threads import one_blas_thread, parallel_map, row_blocks
from leastcost.errors import require_choice, require_number
from leastcost.learners.base import Learner, with_weight
from leastcost.learners.classics.cases import Cases
from leastcost.learners.classics.counting import parameter_bits
from leastcost.modelfile import check_array, stored
from leastcost.tables.schema import Features

# In training ranges. Keeps the square of a wild value within float32.
_FARTHEST = 1e9
_QUERIES_AT_ONCE = 1024


@stored("nearest-neighbors")
class NearestNeighbors(Learner):
    """The vote of the `n_neighbors` nearest training rows, and of all that tie with the last.

    Numbers are scaled by their training range, and categories differ by 0 or 1. A gap is as far
    from a value as that range allows. `weights` is "uniform", or "distance" to weigh each vote
    by the inverse of its distance. Every class also gets 1/rows of a vote.

    The model, and so its file, holds the training rows.
    """

    lows_: np.ndarray
    highs_: np.ndarray
    cases_: Cases

    def __init__(
        self, n_neighbors: int = 5, *, weights: str = "uniform", n_jobs: int | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.n_jobs = n_jobs

    def _check_settings(self) -> None:
        require_number("n_neighbors", self.n_neighbors, 1, whole=True)
        require_choice("weights", self.weights, ("uniform", "distance"))

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._check_settings()
        features, y, weights = with_weight(features, y, weights)
        numbers = features.columns[features.n_levels == 0]
        self.lows_ = np.nan_to_num(np.fmin.reduce(numbers, axis=1))
        self.highs_ = np.nan_to_num(np.fmax.reduce(numbers, axis=1))
        self.cases_ = Cases.merged(self._rows(features), len(numbers), y, weights / weights.mean())

    def _rows(self, features: Features) -> np.ndarray:
        """Scaled numbers and then category codes, of shape (rows, features)."""
        columns = features.columns[np.argsort(features.n_levels > 0, kind="stable")]
        numbers = columns[: len(self.lows_)]
        half_ranges = self.highs_ / 2 - self.lows_ / 2  # A whole range could overflow.
        with np.errstate(over="ignore"):
            numbers /= 2
            numbers -= self.lows_[:, None] / 2
            numbers /= np.where(half_ranges > 0, half_ranges, np.inf)[:, None]
        np.clip(numbers, -_FARTHEST, _FARTHEST, out=numbers)
        return np.ascontiguousarray(columns.T)

    def _predict_proba(self, features: Features) -> np.ndarray:
        self._check_settings()
        queries, n_rows = self._rows(features), int(self.cases_.copies.sum())
        k, by_distance = min(int(self.n_neighbors), n_rows), self.weights == "distance"
        votes = np.zeros((len(queries), len(self.classes_)))

        def vote(rows: slice) -> None:
            votes[rows] = self.cases_.votes(queries[rows], k, by_distance, votes.shape[1])

        blocks = row_blocks(len(queries), _QUERIES_AT_ONCE)
        with one_blas_thread():
            parallel_map(vote, blocks, self.n_jobs, "Finding neighbours")
        votes += 1 / n_rows
        return votes / votes.sum(axis=1, keepdims=True)

    def description_bits(self) -> float:
        """The bits that state the stored rows and their labels."""
        self._require_fitted()
        n_levels, n_cases = self.schema_.n_levels, len(self.cases_.rows)
        categories = np.log2([*n_levels[n_levels > 0], len(self.classes_)]).sum()
        return float(n_cases * (categories + parameter_bits(len(self.lows_), n_cases)))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        n_levels = self.schema_.n_levels
        self.cases_.check_against(n_levels, len(self.classes_))
        check_array(self.lows_, np.float64, (self.cases_.n_numbers,))
        check_array(self.highs_, np.float64, (self.cases_.n_numbers,))
