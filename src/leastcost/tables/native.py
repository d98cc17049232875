"""Putting columns back into the caller's kind of container, for pipelines that read it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from leastcost.tables.column import GAP, Column, is_instance, to_dates
from leastcost.tables.labels import match_labels


def with_native_columns(data: Any, names: list[str], columns: Mapping[str, Column]) -> Any:
    """A copy of a frame or array, whose columns are `names`, with some replaced or added.

    A replaced column keeps its type wherever the new values fit it.
    """
    if isinstance(data, np.ndarray):
        cells = dict(zip(names, data.T, strict=True))
        return np.column_stack(
            list((cells | {n: cells_of(c) for n, c in columns.items()}).values())
        )
    labels = dict(zip(names, data.columns, strict=True))
    is_pandas = is_instance(data, "pandas", "DataFrame")
    data = data.copy() if is_pandas else data
    for name, column in columns.items():
        dtype = data[labels[name]].dtype if name in labels else None
        if is_pandas:
            data[labels.get(name, name)] = _for_pandas(column, dtype)
        else:
            data = data.with_columns(_for_polars(column, dtype).alias(name))
    return data


def cells_of(column: Column) -> np.ndarray:
    """A column's values as floats, as datetime64, or as objects with None for a gap."""
    if column.kind == "text":
        is_boolean = holds_booleans(column)
        levels = [level == "True" if is_boolean else level for level in column.levels]
        return np.array([*levels, None], dtype=object)[column.values]
    return to_dates(column.values) if column.kind == "date" else column.values


def holds_booleans(column: Column) -> bool:
    return column.kind == "text" and set(column.levels) <= {"False", "True"}


def _is_whole(column: Column) -> bool:
    return column.kind == "number" and not (column.values % 1 != 0).any()


def _for_pandas(column: Column, dtype: Any) -> Any:
    import pandas as pd

    if dtype is not None and dtype.name == "category":
        text = column.as_text()
        positions = match_labels(text.levels, list(dtype.categories))
        return pd.Categorical.from_codes(text.recoded(positions, GAP), dtype=dtype)
    series = pd.Series(cells_of(column)).infer_objects()
    if dtype is not None and (dtype.kind == "f" or (dtype.kind in "iu" and _is_whole(column))):
        return (series.astype(dtype) if column.kind == "number" else series).array
    return series.array


def _for_polars(column: Column, dtype: Any) -> Any:
    import polars as pl

    cells = cells_of(column)
    if column.kind == "text":
        series = pl.Series(cells.tolist())
        fits = dtype in (pl.Enum, pl.Categorical, pl.String)
        return series.cast(pl.String).cast(dtype, strict=False) if fits else series
    if column.kind == "date":
        series = pl.Series(cells.astype("datetime64[us]"))
        return series.cast(pl.Date) if dtype == pl.Date else series
    series = pl.Series(cells, nan_to_null=True)
    fits = dtype is not None and dtype.is_integer() and _is_whole(column)
    return series.cast(dtype, strict=False) if fits else series
