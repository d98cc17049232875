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
        return self._under(self.outcomes)

    @cached_property
    def atoms(self) -> Atoms:
        """The independent observations, which are the groups if there are any."""
        return atoms_of(self.amounts, self.weights, self.groups)

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.amounts, weights=self.weights))

    def extremes(self, sign: int) -> np.ndarray:
        """The most that `sign` times the charge could be, as (outcomes, rows or 1)."""
        lowest, highest = self._range
        return highest if sign > 0 else -lowest

    def exposure(self, sign: int, outcome: int) -> np.ndarray:
        """How near each row's actions come to that extreme, were this the outcome.

        It is 1 at the extreme, and 0 from halfway to the opposite one, or if the cost is unknown.
        """
        lowest, highest = (end[outcome] for end in self._range)
        reach = (highest - lowest) / 2
        beyond = sign * (self._under(np.full(len(self.outcomes), outcome)) - (highest + lowest) / 2)
        return np.fmax(np.divide(beyond, reach, out=np.ones(len(beyond)), where=reach != 0), 0)

    @cached_property
    def _range(self) -> tuple[np.ndarray, np.ndarray]:
        by_action = np.ascontiguousarray(self.costs.T)
        overall = by_action.min(axis=0), by_action.max(axis=0)

        def range_of(actions: Actions) -> tuple[np.ndarray, np.ndarray]:
            return overall if np.ndim(actions) else (by_action[actions], by_action[actions])

        lowest, highest = range_of(self.actions)
        if self.rival is None:
            return lowest, highest
        rival_lowest, rival_highest = range_of(self.rival)
        return lowest - rival_highest, highest - rival_lowest

    def _under(self, outcomes: np.ndarray) -> np.ndarray:
        own = self._charged(self.actions, outcomes)
        return own if self.rival is None else own - self._charged(self.rival, outcomes)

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
