"""`leastcost fit`."""

from pathlib import Path
from typing import Annotated

import typer

from leastcost import workflows
from leastcost.cli import options
from leastcost.cli.printing import print_json, say
from leastcost.cli.progress import working
from leastcost.cli.reading import Reading, with_reading_options


@with_reading_options
def fit(
    data: options.Data,
    *,
    target: options.Target = None,
    costs: options.CostsFile = None,
    output: Annotated[Path, options.output_option("MODEL", "The model file to write.")],
    method: Annotated[
        str,
        typer.Option(metavar="NAME[:KEY=VALUE,...]", help="One of those in `leastcost methods`."),
    ] = "auto",
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    realised: options.Realised = None,
    known: options.Known = None,
    group: options.Group = None,
    time: options.Time = None,
    weight: options.Weight = None,
    base_rates: options.BaseRates = None,
    calibrate: options.Calibration = True,
    numeric: options.Numeric = None,
    time_budget: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Finish in about this long.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    reading: Reading,
) -> None:
    """Learn from past cases, and estimate what the model will save."""
    from leastcost.cli import wording

    with working():
        fitted = workflows.fit(
            data,
            output,
            target=target,
            costs=costs,
            method=method,
            ignore=ignore or (),
            keep=keep or (),
            realised=realised or (),
            known=known or (),
            weight=weight,
            group=group,
            time=time,
            base_rates=options.parse_rates(base_rates),
            calibrate=calibrate,
            numeric=numeric,
            n_jobs=jobs,
            random_state=seed,
            reading=reading,
            time_budget=time_budget,
            scheduler=scheduler,
        )
    if as_json:
        return print_json(fitted)
    wording.print_training(fitted)
    if costs is None and fitted.costs is not None:
        say("No costs were given, so every error costs 1.")
    wording.print_held_out(fitted)
    return say(f"Wrote {output}.")
