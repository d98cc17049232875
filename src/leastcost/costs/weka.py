"""Weka's cost matrices, whose rows are the true class and whose columns are the predicted one."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from leastcost.costs.costs import Costs
from leastcost.errors import InputError, listing
from leastcost.tables.targets import MAX_CLASSES


def costs_of_weka_file(text: str, labels: Sequence[Any] | None) -> Costs:
    """Any of the three forms: a size and then rows, `[0 5; 1 0]`, or lines of `true said cost`."""
    if labels is None:
        raise InputError(
            "A Weka cost file names no classes. Use it with ARFF data, which declares their "
            "order (`leastcost show FILE.cost --data FILE.arff`), or give "
            "Costs.read(path, labels=[...]), or write a do/if grid."
        )
    labels = list(labels)
    if len(labels) > MAX_CLASSES:
        raise InputError(f"There are {len(labels):,} classes; the limit is {MAX_CLASSES}.")
    text = re.sub(r"%[^\r\n]*", "", text).strip()
    is_bracketed = text.startswith("[") and text.endswith("]")
    lines = text[1:-1].split(";") if is_bracketed else text.splitlines()
    rows = [_numbers(line) for line in lines if line.strip()]
    if is_bracketed:
        matrix = rows
    elif rows and len(rows[0]) == 2:
        matrix = rows[1:]
        if rows[0] != [len(matrix)] * 2:
            raise InputError(
                f"The first line announces {rows[0][0]:g} by {rows[0][1]:g} costs, but "
                f"{len(matrix)} rows follow. Give one row and one column for each class."
            )
    else:
        matrix = _from_triples(rows, len(labels))
    if [len(row) for row in matrix] != [len(labels)] * len(labels):
        raise InputError(
            f"The matrix is not {len(labels)} by {len(labels)}, as the classes "
            f"{listing(labels)} need. Check that it belongs to this table."
        )
    return Costs.matrix(matrix, labels=labels, rows="outcome")


def _numbers(line: str) -> list[float]:
    try:
        return [float(token) for token in line.split()]
    except ValueError:
        raise InputError(
            f"The line {line.strip()[:60]!r} is not all numbers. For costs that depend on the "
            "row, write a do/if grid with formulas."
        ) from None


def _from_triples(rows: list[list[float]], n_classes: int) -> list[list[float]]:
    """Errors that are not listed cost 1."""
    if not rows:
        raise InputError("The file holds no costs.")
    matrix = 1 - np.eye(n_classes)
    for row in rows:
        if len(row) != 3 or not all(index in range(n_classes) for index in row[:2]):
            raise InputError(
                f"The line {' '.join(f'{number:g}' for number in row[:6])} should hold the true "
                f"class and the predicted class, from 0 to {n_classes - 1}, and the cost."
            )
        matrix[int(row[0]), int(row[1])] = row[2]
    return matrix.tolist()
