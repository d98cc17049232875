"""One sheet of an Excel or OpenDocument workbook, as cells of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import IO, Any

import polars as pl

from leastcost.errors import InputError, listing, notify, suggestion
from leastcost.tables.files.layout import Body, Row
from leastcost.tables.labels import UNMATCHED, match_labels

MAX_UNPACKED_BYTES = 2**30
MAX_CELLS = 50_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br=["\']([A-Z]{1,7})(\d{1,10})[^<>]*(?<!/)>')
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Sheet:
    """A sheet's cells from its first row on.

    `fractions` holds the (row, column) of each column's first real numbers with decimals. These
    are written here with a point, whatever the workbook's language.
    """

    cells: pl.DataFrame
    fractions: frozenset[tuple[int, int]]
    separator = ""

    def head(self, n_rows: int) -> list[Row]:
        return [[cell or "" for cell in row] for row in self.cells.head(n_rows).rows()]

    def body(self, start: int, width: int, numeric: Collection[int] = ()) -> Body:
        return Body(self.cells.slice(start), {})


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheet(data: bytes, sheet: str | int | None) -> Sheet:
    """The named or numbered sheet, or else the first that holds a table."""
    import fastexcel

    try:
        if data.startswith(b"PK"):
            _check_size(data)
        book = fastexcel.read_excel(data)
        position = _first_table(book) if sheet is None else _named(book.sheet_names, sheet)
        return _read(book, position)
    except (fastexcel.FastExcelError, pl.exceptions.PanicException, *_ZIP_ERRORS):
        raise InputError(
            "The file is damaged, locked with a password, or an archive that is no workbook. "
            "Save it again as XLSX or CSV."
        ) from None


def _check_size(data: bytes) -> None:
    """The reader holds a sheet whole, with every blank between its farthest cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to {size / 2**20:,.0f} MB, and the limit is "
                f"{MAX_UNPACKED_BYTES // 2**20:,} MB. Save the table as CSV or Parquet."
            )
        for member in archive.infolist():
            with archive.open(member) as stream:
                rows, columns = _extent(stream)
            if rows * columns > MAX_CELLS:
                raise InputError(
                    f"A sheet spans {rows:,} rows and {columns:,} columns, and the limit is "
                    f"{MAX_CELLS:,} cells. Delete stray cells far from the table, or save as CSV."
                )


def _extent(stream: IO[bytes]) -> tuple[int, int]:
    rows, letters, tail = 0, {b""}, b""
    while block := stream.read(2**22):
        if found := _FILLED_CELL.findall(tail + block):
            columns, numbers = zip(*found, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            letters.update(columns)
        tail = block[-200:]
    last = max(letters, key=lambda column: (len(column), column))
    return rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))


def _named(names: list[str], sheet: str | int) -> int:
    position = UNMATCHED if isinstance(sheet, int) else int(match_labels([sheet], names)[0])
    if position != UNMATCHED:
        return position
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return int(sheet) - 1
    raise InputError(f"There is no sheet {sheet!r}. {suggestion(str(sheet), names)}")


def _first_table(book: Any) -> int:
    names = book.sheet_names
    if len(names) == 1:
        return 0
    sheets = (book.load_sheet(i, header_row=None, dtypes="string") for i in range(len(names)))
    tables = (
        position
        for position, sheet in enumerate(sheets)
        if sheet.visible == "visible" and sheet.width > 1 and sheet.height > 1
    )
    position = next(tables, 0)
    notify(f"Read the sheet {names[position]!r}, of {listing(names)}. --sheet chooses another.")
    return position


def _read(book: Any, position: int) -> Sheet:
    # As text, numbers are rounded to nine decimals; as booleans, text cells come out empty.
    texts, numbers, flags = (
        book.load_sheet(position, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        for dtype in ("string", "float", "boolean")
    )
    columns, fractions = [], []
    for place, (text, number, flag) in enumerate(zip(texts, numbers, flags, strict=True)):
        is_fraction = (flag.is_not_null() & (number % 1 != 0)).fill_null(False)
        if is_fraction.any():
            fractions += [(row, place) for row in is_fraction.arg_true().head(1_000)]
            text = number.cast(pl.String).zip_with(is_fraction, text)
        # Excel counts a time of day from the last day of 1899.
        text = text.str.replace(r"^1899-12-31 |^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
        columns.append(text.alias(str(place)))
    return Sheet(pl.DataFrame(columns), frozenset(fractions))
