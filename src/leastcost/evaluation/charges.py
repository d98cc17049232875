"""What each row was charged under a rule, or under one rule less another, and what it risked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leastcost.evaluation.dirichlet import Atoms

Actions = np.ndarray | int


@dataclass(frozen=True)
class Charges:
    """The costs of `actions`, less those of `rival` if there is one.

    `costs` is (rows or 1, outcomes, actions), and may be NaN under outcomes that did not
    come about. Actions are codes: one for each row, or a single
    one for a rule that is known never to do anything else. Weights are positive, and group
    codes have no holes.
    """

    costs: np.ndarray
    outcomes: np.ndarray
    actions: Actions
    rival: Actions | None = None
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None

    @cached_property
    def amounts(self) -> np.ndarray:
        """Each row's charge."""
        return self.under(self.outcomes)

    @cached_property
    def atoms(self) -> Atoms:
        """The independent observations, which are the groups if there are any."""
        return atoms_of(self.amounts, self.weights, self.groups)

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.amounts, weights=self.weights))

    def under(self, outcomes: np.ndarray) -> np.ndarray:
        """What each row would be charged, were these its outcomes."""
        own = self._charged(self.actions, outcomes)
        return own if self.rival is None else own - self._charged(self.rival, outcomes)

    def extremes(self, sign: int) -> np.ndarray:
        """The most that `sign` times the charge could be, as (outcomes, rows or 1)."""
        own = self._most(sign, self.actions)
        return own if self.rival is None else own + self._most(-sign, self.rival)

    @cached_property
    def _by_action(self) -> np.ndarray:
        return np.ascontiguousarray(self.costs.T)

    def _most(self, sign: int, actions: Actions) -> np.ndarray:
        if not isinstance(actions, np.ndarray):
            return sign * self._by_action[actions]
        return self._by_action.max(axis=0) if sign > 0 else -self._by_action.min(axis=0)

    def _charged(self, actions: Actions, outcomes: np.ndarray) -> np.ndarray:
        n_tables, n_outcomes, n_actions = self.costs.shape
        cells = outcomes * np.intp(n_actions) + actions
        if n_tables > 1:
            cells += np.arange(n_tables) * (n_outcomes * n_actions)
        return self.costs.ravel()[cells]


def atoms_of(amounts: np.ndarray, weights: np.ndarray | None, groups: np.ndarray | None) -> Atoms:
    """Rows, or groups with their mean amount and total weight, with equal ones counted once."""
    if groups is not None:
        totals = np.bincount(groups, amounts if weights is None else amounts * weights)
        weights = np.bincount(groups, weights).astype(np.float64)
        amounts = totals / weights
    if weights is None:
        values, counts = np.unique(amounts, return_counts=True)
        return Atoms(values, np.ones(len(values)), counts.astype(np.float64))
    pairs, counts = np.unique(amounts + 1j * weights, return_counts=True)
    return Atoms(pairs.real.copy(), pairs.imag.copy(), counts.astype(np.float64))
