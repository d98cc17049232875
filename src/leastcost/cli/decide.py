"""`leastcost decide`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leastcost import workflows
from leastcost.cli import options
from leastcost.cli.printing import print_json, print_table, say
from leastcost.cli.progress import working
from leastcost.cli.reading import Reading, with_reading_options
from leastcost.errors import InputError

if TYPE_CHECKING:
    from leastcost.workflows.deciding import Decided


@with_reading_options
def decide(
    model: options.ModelFile,
    data: options.Data,
    *,
    output: Annotated[
        Path, options.output_option("OUT", "A .csv, .parquet or .xlsx file, or - to print CSV.")
    ],
    costs: options.OtherCosts = None,
    limits: options.Limits = None,
    per: options.Per = None,
    base_rates: options.BaseRates = None,
    estimate_rates: Annotated[
        bool, typer.Option("--estimate-rates", help="Estimate the true rates from these rows.")
    ] = False,
    reasons: Annotated[
        bool, typer.Option("--reasons", help="Add the runner-up, the margin and the main causes.")
    ] = False,
    carry: Annotated[
        list[str] | None, options.column_option("--carry", "Copy it to the output; '*' for all.")
    ] = None,
    group: options.Group = None,
    time: options.Time = None,
    sequence: options.Sequence = False,
    transitions: options.Transitions = None,
    switching: options.Switching = None,
    past_only: options.PastOnly = False,
    scheduler: options.Scheduler = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
    reading: Reading,
) -> None:
    """Write the cheapest decision for each new case."""
    is_piped = str(output) == "-"
    if is_piped and as_json:
        raise InputError("-o - and --json both need standard output. Write the rows to a file.")
    if estimate_rates and base_rates:
        raise InputError("Both --base-rate and --estimate-rates set the rates. Choose one.")
    with working():
        decided = workflows.decide(
            model,
            data,
            output,
            costs=costs,
            limits=options.parse_limits(limits),
            per=per,
            base_rates="estimate" if estimate_rates else options.parse_rates(base_rates),
            reasons=reasons,
            carry=carry or (),
            group=group,
            time=time,
            sequences=options.parse_sequences(sequence, transitions, switching, past_only),
            trust=trust,
            reading=reading,
            scheduler=scheduler,
        )
    if as_json:
        return print_json(decided)
    with redirect_stdout(sys.stderr if is_piped else sys.stdout):
        return _print(decided)


def _print(decided: "Decided") -> None:
    from leastcost.cli import wording
    from leastcost.costs.words import counted, money, percent

    say(f"{'Decided' if decided.counts else 'Predicted'} {counted(decided.rows, 'row')}.")
    if decided.counts:
        rows = [
            (action, f"{n:,}", percent(n / decided.rows)) for action, n in decided.counts.items()
        ]
        print_table(["Decision", "Rows", "Share"], rows)
    wording.print_base_rates(decided.base_rates)
    if (mean := decided.expected_cost) is not None:
        kind = "cost" if mean >= 0 else "profit"
        each, total = (money(abs(mean) * n, decided.unit) for n in (1, decided.rows))
        say(f"The expected {kind} is {each} per case, or {total} in all.")
    for limit in decided.limits:
        say(limit.sentence(decided.unit))
    if decided.output != "-":
        say(f"Wrote {decided.output}.")
