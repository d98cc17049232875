"""Rows that would decide alike, summed into bins, so that a page can move several costs at once."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from leastcost.report.evidence import FEWEST_ROWS, Evidence
from leastcost.report.levers import Lever

_ROWS_PER_BIN_SAMPLED = 2 * FEWEST_ROWS


class Bins(NamedTuple):
    """The bins of the rows that got one `action`. The first axis of each array is the bin.

    `gaps` is how much dearer each action is expected to be, and `shares` is each lever's part of
    its own action's expected cost; both are in a unit of the bin's own. `counts` holds the cases
    of each outcome, and `money` what each action would cost them, as (bins, outcomes, actions).
    """

    action: int
    rows: np.ndarray
    gaps: np.ndarray
    shares: np.ndarray
    counts: np.ndarray
    money: np.ndarray


def bins_of(evidence: Evidence, levers: Sequence[Lever], most: int) -> list[Bins]:
    """At most `most` bins. An action with too few rows to fill one has none, and its rows stay."""
    expected, taken = evidence.decisions.expected, evidence.decisions.actions
    assert expected is not None
    shares = [lever.share_of(evidence) for lever in levers]
    filled = np.flatnonzero(np.bincount(taken) >= FEWEST_ROWS).tolist()
    found = []
    for action in filled:
        rows = np.flatnonzero(taken == action)
        own = expected.take(rows, axis=0).T
        terms = np.array([*(own - own[action]), *(share[rows] for share in shares)])
        # A decision depends on the terms' proportions alone.
        terms /= reduce(np.add, map(np.abs, terms)).clip(np.finfo(float).tiny)
        found.append(_summed(evidence, action, rows, terms, _alike(terms, most // len(filled))))
    return found


def _alike(terms: np.ndarray, most: int) -> np.ndarray:
    """Each row's bin: its leaf in a tree that predicts the terms from themselves."""
    from sklearn.tree import DecisionTreeRegressor

    # Sliders multiply, so small terms need finer bins than large ones.
    points = np.cbrt(terms.T.astype(np.float32, order="C"))
    sample = points[:: max(1, len(points) // (most * _ROWS_PER_BIN_SAMPLED))]
    tree = DecisionTreeRegressor(max_leaf_nodes=most, min_samples_leaf=FEWEST_ROWS, random_state=0)
    leaves = tree.fit(sample, sample).apply(points)
    return (np.cumsum(np.bincount(leaves) > 0) - 1)[leaves]


def _summed(
    evidence: Evidence, action: int, rows: np.ndarray, terms: np.ndarray, bins: np.ndarray
) -> Bins:
    n_outcomes, n_actions = evidence.shape
    sizes = np.bincount(bins)
    means = np.array([np.bincount(bins, term) / sizes for term in terms]).T
    cells = bins * n_outcomes + evidence.cases.outcomes[rows]
    counts, *money = (
        np.bincount(cells, amounts[rows], len(sizes) * n_outcomes).reshape(-1, n_outcomes)
        for amounts in (evidence.weights, *evidence.stakes)
    )
    gaps, shares = np.hsplit(means, [n_actions])
    return Bins(action, sizes, gaps, shares, counts, np.stack(money, axis=-1))
