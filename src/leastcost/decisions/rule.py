"""The Bayes rule: take the action of least expected cost."""

import numpy as np

from leastcost.engine.threads import row_blocks

# Expected costs that differ by less than this share of their terms' size are a tie.
_ROUNDING = 1e-12
# Small enough for a block's temporary arrays to stay in the processor's cache.
_BLOCK_ROWS = 8_192


def expected_costs(probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The expected cost of each action, as (rows, actions).

    `probabilities` is (rows, outcomes) and `costs` is (rows or 1, outcomes, actions). Actions
    that tie for the least but for rounding come out exactly equal, so that `argmin` gives the
    one listed first.
    """
    expected = np.empty((len(probabilities), costs.shape[2]))
    for rows in row_blocks(len(expected), _BLOCK_ROWS):
        block = costs[rows] if len(costs) > 1 else costs
        values = _weighted_sums(probabilities[rows], block)
        error = _ROUNDING * _weighted_sums(probabilities[rows], np.abs(block))
        tied = values - error <= (values + error).min(axis=0)
        expected[rows] = np.where(tied, values.min(axis=0), values).T
    return expected


def _weighted_sums(probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """As (actions, rows), since NumPy is slow along a short last axis.

    A matrix product would round a row differently from one batch to the next.
    """
    sums = np.zeros((costs.shape[2], len(probabilities)))
    for outcome in range(costs.shape[1]):
        sums += costs[:, outcome].T * probabilities[:, outcome]
    return sums
