"""`leastcost evaluate`."""

from typing import Annotated

import typer

from leastcost import workflows
from leastcost.cli import options
from leastcost.cli.printing import print_json, say
from leastcost.cli.progress import working
from leastcost.cli.reading import Reading, with_reading_options


@with_reading_options
def evaluate(
    model: options.ModelFile,
    data: options.Data,
    *,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="COL|ACTION|MODEL",
            help="The rule to beat. By default, the best constant action.",
        ),
    ] = None,
    costs: options.OtherCosts = None,
    limits: options.Limits = None,
    per: options.Per = None,
    base_rates: options.BaseRates = None,
    target: Annotated[
        str | None, options.column_option("--target", "The outcomes, if not named as in training.")
    ] = None,
    group: options.Group = None,
    time: options.Time = None,
    weight: options.Weight = None,
    segment: Annotated[
        str | None, options.column_option("--segment", "Split the saving by this column.")
    ] = None,
    ranges: Annotated[
        bool, typer.Option("--ranges", help="Say how wrong each cost may be. Implied by --costs.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Add the usual statistics, such as the AUC.")
    ] = False,
    level: Annotated[
        float,
        typer.Option(metavar="SHARE", min=0.5, max=0.999999, help="The intervals' confidence."),
    ] = 0.95,
    sequence: options.Sequence = False,
    transitions: options.Transitions = None,
    switching: options.Switching = None,
    past_only: options.PastOnly = False,
    report: options.Report = None,
    scheduler: options.Scheduler = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
    reading: Reading,
) -> None:
    """Measure what a model saves, on cases whose outcomes are known."""
    with working():
        result = workflows.evaluate(
            model,
            data,
            target=target,
            costs=costs,
            baseline=baseline,
            limits=options.parse_limits(limits),
            per=per,
            base_rates=options.parse_rates(base_rates),
            weight=weight,
            group=group,
            time=time,
            segment=segment,
            level=level,
            ranges=ranges or None,
            sequences=options.parse_sequences(sequence, transitions, switching, past_only),
            report=report,
            trust=trust,
            reading=reading,
            scheduler=scheduler,
        )
    if as_json:
        print_json(result)
    else:
        from leastcost.cli.evaluation_text import print_evaluation

        print_evaluation(result, details)
        if report:
            say(f"Wrote {report}.")
