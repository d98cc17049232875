"""`leastcost init`."""

from pathlib import Path
from typing import Annotated

import typer

from leastcost import workflows
from leastcost.cli.options import Data, Json, Target, output_option
from leastcost.cli.printing import print_json, say
from leastcost.cli.reading import Reading, with_reading_options


@with_reading_options
def init(
    data: Data,
    *,
    target: Target = None,
    output: Annotated[Path, output_option("COSTS", "The grid to write, as .csv or .xlsx.")],
    actions: Annotated[
        str | None,
        typer.Option(metavar="A,B,C", help="What you can do. By default, name an outcome."),
    ] = None,
    unit: Annotated[str, typer.Option(metavar="NAME", help="The costs' unit, such as EUR.")] = "",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Write a blank costs grid for a table's outcomes."""
    from leastcost.costs.words import quoted, some_of

    choices = None if actions is None else [action.strip() for action in actions.split(",")]
    grid = workflows.init(
        data,
        output,
        target=target,
        actions=choices,
        unit=unit,
        overwrite=overwrite,
        reading=reading,
    )
    if as_json:
        print_json(grid)
    elif str(output) != "-":
        outcomes = [f"{quoted(outcome)} ({n:,})" for outcome, n in grid.outcomes.items()]
        say(
            f"The outcomes in {quoted(grid.target)} are {some_of(outcomes)}.",
            f"Wrote {output}, with the actions {some_of(list(map(quoted, grid.actions)))}.",
            "Fill in what each action costs under each outcome: a number, or a formula over the "
            "row's columns, such as 0.2 * amount + 10. A profit is a negative cost.",
            f"Then read it back with: leastcost show {output}",
        )
