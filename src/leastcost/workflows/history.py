"""Reading a table whole, and for past cases, finding the columns that have a role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.errors import InputError
from leastcost.tables.column import Column
from leastcost.tables.table import Table
from leastcost.tables.targets import MAX_CLASSES
from leastcost.workflows.inputs import PathLike, Rows, as_costs, is_path
from leastcost.workflows.large.workers import is_dask_frame

# Whole numbers are outcomes if there are few of them, or if each has enough rows to learn from.
_FEW_OUTCOMES = 20
_ROWS_PER_OUTCOME = 5


@dataclass(frozen=True)
class History:
    """Past cases, ready for `fit(table, y, weights, groups, time)`.

    `table` lacks the target. `ignore` holds the columns that the user left out, and those of the
    weights, groups and time, which `roles` names: a weight often gives the outcome away.
    `declared` holds the outcomes, if the table fixed their order.
    """

    table: Table
    target: str
    y: Any
    costs: Costs | None
    ignore: list[str]
    roles: dict[str, str]
    weights: np.ndarray | None
    groups: np.ndarray | None
    time: np.ndarray | None
    numeric: bool
    declared: list[str] | None = None

    @property
    def features(self) -> Table:
        """The table for a regressor, which learns from every column that it is given."""
        return self.table.select([name for name in self.table.names if name not in self.ignore])


def read_rows(data: Any, reading: Mapping[str, Any] | None = None, **needs: Any) -> Rows:
    """All the rows of a frame or of files. `reading` and `needs` are arguments of `read_file`."""
    if isinstance(data, Rows):
        return data
    if not is_path(data) and not is_dask_frame(data):
        return Rows(Table.of(data))
    from leastcost.workflows.large.batches import Batches

    return Batches(data, reading, **needs).whole()


def read_history(
    data: Any,
    *,
    target: str | None = None,
    costs: Costs | PathLike | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    weight: str | None = None,
    group: str | None = None,
    time: str | None = None,
    numeric: bool | None = None,
    reading: Mapping[str, Any] | None = None,
) -> History:
    """Read a table of past cases and its costs, and find the columns that have a role.

    `numeric` says whether the target is a number to predict. By default it is one if there are
    no costs and its values cannot be outcomes.
    """
    from leastcost.policies.preparing.columns import named_columns

    if numeric and costs is not None:
        raise InputError("A numeric target has no outcomes to cost. Drop --costs or --numeric.")
    rows = read_rows(data, reading, ignored=ignore)
    target = rows.target_name(target)
    rows = rows.with_known(target)
    table = rows.table
    if table.names == [target]:
        raise InputError(
            f"The table has no column but the target {target!r}. Add some to learn from."
        )
    if not len(table):
        raise InputError("The table has no rows to learn from. Give one with past cases.")
    outcomes = rows.required(target, "the target")
    named = {"weight": weight, "group": group, "time": time}
    roles = {
        role: table.require(name, f"named as the {role}") for role, name in named.items() if name
    }
    if repeated := [role for role, name in roles.items() if name == target]:
        raise InputError(
            f"{target!r} is both the target and the {repeated[0]}. Name another column."
        )
    left_out, kept = named_columns(table, ignore, "ignore"), named_columns(table, keep, "keep")
    left_out += [name for name in roles.values() if name not in kept]
    declared = list(outcomes.levels) if outcomes.declared else None
    return History(
        table=table.select([name for name in table.names if name != target]),
        target=target,
        y=rows.labels(target),
        costs=as_costs(costs, declared),
        declared=declared,
        ignore=[name for name in dict.fromkeys(left_out) if name != target],
        roles=roles,
        weights=rows.weights(weight),
        groups=rows.groups(group),
        time=rows.times(time),
        numeric=costs is None and _is_amount(outcomes) if numeric is None else numeric,
    )


def _is_amount(target: Column) -> bool:
    if target.kind != "number":
        return False
    if (target.values % 1).any():
        return True
    n_rows, n_distinct = len(target.values), len(np.unique(target.values))
    if n_distinct == n_rows > _FEW_OUTCOMES:
        raise InputError(
            f"The target {target.name!r} has a different whole number in every row, like an "
            "identifier. Name the column of outcomes, or add --numeric to predict this number."
        )
    return n_distinct > min(max(_FEW_OUTCOMES, n_rows / _ROWS_PER_OUTCOME), MAX_CLASSES)
