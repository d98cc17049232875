"""How a forest is stored and sampled, and the walk that predicts from it.

A node is one int64: its left child, a column, and the `low` and `span` of its question. The
right child follows the left. A leaf asks a question that always holds and is its own left child,
so a walk can overshoot it without a branch.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint8, uint64

from leastcost.engine.bits import random_bits
from leastcost.engine.jit import leaf_helper, leaf_kernel

CHILD_SHIFT, COLUMN_SHIFT, LOW_SHIFT = 36, 16, 8
COLUMN_MASK = (1 << (CHILD_SHIFT - COLUMN_SHIFT)) - 1
LEAF_SPAN = 255
MAX_DRAWS = 7

# The Poisson(1) distribution function at 0 to 6, in 31 bits.
_POISSON = tuple(
    int(share * 2**31) for share in np.cumsum(np.exp(-1) / np.cumprod([1, *range(1, MAX_DRAWS)]))
)
_STEPS_PER_PASS = 3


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
def times_drawn(seed: int, unit: int) -> int:
    """How often a tree's bootstrap holds a row. Poisson draws need no record of the sample."""
    bits, draws = random_bits(seed, unit), 0
    for draw in range(MAX_DRAWS):
        draws += bits >= _POISSON[draw]
    return draws


@leaf_kernel
def add_votes(
    trees: Trees,
    cells: np.ndarray,
    seeds: np.ndarray,
    units: np.ndarray,
    walkers: np.ndarray,
    reached: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add each tree's class shares to `votes` (rows, classes), for `cells` (columns, rows).

    Given `seeds`, a tree votes only on rows whose bootstrap `units` it did not draw. `walkers`
    (int64) and `reached` (uint32) are scratch, one for each row.
    """
    n_rows, n_classes = votes.shape
    for tree in range(len(trees.node_starts) - 1):
        n_walking = 0
        for row in range(n_rows):
            walkers[n_walking] = row << 32
            reached[row] = 0xFFFFFFFF
            n_walking += len(seeds) == 0 or times_drawn(seeds[tree], units[row]) == 0
        _walk(trees.nodes[trees.node_starts[tree] :], cells, walkers, n_walking, reached)

        leaves = trees.leaves[trees.node_starts[tree] :]
        mixtures = trees.mixtures[trees.mixture_starts[tree] :]
        for row in range(n_rows):
            if reached[row] == 0xFFFFFFFF:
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

    The rows are independent and nothing branches, so the processor overlaps their loads.
    """
    while n_walking > 0:
        still_walking = 0
        for walker in range(n_walking):
            row, at, node = uint64(walkers[walker] >> 32), walkers[walker] & 0xFFFFFFFF, 0
            for _ in range(_STEPS_PER_PASS):
                node = nodes[uint64(at)]
                cell = cells[node >> COLUMN_SHIFT & COLUMN_MASK, row]
                at = (node >> CHILD_SHIFT) + (uint8(cell - (node >> LOW_SHIFT)) > uint8(node))
            reached[row] = at
            walkers[uint64(still_walking)] = int64(row) << 32 | at
            still_walking += uint8(node) != LEAF_SPAN
        n_walking = still_walking
