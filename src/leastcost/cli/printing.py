"""Sentences, small tables and JSON. All output passes through here, so users' text stays text."""

import json
import math
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TextIO

# Control characters, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_WIDEST_TEXT = 100


def plain(text: Any) -> str:
    """Text in which whatever could steer a terminal is spelled out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: repr(found[0])[1:-1], str(text))


def say(*sentences: str) -> None:
    """Print each sentence on standard output, or with none, an empty line."""
    for sentence in sentences or [""]:
        _write(_wrapped(plain(sentence), sys.stdout), sys.stdout)


def tell(message: str) -> None:
    """Print a notice or an error on standard error."""
    _write(_wrapped(plain(message), sys.stderr), sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    """Print lines whose layout matters, such as a tree's."""
    _write("\n".join(map(plain, lines)), sys.stdout)


def print_table(header: Sequence[Any], rows: Iterable[Sequence[Any]], *, left: int = 1) -> None:
    """Print a table between empty lines. The first `left` columns are text, the rest figures."""
    from rich.cells import cell_len

    cells = [[plain(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])

    def padded(position: int, cell: str) -> str:
        padding = " " * (widths[position] - cell_len(cell))
        return cell + padding if position < left else padding + cell

    lines = ["  " + "  ".join(padded(*cell) for cell in enumerate(row)) for row in cells]
    print_lines(["", *(line.rstrip() for line in lines), ""])


def print_json(result: Any) -> None:
    """Print a result as strict JSON, with null for a figure that is undefined."""
    _write(json.dumps(_json_data(result), indent=2, allow_nan=False), sys.stdout)


def _json_data(value: Any) -> Any:
    """A dataclass gives the fields that its repr shows: those left out hold models or rows."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case float():
            return value if math.isfinite(value) else None
        case None | int() | str():
            return value
        case Mapping():
            return {str(key): _json_data(item) for key, item in value.items()}
        case list() | tuple():
            return [_json_data(item) for item in value]
    return str(value)


def _wrapped(text: str, stream: TextIO) -> str:
    """Fitted to a terminal. Elsewhere a sentence stays on one line, where it can be searched."""
    if not stream.isatty():
        return text
    width = min(shutil.get_terminal_size().columns, _WIDEST_TEXT)
    return textwrap.fill(
        text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _write(text: str, stream: TextIO) -> None:
    # Flushed now, so that a closed pipe is met inside the command, where Typer ends it quietly.
    print(text, file=stream, flush=True)
