"""The best Gini question about one column, for the rows of one node.

A row travels as an *entry*: its index, integer weight and label in one int64. A *tally* is a
weight and a row count in one int64, so that a single addition updates both.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from leastcost.engine.bits import lowest_set_bit
from leastcost.engine.jit import leaf_helper

NO_SPLIT = -1.0
BEST_CUT = -1


class Tallies(NamedTuple):
    """Scratch space for one node."""

    by_bin: np.ndarray  # int64 (256 * classes,), all zero between uses
    by_class: np.ndarray  # int64 (classes,), over the whole node
    left: np.ndarray  # int64 (classes,), over the bins passed so far
    present: np.ndarray  # uint8 (classes,), starting with the classes that the node has
    filled: np.ndarray  # uint8 (257,), starting with the bins that the node has


@leaf_helper
def packed_entry(row: int, weight: int, label: int) -> int:
    return row << 32 | weight << 8 | label


@leaf_helper
def _tally_of(entry: int) -> int:
    return (entry & 0xFFFFFF00) << 24 | 1


@leaf_helper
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


@leaf_helper
def best_question(
    entries: np.ndarray,
    cells: np.ndarray,
    n_bins: int,
    is_category: bool,
    tallies: Tallies,
    n_present: int,
    total: int,
    min_leaf: int,
    random_cut: int,
) -> tuple[float, int, int]:
    """The gain, lowest bin and highest bin of the best question, or a gain of `NO_SPLIT`.

    `random_cut` is `BEST_CUT`, or 31 random bits that pick the only cut to try.
    """
    filled, n_classes = tallies.filled, len(tallies.by_class)
    n_filled = _tally_bins(entries, cells, n_bins, tallies, n_present)
    has_gaps = int64(filled[0] == 0)
    start, stop, cut = 0, n_filled - (not is_category or n_filled <= 2), -1
    if random_cut != BEST_CUT and stop > 1:
        if is_category:
            start = random_cut * stop >> 31
        else:
            lowest = int64(filled[has_gaps]) - has_gaps
            cut = lowest + (random_cut * (filled[stop] - lowest) >> 31)
            while filled[start + 1] <= cut:
                start += 1
        stop = start + 1

    best_gain, low, high = NO_SPLIT, 0, 0
    for first in range(1 + (has_gaps & (not is_category))):  # Gaps go left, then right.
        gain, at, left = _scan(tallies, n_present, total, min_leaf, is_category, first, start, stop)
        if gain > best_gain:
            best_gain, high = gain, int64(filled[at])
            if is_category or high == 0:
                low = high
            else:
                # A node without gaps sends any that it meets later to its heavier side.
                low = first if has_gaps else int64(left < total - left)
                high = cut if cut >= 0 else (high + filled[at + 1] - 1) >> 1

    for i in range(n_filled):
        for k in range(n_present):
            tallies.by_bin[uint64(filled[i] * n_classes + tallies.present[k])] = 0
    return best_gain, low, high


@leaf_helper
def _tally_bins(
    entries: np.ndarray, cells: np.ndarray, n_bins: int, tallies: Tallies, n_present: int
) -> int:
    """Fill `by_bin` and `filled`, and return the number of bins that hold a row."""
    by_bin, n_classes, n_filled = tallies.by_bin, len(tallies.by_class), 0
    if len(entries) > n_bins * n_present:
        for i in range(len(entries)):
            entry = entries[i]
            cell = cells[uint64(entry >> 32)]
            by_bin[uint64(cell * n_classes + (entry & 0xFF))] += _tally_of(entry)
        for bin_ in range(n_bins):
            tally = 0
            for k in range(n_present):
                tally |= by_bin[uint64(bin_ * n_classes + tallies.present[k])]
            tallies.filled[uint64(n_filled)] = bin_
            n_filled += tally != 0
        return n_filled

    # Most nodes are small and touch few bins. A 256-bit mask finds those without visiting the rest.
    mask0 = mask1 = mask2 = mask3 = 0
    for i in range(len(entries)):
        entry = entries[i]
        cell = cells[uint64(entry >> 32)]
        by_bin[uint64(cell * n_classes + (entry & 0xFF))] += _tally_of(entry)
        word, shift = cell >> 6, cell & 63
        mask0 |= int64(word == 0) << shift
        mask1 |= int64(word == 1) << shift
        mask2 |= int64(word == 2) << shift
        mask3 |= int64(word == 3) << shift
    word_start = 0
    for mask in (mask0, mask1, mask2, mask3):
        while mask != 0:
            tallies.filled[uint64(n_filled)] = word_start + lowest_set_bit(mask)
            n_filled += 1
            mask &= mask - 1
        word_start += 64
    return n_filled


@leaf_helper
def _scan(
    tallies: Tallies,
    n_present: int,
    total: int,
    min_leaf: int,
    is_category: bool,
    first: int,
    start: int,
    stop: int,
) -> tuple[float, int, int]:
    """The best gain, its position in `filled`, and its left side's tally.

    Positions from `start` up to `stop` are tried. The left side holds the filled bins from
    position `first` on, or for a category a single bin. Gains compare only within a node.
    """
    by_bin, by_class, present = tallies.by_bin, tallies.by_class, tallies.present
    carried = 0 if is_category else -1
    weight, most_rows = float(total >> 32), (total & 0xFFFFFFFF) - min_leaf
    best_gain, best_at, best_left = NO_SPLIT, 0, 0
    one = left = 0
    if n_present > 2:
        for k in range(n_present):
            tallies.left[k] = 0
    for at in range(first, stop):
        offset = tallies.filled[uint64(at)] * len(by_class)
        left &= carried
        if n_present == 2:
            added = by_bin[uint64(offset + present[0])]
            one = (one & carried) + added
            left += added + by_bin[uint64(offset + present[1])]
            left_weight = float(left >> 32)
            excess = (one >> 32) * weight - (by_class[present[0]] >> 32) * left_weight
            gain = excess * excess / (left_weight * (weight - left_weight))
        else:
            left_squares = right_squares = 0
            for k in range(n_present):
                tally = (tallies.left[k] & carried) + by_bin[uint64(offset + present[k])]
                tallies.left[k] = tally
                left += by_bin[uint64(offset + present[k])]
                left_squares += (tally >> 32) ** 2
                right_squares += ((by_class[present[k]] - tally) >> 32) ** 2
            gain = left_squares / (left >> 32) + right_squares / (weight - (left >> 32))
        rows = left & 0xFFFFFFFF
        if (gain > best_gain) & (at >= start) & (rows >= min_leaf) & (rows <= most_rows):
            best_gain, best_at, best_left = gain, at, left
    return best_gain, best_at, best_left
