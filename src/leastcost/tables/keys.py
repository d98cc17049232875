"""The columns that group rows, or order them in time, as integer codes."""

import re
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.tables.column import Column
from leastcost.tables.targets import complete_column
from leastcost.tables.typing import typed


def group_codes(groups: Any, n_rows: int | None = None) -> np.ndarray | None:
    """A code from 0 for each row's group, whether that is text, a number or a date."""
    if groups is None:
        return None
    values = complete_column(groups, "groups", n_rows).values
    if values.size and np.abs(values).max() >= 2**53 and not isinstance(groups, Column):
        values = np.asarray(groups).ravel()  # As floats, long account numbers would merge.
    return np.unique(values, return_inverse=True)[1]


def time_codes(time: Any, n_rows: int | None = None) -> np.ndarray | None:
    """Each row's rank in time from 0, with ties equal, from dates, numbers or year-first text."""
    if time is None:
        return None
    column = typed(complete_column(time, "time", n_rows))
    values = _text_order(column) if column.kind == "text" else column.values
    return np.unique(complete_column(values, "time").values, return_inverse=True)[1]


def _text_order(column: Column) -> np.ndarray:
    """Ranks for text such as 2024-03-01, 2024/3/1 9:30 or 2024-Q1. Other orders are ambiguous."""
    keys = {}
    for code in np.unique(column.values):
        text = column.levels[code].strip()
        if not re.fullmatch(r"\d{4}([-/. :TQW]{1,2}\d{1,2}){1,5}(\.\d{1,9})?Z?", text):
            raise InputError(
                f"time is {text!r} in row {np.argmax(column.values == code) + 1}, which cannot be "
                "put in order. Give numbers, or dates with the year first, such as 2024-03-01."
            )
        fields = [float(field) for field in re.findall(r"(?<=:)\d+\.\d+|\d+", text)]
        keys[code] = [*fields, *[0.0] * 7][:7]
    ranks = np.zeros(len(column.levels))
    ranks[list(keys)] = np.unique(list(keys.values()), axis=0, return_inverse=True)[1].ravel()
    return ranks[column.values]


def is_reordered(index: Any, other: Any) -> bool:
    """Whether two pandas indexes name the same rows, in different orders."""
    is_alike = (len(index), index.nlevels) == (len(other), other.nlevels)
    return is_alike and not index.equals(other) and bool(index.isin(other).all())
