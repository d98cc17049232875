"""Checking what comes with the rows: their labels or target numbers, and their weights."""

import warnings
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.tables.column import Column, column_of, row_number
from leastcost.tables.typing import as_kind

MAX_CLASSES = 200


def complete_column(values: Any, name: str, n_rows: int | None = None) -> Column:
    """One value for each row, with no gap."""
    if values is None:
        raise InputError(f"This requires {name} to be passed, but the target {name} is None.")
    column = column_of(_flat(values), name)
    name = called(values, name)
    if n_rows is not None and len(column.values) != n_rows:
        raise InputError(
            f"{name} has {len(column.values):,} values for {n_rows:,} rows. Give one for each row."
        )
    unusable = column.gaps if column.kind == "text" else ~np.isfinite(column.values)
    if unusable.any():
        raise InputError(
            f"{name} is missing (NaN) or infinite in {unusable.sum():,} of {len(unusable):,} rows, "
            f"first in row {column.row_number(unusable.argmax())}. Fill them in or leave those "
            "rows out."
        )
    return column


def called(values: Any, argument: str) -> str:
    """What a message calls an argument such as y: by its column's name, if it has one."""
    name = getattr(values, "name", None)
    is_named = isinstance(name, str) and name not in ("", argument) and argument.isidentifier()
    return f"{argument} (column {name!r})" if is_named else argument


def encode_classes(y: Any, n_rows: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, typed as in `y`, and each row's position among them as int32.

    Declared levels keep their order; other labels are sorted.
    """
    y = _flat(y)
    column = complete_column(y, "y", n_rows)
    if column.kind == "number" and (fractional := column.values != column.values.round()).any():
        raise InputError(
            f"{called(y, 'y')} is continuous: it holds {column.values[fractional.argmax()]:g} in "
            f"row {column.row_number(fractional.argmax())}. Give a column of outcomes, such as "
            "good and bad."
        )
    codes = column.as_text().values
    counts = np.bincount(codes)
    if np.count_nonzero(counts) > MAX_CLASSES:
        raise InputError(
            f"{called(y, 'y')} has {np.count_nonzero(counts):,} distinct values, and the limit "
            f"is {MAX_CLASSES} classes. It looks like an amount or an identifier: give the column "
            "of outcomes."
        )
    an_example = np.zeros(len(counts), dtype=np.intp)
    an_example[codes] = np.arange(len(codes))
    positions = (np.cumsum(counts > 0) - 1).astype(np.int32)
    return _labels_at(y, an_example[counts > 0]), positions[codes]


def sorted_classes(
    classes: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The classes in sorted order, the rows' new codes, and each class's new position.

    scikit-learn's scorers take that order for granted, and would turn an AUC upside down.
    """
    order = np.argsort(classes.astype(str) if classes.dtype == object else classes, kind="stable")
    positions = np.argsort(order).astype(np.int32)
    return classes[order], positions[codes], positions


def numbers_of(values: Any, name: str, n_rows: int | None = None) -> np.ndarray:
    """One finite float64 for each row, as a fresh array."""
    column = as_kind(complete_column(values, name, n_rows), "number")
    return complete_column(column, name).values.copy()


def row_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Non-negative weights, which are all 1 if none are given."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = some_row_weights(sample_weight, n_rows)
    if not weights.any():
        raise InputError("Every sample_weight is zero. Give some rows a positive weight.")
    return weights


def some_row_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Non-negative weights for a batch of the rows, in which all may be zero."""
    weights = numbers_of(sample_weight, "sample_weight", n_rows)
    if (weights < 0).any():
        row = np.argmax(weights < 0)
        raise InputError(
            f"sample_weight is {weights[row]:g} in row {row_number(row)}. Give 0 or more."
        )
    return weights


def as_counts(weights: np.ndarray) -> np.ndarray:
    """Weights count as rows. Those that average under 1, as shares do, are scaled up to that."""
    n_rows = np.count_nonzero(weights)
    if not n_rows:  # As in a fold of rows that all have no weight.
        return np.ones(len(weights))
    counts = weights / min(weights.sum() / n_rows, 1)
    counts[counts < 1e-100] = 0  # A share of less could round to 0, and leave a node no weight.
    return counts


def _flat(values: Any) -> Any:
    """A single column, as scikit-learn accepts it, as a vector."""
    if isinstance(values, Column) or values is None:
        return values
    shape = values.shape if hasattr(values, "shape") else np.asarray(values, dtype=object).shape
    if len(shape) != 2 or shape[1] != 1:
        return values
    from sklearn.exceptions import DataConversionWarning

    message = "A column-vector y was passed when a 1d array was expected."
    warnings.warn(message, DataConversionWarning, stacklevel=2)
    return np.asarray(values)[:, 0]


def _labels_at(y: Any, rows: np.ndarray) -> np.ndarray:
    if hasattr(y, "iloc"):
        picked = y.iloc[rows].tolist()
    elif hasattr(y, "gather"):
        picked = y.gather(rows).to_list()
    elif isinstance(y, list | tuple):
        picked = [y[row] for row in rows]
    else:
        return np.asarray(y)[rows]
    is_text = any(isinstance(label, str) for label in picked)
    return np.array(picked, dtype=object if is_text else None)
