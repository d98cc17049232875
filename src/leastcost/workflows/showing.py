"""What a costs file or a model holds, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from leastcost.costs import Costs
from leastcost.costs.words import choice_sentences, cost_sentences, pointless
from leastcost.tables.labels import label_text
from leastcost.workflows.inputs import PathLike, read_rows
from leastcost.workflows.loading import as_model, origin_of
from leastcost.workflows.verdicts import Judgement


@dataclass(frozen=True)
class CostsSummary:
    """`grid[action][outcome]` is a number or a formula. The other lists hold sentences."""

    unit: str
    outcomes: list[str]
    actions: list[str]
    grid: dict[str, dict[str, float | str]]
    columns: list[str]
    charges: list[str]
    choices: list[str]
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class ModelSummary:
    """What a model learned from, and how it did on training rows that were held out in turn.

    `held_out` is for a policy, and `errors` for a model of numbers. `importance` is what each
    column is worth per case. `suspects` are columns that predict the outcome almost alone.
    `transitions[before][after]` are the chances learned from rows in sequence.
    """

    method: str
    target: str | None
    features: list[str]
    rows: int | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    outcomes: dict[str, int] = field(default_factory=dict)
    base_rates: dict[Any, float] | None = None
    costs: CostsSummary | None = None
    held_out: Judgement | None = None
    errors: Any = None
    importance: dict[str, float] = field(default_factory=dict)
    suspects: list[str] = field(default_factory=list)
    transitions: dict[str, dict[str, float]] | None = None
    model: Any = field(repr=False)


def show_costs(
    costs: Costs | PathLike, data: Any = None, *, reading: Mapping[str, Any] | None = None
) -> CostsSummary:
    """Costs in words. `data` gives real cases on which to work out formulas, and Weka's labels."""
    table = labels = None
    if data is not None:
        rows = read_rows(data, reading)
        table = rows.table if len(rows.table) else None
        labels = rows.table.column(rows.target).levels if rows.target else None
    return _in_words(costs if isinstance(costs, Costs) else Costs.read(costs, labels=labels), table)


def _in_words(costs: Costs, table: Any) -> CostsSummary:
    outcomes, actions = (list(map(label_text, names)) for names in (costs.outcomes, costs.actions))
    grid = {
        action: {
            k: c if isinstance(c, float) else str(c) for k, c in zip(outcomes, cells, strict=True)
        }
        for action, cells in zip(actions, zip(*costs.cells, strict=True), strict=True)
    }
    words = cost_sentences(costs), choice_sentences(costs, table), pointless(costs, table)
    return CostsSummary(costs.unit, outcomes, actions, grid, list(costs.columns), *words)


def show_model(model: Any, *, trust: bool = False) -> ModelSummary:
    """A fitted model or its file, summarised."""
    model = as_model(model, trust)
    origin = origin_of(model)
    found: dict[str, Any] = {}
    if (summary := getattr(model, "summary_", None)) is not None:
        roles = {name: f"the {role}" for role, name in origin.roles.items()}
        left_out = {name: roles.get(name, why) for name, why in summary.left_out.items()}
        found = {"rows": summary.rows, "left_out": left_out}
        found |= _of_policy(model) if hasattr(model, "costs_") else {"errors": summary.errors}
    target = origin.roles.get("target")
    return ModelSummary(
        method=origin.method, target=target, features=model.schema_.names, model=model, **found
    )


def _of_policy(policy: Any) -> dict[str, Any]:
    summary, held_out = policy.summary_, None
    if summary.cost is not None and summary.difference is not None:
        unit, baseline = policy.costs_.unit, label_text(summary.baseline)
        held_out = Judgement.of(summary.cost, summary.difference, unit, baseline, "constant")
    return {
        "outcomes": {label_text(label): n for label, n in summary.outcome_counts.items()},
        "base_rates": policy.base_rates_,
        "costs": show_costs(policy.costs_),
        "held_out": held_out,
        "importance": summary.importance,
        "suspects": summary.suspects,
        "transitions": None if policy.transitions_ is None else _steps(policy.transitions_),
    }


def _steps(transitions: Any) -> dict[str, dict[str, float]]:
    outcomes = [label_text(outcome) for outcome in transitions.outcomes]
    rows = (dict(zip(outcomes, row, strict=True)) for row in transitions.matrix.tolist())
    return dict(zip(outcomes, rows, strict=True))
