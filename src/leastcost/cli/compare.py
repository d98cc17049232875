"""`leastcost compare`: which method is really cheapest."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leastcost.cli import options
from leastcost.cli.printing import print_json, print_table, say
from leastcost.cli.progress import working
from leastcost.cli.reading import Reading, with_reading_options
from leastcost.errors import InputError

if TYPE_CHECKING:
    from leastcost.workflows.comparing import Comparison, Tally


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


Tables = Annotated[
    list[Path], typer.Argument(metavar="DATA...", help="A table, or several for a tally.")
]
Methods = Annotated[list[str], _option("--method", "NAME", "A method to run. Repeat for more.")]
CostsFiles = Annotated[
    list[Path] | None,
    _option("--costs", "FILE", "A costs file, or several for a tally. By default errors cost 1."),
]
RandomCosts = Annotated[
    int | None, _option("--random-costs", "N", "Tally over N random cost matrices instead.")
]
CostModel = Annotated[
    str | None,
    _option("--cost-model", "NAME", "How they are drawn: uniform (the default), rare or common."),
]
ProtocolName = Annotated[
    str, _option("--protocol", "NAME", "k-fold (the default), holdout, leave-one-out or bootstrap.")
]
FoldCount = Annotated[int | None, _option("--folds", "N", "The folds of k-fold: 10 by default.")]
Repeats = Annotated[
    int | None, _option("--repeats", "N", "By default 1 k-fold, 10 holdouts or 25 bootstraps.")
]
TestShare = Annotated[
    float | None, _option("--test-share", "SHARE", "What a holdout tests: a third by default.")
]
Test = Annotated[
    str, _option("--test", "NAME", "corrected (the default), plain, or for a tally bdeltacost.")
]
Simplest = Annotated[
    bool, typer.Option("--simplest", help="Find the simplest of the methods that are not beaten.")
]


@with_reading_options
def compare(
    data: Tables,
    method: Methods,
    target: options.Target = None,
    costs: CostsFiles = None,
    protocol: ProtocolName = "k-fold",
    folds: FoldCount = None,
    repeats: Repeats = None,
    test_share: TestShare = None,
    group: options.Group = None,
    time: options.Time = None,
    test: Test = "corrected",
    simplest: Simplest = False,
    random_costs: RandomCosts = None,
    cost_model: CostModel = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    realised: options.Realised = None,
    known: options.Known = None,
    weight: options.Weight = None,
    base_rate: options.BaseRates = None,
    calibration: options.Calibration = True,
    numeric: options.Numeric = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    report: options.Report = None,
    json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Run methods on the same splits of a table, and say which is really cheapest."""
    from leastcost.evaluation.protocols import Protocol
    from leastcost.report import check_report_path
    from leastcost.workflows.comparing import compare as compare_on_one
    from leastcost.workflows.comparing import compare_many

    settings: dict[str, Any] = {
        "target": target,
        "protocol": Protocol(protocol, folds, repeats, test_share),
        "group": group,
        "time": time,
        "test": test,
        "simplest": simplest,
        "ignore": ignore or (),
        "keep": keep or (),
        "realised": realised or (),
        "known": known or (),
        "weight": weight,
        "base_rates": options.parse_rates(base_rate),
        "calibrate": calibration,
        "numeric": numeric,
        "n_jobs": jobs,
        "scheduler": scheduler,
        "random_state": seed,
        "reading": reading,
    }
    if report:
        check_report_path(report, *data, *(costs or ()))
    drawn = _drawn_costs(random_costs, cost_model, seed, has_files=bool(costs))
    is_tally = len(data) > 1 or len(costs or ()) > 1 or drawn or test == "bdeltacost"
    if is_tally and simplest:
        raise InputError("--simplest is for one table under one costs file. Leave it out.")
    with working():
        found: Any = (
            compare_many(data, method, costs=drawn or costs, **settings)
            if is_tally
            else compare_on_one(data[0], method, costs=costs[0] if costs else None, **settings)
        )
    (print_json if json else _print_tally if is_tally else _print_comparison)(found)
    if report:  # After printing, so that a full disk does not lose a long run's result.
        found.report().save(report)
        if not json:
            say(f"Wrote {report}.")


def _drawn_costs(count: int | None, model: str | None, seed: int, has_files: bool) -> Any:
    from leastcost.evaluation.uncertain import random_costs

    if count is None:
        if model is not None:
            raise InputError("--cost-model is for random costs. Add --random-costs N.")
        return None
    if has_files:
        raise InputError("Both --costs and --random-costs give the costs. Keep one.")
    drawing: dict[str, Any] = {"model": model or "uniform", "random_state": seed}
    return partial(random_costs, n_matrices=count, **drawing)


def _print_comparison(found: "Comparison") -> None:
    rows = [{**_figures(found, k), **_judgement(found, k)} for k in range(len(found.methods))]
    say(f"{found.heading}:")
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    say(*found.conclusions, *found.notes)


def _figures(found: "Comparison", rank: int) -> dict[str, str]:
    from leastcost.costs.words import confidence, money

    result = found.methods[rank]
    amount = partial(money, like=max(abs(other.cost) for other in found.methods))
    cells = {"method": f"{rank + 1}. {result.name}", found.measure: amount(result.cost)}
    if interval := result.interval:
        cells[f"{confidence(found.level)} interval"] = (
            f"{amount(interval.low)} to {amount(interval.high)}"
        )
    if found.splits > 1:
        cells["spread"] = amount(result.spread)
    if errors := result.errors:
        cells["absolute error"] = money(errors.mean_absolute)
        cells["relative squared"] = f"{errors.relative_squared:.1%}"
        cells["relative absolute"] = f"{errors.relative_absolute:.1%}"
        cells["correlation"] = f"{errors.correlation:.3f}"
    if found.simplest:
        cells["bits"] = "" if result.bits is None else f"{result.bits:,.0f}"
    return {**cells, "seconds": f"{result.seconds:.1f}"}


def _judgement(found: "Comparison", rank: int) -> dict[str, str]:
    if not found.pairs:
        return {}
    if rank == 0:
        return {"p": "", "verdict": ""}
    pair = found.against_best[rank - 1]
    beaten = "dearer" if found.measure == "cost" else "worse"
    return {
        "p": "<0.001" if pair.adjusted_p_value < 0.001 else f"{pair.adjusted_p_value:.3f}",
        "verdict": beaten if pair.verdict == "cheaper" else "cannot tell",
    }


def _print_tally(tally: "Tally") -> None:
    say(f"{tally.heading}:")
    shown = 5 if len(tally.tables) > 1 else 3
    rows = [(r.first, r.second, r.trials, r.tables, f"{r.p_value:.3f}") for r in tally.records]
    header = ("method", "against", "trials", "tables", "sign test p")
    print_table(header[:shown], [row[:shown] for row in rows], left=2)
