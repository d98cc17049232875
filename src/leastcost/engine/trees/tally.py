"""Summing a node's rows by the value of one feature, in order of value, without sorting them."""

from typing import NamedTuple

import numpy as np
from numba import uint32, uint64

from leastcost.engine.bits import lowest_set_bit
from leastcost.engine.jit import leaf_helper

# A row at a node. It adds `weight` to its bin's first sum, and `amount` to the sum at `label`.
ENTRY = np.dtype([("row", "u4"), ("label", "u4"), ("weight", "f8"), ("amount", "f8")])
_COPIES, _ROOM_FOR_COPIES = 4, 8192


class Bins(NamedTuple):
    """Bin j holds the value of rank `ranks[j]`, and has `width` sums from `sums[j * width]`.

    The rest is scratch. `marks` has a bit for each rank, and `summary` one for each word of that.
    """

    sums: np.ndarray
    ranks: np.ndarray
    slots: np.ndarray
    marks: np.ndarray
    summary: np.ndarray

    @classmethod
    def make(cls, n_values: int, width: int) -> "Bins":
        size = n_values + 1
        return cls(
            np.empty(max(size * width, _ROOM_FOR_COPIES)),
            np.empty(size, np.uint32),
            np.empty(size, np.uint32),
            np.zeros(size // 64 + 1, np.uint64),
            np.zeros(size // 4096 + 1, np.uint64),
        )


@leaf_helper
def tally(ranks: np.ndarray, n_values: int, sample: np.ndarray, width: int, bins: Bins) -> int:
    """Fill a bin for each rank in `sample`, and count them. Gaps, if any, have the last bin."""
    sums, stride = bins.sums, uint32(width)
    # With few values it is cheaper to give each a bin than to find out which occur.
    direct = n_values * width <= 2 * len(sample) + 32
    n_bins = n_values + 1 if direct else _number_ranks(ranks, n_values, sample, bins)
    # Where most rows share a value, each addition would wait for the last. Copies take turns.
    size = n_bins * width
    n_copies = _COPIES if direct and _COPIES * size <= min(len(sample), _ROOM_FOR_COPIES) else 1
    for at in range(n_copies * size):
        sums[at] = 0.0
    if not direct:
        for i in range(len(sample)):
            entry = sample[i]
            first = uint64(bins.slots[ranks[entry.row]]) * stride
            sums[first] += entry.weight
            sums[first + entry.label] += entry.amount
        return n_bins

    for i in range(len(sample)):
        entry = sample[i]
        first = uint64(ranks[entry.row]) * stride + uint64((i & (n_copies - 1)) * size)
        sums[first] += entry.weight
        sums[first + entry.label] += entry.amount
    for copy in range(1, n_copies):
        for at in range(size):
            sums[at] += sums[uint64(copy * size + at)]

    n_filled = 0
    for rank in range(n_bins):
        filled = sums[uint64(rank * width)] > 0
        if n_filled != rank:
            for k in range(width):
                sums[uint64(n_filled * width + k)] = sums[uint64(rank * width + k)]
        bins.ranks[n_filled] = rank
        n_filled += filled
    return n_filled


@leaf_helper
def _number_ranks(ranks: np.ndarray, n_values: int, sample: np.ndarray, bins: Bins) -> int:
    """Give the ranks that occur consecutive slots, by setting their bits and reading them back."""
    one, six, low_bits = uint64(1), uint64(6), uint64(63)
    for i in range(len(sample)):
        rank = uint64(ranks[sample[i].row])
        word = rank >> six
        bins.marks[word] |= one << (rank & low_bits)
        bins.summary[word >> six] |= one << (word & low_bits)
    n_bins = 0
    for group in range(n_values // 4096 + 1):
        words, bins.summary[group] = bins.summary[group], 0
        while words:
            word = (uint64(group) << six) + lowest_set_bit(words)
            words &= words - one
            marked, bins.marks[word] = bins.marks[word], 0
            while marked:
                rank = (word << six) + lowest_set_bit(marked)
                marked &= marked - one
                bins.slots[rank] = n_bins
                bins.ranks[uint64(n_bins)] = rank
                n_bins += 1
    return n_bins
