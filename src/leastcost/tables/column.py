"""One column of a caller's data as NumPy arrays, whichever library held it.

pandas and NumPy input never passes through polars, whose threads do not survive a fork.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any, Literal

import numpy as np

from leastcost.errors import InputError
from leastcost.tables.labels import label_text

Kind = Literal["number", "date", "text"]
GAP = -1

_FEW_LABELS = 8
_SHORT = 2_000  # Below this many rows, Python is quicker than several calls to polars.

_place_in_file: ContextVar[Callable[[int], int]] = ContextVar("place_in_file", default=int)


@dataclass(frozen=True)
class Column:
    """Numbers or dates as float64 with NaN for gaps, or text as int32 codes with `GAP`.

    Dates count days since 1970. Codes index `levels`, which are `declared` when the source
    fixed them and their order (a pandas category, a polars Enum, an ARFF attribute).
    `spelling` is the decimal mark or date order of the text that the values were read from, or
    "text" for text that is known to be no more than that. `rows` holds the cells' positions in
    the `whole` column of the caller's table, if they are only some of its rows.
    """

    name: str
    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    declared: bool = False
    spelling: str = ""
    rows: np.ndarray | None = None
    whole: "Column | None" = None

    @property
    def gaps(self) -> np.ndarray:
        return self.values == GAP if self.kind == "text" else np.isnan(self.values)

    def take(self, rows: np.ndarray) -> "Column":
        """The given rows, by position or by mask."""
        rows = np.flatnonzero(rows) if np.asarray(rows).dtype == bool else np.asarray(rows)
        origins = rows if self.rows is None else self.rows[rows]
        return replace(self, values=self.values[rows], rows=origins, whole=self.whole or self)

    def row_number(self, position: Any) -> int:
        """The caller's number for a row, from 1, for messages."""
        return row_number(position if self.rows is None else self.rows[position])

    def level_counts(self) -> np.ndarray:
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)[1:]

    def as_text(self) -> "Column":
        """The same cells as categories: numbers and dates become their labels, in order."""
        if self.kind == "text":
            return self
        distinct, codes = _factorised(self.values)
        if distinct.size and np.isnan(distinct[-1]):
            distinct, codes = distinct[:-1], np.where(self.gaps, np.int32(GAP), codes)
        is_date = self.kind == "date"
        labels = np.datetime_as_string(to_dates(distinct), "auto") if is_date else distinct
        levels = tuple(label_text(label) for label in labels)
        return Column(self.name, "text", codes, levels, rows=self.rows)

    def recoded(self, new_codes: np.ndarray, gap: float) -> np.ndarray:
        """Each text cell replaced by its level's entry in `new_codes`, and each gap by `gap`."""
        return np.concatenate([new_codes, np.array([gap], new_codes.dtype)]).take(self.values)


def row_number(position: Any) -> int:
    """The number by which a message calls the row at this position of the caller's table."""
    return int(_place_in_file.get()(int(position))) + 1


@contextmanager
def rows_placed(place_in_file: Callable[[int], int]) -> Iterator[None]:
    """Within this block the table is a batch or a sample, and messages name its file's rows."""
    token = _place_in_file.set(place_in_file)
    try:
        yield
    finally:
        _place_in_file.reset(token)


def column_of(values: Any, name: str) -> Column:
    """A pandas or polars series, a one-dimensional array or a list, as a `Column`."""
    if isinstance(values, Column):
        return values
    if is_instance(values, "polars", "Series"):
        return _from_polars(values, name)
    if is_instance(values, "pandas", "Series"):
        return _from_pandas(values, name)
    if is_instance(values, "pandas", "DatetimeIndex"):
        return _from_pandas(values.to_series(), name)
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}. Give one value for each row.")
    return _from_numpy(array, name)


def is_instance(value: Any, module: str, name: str) -> bool:
    """`isinstance` that does not import a library which the caller has not used."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def to_dates(days: np.ndarray) -> np.ndarray:
    """Days since 1970 as datetime64, to the second."""
    return np.round(days * 86_400).astype("datetime64[s]")


def _from_numpy(array: np.ndarray, name: str) -> Column:
    match array.dtype.kind:
        case "f" | "i" | "u":
            return Column(name, "number", array.astype(np.float64, copy=False))
        case "b":
            return Column(name, "text", array.astype(np.int32), ("False", "True"))
        case "M":
            return Column(name, "date", (array - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
        case "m":
            return Column(name, "number", array / np.timedelta64(1, "D"))
        case "U":
            distinct, codes = _factorised(array)
            return Column(name, "text", codes, tuple(distinct.tolist()))
        case "c":
            raise InputError(f"Complex data not supported, in column {name!r}. Give real numbers.")
    return _from_objects(array.tolist(), name)


def _factorised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct values, and each cell's position among them as int32."""
    # Labels are few, and comparing with each is ten times quicker than sorting them all.
    distinct = np.unique(values[:: len(values) // 100 + 1])
    if len(distinct) <= _FEW_LABELS:
        codes = np.zeros(len(values), dtype=np.int8)
        for position in range(_FEW_LABELS):
            if position == len(distinct):
                if codes.all():
                    order = np.argsort(distinct)
                    is_sorted = (order[1:] > order[:-1]).all()
                    ranks = codes - 1 if is_sorted else np.argsort(order)[codes - 1]
                    return distinct[order], ranks.astype(np.int32)
                distinct = np.append(distinct, values[codes.argmin()])
            codes += (values == distinct[position]).view(np.int8) * np.int8(position + 1)
    distinct, positions = np.unique(values, return_inverse=True)
    return distinct, positions.astype(np.int32)


def _from_objects(cells: list[Any], name: str) -> Column:
    positions: dict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells))
    except TypeError:
        raise _nested(name) from None
    return _from_distinct(codes, list(positions), name)


def _from_distinct(codes: np.ndarray, distinct: list[Any], name: str) -> Column:
    """Type a column of Python objects by its distinct values, which `codes` index."""
    cells = [None if _is_gap(cell) else cell for cell in distinct] + [None]
    known = [cell for cell in cells if cell is not None]
    kinds = set(map(type, known))
    if all(issubclass(kind, Real | Decimal) and kind is not bool for kind in kinds):
        return Column(name, "number", np.array(cells, dtype=np.float64)[codes])
    if all(issubclass(kind, date) for kind in kinds):
        return _from_numpy(np.array(cells, dtype="datetime64[us]")[codes], name)
    if kinds != {str}:
        cells = [None if cell is None else label_text(cell) for cell in cells]
    # Sorted, so that a model does not depend on the order of its training rows' categories.
    levels = sorted({cell for cell in cells if cell is not None})
    positions = {level: position for position, level in enumerate(levels)}
    recode = np.array([positions.get(cell, GAP) for cell in cells], dtype=np.int32)
    return Column(name, "text", recode[codes], tuple(levels))


def _is_gap(cell: Any) -> bool:
    if isinstance(cell, str):
        return False
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _from_pandas(series: Any, name: str) -> Column:
    dtype = series.dtype
    if dtype.name == "category":
        levels = tuple(label_text(level) for level in dtype.categories.tolist())
        return Column(name, "text", series.array.codes.astype(np.int32), levels, declared=True)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(series.to_numpy(), name)
    if dtype.kind in "fiu":
        return Column(name, "number", series.to_numpy(dtype=np.float64, na_value=np.nan))
    if dtype.kind == "M":
        return _from_numpy(series.dt.tz_localize(None).to_numpy(dtype="datetime64[us]"), name)
    if dtype.name in ("str", "string") and len(series) < _SHORT // 10:
        return _from_objects(np.asarray(series.array, dtype=object).tolist(), name)
    try:
        codes, distinct = series.array.factorize()
    except (TypeError, NotImplementedError):
        raise _nested(name) from None
    return _from_distinct(codes, np.asarray(distinct, dtype=object).tolist(), name)


def _from_polars(series: Any, name: str) -> Column:
    import polars as pl

    dtype = series.dtype
    if dtype.is_nested() or dtype == pl.Binary:
        raise _nested(name)
    if dtype == pl.String and len(series) < _SHORT and series.null_count() < len(series):
        return _from_objects(series.to_list(), name)
    if dtype in (pl.Float64, pl.Int64):
        return Column(name, "number", series.to_numpy().astype(np.float64, copy=False))
    if dtype.is_numeric() or dtype == pl.Null:
        return Column(name, "number", series.cast(pl.Float64).to_numpy())
    if dtype == pl.Datetime:
        return _from_numpy(series.dt.replace_time_zone(None).to_numpy(), name)
    if dtype in (pl.Date, pl.Duration):
        return _from_numpy(series.to_numpy(), name)
    if dtype == pl.Time:
        return Column(name, "number", series.to_physical().to_numpy() / 3.6e12)  # in hours
    if dtype == pl.Boolean:
        return Column(name, "text", _physical_codes(series), ("False", "True"))
    declared = dtype == pl.Enum
    if not declared:
        text = series.cast(pl.String)
        series = text.cast(pl.Enum(text.drop_nulls().unique().sort()))
    levels = tuple(series.dtype.categories.to_list())
    spelling = "text" if dtype == pl.Categorical else ""
    return Column(name, "text", _physical_codes(series), levels, declared, spelling)


def _physical_codes(series: Any) -> np.ndarray:
    import polars as pl

    codes = series.to_physical()
    if codes.has_nulls():
        codes = codes.cast(pl.Int32).fill_null(GAP)
    return codes.to_numpy().astype(np.int32, copy=False)


def _nested(name: str) -> InputError:
    return InputError(
        f"Column {name!r} holds lists or other nested values. Each cell must be a string, "
        "a number or a date: flatten the column or leave it out."
    )
