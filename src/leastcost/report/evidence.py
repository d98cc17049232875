"""The rows behind a report. Only sums over them reach the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.result import Decisions
from leastcost.evaluation.charges import Actions
from leastcost.evaluation.inputs import Cases

# No bin, band or segment on a page stands for fewer rows than this.
FEWEST_ROWS = 5


class Ledger(NamedTuple):
    """The cases and the money in each cell, as (..., outcomes, actions)."""

    counts: np.ndarray
    money: np.ndarray


@dataclass(frozen=True)
class Evidence:
    """Held-out `cases`, the model's `decisions` on them, and the `baseline`'s codes of actions.

    `foreseen` is the (rows or 1, outcomes, actions) array by which the model decided. It is None
    if the model cannot decide again under other costs. In sequences, `baseline_switching` is what
    each row pays for the baseline's changes of action.
    """

    cases: Cases
    decisions: Decisions
    baseline: Actions
    baseline_switching: np.ndarray | None
    foreseen: np.ndarray | None
    level: float
    n_jobs: int | None

    @property
    def costs(self) -> Costs:
        return self.decisions.costs

    @property
    def shape(self) -> tuple[int, int]:
        """How many outcomes and actions there are."""
        return len(self.costs.outcomes), len(self.costs.actions)

    @cached_property
    def weights(self) -> np.ndarray:
        return self.cases.row_weights

    @cached_property
    def stakes(self) -> np.ndarray:
        """What each action would add to the total, as (actions, rows)."""
        return np.multiply(self.cases.incurred.T, self.weights, order="C")

    @cached_property
    def of_model(self) -> Ledger:
        return self.ledger(self.decisions.actions)

    @cached_property
    def of_baseline(self) -> Ledger:
        return self.ledger(self.baseline)

    @cached_property
    def of_constants(self) -> Ledger:
        """In each action's column, the result of always choosing it."""
        outcomes, n_outcomes = self.cases.outcomes, self.shape[0]
        counts = np.bincount(outcomes, self.weights, n_outcomes)
        money = np.array([np.bincount(outcomes, own, n_outcomes) for own in self.stakes]).T
        return Ledger(np.broadcast_to(counts[:, None], self.shape), money)

    @cached_property
    def savings(self) -> np.ndarray:
        """What the model adds to the total saving in each row."""
        own, rival = self.fees
        return self.spent(self.baseline) + rival - self.spent(self.decisions.actions) - own

    @property
    def fees(self) -> list[Any]:
        """What the model's and the baseline's changes of action add in each row. No cell has it."""
        paid = (self.decisions.switching, self.baseline_switching)
        return [0.0 if fees is None else fees * self.weights for fees in paid]

    def spent(self, actions: Actions, rows: np.ndarray | None = None) -> np.ndarray:
        """What these actions add to the total, in all the rows or in some."""
        n_rows = np.intp(len(self.cases))
        return self.stakes.take(actions * n_rows + (np.arange(n_rows) if rows is None else rows))

    def ledger(self, actions: Actions, rows: np.ndarray | None = None) -> Ledger:
        return Ledger(*(sums[0] for sums in self.ledgers(actions, rows, 0, 1)))

    def amended(self, actions: np.ndarray) -> Ledger:
        """`ledger`, made quick for actions that are mostly the model's own."""
        rows = np.flatnonzero(actions != self.decisions.actions)
        old, new = (self.ledger(taken[rows], rows) for taken in (self.decisions.actions, actions))
        return Ledger(*(np.array(self.of_model) - old + new))

    def ledgers(self, actions: Actions, rows: np.ndarray | None, parts: Any, size: int) -> Ledger:
        """A ledger for each of `size` parts, given each of the `rows`' action and part."""
        where = slice(None) if rows is None else rows
        n_outcomes, n_actions = self.shape
        cells = (parts * np.intp(n_outcomes) + self.cases.outcomes[where]) * n_actions + actions
        counts, money = (
            np.bincount(cells, amounts, size * n_outcomes * n_actions).reshape(size, *self.shape)
            for amounts in (self.weights[where], self.spent(actions, rows))
        )
        return Ledger(counts.astype(np.float64), money.astype(np.float64))
