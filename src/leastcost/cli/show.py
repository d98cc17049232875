"""`leastcost show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leastcost import workflows
from leastcost.cli import options
from leastcost.cli.imports import import_sklearn
from leastcost.cli.printing import print_json, print_lines, print_table, say
from leastcost.cli.reading import Reading, with_reading_options
from leastcost.errors import InputError

if TYPE_CHECKING:
    from leastcost.workflows.showing import ModelSummary

_MOST_COLUMNS = 10


@with_reading_options
def show(
    file: Annotated[Path, typer.Argument(metavar="MODEL_OR_COSTS", help="A model or costs file.")],
    *,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Real cases, on which to work out cost formulas."),
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Draw the model's tree or rule.")
    ] = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
    reading: Reading,
) -> None:
    """Read costs back in words, or describe a model."""
    from leastcost.cli import wording
    from leastcost.modelfile import is_model_file

    if is_model_file(file):
        import_sklearn()
        summary = workflows.show_model(file, data, draw=draw, trust=trust, reading=reading)
        if as_json:
            return print_json(summary)
        _print_model(summary)
        _print_tree(summary, has_data=data is not None)
        return say(f"Wrote {draw}.") if draw else None
    if draw is not None:
        raise InputError(f"--draw is for a tree, and {file} is not a model file. Leave it out.")
    costs = workflows.show_costs(file, data, reading=reading)
    if as_json:
        return print_json(costs)
    wording.print_costs(costs)
    if costs.columns and data is None:
        say("To see the break-even chances in your own cases, add --data FILE.")
    return None


def _print_model(summary: "ModelSummary") -> None:
    from leastcost.cli import wording
    from leastcost.costs.words import in_unit, money, percent, quoted, some_of

    say(f"The method is {summary.method}.")
    wording.print_training(summary)
    say(f"It reads {some_of(list(map(quoted, summary.features)))}.")
    if summary.costs is not None:
        say()
        wording.print_costs(summary.costs)
    wording.print_held_out(summary)
    if summary.transitions is not None and len(summary.transitions) <= _MOST_COLUMNS:
        say("", "In sequences, the chance of each next outcome:")
        steps = [
            [f"After {quoted(before)}", *map(percent, chances.values())]
            for before, chances in summary.transitions.items()
        ]
        print_table(["", *summary.transitions], steps)
    worth = [(name, gain) for name, gain in summary.importance.items() if gain > 0][:_MOST_COLUMNS]
    if worth and summary.costs is not None:
        say("", "The columns that matter most:")
        rows = [(name, money(gain, like=worth[0][1])) for name, gain in worth]
        print_table(["Column", in_unit("Worth per case", summary.costs.unit)], rows)


def _print_tree(summary: "ModelSummary", has_data: bool) -> None:
    if not summary.tree:
        return
    print_lines(["How it decides:", "", *(f"  {line}" for line in summary.tree), ""])
    if summary.costs is not None and summary.costs.columns:
        if has_data:
            say("Each leaf's action is that for a case with typical stakes.")
        else:
            say("To see each leaf's action for a typical case, add --data FILE.")
