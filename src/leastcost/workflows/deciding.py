"""Deciding a table of new cases."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from leastcost.costs import Costs
from leastcost.decisions.base_rates import asks_for_estimate
from leastcost.decisions.limits import group_labels
from leastcost.decisions.result import Decisions
from leastcost.decisions.sequences import Sequences
from leastcost.errors import InputError
from leastcost.policies import Decider
from leastcost.policies.preparing.columns import named_columns
from leastcost.tables.column import Column
from leastcost.tables.files.atomic import check_output
from leastcost.tables.files.joining import stacked
from leastcost.tables.files.writing import Encoded, encoded, output_format, write_batches
from leastcost.tables.labels import label_text
from leastcost.tables.table import Table
from leastcost.workflows.inputs import PathLike, Rows, as_costs, files_in, paths_among
from leastcost.workflows.large.batches import Batches
from leastcost.workflows.large.rationing import Ranking
from leastcost.workflows.large.workers import workers_for
from leastcost.workflows.limits import LimitUse, limit_uses, names_in
from leastcost.workflows.loading import as_model, as_policy, origin_of, predicts_numbers
from leastcost.workflows.numeric import refuse_for_numbers


@dataclass(frozen=True, kw_only=True)
class Decided:
    """The decisions in sum. `expected_cost` is a mean per case.

    `frame` holds the decisions themselves, unless they went to `output` in batches.
    """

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
    scheduler: Any = None,
) -> Decided:
    """Decide each row of a table with a model or its file, and write to `output`.

    Large files, folders, patterns and Dask frames go in batches, on a `scheduler` if one is given.
    The output starts with the identifiers and the columns in `carry`, as they were written.
    `group` and `time` are for `sequences`, and by default are the columns that `fit` was given.
    A model of numbers gives a `prediction` instead.
    """
    if output is not None:
        output_format(output)
        grids = [sequences.transitions, sequences.switching] if sequences else []
        check_output(output, *paths_among(model, costs, *grids), *files_in(data))
    if sequences is None and (group or time):
        raise InputError("When deciding, --group and --time are for sequences. Add --sequence.")
    model = as_model(model, trust)
    roles = origin_of(model).roles_with(group=group, time=time)
    per = names_in(per)
    keys = [*per, *(roles[role] for role in ("group", "time") if role in roles)]
    if predicts_numbers(model):
        refuse_for_numbers(costs=costs, limit=limits, per=per, base_rate=base_rates)
        refuse_for_numbers(reasons=reasons, sequence=sequences)
        in_force, used = None, []
    else:
        in_force = as_costs(costs, origin_of(as_policy(model)).declared) or model.costs_
        used = model.columns_read(in_force)
    with workers_for(scheduler, data=data) as workers:
        batches = Batches(data, reading, workers, schema=model.schema_, used=used)
        batches = batches if sequences is None else batches.gathered()
        ending = None if output is None else output_format(output)
        keeps_frame = output is None or batches.is_single
        layout = _Layout(model, keys, carry, reasons, ending, keeps_frame)
        if in_force is None:
            return _written(batches.map(layout.predicted, "Predicting"), output)
        if asks_for_estimate(base_rates) and isinstance(model, Decider) and sequences is None:
            base_rates = _estimated_rates(model, batches, in_force)
        rule = _Rule(model, in_force, base_rates, with_roles(sequences, roles))
        if limits not in (None, {}) or per:
            return _decided_within(limits, per, rule, batches, layout, output)
        return _written(batches.map(partial(layout.decided_by, rule), "Deciding"), output)


def with_roles(sequences: Sequences | None, roles: Mapping[str, str]) -> Sequences | None:
    """Sequences that go by the group and time columns, unless they name their own."""
    if sequences is None:
        return None
    by = roles.get("group") if sequences.by is None else sequences.by
    order = roles.get("time") if sequences.order is None else sequences.order
    return replace(sequences, by=by, order=order)


@dataclass(frozen=True)
class _Rule:
    """How to decide a batch, before any limit."""

    model: Any
    costs: Costs
    base_rates: Any
    sequences: Sequences | None

    def __call__(self, rows: Rows) -> Decisions:
        return self.model.decisions(
            rows.table, self.costs, base_rates=self.base_rates, sequences=self.sequences
        )


class _Part(NamedTuple):
    """A batch's rows for the output, and its own totals."""

    encoded: Encoded | None
    totals: Decided


@dataclass(frozen=True)
class _Layout:
    """What goes into the output. `ending` is its format, or None if nothing is written."""

    model: Any
    keys: list[str]
    carry: Sequence[str]
    reasons: bool | int
    ending: str | None
    keeps_frame: bool

    def decided_by(self, rule: _Rule, rows: Rows) -> _Part:
        return self.decided(rows, rule(rows))

    def decided(self, rows: Rows, decisions: Decisions) -> _Part:
        carried = _carried(rows.table, self.keys, self.carry)
        frame = self.model.frame(rows.table, decisions, self.reasons, carried)
        return self._part(frame, **_totals(decisions))

    def predicted(self, rows: Rows) -> _Part:
        model, table = self.model, rows.table
        identifiers = model.summary_.identifiers if hasattr(model, "summary_") else []
        carried = _carried(table, [*identifiers, *self.keys], self.carry)
        if "prediction" in carried:
            raise InputError("The result has its own column 'prediction'. Rename yours.")
        return self._part(table.frame_like({"prediction": model.predict(table)}, carried))

    def _part(self, frame: Any, **totals: Any) -> _Part:
        totals |= {"rows": len(frame), "columns": list(frame.columns), "output": None}
        text = None if self.ending is None else encoded(_as_polars(frame), self.ending)
        return _Part(text, Decided(frame=frame if self.keeps_frame else None, **totals))


def _estimated_rates(model: Decider, batches: Batches, costs: Costs) -> dict[Any, float]:
    job = partial(_rate_evidence, model)
    evidence = list(batches.map(job, "Estimating the base rates", quiet=True))
    _require_rows(evidence)
    return model.estimated_rates(np.concatenate(evidence), costs)


def _rate_evidence(model: Decider, rows: Rows) -> np.ndarray:
    return model.rate_evidence(rows.table)


def _decided_within(
    limits: Any,
    per: list[str],
    rule: _Rule,
    batches: Batches,
    layout: _Layout,
    output: PathLike | None,
) -> Decided:
    """One pass to rank every row, the limits over them all, and another pass to write."""
    with closing(Ranking(limits, per, in_memory=batches.is_single)) as ranking:
        for decisions, groups in batches.map(partial(_ranked, rule, per), "Deciding"):
            ranking.add(decisions, groups)
        _require_rows(ranking.sizes)
        limited = ranking.limited()
        parts = batches.map(layout.decided, "Writing", ranking.shares_of(limited), quiet=True)
        return replace(_written(parts, output), limits=limit_uses(limited, per))


def _ranked(rule: _Rule, per: list[str], rows: Rows) -> tuple[Decisions, list[Column]]:
    return rule(rows), [group_labels(name, rows.table) for name in per]


def _written(parts: Iterable[_Part], output: PathLike | None) -> Decided:
    totals: list[Decided] = []

    def counted_parts() -> Iterator[Any]:
        for part in parts:
            totals.append(part.totals)
            yield part.encoded
        _require_rows(totals)

    if output is None:
        list(counted_parts())
    else:
        write_batches(counted_parts(), output)
    return replace(_in_sum(totals), output=None if output is None else str(output))


def _in_sum(parts: list[Decided]) -> Decided:
    first, sizes = parts[0], [part.rows for part in parts]
    if len(parts) == 1:
        return first
    means: list[Any] = [part.expected_cost for part in parts]
    return replace(
        first,
        rows=sum(sizes),
        counts={action: sum(part.counts[action] for part in parts) for action in first.counts},
        expected_cost=None if None in means else float(np.average(means, weights=sizes)),
        frame=None if first.frame is None else stacked([part.frame for part in parts]),
    )


def _require_rows(batches: Sequence[Any]) -> None:
    if not batches:
        raise InputError("The table has no rows to decide. Give one with at least one case.")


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


def _totals(decisions: Decisions) -> dict[str, Any]:
    costs, actions, expected = decisions.costs, decisions.actions, decisions.expected
    counts = np.bincount(actions, minlength=len(costs.actions)).tolist()
    chosen = None if expected is None else expected[np.arange(len(actions)), actions]
    if chosen is not None and decisions.switching is not None:
        chosen = chosen + decisions.switching
    return {
        "counts": dict(zip(map(label_text, costs.actions), counts, strict=True)),
        "unit": costs.unit,
        "expected_cost": None if chosen is None else float(chosen.mean()),
        "base_rates": decisions.base_rates,
    }
