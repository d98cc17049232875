"""Kernels for rows in order. Sequence s is the rows from `starts[s]` up to `starts[s + 1]`.

`transitions[i, j]` is the probability of state j after state i, and `initial` that of starting in
each. A kernel that returns a number gives the first row that no path can reach, or `POSSIBLE`.
"""

import numpy as np

from leastcost.engine.jit import leaf_helper, leaf_kernel

POSSIBLE = -1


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
                total = np.logaddexp(total, beliefs[row, state])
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
                    support = np.logaddexp(support, transitions[state, later] + ahead[later])
                beliefs[row - 1, state] += support
    return POSSIBLE


@leaf_kernel
def accumulate(
    costs: np.ndarray, starts: np.ndarray, initial: np.ndarray, steps: np.ndarray
) -> int:
    """Turn each row's costs into those of the cheapest path that ends there, in place.

    `steps[i, j]` is the cost of going from i to j, and `initial` that of starting in each. The
    least is taken off in each row, which keeps precision over long sequences.
    """
    n_states = len(initial)
    for sequence in range(len(starts) - 1):
        for row in range(starts[sequence], starts[sequence + 1]):
            least = np.inf
            for state in range(n_states):
                way_in = initial[state]
                if row > starts[sequence]:
                    way_in = np.inf
                    for earlier in range(n_states):
                        way_in = min(way_in, costs[row - 1, earlier] + steps[earlier, state])
                costs[row, state] += way_in
                least = min(least, costs[row, state])
            if least == np.inf:
                return row
            for state in range(n_states):
                costs[row, state] -= least
    return POSSIBLE


@leaf_kernel
def trace(
    totals: np.ndarray, starts: np.ndarray, steps: np.ndarray, direction: int, path: np.ndarray
) -> None:
    """Walk each sequence, taking the state of least total plus step from the one just taken.

    Backwards (a `direction` of -1, with `steps` transposed) this recovers the cheapest path.
    """
    for sequence in range(len(starts) - 1):
        row = starts[sequence] if direction > 0 else starts[sequence + 1] - 1
        taken = -1
        for _ in range(starts[sequence + 1] - starts[sequence]):
            best, least = max(taken, 0), np.inf
            for state in range(totals.shape[1]):
                total = totals[row, state] + (steps[taken, state] if taken >= 0 else 0.0)
                if total < least or (total == least and state == taken):
                    best, least = state, total
            path[row] = taken = best
            row += direction


@leaf_helper
def _next(beliefs: np.ndarray, row: int, transitions: np.ndarray, state: int) -> float:
    """A state's probability in `row`, judged from the row before."""
    total = 0.0
    for earlier in range(len(transitions)):
        total += beliefs[row - 1, earlier] * transitions[earlier, state]
    return total


@leaf_helper
def _log_next(beliefs: np.ndarray, row: int, transitions: np.ndarray, state: int) -> float:
    total = -np.inf
    for earlier in range(len(transitions)):
        total = np.logaddexp(total, beliefs[row - 1, earlier] + transitions[earlier, state])
    return total
