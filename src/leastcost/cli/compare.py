"""`leastcost compare`: which method is really cheapest."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from leastcost.cli import options
from leastcost.cli.options import option
from leastcost.cli.printing import print_json, say
from leastcost.cli.progress import working
from leastcost.cli.reading import Reading, with_reading_options
from leastcost.errors import InputError

Tables = Annotated[
    list[Path], typer.Argument(metavar="DATA...", help="A table, or several for a tally.")
]
Methods = Annotated[list[str], option("--method", "NAME", "A method to run. Repeat for more.")]
CostsFiles = Annotated[
    list[Path] | None,
    option("--costs", "FILE", "A costs file, or several for a tally. By default errors cost 1."),
]
RandomCosts = Annotated[
    int | None, option("--random-costs", "N", "Tally over N random cost matrices instead.")
]
CostModel = Annotated[
    str | None,
    option("--cost-model", "NAME", "How they are drawn: uniform (the default), rare or common."),
]
ProtocolName = Annotated[
    str, option("--protocol", "NAME", "k-fold (the default), holdout, leave-one-out or bootstrap.")
]
FoldCount = Annotated[int | None, option("--folds", "N", "The folds of k-fold: 10 by default.")]
Repeats = Annotated[
    int | None, option("--repeats", "N", "By default 1 k-fold, 10 holdouts or 25 bootstraps.")
]
TestShare = Annotated[
    float | None, option("--test-share", "SHARE", "What a holdout tests: a third by default.")
]
Test = Annotated[
    str, option("--test", "NAME", "corrected (the default), plain, or for a tally bdeltacost.")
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
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Run methods on the same splits of a table, and say which is really cheapest."""
    from leastcost.cli.comparison_text import print_comparison, print_tally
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
    (print_json if as_json else print_tally if is_tally else print_comparison)(found)
    if report:  # After printing, so that a full disk does not lose a long run's result.
        found.report().save(report)
        if not as_json:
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
