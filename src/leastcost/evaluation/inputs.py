"""Checking a caller's outcomes, actions and probabilities, once, and turning them into codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.costs.arrays import under_outcomes
from leastcost.costs.costs import require_costs
from leastcost.decisions.probabilities import aligned_tables, checked_probabilities
from leastcost.errors import InputError, listing
from leastcost.tables.column import is_instance
from leastcost.tables.keys import group_codes, is_reordered
from leastcost.tables.labels import UNMATCHED, match_labels
from leastcost.tables.targets import complete_column, row_weights


@dataclass(frozen=True)
class Cases:
    """Rows with known outcomes, and their costs as (rows or 1, outcomes, actions)."""

    costs: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray | None
    groups: np.ndarray | None

    @classmethod
    def of(
        cls, y: Any, costs: Costs, data: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> "Cases":
        require_costs(costs)
        require_same_order(y=y, data=data, sample_weight=sample_weight, groups=groups)
        outcomes = costs.outcome_codes(y)
        n_rows = require_rows(len(outcomes))
        values = costs.array(data, outcomes=outcomes)
        weights = None if sample_weight is None else row_weights(sample_weight, n_rows)
        return cls(values, outcomes, weights, group_codes(groups, n_rows))

    @property
    def sampling(self) -> dict[str, Any]:
        """The arguments that tell an interval how the rows were drawn."""
        return {"weights": self.weights, "groups": self.groups}

    @property
    def row_weights(self) -> np.ndarray:
        """The weights, which are all 1 if none were given."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def incurred(self) -> np.ndarray:
        """What each action would have cost on each row, as (rows, actions)."""
        return under_outcomes(self.costs, self.outcomes)


def require_rows(n_rows: int) -> int:
    if not n_rows:
        raise InputError("There are no rows to evaluate. Give at least one case with its outcome.")
    return n_rows


def require_same_order(**arguments: Any) -> None:
    """Refuse pandas objects that hold the same rows in different orders, as after a sort."""
    indexes = [(name, getattr(values, "index", None)) for name, values in arguments.items()]
    indexes = [(name, index) for name, index in indexes if is_instance(index, "pandas", "Index")]
    for (first, own), (second, other) in pairwise(indexes):
        if is_reordered(own, other):
            raise InputError(
                f"{first} and {second} have the same index in different orders. To match rows by "
                "index, put them in one order with .loc; to match by position, use .to_numpy()."
            )


def action_codes(actions: Any, costs: Costs, n_rows: int) -> np.ndarray | int:
    """A code for each row, or a single code if `actions` is the one label of a constant rule."""
    if np.isscalar(actions):
        return int(costs.action_codes([actions])[0])
    return costs.action_codes(actions, n_rows)


def positive_rows(y: Any, positive: Any) -> np.ndarray:
    """Which rows have the `positive` outcome. Only yes/no or 0/1 labels can do without it."""
    column = complete_column(y, "y")
    require_rows(len(column.values))
    column = column.as_text()
    present = np.flatnonzero(np.bincount(column.values))
    labels = [column.levels[code] for code in present]
    if len(labels) == 1:
        raise InputError(f"y holds only {labels[0]!r}. Give rows of at least two outcomes.")
    position = match_labels([True if positive is None else positive], labels)[0]
    if positive is None and sorted(match_labels(labels, [False, True])) != [0, 1]:
        raise InputError(
            f"y holds {listing(labels)}. Say which one a high score stands for, with positive=."
        )
    if position == UNMATCHED:
        raise InputError(f"positive is {positive!r}, but y holds {listing(labels)}. Give one.")
    return column.values == present[position]


def two_sided_weights(sample_weight: Any, is_positive: np.ndarray) -> np.ndarray:
    """Row weights that leave both the positives and the others with some."""
    weights = row_weights(sample_weight, len(is_positive))
    if not (weights[is_positive].any() and weights[~is_positive].any()):
        raise InputError("sample_weight is zero for all the rows of one outcome. Weight both.")
    return weights


def labelled_probabilities(
    y: Any, probabilities: Any, labels: Sequence[Any] | None
) -> tuple[tuple[Any, ...], np.ndarray, np.ndarray]:
    """The outcomes, each row's code among them, and the probabilities as (rows, outcomes).

    The probabilities are a frame with a column for each outcome, or an array and its `labels`.
    """
    if isinstance(probabilities, np.ndarray | list | tuple):
        array = np.asarray(probabilities)
        if labels is None or array.ndim != 2 or array.shape[1] != len(labels):
            raise InputError(
                f"The probabilities are an array of shape {array.shape}. Give a column for each "
                "outcome, and name them in order, as in labels=model.classes_."
            )
        probabilities = dict(zip(labels, array.T, strict=True))
    table, _ = aligned_tables(probabilities, None)
    if labels is None:
        prefixed = [name for name in table.names if name.startswith("p_")]  # as from `decide`
        table = table.select(prefixed or table.names)
        labels = [name.removeprefix("p_") for name in table.names]
    column = complete_column(y, "y", require_rows(len(table))).as_text()
    codes = column.recoded(match_labels(column.levels, labels), UNMATCHED)
    if (unknown := codes == UNMATCHED).any():
        row = unknown.argmax()
        raise InputError(
            f"The outcome {column.levels[column.values[row]]!r} in row {row + 1} has no "
            f"probability: the columns are for {listing(labels)}. Add one, or correct the label."
        )
    return tuple(labels), codes, checked_probabilities(table, tuple(labels))
