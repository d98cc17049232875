"""Writing a table as CSV, Parquet or XLSX, in which no text can become a formula."""

import gzip
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from leastcost.errors import InputError
from leastcost.tables.files.atomic import replacing
from leastcost.tables.files.joining import stacked

FORMATS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_575, 16_384, 32_767
_GZIP_LEVEL = 3
_FORMULA_START = r"^\s*[-=+@]"
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def output_format(path: str | os.PathLike[str]) -> str:
    """The one of `FORMATS` that a path asks for. Standard output, "-", takes CSV."""
    name = ".csv" if str(path) == "-" else Path(path).name.lower()
    for ending in FORMATS:
        if name.endswith(ending):
            return ending
    raise InputError(f"Cannot tell how to write {path}. End its name in {', '.join(FORMATS)}.")


class Encoded(NamedTuple):
    """Some rows, ready for their file. A workbook's are still a frame."""

    header: bytes
    body: bytes | pl.DataFrame


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a frame atomically, in the format that the path's ending names."""
    write_batches([encoded(frame, output_format(path))], path)


def encoded(frame: pl.DataFrame, ending: str) -> Encoded:
    """The slow part of writing, which any thread or machine can do for its own rows."""
    if ending == ".xlsx":
        return Encoded(b"", _flat(frame))
    contents = io.BytesIO()
    if ending == ".parquet":
        frame.write_parquet(contents)
        return Encoded(b"", contents.getvalue())
    frame, separator = _for_spreadsheets(_flat(frame)), "\t" if ending.startswith(".tsv") else ","
    frame.write_csv(contents, separator=separator, include_header=False)
    parts = frame.clear().write_csv(separator=separator).encode(), contents.getvalue()
    if ending.endswith(".gz"):  # Gzipped parts can be joined end to end.
        return Encoded(*(gzip.compress(part, _GZIP_LEVEL, mtime=0) for part in parts))
    return Encoded(*parts)


def write_batches(batches: Iterable[Encoded], path: str | os.PathLike[str]) -> None:
    """Write batches as they come. The file appears only once the last is in it."""
    ending = output_format(path)
    if str(path) == "-":
        sys.stdout.flush()
        _write_text(batches, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    with replacing(path) as temporary:
        if ending == ".parquet":
            _write_parquet(batches, temporary)
        elif ending == ".xlsx":
            temporary.write_bytes(_as_workbook(_sheet_rows(batches)))
        else:
            with temporary.open("wb") as file:
                _write_text(batches, file)


def _write_text(batches: Iterable[Encoded], file: Any) -> None:
    for number, (header, body) in enumerate(batches):
        file.writelines([body] if number else [header, body])


def _write_parquet(batches: Iterable[Any], path: Path) -> None:
    """polars cannot append to Parquet, but it can join files without loading them."""
    with tempfile.TemporaryDirectory(".partial", ".", path.parent) as folder:
        parts = []
        for number, batch in enumerate(batches):
            parts.append(Path(folder, str(number)))
            parts[-1].write_bytes(batch.body)
        if len(parts) == 1:
            shutil.copyfile(parts[0], path)
            return
        scans = [pl.scan_parquet(part, glob=False, hive_partitioning=False) for part in parts]
        try:
            with path.open("wb") as file:
                stacked(scans).sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # How polars reports a full disk.
            raise OSError(str(error)) from error


def _sheet_rows(batches: Iterable[Any]) -> pl.DataFrame:
    """The rows, or enough of them to show that they are too many."""
    frames = []
    for batch in batches:
        frames.append(batch.body)
        if sum(map(len, frames)) > _SHEET_ROWS:
            break
    return stacked(frames)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Cells that a text file or a sheet can hold."""
    columns = []
    for column in frame:
        if column.dtype in (pl.Enum, pl.Categorical):
            column = column.cast(pl.String)
        elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
            cells = [None if cell is None else str(cell) for cell in column.to_list()]
            column = pl.Series(column.name, cells, pl.String)
        columns.append(column)
    return pl.DataFrame(columns)


def _guarded(text: pl.Series) -> pl.Series:
    """A leading apostrophe keeps a spreadsheet from running text. `read_table` takes it off."""
    is_risky = text.str.contains(_FORMULA_START)
    if not is_risky.any():
        return text
    is_risky = (is_risky & ~text.str.contains(_PLAIN_NUMBER)).fill_null(False)
    return ("'" + text).zip_with(is_risky, text)


def _for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    names = _guarded(pl.Series(frame.columns, dtype=pl.String))
    columns = (_guarded(column) if column.dtype == pl.String else column for column in frame)
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _as_workbook(frame: pl.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    columns = [_for_sheet(column) for column in frame]
    lengths = (c.str.len_chars().max() or 0 for c in columns if c.dtype == pl.String)
    too_long = any(length > _CELL_LENGTH for length in lengths)  # type: ignore[operator]
    if len(frame) > _SHEET_ROWS or frame.width > _SHEET_COLUMNS or too_long:
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows, {_SHEET_COLUMNS:,} columns and {_CELL_LENGTH:,} "
            f"characters in a cell, too few for this table. Write CSV or Parquet."
        )
    contents = io.BytesIO()
    book = Workbook(
        contents, {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    )
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    styles = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
    for position, column in enumerate(columns):
        is_text = column.dtype == pl.String
        number_format = "@" if is_text else styles.get(column.dtype.base_type(), "General")
        style = book.add_format({"num_format": number_format})
        sheet.set_column(position, position, min(40, max(20, len(column.name) + 2)), style)
        sheet.write_string(0, position, column.name, bold)
        write = sheet.write_string if is_text else sheet.write
        for row, cell in enumerate(column.to_list(), 1):
            if cell is not None:
                write(row, position, cell, style)
    sheet.freeze_panes(1, 0)
    book.close()
    return contents.getvalue()


def _for_sheet(column: pl.Series) -> pl.Series:
    """A sheet keeps 15 digits of a number and no date before 1900, so those go in as text."""
    is_whole = column.dtype.is_integer() or column.dtype == pl.Decimal
    is_long = is_whole and (column.cast(pl.Float64).abs() >= 1e15).any()
    is_early = column.dtype in (pl.Date, pl.Datetime) and (column.dt.year() < 1901).any()
    return column.cast(pl.String) if is_long or is_early else column
