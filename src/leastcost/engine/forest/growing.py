"""Growing random trees on binned rows."""

from typing import NamedTuple

import numpy as np
from numba import int64, uint8, uint64

from leastcost.engine.bins import Binned
from leastcost.engine.bits import random_below, random_bits
from leastcost.engine.forest.nodes import LEAF_SPAN, MAX_DRAWS, Trees, packed_node, times_drawn
from leastcost.engine.forest.splits import BEST_CUT, EITHER_SIDE, NO_SPLIT, best_question
from leastcost.engine.forest.tallies import (
    LANES,
    Tallies,
    empty_tallies,
    has_weight,
    packed_entry,
    tally_bins,
    tally_classes,
)
from leastcost.engine.jit import leaf_helper, leaf_kernel


class TreeRules(NamedTuple):
    max_columns: int
    min_leaf: int
    max_depth: int
    random_cuts: bool
    bootstrap: bool


class Sample(NamedTuple):
    """What is known of each training row, beside its cells."""

    labels: np.ndarray  # int32
    weights: np.ndarray  # int64, so that any bootstrap's fit 24 bits each, and 31 bits in sum
    chances: np.ndarray  # int64: the chance, out of 2 ** 31, that a bootstrap may draw the row

    @classmethod
    def of(cls, labels: np.ndarray, weights: np.ndarray, bootstrap: bool) -> "Sample":
        """A bootstrap draws light rows seldom, at the mean weight, rather than often and lightly.

        Trees grown until pure would give a light row a leaf of its own, whatever it weighed.
        """
        floor = weights[weights > 0].mean() if bootstrap else 0
        raised = np.where(weights > 0, np.maximum(weights, floor), 0)
        scale = min(2**24 / raised.max(), 2**31 / raised.sum()) / (MAX_DRAWS + 1)
        chances = np.divide(weights, raised, out=np.zeros(len(weights)), where=raised > 0)
        return cls(
            labels.astype(np.int32),
            np.maximum(np.rint(raised * scale), raised > 0).astype(np.int64),
            np.rint(chances * 2**31).astype(np.int64),
        )


class _Scratch(NamedTuple):
    entries: np.ndarray
    spill: np.ndarray
    columns: np.ndarray
    pending: np.ndarray  # (start, stop, node, depth) of the nodes still to grow


def grow_trees(
    binned: Binned, sample: Sample, n_classes: int, rules: TreeRules, seeds: np.ndarray
) -> Trees:
    """One tree for each seed."""
    n_columns, n_rows = binned.cells.shape
    most_leaves = len(seeds) * (n_rows // rules.min_leaf + 1)
    trees = Trees(
        np.empty(2 * most_leaves, np.int64),
        np.empty(2 * most_leaves, np.int32),
        np.empty((most_leaves, n_classes), np.float32),
        *np.zeros((2, len(seeds) + 1), np.int64),
    )
    entries, spill = np.empty((2, n_rows + 1), np.int64)
    scratch = _Scratch(
        entries, spill, np.arange(n_columns, dtype=np.uint32), np.empty((64, 4), np.int64)
    )
    _grow_each(binned, sample, rules, seeds, empty_tallies(n_classes), scratch, trees)
    return trees._replace(
        nodes=trees.nodes[: trees.node_starts[-1]].copy(),
        leaves=trees.leaves[: trees.node_starts[-1]].copy(),
        mixtures=trees.mixtures[: trees.mixture_starts[-1]].copy(),
    )


@leaf_kernel
def _grow_each(
    binned: Binned,
    sample: Sample,
    rules: TreeRules,
    seeds: np.ndarray,
    tallies: Tallies,
    scratch: _Scratch,
    trees: Trees,
) -> None:
    for tree in range(len(seeds)):
        seed, pending = seeds[tree], scratch.pending
        nodes = trees.nodes[trees.node_starts[tree] :]
        leaves = trees.leaves[trees.node_starts[tree] :]
        mixtures = trees.mixtures[trees.mixture_starts[tree] :]
        start, stop, node, depth = 0, _draw(sample, seed, rules.bootstrap, scratch.entries), 0, 0
        n_nodes, n_mixtures, n_pending = 1, 0, 0
        while True:
            entries = scratch.entries[start:stop]
            n_present, total = tally_classes(entries, tallies)
            column, low, high = -1, 0, 0
            if n_present > 1 and len(entries) >= 2 * rules.min_leaf and depth < rules.max_depth:
                node_seed = seed + (node + 1 << 32)
                column, low, high = _choose(
                    binned, entries, rules, tallies, n_present, total, scratch.columns, node_seed
                )
            if column >= 0:
                cells = binned.cells[column]
                middle = start + _partition(entries, scratch.spill, cells, max(low, 0), high)
                if low == EITHER_SIDE:  # Gaps that come later follow most rows.
                    low = int64(middle - start < stop - middle)
                nodes[node], leaves[node] = packed_node(n_nodes, column, low, high - low), 0
                # The larger child waits, so that at most log2(rows) nodes are ever pending.
                waiting, depth = pending[n_pending], depth + 1
                if middle - start < stop - middle:
                    waiting[0], waiting[1], waiting[2] = middle, stop, n_nodes + 1
                    stop, node = middle, n_nodes
                else:
                    waiting[0], waiting[1], waiting[2] = start, middle, n_nodes
                    start, node = middle, n_nodes + 1
                waiting[3], n_pending, n_nodes = depth, n_pending + 1, n_nodes + 2
                continue

            nodes[node], leaves[node] = packed_node(node, 0, 0, LEAF_SPAN), tallies.present[0]
            if n_present > 1:
                for label in range(len(tallies.by_class)):
                    mixtures[n_mixtures, label] = (tallies.by_class[label] >> 32) / (total >> 32)
                leaves[node] = len(tallies.by_class) + n_mixtures
                n_mixtures += 1
            if n_pending == 0:
                break
            n_pending -= 1
            waiting = pending[n_pending]
            start, stop, node, depth = waiting[0], waiting[1], waiting[2], waiting[3]
        trees.node_starts[tree + 1] = trees.node_starts[tree] + n_nodes
        trees.mixture_starts[tree + 1] = trees.mixture_starts[tree] + n_mixtures


@leaf_helper
def _draw(sample: Sample, seed: int, bootstrap: bool, entries: np.ndarray) -> int:
    """Write the entries of one tree's rows, and count them. An empty bootstrap takes every row."""
    n_entries = 0
    for resample in (bootstrap, False):
        for row in range(len(sample.labels)):
            draws = times_drawn(seed, row) * (random_bits(~seed, row) < sample.chances[row])
            weight = sample.weights[row] * (draws if resample else 1)
            entries[row] = packed_entry(row, weight, sample.labels[row])
        for row in range(len(sample.labels)):
            entry = entries[uint64(n_entries)] = entries[row]
            n_entries += has_weight(entry)
        if n_entries > 0:
            break
    return n_entries


@leaf_helper
def _choose(
    binned: Binned,
    entries: np.ndarray,
    rules: TreeRules,
    tallies: Tallies,
    n_present: int,
    total: int,
    columns: np.ndarray,
    seed: int,
) -> tuple[int, int, int]:
    """The best question among some random columns, drawing more while none of them can split."""
    best_gain, best_column, best_low, best_high = NO_SPLIT, -1, 0, 0
    n_tried = 0
    while n_tried < len(columns) and (n_tried < rules.max_columns or best_column < 0):
        n_lanes = min(max(rules.max_columns - n_tried, 1), len(columns) - n_tried, LANES)
        for i in range(n_tried, n_tried + n_lanes):
            drawn = uint64(i + random_below(seed, 2 * i, len(columns) - i))
            columns[drawn], columns[uint64(i)] = columns[uint64(i)], columns[drawn]
        tally_bins(entries, binned.cells, columns[n_tried : n_tried + n_lanes], tallies)
        for lane in range(n_lanes):
            column = columns[uint64(n_tried)]
            gain, low, high = best_question(
                tallies,
                lane,
                binned.n_bins[column],
                binned.is_category[column],
                n_present,
                total,
                rules.min_leaf,
                random_bits(seed, 2 * n_tried + 1) if rules.random_cuts else BEST_CUT,
            )
            n_tried += 1
            if gain > best_gain:
                best_gain, best_column, best_low, best_high = gain, int64(column), low, high
    return best_column, best_low, best_high


@leaf_helper
def _partition(
    entries: np.ndarray, spill: np.ndarray, cells: np.ndarray, low: int, high: int
) -> int:
    """Move the entries that go left to the front, and count them.

    Order is kept, so cells are read forwards. Writing to both sides avoids a branch.
    """
    n_left = 0
    for i in range(len(entries)):
        entry = entries[i]
        entries[uint64(n_left)] = spill[uint64(i - n_left)] = entry
        n_left += uint8(cells[uint64(entry >> 32)] - low) <= high - low
    right = entries[n_left:]
    for i in range(len(right)):
        right[i] = spill[i]
    return n_left
