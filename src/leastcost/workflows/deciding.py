"""Deciding a table of new cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from leastcost.costs import Costs
from leastcost.costs.words import counted, joined, money, quoted
from leastcost.decisions.result import Decisions
from leastcost.decisions.sequences import Sequences
from leastcost.errors import InputError
from leastcost.policies.columns import named_columns
from leastcost.tables.atomic import check_output
from leastcost.tables.labels import label_text
from leastcost.tables.table import Table
from leastcost.tables.writing import output_format, write_table
from leastcost.workflows.inputs import PathLike, as_costs, paths_among, read_rows
from leastcost.workflows.loading import as_model, as_policy, origin_of, predicts_numbers
from leastcost.workflows.numeric import refuse_for_numbers


@dataclass(frozen=True)
class LimitUse:
    """How one action's limit was met, over all the `groups` of the columns in `per`.

    `full` groups used every slot. `slot_worth` is what one more slot in a group would save in
    expected cost, on average over the groups; it is None for a method that ranks without money.
    """

    action: str
    capacity: int
    used: int
    groups: int
    full: int
    slot_worth: float | None
    per: list[str]

    def sentence(self, unit: str) -> str:
        use = f"{quoted(self.action)} used {self.used:,} of its {counted(self.capacity, 'slot')}"
        if self.per:
            groups = f"{counted(self.groups, 'value')} of {joined(map(quoted, self.per))}"
            use += f", and was full for {self.full:,} of {groups}"
        if self.slot_worth is None:
            return f"{use}."
        slot = "On average, one more slot" if self.per else "One more slot"
        worth = money(self.slot_worth, unit) if self.slot_worth else "nothing"
        return f"{use}. {slot} would save {worth}."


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
    per: str | Sequence[str] | None = None,
    base_rates: Mapping[Any, Any] | str | None = None,
    sequences: Sequences | None = None,
    group: str | None = None,
    time: str | None = None,
    reasons: bool | int = False,
    carry: Sequence[str] = (),
    trust: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> Decided:
    """Decide each row of a frame or a file with a model or its file, and write to `output`.

    The output starts with the identifiers and the columns in `carry`, as they were written.
    `group` and `time` are for `sequences`, and by default are the columns that `fit` was given.
    A model of numbers gives a `prediction` instead.
    """
    if output is not None:
        output_format(output)
        grids = [sequences.transitions, sequences.switching] if sequences else []
        check_output(output, *paths_among(model, data, costs, *grids))
    if sequences is None and (group or time):
        raise InputError("When deciding, --group and --time are for sequences. Add --sequence.")
    model = as_model(model, trust)
    roles = origin_of(model).roles_with(group=group, time=time)
    per = names_in(per)
    keys = [*per, *(roles[role] for role in ("group", "time") if role in roles)]
    if predicts_numbers(model):
        refuse_for_numbers(costs=costs, limit=limits, per=per, base_rate=base_rates)
        refuse_for_numbers(reasons=reasons, sequence=sequences)
        table, totals = _new_rows(data, reading, model, []), {}
        frame = _predictions(model, table, keys, carry)
    else:
        costs = as_costs(costs, origin_of(as_policy(model)).declared)
        table = _new_rows(data, reading, model, model.columns_read(costs))
        sequences = with_roles(sequences, roles)
        decisions = model.decisions(table, costs, limits, per or None, base_rates, sequences)
        frame = model.frame(table, decisions, reasons, _carried(table, keys, carry))
        totals = _totals(decisions, per)
    if output is not None:
        write_table(_as_polars(frame), output)
    name = None if output is None else str(output)
    return Decided(rows=len(table), output=name, columns=list(frame.columns), frame=frame, **totals)


def with_roles(sequences: Sequences | None, roles: Mapping[str, str]) -> Sequences | None:
    """Sequences that go by the group and time columns, unless they name their own."""
    if sequences is None:
        return None
    by = roles.get("group") if sequences.by is None else sequences.by
    order = roles.get("time") if sequences.order is None else sequences.order
    return replace(sequences, by=by, order=order)


def names_in(per: str | Sequence[str] | None) -> list[str]:
    return [per] if isinstance(per, str) else list(per or ())


def limit_uses(decisions: Decisions, per: list[str]) -> list[LimitUse]:
    if (plan := decisions.allocation) is None:
        return []
    worth = None if plan.slot_worth is None else plan.slot_worth.mean(axis=0).tolist()
    return [
        LimitUse(
            action=label_text(decisions.costs.actions[action]),
            capacity=sum(plan.capacity[:, action].tolist()),
            used=int(plan.used[:, action].sum()),
            groups=len(plan.used),
            full=int((plan.used[:, action] == plan.capacity[:, action]).sum()),
            slot_worth=worth and worth[action],
            per=per,
        )
        for action in plan.limited
    ]


def _new_rows(data: Any, reading: Mapping[str, Any] | None, model: Any, used: list[str]) -> Table:
    table = read_rows(data, reading, schema=model.schema_, used=used).table
    if not len(table):
        raise InputError("The table has no rows to decide. Give one with at least one case.")
    return table


def _predictions(model: Any, table: Table, keys: list[str], carry: Sequence[str]) -> Any:
    identifiers = model.summary_.identifiers if hasattr(model, "summary_") else []
    carried = _carried(table, [*identifiers, *keys], carry)
    if "prediction" in carried:
        raise InputError("The result has its own column 'prediction'. Rename yours.")
    return table.frame_like({"prediction": model.predict(table)}, carried)


def _carried(table: Table, keys: list[str], asked: Sequence[str]) -> list[str]:
    """Those that the table has of the columns that tell which row is which, and those asked for."""
    found = filter(None, map(table.find, keys))
    return list(dict.fromkeys([*found, *named_columns(table, asked, "carry")]))


def _as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame):
        return frame
    # Through lists, since `from_pandas` needs pyarrow.
    return pl.DataFrame(
        frame.astype(object).where(frame.notna(), None).to_dict("list"), strict=False
    )


def _totals(decisions: Decisions, per: list[str]) -> dict[str, Any]:
    costs, actions, expected = decisions.costs, decisions.actions, decisions.expected
    counts = np.bincount(actions, minlength=len(costs.actions)).tolist()
    chosen = None if expected is None else expected[np.arange(len(actions)), actions]
    if chosen is not None and decisions.switching is not None:
        chosen = chosen + decisions.switching
    return {
        "counts": dict(zip(map(label_text, costs.actions), counts, strict=True)),
        "unit": costs.unit,
        "expected_cost": None if chosen is None else float(chosen.mean()),
        "limits": limit_uses(decisions, per),
        "base_rates": decisions.base_rates,
    }
