"""Splitting CSV and TSV into cells of text.

polars splits regular files. Python's slower `csv` takes those that were typed or patched by hand,
and says which line is at fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import filterfalse, islice, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from leastcost.errors import InputError
from leastcost.tables.files.layout import Body, Row
from leastcost.tables.files.scanning import count_byte, has_padded_integer
from leastcost.tables.numerals import MOST_EXACT_DIGITS, evident_mark
from leastcost.tables.spelling import is_value_gap

_LARGE_BYTES = 2**14
_SAMPLE_ROWS = 20, 200  # The least and the most.
_SEPARATORS = "\t;|,"  # A tie goes to the one least likely to occur within cells.
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n"])"?\1*\r?\n', re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_SHORT_INTEGER = re.compile(rf"-?\d{{1,{MOST_EXACT_DIGITS - 1}}}")
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+")


class _Numbers(NamedTuple):
    """The type that polars is to give a column, and the column's spelling of a gap."""

    dtype: type[pl.DataType]
    gap: str


@dataclass(frozen=True)
class Delimited:
    """UTF-8 text with a separator between its cells.

    For a piece of a file, it lacks `lines_before` lines between its header and its other rows.
    """

    data: bytes
    separator: str
    lines_before: int = 0

    @classmethod
    def of(cls, data: bytes, separator: str | None = None) -> "Delimited":
        if declared := _SEPARATOR_LINE.match(data):
            data, separator = data[declared.end() - 1 :], separator or declared[1].decode()
        if b"\n" not in data[:100_000]:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        candidates = [cls(data, mark) for mark in separator or _SEPARATORS]
        scores = [candidate._evenness() for candidate in candidates]
        return candidates[scores.index(max(scores))] if separator or any(scores) else cls(data, ",")

    def head(self, n_rows: int) -> list[Row]:
        """The first rows, which show where the table starts."""
        return [row for row, _ in islice(self._records(), n_rows)]

    def offset_of(self, row: int) -> int:
        """Where a row starts in `data`."""
        return max((end for _, end in islice(self._records(), row)), default=0)

    def body(self, start: int, width: int, numeric: Collection[int] = ()) -> Body:
        """The cells from row `start` on, in `width` columns.

        In a large file, those of the `numeric` columns that hold plain numbers come as numbers.
        """
        offset = self.offset_of(start)
        # Short rows under a very wide header would be filled out to far more than the file holds.
        if width > 100 and width * self.data.count(b"\n") > 20 * len(self.data) + 10**7:
            raise InputError(f"Most lines have far fewer cells than the header's {width:,}.")
        is_large = len(self.data) > _LARGE_BYTES and bool(numeric)
        numbers = self._numbers(start, numeric) if is_large else {}
        may_parse = numbers and not has_padded_integer(self.data, offset, self.separator)
        for attempt in [numbers, {}] if may_parse else [{}]:
            if (cells := self._regular(offset, width, attempt)) is not None:
                return Body(cells, {})
        return Body(*self._irregular(self.data[offset:], start + self.lines_before, width))

    def _numbers(self, start: int, numeric: Collection[int]) -> dict[str, _Numbers]:
        """The columns that start with whole numbers, or with decimal points.

        Decimal commas stay text: polars would take the 1.250 among them for 1.25.
        """
        n_rows = int(np.clip(len(self.data) // (200 * len(numeric)), *_SAMPLE_ROWS))
        columns = list(zip_longest(*self.head(start + n_rows)[start:], fillvalue=""))
        numbers = {}
        for position in (p for p in numeric if p < len(columns)):
            others = set(filterfalse(_PLAIN_NUMBER.fullmatch, columns[position])) - {""}
            if len(others) > 1 or not all(map(is_value_gap, others)):
                continue
            plain = [cell for cell in columns[position] if cell and cell not in others]
            if plain and all(map(_SHORT_INTEGER.fullmatch, plain)):
                numbers[str(position)] = _Numbers(pl.Int64, "".join(others))
            elif evident_mark(plain) == ".":
                numbers[str(position)] = _Numbers(pl.Float64, "".join(others))
        return numbers

    def _evenness(self) -> int:
        """How many of the first rows this separator splits into the same number of cells."""
        if self.separator.encode() not in self.data:
            return 0
        lengths = Counter(len(row) for row, _ in islice(self._records(), 30) if len(row) > 1)
        return max(lengths.values(), default=0)

    def _records(self) -> Iterator[tuple[Row, int]]:
        """Each row with the offset of its end, read leniently."""
        end = 0

        def lines() -> Iterator[str]:
            nonlocal end
            for line in _LINE.finditer(self.data):
                end = line.end()
                yield line[0].decode()

        try:
            for row in csv.reader(lines(), delimiter=self.separator, skipinitialspace=True):
                yield row, end
        except csv.Error:
            return

    def _regular(
        self, offset: int, width: int, numbers: dict[str, _Numbers]
    ) -> pl.DataFrame | None:
        data, mark = self.data, self.separator.encode()
        is_quoted = data.find(b'"', offset) >= 0
        is_padded = is_quoted and (mark + b' "' in data or b'\n "' in data)
        if mark == b" " or is_padded or (offset and data[offset - 1 : offset] != b"\n"):
            return None
        try:
            cells = pl.read_csv(
                data,
                has_header=False,
                skip_lines=data.count(b"\n", 0, offset),
                separator=self.separator,
                schema={**_schema(width), **{name: n.dtype for name, n in numbers.items()}},
                null_values={name: n.gap for name, n in numbers.items() if n.gap} or None,
            )
        except pl.exceptions.PolarsError:
            return None
        if any(column.dtype == pl.Int64 and _may_be_identifiers(column) for column in cells):
            return None
        # polars fills a short row with gaps. Counting separators shows whether it did.
        if cells.to_series(-1).has_nulls():
            within = pl.col(pl.String).str.count_matches(self.separator, literal=True).sum()
            quoted = sum(map(sum, cells.select(within).rows())) if is_quoted else 0
            n_rows = len(cells) - data.endswith((b"\n\n", b"\n\r\n"))
            if count_byte(data, offset, self.separator) - quoted != n_rows * (width - 1):
                return None
        return cells

    def _irregular(
        self, data: bytes, start: int, width: int
    ) -> tuple[pl.DataFrame, dict[int, int]]:
        text = re.sub(rf'" +(?=[{re.escape(self.separator)}\r\n]|\Z)', '"', data.decode())
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        rows: list[tuple[str, ...]] = []
        short = {}
        try:
            for row in reader:
                if len(row) < width:
                    short[len(rows)] = len(row)
                elif any(map(str.strip, row[width:])):
                    raise _too_long(start + len(rows) + 1, len(row), width)
                rows.append(tuple(row[:width]))
        except csv.Error:
            raise InputError(
                f"Line {start + len(rows) + 1} has a quotation mark that is not closed where its "
                'cell ends. Within a quoted cell, write a quotation mark as "".'
            ) from None
        columns = {
            name: [row[position] or None if position < len(row) else None for row in rows]
            for position, name in enumerate(_schema(width))
        }
        return pl.DataFrame(columns, schema=_schema(width)), short


def _may_be_identifiers(integers: pl.Series) -> bool:
    """Whether some are so long that only their text can tell."""
    ends = [end for end in (integers.min(), integers.max()) if end is not None]
    return not all(_SHORT_INTEGER.fullmatch(str(end)) for end in ends)


def _schema(width: int) -> dict[str, type[pl.String]]:
    return {str(position): pl.String for position in range(width)}


def _too_long(line: int, length: int, width: int) -> InputError:
    return InputError(
        f"Line {line} has {length} cells, but the header has {width}. Put quotation marks around "
        "a cell that holds the separator, or give the right --separator or --header-row."
    )
