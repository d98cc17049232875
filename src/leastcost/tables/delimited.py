"""Splitting CSV and TSV into cells of text.

polars splits regular files. Python's slower `csv` takes those that were typed or patched by hand,
and says which line is at fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from leastcost.errors import InputError
from leastcost.tables.layout import Row

_SEPARATORS = "\t;|,"  # A tie goes to the one least likely to occur within cells.
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n"])"?\1*\r?\n', re.IGNORECASE)
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Delimited:
    """UTF-8 text with a separator between its cells."""

    data: bytes
    separator: str

    @classmethod
    def of(cls, data: bytes, separator: str | None = None) -> "Delimited":
        if declared := _SEPARATOR_LINE.match(data):
            data, separator = data[declared.end() - 1 :], separator or declared[1].decode()
        if b"\n" not in data[:100_000]:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        candidates = [cls(data, mark) for mark in separator or _SEPARATORS]
        best = max(candidates, key=cls._evenness)
        return best if separator or best._evenness() else cls(data, ",")

    def head(self, n_rows: int) -> list[Row]:
        """The first rows, which show where the table starts."""
        return [row for row, _ in islice(self._records(), n_rows)]

    def body(self, start: int, width: int) -> tuple[pl.DataFrame, dict[int, int]]:
        """The cells from row `start` on, in at least `width` columns.

        With them come the lengths of the rows that end before `width`, by position.
        """
        offset = max((end for _, end in islice(self._records(), start)), default=0)
        data = self.data[offset:]
        regular = self._regular(data, width)
        return (regular, {}) if regular is not None else self._irregular(data, start, width)

    def _evenness(self) -> int:
        """How many of the first rows this separator splits into the same number of cells."""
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

    def _regular(self, data: bytes, width: int) -> pl.DataFrame | None:
        mark = self.separator.encode()
        is_quoted = b'"' in data
        if mark == b" " or (is_quoted and (mark + b' "' in data or b'\n "' in data)):
            return None
        try:
            cells = pl.read_csv(
                data, has_header=False, separator=self.separator, schema=_schema(width)
            )
        except pl.exceptions.PolarsError:
            return None
        # polars fills a short row with gaps. Counting separators shows whether it did.
        ends_blank = cells.to_series(-1).is_null()
        if ends_blank.any():
            within = pl.all().str.count_matches(self.separator, literal=True).sum()
            quoted = sum(cells.select(within).row(0)) if is_quoted else 0
            empty_lines = data.endswith((b"\n\n", b"\n\r\n"))
            if data.count(mark) - quoted != (len(cells) - empty_lines) * (width - 1):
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


def _schema(width: int) -> dict[str, type[pl.String]]:
    return {str(position): pl.String for position in range(width)}


def _too_long(line: int, length: int, width: int) -> InputError:
    return InputError(
        f"Line {line} has {length} cells, but the header has {width}. Put quotation marks around "
        "a cell that holds the separator, or give the right --separator or --header-row."
    )
