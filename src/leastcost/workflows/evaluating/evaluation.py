"""Judging a fitted model on rows whose outcomes are known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.sequences import Chain, Sequences
from leastcost.errors import InputError
from leastcost.evaluation import confusion_table
from leastcost.evaluation.inputs import Cases, require_rows
from leastcost.policies.explaining.other_costs import CostRange
from leastcost.policies.preparing.columns import is_identifier
from leastcost.report import Report, check_report_path
from leastcost.tables.labels import label_text
from leastcost.workflows.deciding import with_roles
from leastcost.workflows.evaluating.baselines import (
    Capacity,
    baseline_model,
    best_constant,
    model_baseline,
    named_baseline,
    with_switching,
)
from leastcost.workflows.evaluating.breakdowns import Part, Spending
from leastcost.workflows.evaluating.caveats import caveats_of
from leastcost.workflows.evaluating.measures import measures_of
from leastcost.workflows.evaluating.scoring import Scored, Scoring
from leastcost.workflows.evaluating.sensitivity import WhatIf, changes_from, ranges_of
from leastcost.workflows.evaluating.trial import Trial
from leastcost.workflows.inputs import PathLike, Rows, as_costs, files_in, paths_among
from leastcost.workflows.large.batches import Batches
from leastcost.workflows.large.workers import workers_for
from leastcost.workflows.limits import LimitUse, limit_uses, names_in
from leastcost.workflows.loading import as_model, as_policy, origin_of, predicts_numbers
from leastcost.workflows.numeric import NumericEvaluation, evaluate_numbers, refuse_for_numbers
from leastcost.workflows.verdicts import Judgement, training_caveats

_MOST_RANGES_UNASKED = 30


@dataclass(frozen=True, kw_only=True)
class Evaluation(Judgement):
    """The judgement, and what lies behind it. `trial` holds the rows.

    `cases` is the rows' total weight, by which a mean becomes a total. `constant` is the best
    constant action. `counts[action][outcome]` and `money[action][outcome]` are totals, and
    leave out the `switching_cost` per case that `cost` includes.
    `training_share` is about what share of the rows the model was trained on.
    """

    rows: int
    cases: float
    constant: str
    constant_cost: float
    switching_cost: float | None
    counts: dict[str, dict[str, float]]
    money: dict[str, dict[str, float]]
    measures: dict[str, float]
    limits: list[LimitUse]
    base_rates: dict[Any, float] | None
    periods: list[Part]
    segment: str | None
    segments: list[Part]
    training_share: float
    caveats: list[str]
    what_if: WhatIf | None = None
    ranges: list[CostRange] = field(default_factory=list)
    trial: Trial = field(repr=False)

    def report(self) -> Report:
        """The page that `--report` writes, with its charts."""
        from leastcost.workflows.reporting import of_evaluation

        return of_evaluation(self)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def evaluate(
    model: Any,
    data: Any,
    *,
    target: str | None = None,
    costs: Costs | PathLike | None = None,
    baseline: Any = None,
    limits: Mapping[Any, Any] | None = None,
    per: str | Sequence[str] | None = None,
    base_rates: Mapping[Any, Any] | None = None,
    weight: str | None = None,
    group: str | None = None,
    time: str | None = None,
    segment: str | None = None,
    sequences: Sequences | None = None,
    ranges: bool | None = None,
    level: float = 0.95,
    report: PathLike | None = None,
    trust: bool = False,
    reading: Mapping[str, Any] | None = None,
    scheduler: Any = None,
) -> Evaluation | NumericEvaluation:
    """What a model or its file costs on a frame or a file, and what it saves on a baseline.

    `baseline` is a column of decisions, an action, or another model or its file. The columns of
    the target, weight, group and time are by default those that `fit` was given. Other `costs`
    add `what_if` to the result, and by default the `ranges` too. `report` is a page to write.
    Large tables are decided in batches, as by `decide`.
    """
    if report is not None:
        check_report_path(report, *paths_among(model, costs, baseline), *files_in(data))
    model = as_model(model, trust)
    given = {"target": target, "weight": weight, "group": group, "time": time}
    with workers_for(scheduler, data=data) as workers:
        read = partial(_known_rows, model, partial(Batches, data, reading, workers), given)
        if predicts_numbers(model):
            refuse_for_numbers(costs=costs, baseline=baseline, limit=limits, per=per, report=report)
            refuse_for_numbers(base_rate=base_rates, segment=segment)
            refuse_for_numbers(sequence=sequences, ranges=ranges)
            return evaluate_numbers(model, *read([])[:2])
        costs = as_costs(costs, origin_of(as_policy(model)).declared) or model.costs_
        batches, roles, first = read([*costs.columns, *model.costs_.columns])
        sequences = with_roles(sequences, roles)
        batches = batches if sequences is None else batches.gathered()
        rival = baseline_model(baseline, first.table, costs, trust)
        named = [first.table.require(segment, "named as the segment")] if segment else []
        named += [*roles.values(), *costs.columns, *names_in(per), str(baseline)]
        kept = None if batches.is_single else named
        scoring = Scoring(model, costs, roles["target"], base_rates, sequences, rival, kept)
        scored = Scored.joined(list(batches.map(scoring, "Deciding")))
    is_what_if = costs != model.costs_
    if scored.decisions.switching is not None and (ranges or is_what_if):
        raise InputError("--costs and --ranges do not allow for --switching. Leave one out.")
    trial, capacity = _trial(scoring, scored, roles, baseline, limits, per, level)
    result = _evaluation(trial, names_in(per), segment)
    if scored.usual is not None:
        result = replace(result, what_if=changes_from(capacity.shared_with(scored.usual), trial))
    if ranges is None:
        ranges = is_what_if and len(costs.outcomes) * len(costs.actions) <= _MOST_RANGES_UNASKED
    if report is not None:
        result.report().save(report)
    return replace(result, ranges=ranges_of(trial)) if ranges and result.verdict else result


def _known_rows(
    model: Any, batches_of: Callable[..., Batches], given: Mapping[str, str | None], used: list[str]
) -> tuple[Batches, dict[str, str], Rows]:
    """The rows, the columns that have roles (as given, or else as in training), and some rows."""
    named = origin_of(model).roles_with(**given)
    typed = [named[role] for role in ("weight", "time") if role in named]
    batches = batches_of(schema=model.schema_, used=[*used, *typed])
    rows = batches.first()
    table = rows.table
    require_rows(len(table))
    roles = {
        role: table.require(name, f"which holds the {'outcomes' if role == 'target' else role}")
        for role, name in named.items()
        if role == "target" or given.get(role) is not None or table.find(name)
    }
    if "target" not in roles:
        trained_on = {table.find(name) for name in getattr(model, "feature_names_in_", ())}
        unknown = [name for name in table.names if name not in trained_on]
        roles["target"] = rows.target_name(unknown[0] if len(unknown) == 1 else None)
    if roles["target"] in map(table.find, model.schema_.names):
        raise InputError(f"The model learns from {roles['target']!r}, so that is not its target.")
    return batches, roles, rows


def _trial(
    scoring: Scoring,
    scored: Scored,
    roles: dict[str, str],
    baseline: Any,
    limits: Any,
    per: Any,
    level: float,
) -> tuple[Trial, Capacity]:
    """The decisions under the limits, beside the outcomes and the baseline."""
    model, costs, rows, base_rates = scoring.model, scoring.costs, scored.rows, scoring.base_rates
    table, y = rows.table, rows.required(roles["target"], "the target")
    require_rows(len(table))
    weights = model.case_weights(y, rows.weights(roles.get("weight")), base_rates)
    cases = Cases.of(y, costs, table, weights, rows.groups(roles.get("group")))
    capacity = Capacity(limits, per, table, weights)
    decisions = capacity.applied_to(scored.decisions)
    as_trained = costs == model.costs_ and not base_rates
    rival = constant = best_constant(model, decisions, cases, as_trained)
    if scored.rival is not None:
        share = scoring.rival.training_share_of(scored.rival_hashes)
        rival = model_baseline(baseline, capacity.shared_with(scored.rival), costs, share)
    elif baseline is not None:
        rival = named_baseline(baseline, rows, costs)
    if scoring.sequences is not None and decisions.switching is not None:
        chain = Chain(scoring.sequences, table, len(table), costs.outcomes, model.transitions_)
        rival = with_switching(rival, chain, costs.actions)
    seen = model.training_share_of(scored.hashes)
    judged = (cases, decisions, rival, constant, level, seen, scored.foreseen)
    return Trial(model, table, roles, y, *judged), capacity


def _evaluation(trial: Trial, per: list[str], segment: str | None) -> Evaluation:
    cases, decisions, table, judged = trial.cases, trial.decisions, trial.table, trial.judgement()
    costs, paid = decisions.costs, decisions.switching
    if share := trial.training_share:
        judged = replace(judged, verdict=None, more_cases=None)
    spending = Spending(trial.spent(decisions), trial.spent(trial.baseline), cases.weights)
    taken = trial.labelled(decisions.actions)
    confusion = confusion_table(trial.y, taken, costs, data=table, sample_weight=cases.weights)

    time, segment = trial.roles.get("time"), segment and _segment_name(trial, segment)
    return Evaluation(
        **vars(judged),
        rows=len(cases),
        cases=float(confusion.counts.sum()),
        constant=trial.constant.name,
        constant_cost=float(np.average(trial.spent(trial.constant), weights=cases.weights)),
        switching_cost=None if paid is None else float(np.average(paid, weights=cases.weights)),
        counts=_by_action(confusion.counts, costs),
        money=_by_action(confusion.money, costs),
        measures=measures_of(trial, confusion),
        limits=limit_uses(decisions, per),
        base_rates=decisions.base_rates,
        periods=spending.by(table.column(time)) if time else [],
        segment=segment,
        segments=spending.by(table.column(segment)) if segment else [],
        training_share=share,
        caveats=training_caveats(share) + caveats_of(trial),
        trial=trial,
    )


def _segment_name(trial: Trial, given: str) -> str:
    table = trial.table
    name = table.require(given, "named as the segment")
    if name == trial.roles.get("group") or is_identifier(table.column(name)):
        raise InputError(
            f"{name!r} tells single cases or customers apart, which are too small to judge. "
            "Split by a broader column, such as a region or a product."
        )
    return name


def _by_action(cells: np.ndarray, costs: Costs) -> dict[str, dict[str, float]]:
    outcomes = [label_text(outcome) for outcome in costs.outcomes]
    return {
        label_text(action): dict(zip(outcomes, column.tolist(), strict=True))
        for action, column in zip(costs.actions, cells.T, strict=True)
    }
