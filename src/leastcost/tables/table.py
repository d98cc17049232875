"""A caller's rows, read column by column, whether they came as pandas, polars or NumPy."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from leastcost.errors import InputError, listing, suggestion
from leastcost.tables.column import Column, column_of, is_instance
from leastcost.tables.labels import UNMATCHED, match_labels


class Table:
    """A view of some rows and columns of the caller's data. Nothing is copied until it is read.

    An array's columns have no names of their own, and are called x0, x1 and so on.
    """

    def __init__(self, data: Any) -> None:
        self._data = _checked(data)
        self._rows: np.ndarray | None = None
        self._read: dict[str, Column] = {}
        self.named = not isinstance(self._data, np.ndarray)
        labels = self._data.columns if self.named else (f"x{i}" for i in range(self._data.shape[1]))
        self.names = [str(label) for label in labels]
        self._positions = {name: position for position, name in enumerate(self.names)}
        if len(self._positions) < len(self.names):
            repeated = [name for name, count in Counter(self.names).items() if count > 1]
            raise InputError(f"More than one column is named {listing(repeated)}. Rename them.")

    @classmethod
    def of(cls, data: Any) -> "Table":
        return data if isinstance(data, Table) else cls(data)

    def __len__(self) -> int:
        return self._data.shape[0] if self._rows is None else len(self._rows)

    def find(self, name: str) -> str | None:
        """This table's spelling of a column's name, or None if there is no such column."""
        if name in self._positions and name in self.names:
            return name
        position = match_labels([name], self.names)[0]
        return None if position == UNMATCHED else self.names[position]

    def require(self, name: str, purpose: str) -> str:
        """Like `find`, but a missing column is an error that says what it was needed for."""
        found = self.find(name)
        if found is None:
            raise InputError(
                f"The table has no column {name!r}, {purpose}. {suggestion(name, self.names)}"
            )
        return found

    def column(self, name: str) -> Column:
        if name not in self._read:
            self._read[name] = column_of(self._native_column(name), name)
        whole = self._read[name]
        return whole if self._rows is None else whole.take(self._rows)

    def take(self, rows: np.ndarray) -> "Table":
        """The given rows, by position or by mask."""
        part = copy(self)
        part._rows = (np.arange(len(self)) if self._rows is None else self._rows)[rows]
        return part

    def select(self, names: Sequence[str]) -> "Table":
        part = copy(self)
        part.names = list(names)
        return part

    def native(self) -> Any:
        """These rows and columns in the caller's own kind of container."""
        rows = slice(None) if self._rows is None else self._rows
        positions = [self._positions[name] for name in self.names]
        if is_instance(self._data, "pandas", "DataFrame"):
            return self._data.iloc[rows, positions]
        return self._data[rows][:, positions]

    def numeric_array(self) -> np.ndarray | None:
        """The cells as they are, if they came as an array of numbers and all are in view."""
        whole = self._rows is None and len(self.names) == len(self._positions)
        return self._data if whole and not self.named and self._data.dtype.kind in "fiu" else None

    def frame_like(self, columns: Mapping[str, Any]) -> Any:
        """New columns for these rows: pandas with its index if that came in, otherwise polars."""
        if is_instance(self._data, "pandas", "DataFrame"):
            import pandas as pd

            index = self._data.index if self._rows is None else self._data.index[self._rows]
            return pd.DataFrame(dict(columns), index=index)
        import polars as pl

        return pl.DataFrame(dict(columns))

    def _native_column(self, name: str) -> Any:
        position = self._positions[name]
        if not self.named:
            return self._data[:, position]
        return self._data[self._data.columns[position]]


def _checked(data: Any) -> Any:
    """A pandas frame, a polars frame or a two-dimensional array."""
    if is_instance(data, "pandas", "DataFrame") or is_instance(data, "polars", "DataFrame"):
        return data
    if is_instance(data, "polars", "LazyFrame"):
        return data.collect()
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
