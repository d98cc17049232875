"""An evaluation in sentences and tables, with the verdict first."""

import math

from leastcost.cli import wording
from leastcost.cli.printing import print_table, say
from leastcost.costs.words import cell_text, confidence, counted, in_unit, money, quoted, with_unit
from leastcost.policies.explaining.other_costs import CostRange
from leastcost.workflows.evaluating.breakdowns import Part
from leastcost.workflows.evaluating.evaluation import Evaluation
from leastcost.workflows.evaluating.sensitivity import WhatIf
from leastcost.workflows.numeric import NumericEvaluation

_WIDEST_TABLE = 6
_LONGEST_TABLE = 12
_MEASURES = {
    "avoidable_cost": "Cost above perfect foresight",
    "normalised_cost": "Cost from 0 (always right) to 1 (always wrong)",
    "error_rate": "Error rate",
    "auc": "Area under the ROC curve",
    "quadratic_loss": "Quadratic loss",
    "information_loss": "Information loss, in bits",
}


def print_evaluation(result: Evaluation | NumericEvaluation, details: bool) -> None:
    if isinstance(result, NumericEvaluation):
        say(f"Evaluated on {counted(result.rows, 'row')}.")
        wording.print_errors(result)
        _print_caveats(result.caveats)
        return
    _print_basis(result)
    wording.print_judgement(result, result.cases)
    if result.baseline_kind != "constant":
        cost = money(result.constant_cost, result.unit)
        say(f"The best constant action, {quoted(result.constant)}, costs {cost} per case.")
    if result.switching_cost is not None:
        paid = money(result.switching_cost, result.unit)
        say(f"This model's cost includes {paid} per case for switching action.")
    for limit in result.limits:
        say(limit.sentence(result.unit))
    _print_caveats(result.caveats)
    say("", "What the model chose, and what that cost:")
    _print_confusion(result)
    _print_parts(result.periods, result.trial.roles.get("time"), result)
    _print_parts(result.segments, result.segment, result)
    if result.what_if is not None:
        _print_what_if(result.what_if, result)
    if result.ranges:
        _print_ranges(result.ranges)
    if details:
        _print_measures(result)


def _print_basis(result: Evaluation) -> None:
    basis, roles = f"Evaluated on {counted(result.rows, 'row')}", result.trial.roles
    if "group" in roles:
        basis += f", grouped by {quoted(roles['group'])}"
    if round(result.cases) != result.rows:
        basis += f", which are weighted to stand for {money(result.cases, like=1000)} cases"
    say(f"{basis}.")
    wording.print_base_rates(result.base_rates)


def _print_caveats(caveats: list[str]) -> None:
    for caveat in caveats:
        say(f"Caution: {caveat}")


def _print_confusion(result: Evaluation) -> None:
    """Cases by outcome where there are few outcomes, and always each action's cases and cost."""
    outcomes = list(result.counts[result.constant])
    shown = outcomes if len(outcomes) <= _WIDEST_TABLE else []
    totals = {action: sum(row.values()) for action, row in result.money.items()}
    scale = result.scale * result.cases
    header = [
        *(f"Was {outcome}" for outcome in shown),
        "Cases",
        in_unit("Cost", result.unit),
    ]
    rows = [
        [
            action,
            *(f"{count:,.0f}" for count in [*(row[k] for k in shown), sum(row.values())]),
            money(totals[action], like=scale),
        ]
        for action, row in result.counts.items()
    ]
    print_table(["Decision", *header], rows)


def _print_parts(parts: list[Part], column: str | None, result: Evaluation) -> None:
    if not parts:
        return
    scale = result.scale
    say(f"{in_unit('Per case', result.unit)}, by {quoted(column)}:")
    rows = [
        [
            p.name,
            f"{p.rows:,}",
            *(money(x, like=scale) for x in (p.baseline_cost, p.cost, p.saving)),
        ]
        for p in parts
    ]
    print_table([column, "Rows", "Baseline", "Model", "Saving"], rows)


def _print_what_if(change: WhatIf, result: Evaluation) -> None:
    if not change.changed:
        say("These costs change none of the decisions that the model's own costs give.", "")
        return
    say(f"These costs change {change.changed:,} of the decisions that the model's own costs give:")
    moves = [(move.before, move.after, f"{move.rows:,}") for move in change.moves]
    print_table(["From", "To", "Rows"], moves[:_LONGEST_TABLE], left=2)
    if math.isnan(change.keeping_cost):
        say("The old decisions cannot be kept, since these costs lack one of their actions.", "")
        return
    keeping, extra, low, high = (
        money(figure, like=result.scale)
        for figure in (change.keeping_cost, change.extra, change.extra_low, change.extra_high)
    )
    cost = with_unit(keeping, result.unit)
    say(
        f"Keeping the old decisions would cost {cost} per case: {extra} more ({low} to {high}).", ""
    )


def _print_ranges(ranges: list[CostRange]) -> None:
    say("With these decisions, the verdict holds while any one cost stays in its range:")
    rows = [(r.action, r.outcome, r.formula or cell_text(r.stated), _span(r)) for r in ranges]
    print_table(["Do", "If", "Cost", "Range"], rows, left=4)


def _span(cost: CostRange) -> str:
    times = " times that" if cost.formula else ""
    is_open_below = cost.low == (0 if cost.formula else -math.inf)
    if cost.high == math.inf:
        return "any" if is_open_below else f"above {money(cost.low)}{times}"
    if is_open_below:
        return f"below {money(cost.high)}{times}"
    return f"{money(cost.low)} to {money(cost.high)}{times}"


def _print_measures(result: Evaluation) -> None:
    found, rows = result.measures, []
    for key, name in _MEASURES.items():
        if key in found:
            ends = [found[end] for end in (f"{key}_low", f"{key}_high") if end in found]
            rows.append([name, money(found[key]), " to ".join(map(money, ends))])
    say("The usual statistics:")
    print_table(["Measure", "Value", f"{confidence(result.level)} interval"], rows)
