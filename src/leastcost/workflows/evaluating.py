"""Judging a fitted model on rows whose outcomes are known."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.errors import InputError
from leastcost.evaluation import confusion_table
from leastcost.evaluation.inputs import Cases, require_rows
from leastcost.tables.column import Column
from leastcost.tables.labels import label_text
from leastcost.workflows.baselines import best_constant, named_baseline
from leastcost.workflows.breakdowns import Part, Spending
from leastcost.workflows.deciding import LimitUse, limit_uses
from leastcost.workflows.inputs import PathLike, Rows, as_costs, read_rows
from leastcost.workflows.loading import as_model, as_policy, origin_of, predicts_numbers
from leastcost.workflows.measures import measures_of
from leastcost.workflows.numeric import NumericEvaluation, evaluate_numbers, refuse_for_numbers
from leastcost.workflows.trial import Trial, caveats_of, training_caveats
from leastcost.workflows.verdicts import Judgement


@dataclass(frozen=True, kw_only=True)
class Evaluation(Judgement):
    """The judgement, and what lies behind it. `trial` holds the rows.

    `cases` is the rows' total weight, by which a mean becomes a total. `constant` is the best
    constant action. `counts[action][outcome]` and `money[action][outcome]` are totals.
    `training_share` is about what share of the rows the model was trained on.
    """

    rows: int
    cases: float
    constant: str
    constant_cost: float
    counts: dict[str, dict[str, float]]
    money: dict[str, dict[str, float]]
    measures: dict[str, float]
    limits: list[LimitUse]
    base_rates: dict[Any, float] | None
    periods: list[Part]
    segments: list[Part]
    training_share: float
    caveats: list[str]
    trial: Trial = field(repr=False)


def evaluate(
    model: Any,
    data: Any,
    *,
    target: str | None = None,
    costs: Costs | PathLike | None = None,
    baseline: Any = None,
    limits: Mapping[Any, Any] | None = None,
    per: str | None = None,
    base_rates: Mapping[Any, Any] | None = None,
    weight: str | None = None,
    group: str | None = None,
    time: str | None = None,
    segment: str | None = None,
    level: float = 0.95,
    trust: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> Evaluation | NumericEvaluation:
    """What a model or its file costs on a frame or a file, and what it saves on a baseline.

    `baseline` is a column of decisions, an action, or another model or its file. The columns of
    the target, weight, group and time are by default those that `fit` was given.
    """
    model = as_model(model, trust)
    given = {"target": target, "weight": weight, "group": group, "time": time}
    if predicts_numbers(model):
        refuse_for_numbers(costs=costs, baseline=baseline, limit=limits, per=per)
        refuse_for_numbers(base_rate=base_rates, segment=segment)
        return evaluate_numbers(model, *_known_rows(model, data, given, [], reading))

    costs = as_costs(costs, as_policy(model).classes_.tolist()) or model.costs_
    used = [*costs.columns, *model.costs_.columns]
    rows, roles = _known_rows(model, data, given, used, reading)
    table, y = rows.table, rows.required(roles["target"], "the target")
    weights = model.case_weights(y, rows.weights(roles.get("weight")), base_rates)
    cases = Cases.of(y, costs, table, weights, rows.groups(roles.get("group")))
    decisions = model.decisions(table, costs, limits, per, base_rates)
    as_trained = costs == model.costs_ and base_rates is None
    rival = constant = best_constant(model, decisions, cases, as_trained)
    if baseline is not None:
        rival = named_baseline(baseline, rows, decisions, limits or {}, per, trust)
    trial = Trial(model, table, roles, y, cases, decisions, rival, constant, level)
    return _evaluation(trial, segment)


def _known_rows(
    model: Any,
    data: Any,
    given: Mapping[str, str | None],
    used: list[str],
    reading: Mapping[str, Any] | None,
) -> tuple[Rows, dict[str, str]]:
    """The rows, and the columns that have roles: as given, or else as in training."""
    usual = origin_of(model).roles
    named = usual | {role: name for role, name in given.items() if name is not None}
    typed = [named[role] for role in ("weight", "time") if role in named]
    rows = read_rows(data, reading, schema=model.schema_, used=[*used, *typed])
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
    return rows, roles


def _evaluation(trial: Trial, segment: str | None) -> Evaluation:
    cases, decisions, rival, table = trial.cases, trial.decisions, trial.baseline, trial.table
    costs = decisions.costs
    judged = Judgement.of(
        trial.cost(), trial.against(rival.actions), costs.unit, rival.name, rival.kind
    )
    if share := trial.model.training_share(table, trial.y):
        judged = replace(judged, verdict=None, more_cases=None)
    spending = Spending(trial.spent(decisions.actions), trial.spent(rival.actions), cases.weights)
    taken = Column("decision", "text", decisions.actions, tuple(map(label_text, costs.actions)))
    confusion = confusion_table(trial.y, taken, costs, data=table, sample_weight=cases.weights)

    def parts(name: str | None) -> list[Part]:
        return (
            spending.by(table.column(table.require(name, "named as the segment"))) if name else []
        )

    return Evaluation(
        **vars(judged),
        rows=len(cases),
        cases=float(confusion.counts.sum()),
        constant=trial.constant.name,
        constant_cost=trial.mean_cost(trial.constant.actions),
        counts=_by_action(confusion.counts, costs),
        money=_by_action(confusion.money, costs),
        measures=measures_of(trial, confusion),
        limits=limit_uses(decisions),
        base_rates=decisions.base_rates,
        periods=parts(trial.roles.get("time")),
        segments=parts(segment),
        training_share=share,
        caveats=training_caveats(share) + caveats_of(trial),
        trial=trial,
    )


def _by_action(cells: np.ndarray, costs: Costs) -> dict[str, dict[str, float]]:
    outcomes = [label_text(outcome) for outcome in costs.outcomes]
    return {
        label_text(action): dict(zip(outcomes, column.tolist(), strict=True))
        for action, column in zip(costs.actions, cells.T, strict=True)
    }
