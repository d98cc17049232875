"""Writing a table as CSV, Parquet or XLSX, in which no text can become a formula."""

import io
import os
import sys
from pathlib import Path

import polars as pl

from leastcost.errors import InputError
from leastcost.tables.atomic import replacing

FORMATS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_575, 16_384, 32_767
_FORMULA_START = r"^\s*[-=+@]"
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def output_format(path: str | os.PathLike[str]) -> str:
    """The one of `FORMATS` that a path asks for. Standard output, "-", takes CSV."""
    name = ".csv" if str(path) == "-" else Path(path).name.lower()
    for ending in FORMATS:
        if name.endswith(ending):
            return ending
    raise InputError(f"Cannot tell how to write {path}. End its name in {', '.join(FORMATS)}.")


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a frame atomically, in the format that the path's ending names."""
    ending = output_format(path)
    if ending != ".parquet":
        frame = _flat(frame)
    if str(path) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(_as_csv(frame, ",").encode())
        sys.stdout.buffer.flush()
        return
    with replacing(path) as temporary, temporary.open("wb") as file:
        if ending == ".xlsx":
            file.write(_as_workbook(frame))
            return
        try:
            if ending == ".parquet":
                frame.write_parquet(file)
            else:
                _write_csv(frame, file, ending)
        except pl.exceptions.ComputeError as error:  # How polars reports a full disk.
            raise OSError(str(error)) from error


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


def _as_csv(frame: pl.DataFrame, separator: str) -> str:
    return _for_spreadsheets(frame).write_csv(separator=separator)


def _write_csv(frame: pl.DataFrame, file: io.BufferedWriter, ending: str) -> None:
    _for_spreadsheets(frame).write_csv(
        file,
        separator="\t" if ending.startswith(".tsv") else ",",
        compression="gzip" if ending.endswith(".gz") else "uncompressed",
    )


def _as_workbook(frame: pl.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    columns = [_for_sheet(column) for column in frame]
    lengths = (c.str.len_chars().max() or 0 for c in columns if c.dtype == pl.String)
    too_long = any(length > _CELL_LENGTH for length in lengths)  # type: ignore[operator]
    if len(frame) > _SHEET_ROWS or frame.width > _SHEET_COLUMNS or too_long:
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows, {_SHEET_COLUMNS:,} columns and {_CELL_LENGTH:,} "
            f"characters in a cell, too few for these {len(frame):,} rows. Write CSV or Parquet."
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
