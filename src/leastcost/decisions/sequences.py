"""Deciding on rows in order, such as a machine's hours or a patient's visits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.decisions.base_rates import rates_of, ratios
from leastcost.decisions.transitions import Transitions, switching_costs
from leastcost.errors import InputError
from leastcost.tables.keys import group_codes, time_codes
from leastcost.tables.table import Table
from leastcost.tables.targets import encode_classes


@dataclass(frozen=True, kw_only=True)
class Sequences:
    """How the rows follow each other, for `decide(..., sequences=)`.

    `by` tells the sequences apart and `order` puts each in order. Either is a column's name or a
    value for each row; without them the rows are one sequence, in order as they are.

    `transitions` are the chances of each outcome after each, as {from: {to: chance}}, a file or
    `Transitions`. A model fitted with `time` has learned its own. `initial` are the chances in a
    first row. `switching` is what any change of action costs, or {from: {to: cost}} with
    infinity to forbid one. With `past_only`, no row's result depends on a later row.
    """

    by: Any = None
    order: Any = None
    transitions: Any = None
    initial: Mapping[Any, Any] | None = None
    switching: Any = 0
    past_only: bool = False


class Chain:
    """Some rows put in order, with the transitions between their outcomes."""

    def __init__(
        self,
        sequences: Sequences,
        table: Table | None,
        n_rows: int,
        outcomes: tuple[Any, ...],
        learned: Transitions | None,
    ) -> None:
        if not isinstance(sequences, Sequences):
            raise InputError(f"sequences is {sequences!r}. Give Sequences(by=..., order=...).")
        given = learned if sequences.transitions is None else sequences.transitions
        if given is None:
            raise InputError(
                "There are no transition probabilities. Give them (--transitions), or fit on whole "
                "sequences with a time (--time) that differs in each row of a group (--group)."
            )
        self.settings = sequences
        self.transitions = Transitions.given(given, outcomes)
        self.rows, self.starts = _ordered(sequences.by, sequences.order, table, n_rows)

    def decoded(
        self, probabilities: np.ndarray, rates: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's probabilities given its sequence, and the likeliest path of outcomes.

        The probabilities were learned at `rates`, which are divided out so as not to count twice.
        """
        from leastcost.decisions.decoding import (
            ImpossibleSequence,
            state_probabilities,
            viterbi_path,
        )

        initial = rates if self.transitions.initial is None else self.transitions.initial
        if self.settings.initial is not None:
            outcomes = self.transitions.outcomes
            initial = rates_of(
                self.settings.initial, outcomes, rates, "initial", may_be_certain=True
            )
        likelihoods = probabilities[self.rows] * ratios(np.ones(len(rates)), rates)
        chain = (likelihoods, self.starts, initial, self.transitions.matrix)
        try:
            marginals = state_probabilities(*chain, bool(self.settings.past_only))
            path = viterbi_path(*chain, bool(self.settings.past_only))
        except ImpossibleSequence as error:
            raise InputError(
                f"Row {self.rows[error.row] + 1} is impossible: its probabilities rule out every "
                "outcome that the transitions allow there. Give those steps a small chance."
            ) from None
        return self._restored(marginals), self._restored(path)

    def actions(
        self, expected: np.ndarray, names: tuple[Any, ...]
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The actions of least expected cost in all, and what each row pays to switch."""
        from leastcost.decisions.decoding import cheapest_path

        switching = switching_costs(self.settings.switching, names)
        if not switching.any():
            return expected.argmin(axis=1), None
        taken = cheapest_path(expected[self.rows], self.starts, switching, self.settings.past_only)
        actions = self._restored(taken)
        return actions, self.paid(actions, names)

    def paid(self, actions: np.ndarray, names: tuple[Any, ...]) -> np.ndarray:
        """What each row pays for changing the action of the row before, under any actions."""
        taken = actions[self.rows]
        paid = switching_costs(self.settings.switching, names)[np.roll(taken, 1), taken]
        paid[self.starts[:-1]] = 0
        return self._restored(paid)

    def _restored(self, values: np.ndarray) -> np.ndarray:
        restored = np.empty_like(values)
        restored[self.rows] = values
        return restored


def learn_transitions(y: Any, by: Any = None, order: Any = None) -> Transitions:
    """The chance of each outcome after each, from past outcomes with their sequence and order."""
    outcomes, codes = encode_classes(y)
    if not len(codes):
        raise InputError("There are no outcomes to learn transitions from. Give some.")
    rows, starts = _ordered(by, order, None, len(codes))
    return Transitions.counted(outcomes.tolist(), codes[rows], starts)


def in_order(
    groups: np.ndarray | None, time: np.ndarray | None, n_rows: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows in order, where each sequence starts among them, and the rows that tie."""
    groups = np.zeros(n_rows, dtype=np.int64) if groups is None else groups.astype(np.int64)
    keys = groups * n_rows + (np.arange(n_rows) if time is None else time)
    rows = np.argsort(keys, kind="stable")
    starts = np.r_[np.flatnonzero(np.diff(groups[rows], prepend=-1)), n_rows]
    return rows, starts, rows[1:][np.diff(keys[rows]) == 0]


def _ordered(
    by: Any, order: Any, table: Table | None, n_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    def values(given: Any, purpose: str) -> Any:
        if not isinstance(given, str):
            return given
        if table is None:
            raise InputError(f"There is no table with the column {given!r}. Give data, or values.")
        return table.column(table.require(given, purpose))

    groups = group_codes(values(by, "which tells the sequences apart"), n_rows)
    time = time_codes(values(order, "which orders the rows"), n_rows)
    rows, starts, tied = in_order(groups, time, n_rows)
    if tied.size:
        raise InputError(
            f"Row {tied.min() + 1} has the same time as an earlier row of its sequence, so their "
            "order is not known. Name the column that tells the sequences apart, or a finer time."
        )
    return rows, starts
