"""1R's way of cutting a numeric column into intervals."""

import numpy as np

from leastcost.engine.jit import leaf_helper, leaf_kernel


@leaf_kernel
def interval_starts(
    values: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    least_majority: float,
    counts: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Fill `starts` with the first row of each interval of sorted `values`, and give their number.

    A group of equal values joins the open interval while that interval's majority weighs less
    than `least_majority`, or if their majority classes agree. `counts` is scratch space of
    shape (2, classes), filled with zeros.
    """
    interval, group = counts[0], counts[1]
    starts[0], n_intervals = 0, 1
    first = 0
    for row in range(len(values)):
        group[y[row]] += weights[row]
        if row + 1 < len(values) and values[row + 1] == values[row]:
            continue
        majority = _majority(interval)
        closes = interval[majority] >= least_majority and majority != _majority(group)
        if closes:
            starts[n_intervals] = first
            n_intervals += 1
        for k in range(len(group)):
            interval[k] = group[k] if closes else interval[k] + group[k]
            group[k] = 0
        first = row + 1
    return n_intervals


@leaf_helper
def _majority(counts: np.ndarray) -> int:
    best = 0
    for k in range(1, len(counts)):
        if counts[k] > counts[best]:
            best = k
    return best
