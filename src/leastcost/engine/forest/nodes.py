"""How a forest is stored and sampled, and the walk that predicts from it.

A node is one int64: its left child, a column, and the `low` and `span` of its question. The
right child follows the left. A leaf asks a question that always holds and is its own left child,
so a walk can overshoot it without a branch.
"""

from typing import NamedTuple

import numpy as np
from numba import uint8, uint64

from leastcost.engine.bits import random_bits
from leastcost.engine.jit import inline_helper, leaf_helper, leaf_kernel

CHILD_SHIFT, COLUMN_SHIFT, LOW_SHIFT = 36, 16, 8
COLUMN_MASK = (1 << (CHILD_SHIFT - COLUMN_SHIFT)) - 1
LEAF_SPAN = 255
MAX_DRAWS = 7

# The Poisson(1) distribution function at 0 to 6, in 31 bits.
_POISSON = tuple(
    int(share * 2**31) for share in np.cumsum(np.exp(-1) / np.cumprod([1, *range(1, MAX_DRAWS)]))
)
_STEPS_PER_PASS = 4
_NODE = 0xFFFFFFFF  # The half of a walker that holds its node; also the mark of a row left out.


class Trees(NamedTuple):
    """Trees laid end to end. Children and mixtures are counted from their own tree's start."""

    nodes: np.ndarray  # int64 (nodes,)
    leaves: np.ndarray  # int32 (nodes,): a pure leaf's class, or the class count plus a mixture
    mixtures: np.ndarray  # float32 (impure leaves, classes)
    node_starts: np.ndarray  # int64 (trees + 1,)
    mixture_starts: np.ndarray  # int64 (trees + 1,)


@leaf_helper
def packed_node(left_child: int, column: int, low: int, span: int) -> int:
    return left_child << CHILD_SHIFT | column << COLUMN_SHIFT | low << LOW_SHIFT | span


@leaf_helper
def times_drawn(seed: int, row: int) -> int:
    """How often a tree's bootstrap holds a row. Poisson draws need no record of the sample."""
    bits, draws = random_bits(seed, row), 0
    for draw in range(MAX_DRAWS):
        draws += bits >= _POISSON[draw]
    return draws


@leaf_kernel
def add_votes(
    trees: Trees,
    cells: np.ndarray,
    seeds: np.ndarray,
    first_row: int,
    walkers: np.ndarray,
    reached: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add each tree's class shares to `votes` (rows, classes), for `cells` (rows, columns).

    Given `seeds`, a tree votes only on rows that it did not draw, counting from `first_row`.
    `walkers` (int64) and `reached` (uint32) are scratch: one a row, and eight spare walkers.
    """
    n_rows, n_classes = votes.shape
    for tree in range(len(trees.node_starts) - 1):
        n_walking = 0
        for row in range(n_rows):
            walkers[n_walking] = row << 32
            reached[row] = _NODE
            n_walking += len(seeds) == 0 or times_drawn(seeds[tree], first_row + row) == 0
        _walk(trees.nodes[trees.node_starts[tree] :], cells, walkers, n_walking, reached)

        leaves = trees.leaves[trees.node_starts[tree] :]
        mixtures = trees.mixtures[trees.mixture_starts[tree] :]
        for row in range(n_rows):
            if reached[row] == _NODE:
                continue
            leaf = leaves[reached[row]]
            if leaf < n_classes:
                votes[row, uint64(leaf)] += 1
            else:
                for label in range(n_classes):
                    votes[row, label] += mixtures[uint64(leaf - n_classes), label]


@leaf_helper
def _walk(
    nodes: np.ndarray, cells: np.ndarray, walkers: np.ndarray, n_walking: int, reached: np.ndarray
) -> None:
    """Move every walker (a row and its node) down a few levels in turn, until all have stopped.

    Four walk in lockstep and nothing branches, so the processor overlaps their loads.
    """
    while n_walking > 0:
        for spare in range(n_walking, n_walking + 3):
            walkers[uint64(spare)] = walkers[uint64(n_walking - 1)]
        still_walking = 0
        for group in range((n_walking + 3) >> 2):
            four = (
                walkers[4 * group],
                walkers[4 * group + 1],
                walkers[4 * group + 2],
                walkers[4 * group + 3],
            )
            row_a, row_b, row_c, row_d = four[0] >> 32, four[1] >> 32, four[2] >> 32, four[3] >> 32
            a, b, c, d = four[0] & _NODE, four[1] & _NODE, four[2] & _NODE, four[3] & _NODE
            for _ in range(_STEPS_PER_PASS):
                a, b = _step(nodes, a, cells, row_a), _step(nodes, b, cells, row_b)
                c, d = _step(nodes, c, cells, row_c), _step(nodes, d, cells, row_d)
            for row, at in ((row_a, a), (row_b, b), (row_c, c), (row_d, d)):
                reached[uint64(row)], walkers[uint64(still_walking)] = at, row << 32 | at
                still_walking += uint8(nodes[uint64(at)]) != LEAF_SPAN
        n_walking = still_walking


@inline_helper
def _step(nodes: np.ndarray, at: int, cells: np.ndarray, row: int) -> int:
    node = nodes[uint64(at)]
    cell = cells[uint64(row), node >> COLUMN_SHIFT & COLUMN_MASK]
    return (node >> CHILD_SHIFT) + (uint8(cell - (node >> LOW_SHIFT)) > uint8(node))
