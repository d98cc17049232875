"""A caller's rows, read column by column, whether they came as pandas, polars or NumPy."""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from leastcost.errors import InputError, listing, repeats, suggestion
from leastcost.tables.column import Column, column_of, is_instance, row_number
from leastcost.tables.labels import folded, unique_positions
from leastcost.tables.native import with_native_columns
from leastcost.tables.spelling import UNKNOWN, Spelling


class Table:
    """A view of some rows and columns of the caller's data. Nothing is copied until it is read.

    An array's columns have no names of their own, and are called x0, x1 and so on. `spelling`
    is how the file that the rows came from wrote its numbers and dates.
    """

    def __init__(self, data: Any, spelling: Spelling = UNKNOWN) -> None:
        self.spelling = spelling
        self._added: dict[str, Column] = {}
        self._data = _checked(data)
        self._rows: np.ndarray | None = None
        self._read: dict[str, Column] = {}
        self.named = not isinstance(self._data, np.ndarray)
        labels = self._data.columns if self.named else (f"x{i}" for i in range(self._data.shape[1]))
        self._labels = list(labels.tolist() if hasattr(labels, "tolist") else labels)
        self.names = [str(label) for label in self._labels]
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._in_view = set(self.names)
        self._by_folded_name: dict[Hashable, int] | None = None
        if len(self._positions) < len(self.names):
            repeated = repeats(self.names)
            raise InputError(f"More than one column is named {listing(repeated)}. Rename them.")

    @classmethod
    def of(cls, data: Any) -> "Table":
        return data if isinstance(data, Table) else cls(data)

    def __len__(self) -> int:
        return self._data.shape[0] if self._rows is None else len(self._rows)

    def find(self, name: str) -> str | None:
        """This table's spelling of a column's name, or None if there is no such column."""
        if name in self._in_view:
            return name
        if self._by_folded_name is None:
            self._by_folded_name = unique_positions(self.names, folded)
        position = self._by_folded_name.get(folded(str(name)))
        return None if position is None else self.names[position]

    def require(self, name: str, purpose: str) -> str:
        """Like `find`, but a missing column is an error that says what it was needed for."""
        found = self.find(name)
        if found is None:
            raise InputError(
                f"The table has no column {name!r}, {purpose}. {suggestion(str(name), self.names)}"
            )
        return found

    def column(self, name: str) -> Column:
        """A column as the caller typed it. `typing.typed` looks for numbers and dates in text."""
        if name in self._added:
            return self._added[name]
        if name not in self._read:
            self._read[name] = column_of(self._native_column(name), name)
        whole = self._read[name]
        return whole if self._rows is None else whole.take(self._rows)

    def take(self, rows: np.ndarray) -> "Table":
        """The given rows, by position or by mask."""
        part = copy(self)
        part._rows = (np.arange(len(self)) if self._rows is None else self._rows)[rows]
        part._added = {name: column.take(rows) for name, column in self._added.items()}
        return part

    def select(self, names: Sequence[str]) -> "Table":
        part = copy(self)
        part.names, part._in_view, part._by_folded_name = list(names), set(names), None
        return part

    def with_columns(self, columns: Mapping[str, Column]) -> "Table":
        """These rows with columns added or replaced."""
        part = self.select(list(dict.fromkeys([*self.names, *columns])))
        added = {name: replace(column, rows=self._rows) for name, column in columns.items()}
        part._added = self._added | added
        return part

    def row_number(self, position: Any) -> int:
        """The caller's number for a row in view, from 1, for messages."""
        return row_number(position if self._rows is None else self._rows[position])

    @property
    def index(self) -> Any:
        """The pandas index of these rows, or None if they did not come from pandas."""
        if not is_instance(self._data, "pandas", "DataFrame"):
            return None
        return self._data.index if self._rows is None else self._data.index[self._rows]

    def native(self) -> Any:
        """These rows and columns in the caller's own kind of container."""
        rows = slice(None) if self._rows is None else self._rows
        own = [name for name in self.names if name in self._positions]
        positions = [self._positions[name] for name in own]
        if is_instance(self._data, "pandas", "DataFrame"):
            data = self._data.iloc[rows, positions]
        else:
            data = self._data[rows][:, positions]
        added = {name: self._added[name] for name in self.names if name in self._added}
        return with_native_columns(data, own, added) if added else data

    def numeric_array(self) -> np.ndarray | None:
        """The cells as one array, if NumPy or pandas holds them as numbers and all are in view."""
        data = self._data
        if self._rows is not None or self._added or self.names != list(self._positions):
            return None
        is_pandas = is_instance(data, "pandas", "DataFrame")
        types = set(data.dtypes.tolist()) if is_pandas else {getattr(data, "dtype", None)}
        if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in types):
            return data.to_numpy() if is_pandas else data
        return None

    def frame_like(self, columns: Mapping[str, Any], carried: Sequence[str] = ()) -> Any:
        """New columns for these rows: pandas with its index if that came in, otherwise polars.

        The input columns named in `carried` come first, untouched. A new column is an array,
        or a text `Column` without gaps.
        """
        kept = {name: self._native_column(name) for name in carried}
        rows = slice(None) if self._rows is None else self._rows
        if self.index is not None:
            import pandas as pd

            cells = {name: series.array[rows] for name, series in kept.items()} | {
                name: pd.Series(new.levels).array.take(new.values)
                if isinstance(new, Column)
                else new
                for name, new in columns.items()
            }
            return pd.DataFrame(cells, index=self.index)
        import polars as pl

        cells = {name: series[rows] for name, series in kept.items()} | {
            name: pl.Series(new.levels).gather(new.values) if isinstance(new, Column) else new
            for name, new in columns.items()
        }
        return pl.DataFrame(cells)

    def _native_column(self, name: str) -> Any:
        position = self._positions[name]
        return self._data[self._labels[position]] if self.named else self._data[:, position]


def _checked(data: Any) -> Any:
    """A pandas frame, a polars frame or a two-dimensional array."""
    if is_instance(data, "pandas", "DataFrame") or is_instance(data, "polars", "DataFrame"):
        return data
    if is_instance(data, "polars", "LazyFrame"):
        return data.collect()
    if is_instance(data, "dask.dataframe", "DataFrame"):
        raise InputError(
            "The table is a Dask frame. Give it to leastcost.workflows.fit, decide or evaluate, "
            "which take it partition by partition, or gather it first with .compute()."
        )
    if hasattr(data, "toarray"):
        raise InputError("The table is a sparse matrix. Give a dense one, with X.toarray().")
    is_records = isinstance(data, list) and bool(data) and isinstance(data[0], Mapping)
    if is_records or isinstance(data, Mapping) or hasattr(data, "column_names"):
        import polars as pl

        return pl.DataFrame(data, strict=False, infer_schema_length=None)
    array = np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    if array.ndim != 2:
        raise InputError(
            f"The table has shape {array.shape}, not rows by columns. Reshape your data with "
            "X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if it is one row."
        )
    return array
