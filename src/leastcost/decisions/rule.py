"""The Bayes rule: take the action of least expected cost."""

import numpy as np

from leastcost.costs.arrays import of_rows
from leastcost.engine.threads import row_blocks

# Expected costs that differ by less than this share of their terms' size are a tie.
TIE_SHARE = 1e-12
# Small enough for a block's temporary arrays to stay in the processor's cache.
_BLOCK_CELLS = 32_768


def expected_costs(probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The expected cost of each action, as (rows, actions).

    `probabilities` is (rows, outcomes) and `costs` is (rows or 1, outcomes, actions). Actions
    that tie for the least but for rounding come out exactly equal, so that `argmin` gives the
    one listed first.
    """
    expected = np.empty((len(probabilities), costs.shape[2]))
    for rows in row_blocks(len(expected), max(1, _BLOCK_CELLS // costs.shape[2])):
        block = np.ascontiguousarray(of_rows(costs, rows).transpose(1, 2, 0))
        chances = np.ascontiguousarray(probabilities[rows].T)
        values = _weighted_sums(chances, block)
        sizes = _weighted_sums(chances, np.abs(block)) if block.min() < 0 else values
        error = TIE_SHARE * sizes
        tied = values - error <= (values + error).min(axis=0)
        expected[rows] = np.where(tied, values.min(axis=0), values).T
    return expected


def _weighted_sums(probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """As (actions, rows). Rows come last in all three, since NumPy is slow along a short axis.

    A matrix product would round a row differently from one batch to the next.
    """
    sums = np.zeros((costs.shape[1], probabilities.shape[1]))
    for cost, chance in zip(costs, probabilities, strict=True):
        sums += cost * chance
    # An action that always costs 4 must not come out at 3.9999999999999996.
    return np.where((costs == costs[0]).all(axis=0), costs[0], sums)
