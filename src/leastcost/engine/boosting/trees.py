"""Symmetric trees, which ask one question at each level, and prediction from them.

A row's leaf is the number whose bits are its answers, so whole columns are routed in SIMD lanes.
"""

from typing import NamedTuple

import numpy as np
from numba import uint8

from leastcost.engine.jit import leaf_helper, leaf_kernel

MAX_DEPTH = 8  # A leaf's number fits a byte.

# Read from bytes, these let the compiler keep 64 rows to a register; computed, they would not.
_LEVEL_BITS = np.array([1 << level for level in range(MAX_DEPTH)], np.uint8)
_EARLIER_BITS = _LEVEL_BITS - np.uint8(1)


class SymmetricTrees(NamedTuple):
    questions: np.ndarray  # int32 (trees, depth, 3): a column, and `low` and `span` of its bins
    values: np.ndarray  # float32 (trees, outputs, 2 ** depth)


@leaf_helper
def answer(cells: np.ndarray, question: np.ndarray, level: int, leaves: np.ndarray) -> None:
    """Set bit `level` in the leaf number of each row that goes right. Level 0 starts afresh."""
    bins = cells[question[0]]
    low, span = uint8(question[1]), uint8(question[2])
    bit, kept = _LEVEL_BITS[level], _EARLIER_BITS[level]
    for row in range(len(leaves)):
        leaves[row] = leaves[row] & kept | (bit if uint8(bins[row] - low) > span else uint8(0))


@leaf_helper
def add_leaf_values(values: np.ndarray, leaves: np.ndarray, scores: np.ndarray) -> None:
    for output in range(len(values)):
        by_leaf, by_row = values[output], scores[output]
        for row in range(len(leaves)):
            by_row[row] += by_leaf[leaves[row]]


@leaf_kernel
def add_scores(
    trees: SymmetricTrees, cells: np.ndarray, leaves: np.ndarray, scores: np.ndarray
) -> None:
    """Add every tree's values to `scores` (outputs, rows). `leaves` is uint8 (4, rows) scratch."""
    questions, values = trees
    for tree in range(len(questions)):
        for level in range(questions.shape[1]):
            answer(cells, questions[tree, level], level, leaves[tree & 3])
        if tree >= len(questions) & ~3:
            add_leaf_values(values[tree], leaves[tree & 3], scores)
        elif tree & 3 == 3:  # Four trees share one load and store of each score.
            for output in range(len(scores)):
                a, b = values[tree - 3, output], values[tree - 2, output]
                c, d = values[tree - 1, output], values[tree, output]
                for row in range(scores.shape[1]):
                    pair = a[leaves[0, row]] + b[leaves[1, row]]
                    scores[output, row] += pair + (c[leaves[2, row]] + d[leaves[3, row]])
