"""The loop that AdaBoost.M1, confidence-rated AdaBoost and the cost variants share.

A member's *margin* on a row is its confidence, from 0 to 1, negated if it names the wrong class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost import progress

ByRow = np.ndarray | float
# Fits to weights that sum to 1. Gives a member, probabilities, and each row's position in those.
Grow = Callable[[np.ndarray], tuple[Any, np.ndarray, np.ndarray]]

_ROUNDING = 1e-12
_LEAST_WEIGHT = 1e-100  # Smaller ones never recover, and their squares slow the processor.


@dataclass(frozen=True)
class Rule:
    """A row's weight is multiplied by exp(-step * margin * beta), and by `penalty` if wrong.

    The step is the member's own alpha unless it is given. The defaults make plain AdaBoost.
    Alpha comes from the mean margin, in which rows count `emphasis` times their weight, and
    which with `alpha_uses_beta` has the factor beta too. Given `trim_by`, the cost of missing
    each row, the rounds after the cheapest vote on the training rows are dropped.
    """

    beta_right: ByRow = 1.0
    beta_wrong: ByRow = 1.0
    penalty: ByRow = 1.0
    step: float | None = None
    emphasis: ByRow = 1.0
    alpha_uses_beta: bool = False
    trim_by: np.ndarray | None = None

    def edge(self, weights: np.ndarray, margins: np.ndarray) -> float:
        """How much better than chance a member is, from -1 to 1."""
        counted = weights * self.emphasis
        return float((counted * margins).sum() / max(counted.sum(), _LEAST_WEIGHT))

    def alpha(self, weights: np.ndarray, margins: np.ndarray, edge: float) -> float:
        if self.alpha_uses_beta:
            edge = self.edge(weights, self._stretched(margins))
        return float(np.arctanh(edge))

    def reweighted(self, weights: np.ndarray, margins: np.ndarray, alpha: float) -> np.ndarray:
        """The next round's weights, which sum to 1."""
        step = alpha if self.step is None else self.step
        weights = weights * np.exp(-step * self._stretched(margins))
        if isinstance(self.penalty, np.ndarray):
            weights *= _either(margins < 0, self.penalty, 1.0)
        weights /= weights.sum()
        weights[weights < _LEAST_WEIGHT] = 0
        return weights

    def _stretched(self, margins: np.ndarray) -> np.ndarray:
        if not isinstance(self.beta_right, np.ndarray):
            return margins
        return margins * _either(margins < 0, self.beta_wrong, self.beta_right)


def run_rounds(
    grow: Grow, y: np.ndarray, weights: np.ndarray, rule: Rule, n_rounds: int, confident: bool
) -> tuple[list[Any], np.ndarray]:
    """The members and their alphas.

    A member that is perfect, or no better than chance, ends the loop. It is kept only if it is
    the first, when it stands alone and its alpha means nothing.
    """
    members: list[Any] = []
    alphas: list[float] = []
    weights, ledger = weights / weights.sum(), _Ledger(y, rule.trim_by)
    with progress.task("Boosting", n_rounds) as advance:
        for _ in range(n_rounds):
            member, probabilities, positions = grow(weights)
            votes = ballots(probabilities, confident)
            by_class = 2 * votes - votes.sum(axis=1, keepdims=True)
            margins = by_class.take(positions * votes.shape[1] + y)
            edge = rule.edge(weights, margins)
            if not _ROUNDING < edge < 1 - _ROUNDING:
                break
            alpha = rule.alpha(weights, margins, edge)
            weights = rule.reweighted(weights, margins, alpha)
            members.append(member)
            alphas.append(alpha)
            ledger.add(alpha * votes, positions)
            advance(1)
    return members[: ledger.kept] or [member], np.array(alphas[: ledger.kept] or [1.0])


class _Ledger:
    """Follows the vote on the training rows. `kept` is the last round at which it was cheapest."""

    def __init__(self, y: np.ndarray, error_costs: np.ndarray | None) -> None:
        self.y, self.error_costs = y, error_costs
        self.totals: Any = 0
        self.least, self.rounds, self.kept = np.inf, 0, 0

    def add(self, votes: np.ndarray, positions: np.ndarray) -> None:
        self.rounds, cost = self.rounds + 1, 0.0
        if self.error_costs is not None:
            self.totals += votes.take(positions, axis=0)
            cost = (self.error_costs * (self.totals.argmax(axis=1) != self.y)).sum()
        if cost <= self.least:
            self.least, self.kept = cost, self.rounds


def ballots(probabilities: np.ndarray, confident: bool) -> np.ndarray:
    """For each row's most probable class 1, or its lead over the next; 0 for the others."""
    chosen = probabilities.argmax(axis=1)[:, None] == np.arange(probabilities.shape[1])
    if not confident:
        return chosen.astype(np.float64)
    runner_up = (probabilities * ~chosen).max(axis=1, keepdims=True)
    return (probabilities - runner_up) * chosen


def _either(mask: np.ndarray, if_true: ByRow, if_false: ByRow) -> np.ndarray:
    """`np.where` without its branch, which half the rows of a boosted table would mispredict."""
    return mask * if_true + ~mask * if_false
