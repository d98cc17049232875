"""Decoding sequences on plain arrays, whose rows are in order.

Sequence s is the rows from `starts[s]` up to `starts[s + 1]`. `likelihoods` is (rows, states),
on any scale in each row. With `past_only`, no row's result depends on a later row.
"""

import numpy as np

from leastcost.engine import sequences as kernels

# Rescaling is safe if every state can be reached from every other with at least this chance.
_LEAST_TRANSITION = 1e-30


class ImpossibleSequence(ValueError):
    """No path reaches `row`."""

    def __init__(self, row: int) -> None:
        super().__init__(f"No path of states reaches row {row}.")
        self.row = row


def state_probabilities(
    likelihoods: np.ndarray,
    starts: np.ndarray,
    initial: np.ndarray,
    transitions: np.ndarray,
    past_only: bool = False,
) -> np.ndarray:
    """Each state's probability in each row, by the forward-backward algorithm."""
    scratch = np.empty(len(initial))
    if transitions.min() >= _LEAST_TRANSITION:
        beliefs, chain = _copy(likelihoods), (_copy(initial), _copy(transitions))
        _require_possible(kernels.marginals(beliefs, starts, *chain, past_only, scratch))
        return beliefs
    beliefs, chain = _log(likelihoods), (_log(initial), _log(transitions))
    _require_possible(kernels.log_marginals(beliefs, starts, *chain, past_only, scratch))
    return np.exp(beliefs, out=beliefs)


def viterbi_path(
    likelihoods: np.ndarray,
    starts: np.ndarray,
    initial: np.ndarray,
    transitions: np.ndarray,
    past_only: bool = False,
) -> np.ndarray:
    """The likeliest path of states. With `past_only`, where the likeliest path so far ends."""
    totals = _log(likelihoods)
    path = _least_path(np.negative(totals, out=totals), starts, -_log(initial), -_log(transitions))
    return totals.argmin(axis=1) if past_only else path


def cheapest_path(
    expected: np.ndarray, starts: np.ndarray, switching: np.ndarray, past_only: bool = False
) -> np.ndarray:
    """The actions of least expected cost in all, where `switching[a, b]` is paid from a to b.

    With `past_only` an action is kept until another would have been cheaper so far by more than
    the switch costs. Weighing the switch against one row alone might never pay for it.
    """
    totals, steps = _copy(expected), _copy(switching)
    path = _least_path(totals, starts, np.zeros(len(steps)), steps)
    if past_only:
        kernels.follow(totals, starts, steps, path)
    return path


def _least_path(
    costs: np.ndarray, starts: np.ndarray, initial: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    came_from = np.empty(costs.shape, dtype=np.min_scalar_type(costs.shape[1]))
    path = np.empty(len(costs), dtype=np.int32)
    _require_possible(kernels.least_path(costs, starts, initial, steps, came_from, path))
    return path


def _copy(values: np.ndarray) -> np.ndarray:
    return np.array(values, dtype=np.float64, order="C")


def _log(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(values, dtype=np.float64, order="C")


def _require_possible(row: int) -> None:
    if row != kernels.POSSIBLE:
        raise ImpossibleSequence(row)
