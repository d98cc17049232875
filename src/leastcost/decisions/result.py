"""Decisions for a batch of rows, as arrays and as the caller's kind of frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.limits import Allocation, allocate, groups_of
from leastcost.errors import InputError
from leastcost.tables.column import Column
from leastcost.tables.labels import folded, label_text
from leastcost.tables.table import Table


@dataclass(frozen=True)
class Decisions:
    """What to do in each row, and the figures behind it.

    `actions` holds positions in `costs.actions`, and `action_labels` what each is called.
    `probabilities` is (rows, outcomes) and `expected` is (rows, actions), in the order of the
    costs. A policy without probabilities has neither, and may have `scores` of shape
    (rows, actions), in which higher is better. `base_rates` are those that the probabilities
    were corrected to, if they were. For sequences, `states` is the likeliest path of outcomes, as
    positions in `costs.outcomes`, and `switching` is what each row pays for a change of action.
    """

    costs: Costs
    action_labels: np.ndarray
    actions: np.ndarray
    probabilities: np.ndarray | None = None
    expected: np.ndarray | None = None
    scores: np.ndarray | None = None
    base_rates: dict[Any, float] | None = None
    allocation: Allocation | None = None
    states: np.ndarray | None = None
    switching: np.ndarray | None = None

    @classmethod
    def joined(cls, parts: Sequence["Decisions"]) -> "Decisions":
        """The decisions on batches of one table, end to end, before any limits."""
        if len(parts) == 1:
            return parts[0]
        by_row: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name, values in vars(parts[0]).items()
            if isinstance(values, np.ndarray) and name != "action_labels"
        }
        return replace(parts[0], **by_row)

    @property
    def labels(self) -> np.ndarray:
        """Each row's action."""
        return self.action_labels[self.actions]

    @property
    def losses(self) -> np.ndarray | None:
        """What ranks the actions in each row, lowest first: in money, or else minus the scores."""
        return self.expected if self.scores is None else -self.scores

    def named(self, actions: np.ndarray) -> np.ndarray | Column:
        """Codes of actions as a column for a frame, which is text if any label is."""
        return _labelled(actions, self.action_labels)

    def limited(
        self,
        limits: Any,
        per: Any = None,
        table: Table | None = None,
        weights: np.ndarray | None = None,
    ) -> "Decisions":
        """The best decisions that keep within `limits`, counted in each group of `per`.

        With `weights`, as in evaluating a sample, limits count the cases that rows stand for.
        """
        if limits is None or (isinstance(limits, dict) and not limits):
            if per is not None:
                raise InputError("per says how limits are counted, but there are none. Give some.")
            return self
        if self.switching is not None:
            raise InputError("Limits cannot be combined with costs for switching. Leave one out.")
        losses = self.losses
        if losses is None:
            raise InputError(
                "This method does not rank the rows, so it cannot choose which get a limited "
                "action. Use one that gives probabilities, such as the default."
            )
        groups = None if per is None else groups_of(per, table, len(losses))
        actions, allocation = allocate(losses, self.costs.actions, limits, groups, weights)
        if self.expected is None:
            allocation = replace(allocation, slot_worth=None)
        return replace(self, actions=actions, allocation=allocation)

    def columns(self) -> dict[str, Any]:
        """The columns of the frame that `decide` returns."""
        columns: dict[str, Any] = {"decision": self.named(self.actions)}
        if self.expected is not None:
            columns["expected_cost"] = self.expected[np.arange(len(self.actions)), self.actions]
        if self.switching is not None:
            columns["switching_cost"] = self.switching
        if self.states is not None:
            columns["state"] = _labelled(self.states, _label_array(list(self.costs.outcomes)))
        for prefix, labels, values in (
            ("p", self.costs.outcomes, self.probabilities),
            ("expected_cost", self.costs.actions, self.expected),
            ("score", self.costs.actions, self.scores),
        ):
            if values is not None:
                names = [f"{prefix}_{label_text(label)}" for label in labels]
                columns.update(zip(names, values.T, strict=True))
        if (allocation := self.allocation) is not None and allocation.slot_worth is not None:
            for action in allocation.limited:
                name = f"slot_worth_{label_text(self.costs.actions[action])}"
                columns[name] = allocation.slot_worth[allocation.row_groups, action]
        return columns


def action_labels(costs: Costs, outcome_labels: dict[int, Any] | None = None) -> np.ndarray:
    """What to call each action. One that is an outcome's name takes that outcome's label.

    `outcome_labels` maps positions in `costs.outcomes` to the labels that the data had.
    """
    labels = list(costs.actions)
    actions = [label_text(action) for action in costs.actions]
    for outcome, label in (outcome_labels or {}).items():
        name = label_text(costs.outcomes[outcome])
        alike = [a for a, text in enumerate(actions) if folded(text) == folded(name)]
        if name in actions or (len(alike) == 1 and actions[alike[0]] not in costs.outcomes):
            labels[actions.index(name) if name in actions else alike[0]] = label
    return _label_array(labels)


def _label_array(labels: list[Any]) -> np.ndarray:
    if not any(isinstance(label, str) for label in labels):
        return np.array(labels)
    return np.array([x.item() if isinstance(x, np.generic) else x for x in labels], dtype=object)


def _labelled(codes: np.ndarray, labels: np.ndarray) -> np.ndarray | Column:
    if labels.dtype.kind not in "OU":
        return labels[codes]
    return Column("", "text", codes, tuple(map(label_text, labels)))
