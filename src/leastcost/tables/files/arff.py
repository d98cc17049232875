"""Weka's ARFF: dense and sparse rows, row weights, dates, quotes and declared levels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

import numpy as np
import polars as pl

from leastcost.errors import InputError, listing
from leastcost.tables.numerals import numeral

MAX_CELLS = 250_000_000

_START = re.compile(rb"(?:\s++|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}'"]|[^\s,{}%'"]+""")
_SPECIAL = re.compile(r"""['"{}%]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"} | {
    java: f"%{python}" for java, python in zip("yMdDEHhamsSzZX%", "YmdjaHIpMSfZzz%", strict=True)
}

Line = tuple[int, list[str]]


@dataclass
class _Attribute:
    """A declared column, and the cells that the rows gave it, still in their quotes."""

    name: str
    kind: str
    levels: list[str] = field(default_factory=list)
    date_format: str = ""
    sparse_rows: list[int] = field(default_factory=list)
    sparse_cells: list[str] = field(default_factory=list)


def is_arff(data: bytes) -> bool:
    return bool(_START.match(data))


def read_arff(text: str) -> tuple[pl.DataFrame, np.ndarray | None]:
    """The table, with nominal attributes as Enums, and the row weights if any row has one."""
    lines = _lines(text)
    attributes = _header(lines)
    numbers: list[int] = []
    dense_rows, dense_cells, weights = [], [], {}
    for row, (number, tokens) in enumerate(lines):
        numbers.append(number)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, weights[row] = tokens[:-3], _weight(tokens[-2], number)
        if tokens[0] == "{":
            _add_sparse(attributes, tokens, row, number)
        elif len(tokens) == len(attributes):
            dense_rows.append(row)
            dense_cells += tokens
        else:
            raise InputError(
                f"Line {number} has {len(tokens)} values for {len(attributes)} attributes. "
                "Write ? for a gap, and put quotes around a value with spaces or commas."
            )
    if len(numbers) * len(attributes) > MAX_CELLS:
        raise InputError(
            f"The table has {len(numbers):,} rows of {len(attributes):,} attributes, and the "
            f"limit is {MAX_CELLS:,} cells. Select attributes or rows first."
        )
    columns = [
        _column(attribute, dense_rows, dense_cells[position :: len(attributes)], numbers)
        for position, attribute in enumerate(attributes)
    ]
    row_weights = np.ones(len(numbers))
    row_weights[list(weights)] = list(weights.values())
    return pl.DataFrame(columns), row_weights if weights else None


def _lines(text: str) -> Iterator[Line]:
    """The tokens of each line that has any. As in Weka, commas and spaces both separate them."""
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not _SPECIAL.search(line):
            tokens = line.replace(",", " ").split()
        else:
            tokens = []
            for token in _TOKEN.finditer(line):
                if token[0] in ("'", '"'):
                    raise InputError(f"Line {number} has a quote that is never closed.")
                if token[0][0] != "%":
                    tokens.append(token[0])
        if tokens:
            yield number, tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _header(lines: Iterator[Line]) -> list[_Attribute]:
    attributes: dict[str, _Attribute] = {}
    for number, tokens in lines:
        keyword = tokens[0].lower()
        if keyword == "@data" and attributes:
            return list(attributes.values())
        if keyword == "@attribute" and len(tokens) > 2:
            declaration = tokens[2:]
            while declaration[0] == "{" and "}" not in declaration[-1:]:
                declaration += next(lines, (0, ["{", "}"]))[1]
            attribute = _attribute(_unquoted(tokens[1]), declaration, number)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise InputError(f"Line {number} declares {attribute.name!r} again. Rename it.")
        elif keyword != "@relation":
            raise InputError(f"Line {number} should be @attribute with a name and a type.")
    raise InputError("The ARFF file has no @data line. It may be cut short.")


def _attribute(name: str, declaration: list[str], number: int) -> _Attribute:
    kind = declaration[0].lower()
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric")
    if kind == "string":
        return _Attribute(name, kind)
    if kind == "date":
        pattern = _unquoted(declaration[1]) if declaration[1:] else "yyyy-MM-dd'T'HH:mm:ss"
        return _Attribute(name, kind, date_format=_JAVA_FIELD.sub(_date_field, pattern))
    if kind == "{" and not {"{", "}"} & set(declaration[1:-1]):
        levels = [_unquoted(token) for token in declaration[1:-1]]
        if len(set(levels)) < len(levels):
            raise InputError(f"Line {number} declares a value of {name!r} twice. Keep one.")
        return _Attribute(name, "nominal", levels)
    if kind == "relational":
        raise InputError(
            f"The attribute {name!r} is relational, which is not supported. Flatten it first, "
            "with Weka's MultiInstanceToPropositional filter for example."
        )
    raise InputError(
        f"Line {number} gives {name!r} the type {declaration[0]!r}. Write numeric, string, date "
        "or a {list, of, values}, with quotes around a name that has spaces."
    )


def _date_field(found: re.Match[str]) -> str:
    """A field of Java's SimpleDateFormat as `strptime` writes it."""
    if found[1] is not None:
        return found[1].replace("%", "%%") or "'"
    directive = _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[0][0])
    if directive is None:
        raise InputError(f"The date format letter {found[0]!r} is not supported.")
    return directive


def _weight(token: str, number: int) -> float:
    weight = numeral(token).with_point
    if not 0 <= weight < np.inf:
        raise InputError(f"Line {number} has the weight {token!r}. Give a number, 0 or more.")
    return weight


def _add_sparse(attributes: list[_Attribute], tokens: list[str], row: int, number: int) -> None:
    indices = [
        int(token) if token.isdecimal() and len(token) < 10 else -1 for token in tokens[1:-1:2]
    ]
    is_valid = tokens[-1] == "}" and len(tokens) % 2 == 0 and len(set(indices)) == len(indices)
    if not (is_valid and all(0 <= index < len(attributes) for index in indices)):
        raise InputError(
            f"Line {number} is no sparse row. Write it as {{index value, index value}}, with "
            f"each index at most once, from 0 to {len(attributes) - 1}."
        )
    for index, cell in zip(indices, tokens[2:-1:2], strict=True):
        attributes[index].sparse_rows.append(row)
        attributes[index].sparse_cells.append(cell)


def _column(
    attribute: _Attribute, dense_rows: list[int], dense_cells: list[str], numbers: list[int]
) -> pl.Series:
    rows, cells = dense_rows + attribute.sparse_rows, dense_cells + attribute.sparse_cells
    plain = cache(lambda token: None if token == "?" else _unquoted(token))
    text = pl.Series(attribute.name, list(map(plain, cells)), pl.String)
    values, omitted, expected = _converted(attribute, text)
    faulty = values.is_null() & text.is_not_null()
    if faulty.any():
        first = faulty.arg_true()[0]
        raise InputError(
            f"Line {numbers[rows[first]]} gives {attribute.name!r} the value {text[first]!r}, "
            f"which is not {expected}. Correct it, or write ? for a gap."
        )
    if attribute.kind == "numeric":
        values = values.fill_nan(None)
    if len(dense_rows) == len(numbers):
        return values
    sources = np.full(len(numbers), len(rows))
    sources[rows] = np.arange(len(rows))
    return values.append(pl.Series([omitted], dtype=values.dtype)).gather(sources)


def _converted(attribute: _Attribute, text: pl.Series) -> tuple[pl.Series, object, str]:
    """The values, what a sparse row means by leaving one out, and what a value must be."""
    match attribute.kind:
        case "numeric":
            return text.cast(pl.Float64, strict=False), 0.0, "a number"
        case "nominal":
            values = text.cast(pl.Enum(attribute.levels), strict=False)
            first = next(iter(attribute.levels), None)
            return values, first, f"one of {listing(attribute.levels)}"
        case "date":
            parse = cache(lambda cell: _date(cell, attribute.date_format))
            values = pl.Series(text.name, list(map(parse, text)), pl.Datetime("us"))
            return values, datetime(1970, 1, 1), "a date in the declared format"
    return text.cast(pl.Categorical), None, ""


def _date(cell: str | None, date_format: str) -> datetime | None:
    try:
        return datetime.strptime(cell or "", date_format).replace(tzinfo=None) if cell else None
    except (ValueError, re.error):
        return None
