"""`leastcost methods`."""

from typing import Annotated

import typer

from leastcost.cli.options import Json
from leastcost.cli.printing import print_json, print_lines, print_table, say


def methods(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A method to describe in full.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the methods that --method takes, or one method's parameters."""
    from leastcost.workflows.methods import METHODS, find_method

    if name is None:
        if as_json:
            return print_json({name: method.summary for name, method in METHODS.items()})
        rows = [(name, method.targets, method.summary) for name, method in METHODS.items()]
        print_table(["Method", "Predicts", "What it is"], rows, left=3)
        return say("To see a method's parameters: leastcost methods NAME")

    method = find_method(name)
    parameters = method.parameters()
    if as_json:
        return print_json(
            {"name": method.name, "summary": method.summary, "parameters": parameters}
        )
    print_lines([f"{method.name}: {method.summary}.", "", *method.manual().splitlines()])
    if parameters:
        print_table(["Parameter", "Default"], parameters.items(), left=2)
        say(f"Set them like this: --method {method.name}:NAME=VALUE,NAME=VALUE")
    return None
