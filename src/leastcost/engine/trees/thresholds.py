"""Where, between two values that a split parts, its threshold lies."""

from typing import Any

import numpy as np

from leastcost.engine.jit import leaf_helper, leaf_kernel
from leastcost.engine.trees.layout import Ranked


@leaf_helper
def midpoint(table: Ranked, feature: int, sample: np.ndarray, found: Any) -> float:
    ranks, low_row, high_row = table.ranks[feature], 0, 0
    for i in range(len(sample)):
        row = sample[i].row
        low_row = row if ranks[row] == found.low else low_row
        high_row = row if ranks[row] == found.high else high_row
    low, high = table.columns[feature, low_row], table.columns[feature, high_row]
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@leaf_kernel
def lower_thresholds(
    table: Ranked, rows: np.ndarray, nodes: np.ndarray, values: np.ndarray
) -> None:
    """Lower each threshold to a value that occurs in `rows`. `values` is scratch."""
    for feature in range(len(table.ranks)):
        n_distinct = 0
        for index in range(0 if table.nominal[feature] else len(nodes)):
            node = nodes[index]
            if node.feature != feature:
                continue
            if not n_distinct:
                n_distinct = _distinct_values(table, feature, rows, values)
            low, high = 0, n_distinct
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if values[middle] <= node.threshold else (low, middle)
            node.threshold = values[low]


@leaf_helper
def _distinct_values(table: Ranked, feature: int, rows: np.ndarray, values: np.ndarray) -> int:
    for rank in range(table.n_values[feature]):
        values[rank] = np.nan
    for i in range(len(rows)):
        values[table.ranks[feature, rows[i]]] = table.columns[feature, rows[i]]
    n_distinct = 0
    for rank in range(table.n_values[feature]):
        values[n_distinct] = values[rank]
        n_distinct += values[rank] == values[rank]
    return n_distinct
