"""Counting one node's rows by class and by bin.

A row travels as an *entry*: its index, integer weight and label in one int64. A *tally* is a
weight and a row count in one int64, so that a single addition updates both.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from leastcost.engine.bins import MAX_BINS
from leastcost.engine.bits import lowest_set_bit
from leastcost.engine.jit import inline_helper

# Columns are tallied several at a time. They share the unpacking of each entry, and where many
# rows fall in one bin, their additions overlap instead of waiting in turn.
LANES = 4
# The extra cache line keeps a bin's classes from competing for one cache set.
CLASS_STRIDE = LANES * MAX_BINS + 8

_WEIGHT_BITS = 0xFFFFFF00
_GATHER_BYTES = (
    0x0102040810204080  # Multiplying by it moves each byte's lowest bit to the top byte.
)


class Tallies(NamedTuple):
    """Scratch space for one node. `by_bin` and `seen` are all zero between uses."""

    by_bin: np.ndarray  # int64 (classes * CLASS_STRIDE,), by class, lane and bin
    seen: np.ndarray  # uint8 (LANES * MAX_BINS,): 1 where a bin holds a row
    seen_words: np.ndarray  # the same memory, as int64
    filled: np.ndarray  # uint8 (MAX_BINS + 1,), starting with one lane's bins that hold a row
    by_class: np.ndarray  # int64 (classes,), over the whole node
    present: np.ndarray  # uint8 (classes + 1,), starting with the classes that the node has
    left: np.ndarray  # int64 (classes,), over the bins passed so far


def empty_tallies(n_classes: int) -> Tallies:
    seen = np.zeros(LANES * MAX_BINS, np.uint8)
    return Tallies(
        np.zeros(n_classes * CLASS_STRIDE, np.int64),
        seen,
        seen.view(np.int64),
        np.zeros(MAX_BINS + 1, np.uint8),
        np.zeros(n_classes, np.int64),
        np.zeros(n_classes + 1, np.uint8),
        np.zeros(n_classes, np.int64),
    )


@inline_helper
def packed_entry(row: int, weight: int, label: int) -> int:
    return row << 32 | weight << 8 | label


@inline_helper
def has_weight(entry: int) -> bool:
    return entry & _WEIGHT_BITS != 0


@inline_helper
def _tally_of(entry: int) -> int:
    return (entry & _WEIGHT_BITS) << 24 | 1


@inline_helper
def tally_classes(entries: np.ndarray, tallies: Tallies) -> tuple[int, int]:
    """Fill `by_class` and `present`. Returns the number of classes present, and their sum."""
    by_class = tallies.by_class
    if len(by_class) == 2:  # Registers, where the general loop would wait on memory.
        both = second = 0
        for i in range(len(entries)):
            both += _tally_of(entries[i])
            second += _tally_of(entries[i]) & -(entries[i] & 1)
        by_class[0], by_class[1] = both - second, second
    else:
        for label in range(len(by_class)):
            by_class[label] = 0
        for i in range(len(entries)):
            by_class[entries[i] & 0xFF] += _tally_of(entries[i])
    n_present = total = 0
    for label in range(len(by_class)):
        tallies.present[uint64(n_present)] = label
        n_present += by_class[label] != 0
        total += by_class[label]
    return n_present, total


@inline_helper
def tally_bins(
    entries: np.ndarray, cells: np.ndarray, columns: np.ndarray, tallies: Tallies
) -> None:
    """Fill a lane of `by_bin` and `seen` for each of at most `LANES` columns."""
    last = len(columns) - 1
    first, second = cells[columns[0]], cells[columns[min(1, last)]]
    third, fourth = cells[columns[min(2, last)]], cells[columns[last]]
    by_bin, seen = tallies.by_bin, tallies.seen
    for i in range(len(entries)):
        row, tally = uint64(entries[i] >> 32), _tally_of(entries[i])
        start = (entries[i] & 0xFF) * CLASS_STRIDE
        slot = first[row]
        by_bin[start + slot], seen[slot] = by_bin[start + slot] + tally, 1
        if last >= 1:
            slot = second[row] + MAX_BINS
            by_bin[start + slot], seen[slot] = by_bin[start + slot] + tally, 1
        if last >= 2:
            slot = third[row] + 2 * MAX_BINS
            by_bin[start + slot], seen[slot] = by_bin[start + slot] + tally, 1
        if last >= 3:
            slot = fourth[row] + 3 * MAX_BINS
            by_bin[start + slot], seen[slot] = by_bin[start + slot] + tally, 1


@inline_helper
def list_filled_bins(tallies: Tallies, lane: int, n_bins: int) -> int:
    """Move a lane's bins from `seen` to `filled`, and count them. Most nodes fill only a few."""
    n_filled = 0
    for first_bin in range(0, n_bins, 64):
        mask, first_word = 0, (lane * MAX_BINS + first_bin) >> 3
        for word in range(8):
            flags = tallies.seen_words[uint64(first_word + word)]
            mask |= (flags * _GATHER_BYTES >> 56 & 0xFF) << 8 * word
            tallies.seen_words[uint64(first_word + word)] = 0
        while mask != 0:
            tallies.filled[uint64(n_filled)] = first_bin + lowest_set_bit(mask)
            n_filled += 1
            mask &= mask - 1
    return n_filled
