"""Sorting a table once, however many trees are then grown on it."""

import numpy as np

from leastcost.engine.trees.layout import Ranked
from leastcost.tables.remembering import once_per_object
from leastcost.tables.schema import Features


@once_per_object
def ranked(features: Features) -> Ranked:
    """The ranks of the cells, kept as long as `features` lives: boosting refits on one table."""
    return rank_columns(features.columns, features.n_levels)


def rank_columns(columns: np.ndarray, n_levels: np.ndarray) -> Ranked:
    ranks, n_values = np.empty(columns.shape, np.uint32), n_levels.astype(np.int64)
    has_gaps = np.zeros(len(columns), np.bool_)
    for feature, values in enumerate(columns):
        gaps = np.isnan(values)
        has_gaps[feature] = gaps.any()
        # NaN would put NumPy's sort on its slow path.
        filled = (
            np.where(gaps, n_levels[feature] or np.inf, values) if has_gaps[feature] else values
        )
        if n_levels[feature]:
            ranks[feature] = filled
        else:
            ranks[feature], n_distinct = rank_numbers(filled)
            n_values[feature] = n_distinct - has_gaps[feature]
    return Ranked(np.require(columns, None, ["C", "W"]), ranks, n_values, n_levels > 0, has_gaps)


def rank_numbers(values: np.ndarray) -> tuple[np.ndarray, int]:
    """How many distinct values lie below each value, and how many there are."""
    order = values.argsort()
    ordered, steps = values[order], np.zeros(len(values), np.uint32)
    np.cumsum(ordered[1:] != ordered[:-1], out=steps[1:], dtype=np.uint32)
    ranks = np.empty_like(steps)
    ranks[order] = steps
    return ranks, int(steps[-1]) + 1
