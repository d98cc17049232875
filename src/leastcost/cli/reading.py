"""The options for reading a table, which every command that takes one shares."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from leastcost.errors import InputError

# What a decorated command gets: keyword arguments for `read_table` and `read_file`.
Reading = dict[str, Any]

_OPTIONS: list[tuple[str, Any, str, str]] = [
    ("sheet", str, "NAME", "The workbook's sheet, by name or by number from 1."),
    ("type", list[str], "COL=TYPE", "Read a column as number, date or text. Repeatable."),
    ("missing", list[str], "TEXT", "One more spelling of a missing value. Repeatable."),
    ("decimal", str, "MARK", "The decimal mark: point or comma."),
    ("date_order", str, "ORDER", "How to read 03/04/26: dmy, mdy or ymd."),
    ("totals", str, "drop|keep", "What to do with a row that looks like totals."),
    ("header_row", int, "N", "The row that names the columns, from 1, or 0 if none does."),
    ("separator", str, "CHAR", "The character between cells, or tab."),
    ("encoding", str, "NAME", "The text encoding, if not UTF-8, UTF-16 or cp1252."),
]
_WORDS = {
    "decimal": {"point": ".", "comma": ","},
    "separator": {"tab": "\t", "\\t": "\t", "space": " "},
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `reading` parameter with the options, and pass it their values."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name, *_ in _OPTIONS}
        command(reading=_reading(given), **arguments)

    signature = inspect.signature(command, eval_str=True)
    own = [parameter for name, parameter in signature.parameters.items() if name != "reading"]
    parameters = own + [_parameter(*option) for option in _OPTIONS]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(name: str, kind: Any, metavar: str, text: str) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    option = typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Reading the table")
    annotation: Any = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _reading(given: dict[str, Any]) -> Reading:
    reading = {name: value for name, value in given.items() if value is not None}
    for name in _WORDS.keys() & reading.keys():
        reading[name] = _WORDS[name].get(reading[name], reading[name])
    if "type" in reading:
        reading["types"] = dict(map(_column_and_type, reading.pop("type")))
    return reading


def _column_and_type(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name:
        raise InputError(f"--type is {text!r}. Write it as COLUMN=number, date or text.")
    return name, kind
