"""Deciding what a text column really holds, from all of its values."""

import numpy as np

from leastcost.errors import InputError
from leastcost.tables.column import Column, Kind


def typed(column: Column) -> Column:
    """The column as numbers, if it is text in which every value is a number or blank."""
    if column.kind != "text" or column.declared:
        return column
    try:
        return as_kind(column, "number")
    except InputError:
        return column


def as_kind(column: Column, kind: Kind) -> Column:
    """The column as the kind that a model or a formula needs, or an error that names the row."""
    if column.kind == kind:
        return column
    if kind == "text":
        return column.as_text()
    if column.gaps.all():
        return Column(column.name, kind, np.full(len(column.values), np.nan))
    if column.kind != "text" or kind == "date":
        raise InputError(
            f"Column {column.name!r} holds {column.kind} values; it must hold {kind}s."
        )
    numbers = np.full(len(column.levels), np.nan)
    for code, level in enumerate(column.levels):
        try:
            numbers[code] = float(level.strip() or "nan")
        except ValueError:
            row = np.argmax(column.values == code) + 1
            raise InputError(
                f"Column {column.name!r} holds {level!r} in row {row}, which is not a number. "
                "Correct it or leave it blank."
            ) from None
    return Column(column.name, "number", column.recoded(numbers, np.nan))
