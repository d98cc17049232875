"""Parts of results that several commands print. It needs NumPy, so import it inside a command."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from leastcost.cli.printing import print_table, say
from leastcost.costs.words import confidence, counted, in_unit, money, percent, quoted, some_of

if TYPE_CHECKING:
    from leastcost.evaluation.numeric import NumericErrors
    from leastcost.workflows.showing import CostsSummary, ModelSummary
    from leastcost.workflows.verdicts import Judgement

_MOST_CELLS_SPELT = 64


def print_costs(costs: CostsSummary) -> None:
    """What each action costs, and when it is the one to choose."""
    is_small = len(costs.outcomes) * len(costs.actions) <= _MOST_CELLS_SPELT
    if is_small:
        say(*costs.charges)
    else:
        say(f"There are {len(costs.actions)} actions and {len(costs.outcomes)} outcomes.")
    say()
    say(*costs.choices, *costs.warnings)


def print_training(summary: ModelSummary) -> None:
    """What a model learned from, and what was left out and why."""
    rows = "" if summary.rows is None else f"{counted(summary.rows, 'row')} and "
    target = "" if summary.target is None else f" to predict {quoted(summary.target)}"
    say(f"Learned from {rows}{counted(len(summary.features), 'column')}{target}.")
    if summary.outcomes:
        total = sum(summary.outcomes.values())
        shares = [f"{quoted(k)} {n:,} ({percent(n / total)})" for k, n in summary.outcomes.items()]
        say(f"Outcomes: {some_of(shares)}.")
    print_base_rates(summary.base_rates)
    by_reason: dict[str, list[str]] = {}
    for name, reason in summary.left_out.items():
        if name != summary.target:
            by_reason.setdefault(reason, []).append(quoted(name))
    for reason, names in by_reason.items():
        say(f"Left out {some_of(names)}: {reason}.")


def print_held_out(summary: ModelSummary) -> None:
    """How a model did on its own training rows, each predicted without its help."""
    if summary.held_out is None and summary.errors is None:
        if summary.rows is not None:
            say("", "No rows were held out, so there is no estimate. Use evaluate on new cases.")
        return
    say("", "Estimated on training rows that were held out in turn:")
    if summary.held_out is None:
        print_errors(summary.errors)
    else:
        print_judgement(summary.held_out)


def print_judgement(judged: Judgement, cases: float | None = None) -> None:
    """The two costs and the saving, with totals if the number of `cases` is given; the verdict."""
    scale = judged.scale

    def row(name: str, mean: float, *interval: float) -> list[str]:
        span = " to ".join(money(end, like=scale) for end in interval)
        total = [] if cases is None else [money(mean * cases, like=scale * cases)]
        return [name, money(mean, like=scale), span, *total]

    baseline = judged.baseline_name
    header = ["", in_unit("Per case", judged.unit), f"{confidence(judged.level)} interval"]
    print_table(
        header + ([] if cases is None else [in_unit("Total", judged.unit)]),
        [
            row(f"Cost of {baseline}", judged.baseline_cost),
            row("Cost of this model", judged.cost, judged.cost_low, judged.cost_high),
            row("Saving", judged.saving, judged.saving_low, judged.saving_high),
        ],
    )
    say(judged.sentence)


def print_errors(errors: NumericErrors) -> None:
    print_table(
        ["", "Error", "Against always guessing the mean"],
        [
            ["Mean absolute", money(errors.mean_absolute), percent(errors.relative_absolute)],
            [
                "Root mean squared",
                money(errors.root_mean_squared),
                percent(errors.root_relative_squared),
            ],
            ["Mean squared", money(errors.mean_squared), percent(errors.relative_squared)],
        ],
    )
    say(f"The correlation of predictions with true values is {money(errors.correlation)}.")


def print_base_rates(rates: Mapping[Any, float] | None) -> None:
    if rates:
        shares = [f"{quoted(outcome)} {percent(rate)}" for outcome, rate in rates.items()]
        say(f"The true rates are taken to be {some_of(shares)}.")
