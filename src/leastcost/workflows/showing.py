"""What a costs file or a model holds, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from leastcost.costs import Costs
from leastcost.costs.sentences import choice_sentences, cost_sentences, pointless, typical_costs
from leastcost.errors import InputError
from leastcost.tables.files.atomic import check_output
from leastcost.tables.labels import label_text
from leastcost.workflows.history import read_rows
from leastcost.workflows.inputs import PathLike, paths_among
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
    `transitions[before][after]` are the chances learned from rows in sequence. `tree` holds the
    lines of a single tree or rule.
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
    tree: list[str] = field(default_factory=list)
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


def show_model(
    model: Any,
    data: Any = None,
    *,
    draw: PathLike | None = None,
    trust: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> ModelSummary:
    """A fitted model or its file, summarised. A tree is also drawn, if `draw` names an SVG file.

    With `data`, cost formulas are worked out on its rows, and a leaf's action is that for a case
    with typical stakes.
    """
    from leastcost.workflows.trees import draw_tree, tree_lines

    if draw is not None:
        if Path(draw).suffix.lower() != ".svg":
            raise InputError(f"Cannot draw to {draw}. End its name in .svg.")
        check_output(draw, *paths_among(model, data))
    summary = summary_of(as_model(model, trust))
    model = summary.model
    costs = getattr(model, "costs_", None)
    if costs is not None and data is not None:
        table = read_rows(data, reading, schema=model.schema_, used=costs.columns).table
        if len(table):
            summary = replace(summary, costs=_in_words(costs, table))
            costs = typical_costs(costs, table)
    if draw is not None:
        draw_tree(model, costs, draw)
    return replace(summary, tree=tree_lines(model, costs))


def summary_of(model: Any) -> ModelSummary:
    """What a fitted model holds, but for its tree."""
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
