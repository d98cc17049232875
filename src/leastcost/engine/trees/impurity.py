"""Impurities, each multiplied by the weight of its rows so that branches simply add up.

Each is built by folding in the class weights one at a time. Gini's sum of squares over the weight
is also what squared error needs, with the sum of targets as the only "class".
"""

import math

import numpy as np
from numba import uint32

from leastcost.engine.jit import leaf_helper

GINI, ENTROPY, DKM, MINIMUM = range(4)

_N_TABULATED = 8192
_X_LOG_X = np.arange(_N_TABULATED) * np.log2(np.arange(_N_TABULATED).clip(1))


@leaf_helper
def x_log_x(x: float) -> float:
    """x log2(x). Weights are mostly whole numbers, for which a table is several times faster."""
    if x <= 0:
        return 0.0
    if x < _N_TABULATED and x == int(x):
        return _X_LOG_X[uint32(x)]
    return x * math.log(x) * (1 / math.log(2))


@leaf_helper
def fold(criterion: int, folded: float, count: float, weight: float) -> float:
    """Add a class of weight `count` to `folded`, which starts at 0."""
    if criterion == GINI:
        return folded + count * count
    if criterion == ENTROPY:
        return folded + x_log_x(count)
    if criterion == DKM:
        return folded + math.sqrt(max(count * (weight - count), 0.0))
    return max(folded, count)


@leaf_helper
def finish(criterion: int, folded: float, weight: float) -> float:
    if criterion == GINI:
        return weight - folded / weight
    if criterion == ENTROPY:
        return x_log_x(weight) - folded
    if criterion == DKM:
        return folded
    return weight - folded


@leaf_helper
def impurity(criterion: int, sums: np.ndarray, at: int, width: int) -> float:
    """The impurity of the `width` sums from `at`: a weight, and then each class's part of it."""
    folded = 0.0
    for k in range(at + 1, at + width):
        folded = fold(criterion, folded, sums[k], sums[at])
    return finish(criterion, folded, sums[at])
