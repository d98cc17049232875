"""Kernels for rows in order. Sequence s is the rows from `starts[s]` up to `starts[s + 1]`.

`transitions[i, j]` is the probability of state j after state i, and `initial` that of starting in
each. A kernel that returns a number gives the first row that no path can reach, or `POSSIBLE`.
"""

import numpy as np

from leastcost.engine.jit import leaf_helper, leaf_kernel

POSSIBLE = -1

# A term whose logarithm is this far below another's adds nothing to it in a float64.
_NEGLIGIBLE = -37.0
_ROWS_BETWEEN_RESETS = 64


@leaf_kernel
def marginals(
    beliefs: np.ndarray,
    starts: np.ndarray,
    initial: np.ndarray,
    transitions: np.ndarray,
    past_only: bool,
    ahead: np.ndarray,
) -> int:
    """Turn likelihoods of shape (rows, states) into each state's probability, in place.

    Each step is rescaled to sum to 1, which is safe if no transition is impossible. `ahead` is
    scratch space, one for each state.
    """
    n_states = len(initial)
    for sequence in range(len(starts) - 1):
        first, stop = starts[sequence], starts[sequence + 1]
        for row in range(first, stop):
            total = 0.0
            for state in range(n_states):
                prior = initial[state] if row == first else _next(beliefs, row, transitions, state)
                beliefs[row, state] *= prior
                total += beliefs[row, state]
            if not total > 0:
                return row
            for state in range(n_states):
                beliefs[row, state] /= total
        for row in range(first if past_only else stop - 1, first, -1):
            for state in range(n_states):
                ahead[state] = beliefs[row, state] / _next(beliefs, row, transitions, state)
            for state in range(n_states):
                support = 0.0
                for later in range(n_states):
                    support += transitions[state, later] * ahead[later]
                beliefs[row - 1, state] *= support
    return POSSIBLE


@leaf_kernel
def log_marginals(
    beliefs: np.ndarray,
    starts: np.ndarray,
    initial: np.ndarray,
    transitions: np.ndarray,
    past_only: bool,
    ahead: np.ndarray,
) -> int:
    """`marginals` with every probability as its logarithm.

    Where some transitions are impossible, a state far too unlikely for a float can still turn
    out to be the only one that explains later rows.
    """
    n_states = len(initial)
    for sequence in range(len(starts) - 1):
        first, stop = starts[sequence], starts[sequence + 1]
        for row in range(first, stop):
            total = -np.inf
            for state in range(n_states):
                if row == first:
                    beliefs[row, state] += initial[state]
                else:
                    beliefs[row, state] += _log_next(beliefs, row, transitions, state)
                total = _log_sum(total, beliefs[row, state])
            if total == -np.inf:
                return row
            for state in range(n_states):
                beliefs[row, state] -= total
        for row in range(first if past_only else stop - 1, first, -1):
            for state in range(n_states):
                ahead[state] = beliefs[row, state]
                if ahead[state] > -np.inf:
                    ahead[state] -= _log_next(beliefs, row, transitions, state)
            for state in range(n_states):
                support = -np.inf
                for later in range(n_states):
                    support = _log_sum(support, transitions[state, later] + ahead[later])
                beliefs[row - 1, state] += support
    return POSSIBLE


@leaf_kernel
def least_path(
    costs: np.ndarray,
    starts: np.ndarray,
    initial: np.ndarray,
    steps: np.ndarray,
    came_from: np.ndarray,
    path: np.ndarray,
) -> int:
    """Viterbi's algorithm on costs of shape (rows, states). Among equals, a path stays put.

    `steps[i, j]` is the cost of going from i to j, and `initial` that of starting in each. `costs`
    is left holding the cost of the cheapest path that ends in each state, up to a constant in
    each row. `came_from` is scratch space of the same shape.
    """
    n_states = len(initial)
    for sequence in range(len(starts) - 1):
        first, stop = starts[sequence], starts[sequence + 1]
        for state in range(n_states):
            costs[first, state] += initial[state]
        for row in range(np.uint64(first + 1), np.uint64(stop)):  # Unsigned indices are faster.
            before = row - np.uint64(1)
            for state in range(n_states):
                best, least = state, costs[before, state] + steps[state, state]
                for earlier in range(n_states):
                    total = costs[before, earlier] + steps[earlier, state]
                    best = earlier if total < least else best
                    least = min(least, total)
                costs[row, state] += least
                came_from[row, state] = best
            if row % np.uint64(_ROWS_BETWEEN_RESETS) == 0:
                _take_off_least(costs[row])
        taken = _least_position(costs[stop - 1])
        if costs[stop - 1, taken] == np.inf:
            while costs[first, _least_position(costs[first])] < np.inf:
                first += 1
            return first
        for row in range(stop - 1, first - 1, -1):
            path[row] = taken
            taken = came_from[row, taken]
    return POSSIBLE


@leaf_kernel
def follow(totals: np.ndarray, starts: np.ndarray, steps: np.ndarray, path: np.ndarray) -> None:
    """Go forward, taking the state of least total plus the step to it. Among equals, stay put."""
    for sequence in range(len(starts) - 1):
        path[starts[sequence]] = _least_position(totals[starts[sequence]])
        for row in range(starts[sequence] + 1, starts[sequence + 1]):
            best = taken = path[row - 1]
            for state in range(totals.shape[1]):
                if (
                    totals[row, state] + steps[taken, state]
                    < totals[row, best] + steps[taken, best]
                ):
                    best = state
            path[row] = best


@leaf_helper
def _least_position(values: np.ndarray) -> int:
    best = 0
    for position in range(len(values)):
        if values[position] < values[best]:
            best = position
    return best


@leaf_helper
def _take_off_least(totals: np.ndarray) -> None:
    """Totals that grew over a long sequence would lose the digits that tell them apart."""
    least = totals[_least_position(totals)]
    if least < np.inf:
        for state in range(len(totals)):
            totals[state] -= least


@leaf_helper
def _next(beliefs: np.ndarray, row: int, transitions: np.ndarray, state: int) -> float:
    """A state's probability in `row`, judged from the row before."""
    total = 0.0
    for earlier in range(len(transitions)):
        total += beliefs[row - 1, earlier] * transitions[earlier, state]
    return total


@leaf_helper
def _log_sum(first: float, second: float) -> float:
    """log(exp(first) + exp(second))."""
    larger = max(first, second)
    gap = min(first, second) - larger
    return larger + np.log(1.0 + np.exp(gap)) if gap > _NEGLIGIBLE else larger


@leaf_helper
def _log_next(beliefs: np.ndarray, row: int, transitions: np.ndarray, state: int) -> float:
    total = -np.inf
    for earlier in range(len(transitions)):
        total = _log_sum(total, beliefs[row - 1, earlier] + transitions[earlier, state])
    return total
