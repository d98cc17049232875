"""An evaluation in sentences and tables, with the verdict first."""

from leastcost.cli import wording
from leastcost.cli.printing import print_table, say
from leastcost.costs.words import counted, money, quoted
from leastcost.workflows.breakdowns import Part
from leastcost.workflows.evaluating import Evaluation
from leastcost.workflows.numeric import NumericEvaluation

_WIDEST_TABLE = 6
_MEASURES = {
    "avoidable_cost": "Cost above perfect foresight",
    "normalised_cost": "Cost from 0 (always right) to 1 (always wrong)",
    "error_rate": "Error rate",
    "auc": "Area under the ROC curve",
    "quadratic_loss": "Quadratic loss",
    "information_loss": "Information loss, in bits",
}


def print_evaluation(
    result: Evaluation | NumericEvaluation, per: str | None, segment: str | None, details: bool
) -> None:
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
    for limit in result.limits:
        say(wording.limit_sentence(limit, result.unit, per))
    _print_caveats(result.caveats)
    say("", "What the model chose, and what that cost:")
    _print_confusion(result)
    _print_parts(result.periods, result.trial.roles.get("time"), result)
    _print_parts(result.segments, segment, result)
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
    scale = max(map(abs, totals.values()))
    header = [
        *(f"Was {outcome}" for outcome in shown),
        "Cases",
        wording.in_unit("Cost", result.unit),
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
    scale = result.cost or result.baseline_cost
    say(f"{wording.in_unit('Per case', result.unit)}, by {quoted(column)}:")
    rows = [
        [
            p.name,
            f"{p.rows:,}",
            *(money(x, like=scale) for x in (p.baseline_cost, p.cost, p.saving)),
        ]
        for p in parts
    ]
    print_table([column, "Rows", "Baseline", "Model", "Saving"], rows)


def _print_measures(result: Evaluation) -> None:
    found, rows = result.measures, []
    for key, name in _MEASURES.items():
        if key in found:
            ends = [found[end] for end in (f"{key}_low", f"{key}_high") if end in found]
            rows.append([name, money(found[key]), " to ".join(map(money, ends))])
    print_table(["Measure", "Value", f"{result.level * 100:g}% interval"], rows)
