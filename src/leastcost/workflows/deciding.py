"""Deciding a table of new cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.result import Decisions
from leastcost.errors import InputError
from leastcost.tables.atomic import check_output
from leastcost.tables.labels import label_text
from leastcost.tables.table import Table
from leastcost.tables.writing import output_format, write_table
from leastcost.workflows.inputs import PathLike, as_costs, paths_among, read_rows
from leastcost.workflows.loading import as_model, as_policy, origin_of, predicts_numbers
from leastcost.workflows.numeric import refuse_for_numbers


@dataclass(frozen=True)
class LimitUse:
    """How one action's limit was met, over all the `groups` in which it was counted.

    `full` groups used every slot. `slot_worth` is what one more slot in a group would save in
    expected cost, on average over the groups; it is None for a method that ranks without money.
    """

    action: str
    capacity: int
    used: int
    groups: int
    full: int
    slot_worth: float | None


@dataclass(frozen=True, kw_only=True)
class Decided:
    """The decisions as `frame`, and in sum. `expected_cost` is a mean per case."""

    rows: int
    counts: dict[str, int] = field(default_factory=dict)
    unit: str = ""
    expected_cost: float | None = None
    limits: list[LimitUse] = field(default_factory=list)
    base_rates: dict[Any, float] | None = None
    output: str | None
    columns: list[str]
    frame: Any = field(repr=False)


def decide(
    model: Any,
    data: Any,
    output: PathLike | None = None,
    *,
    costs: Costs | PathLike | None = None,
    limits: Mapping[Any, Any] | None = None,
    per: str | None = None,
    base_rates: Mapping[Any, Any] | str | None = None,
    reasons: bool = False,
    carry: Sequence[str] = (),
    trust: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> Decided:
    """Decide each row of a frame or a file with a model or its file, and write to `output`.

    The output starts with the identifiers and the columns in `carry`, as they were written.
    A model of numbers gives a `prediction` instead.
    """
    if output is not None:
        output_format(output)
        check_output(output, *paths_among(model, data, costs))
    model = as_model(model, trust)
    totals: dict[str, Any] = {}
    if predicts_numbers(model):
        refuse_for_numbers(
            costs=costs, limit=limits, per=per, base_rate=base_rates, reasons=reasons
        )
        table = _new_rows(data, reading, model, [])
        columns = {"prediction": model.predict(table)}
    else:
        costs = as_costs(costs, as_policy(model).classes_.tolist())
        table = _new_rows(data, reading, model, model.columns_read(costs))
        decisions = model.decisions(table, costs, limits, per, base_rates)
        columns, totals = decisions.columns(), _totals(decisions)
    frame = table.frame_like(
        columns, _carried(model, table, [*carry, *filter(None, [per])], columns)
    )
    if output is not None:
        write_table(frame, output)
    name = None if output is None else str(output)
    return Decided(rows=len(table), output=name, columns=list(frame.columns), frame=frame, **totals)


def limit_uses(decisions: Decisions) -> list[LimitUse]:
    if (plan := decisions.allocation) is None:
        return []
    return [
        LimitUse(
            action=label_text(decisions.costs.actions[action]),
            capacity=sum(plan.capacity[:, action].tolist()),
            used=int(plan.used[:, action].sum()),
            groups=len(plan.used),
            full=int((plan.used[:, action] == plan.capacity[:, action]).sum()),
            slot_worth=None
            if plan.slot_worth is None
            else float(plan.slot_worth[:, action].mean()),
        )
        for action in plan.limited
    ]


def _new_rows(data: Any, reading: Mapping[str, Any] | None, model: Any, used: list[str]) -> Table:
    table = read_rows(data, reading, schema=model.schema_, used=used).table
    if not len(table):
        raise InputError("The table has no rows to decide. Give one with at least one case.")
    return table


def _carried(model: Any, table: Table, asked: list[str], added: Mapping[str, Any]) -> list[str]:
    """The columns that tell which row is which, in the table's order."""
    from leastcost.policies.columns import named_columns

    wanted = named_columns(table, asked, "carry")
    if clashes := [name for name in wanted if name in added and name in asked]:
        raise InputError(f"The output has a column {clashes[0]!r} of its own. Rename the table's.")
    roles = origin_of(model).roles
    known = [roles[role] for role in ("group", "time") if role in roles]
    known += model.summary_.identifiers if hasattr(model, "summary_") else []
    carried = {*wanted, *map(table.find, known)}
    return [name for name in table.names if name in carried and name not in added and table.named]


def _totals(decisions: Decisions) -> dict[str, Any]:
    costs, actions, expected = decisions.costs, decisions.actions, decisions.expected
    counts = np.bincount(actions, minlength=len(costs.actions)).tolist()
    chosen = None if expected is None else expected[np.arange(len(actions)), actions]
    return {
        "counts": dict(zip(map(label_text, costs.actions), counts, strict=True)),
        "unit": costs.unit,
        "expected_cost": None if chosen is None else float(chosen.mean()),
        "limits": limit_uses(decisions),
        "base_rates": decisions.base_rates,
    }
