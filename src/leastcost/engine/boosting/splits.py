"""Histograms of gradients, and the best question for a whole level of a symmetric tree.

A *pair* is a gradient and a curvature, as fixed-point integers in one int64. One addition
updates both, and subtracting a child's histogram from its parent's is exact.
"""

import numpy as np
from numba import float32, int32, int64

from leastcost.engine.jit import leaf_helper, vector_helper

PAIR_RANGE = 2.0**30


@leaf_helper
def packed_pair(gradient: float, curvature: float) -> int:
    return (int64(int32(gradient)) << 32) + int32(curvature)


@leaf_helper
def add_pairs(
    cells: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    pairs: np.ndarray,
    histograms: np.ndarray,
) -> None:
    """Add each listed row's pair at `histograms[i, start + bin]`, for the ith of `columns`."""
    # Four columns at a time share the loads of the row, and overlap their waits on memory.
    for i in range(0, len(columns) - 3, 4):
        bins0, bins1 = cells[columns[i]], cells[columns[i + 1]]
        bins2, bins3 = cells[columns[i + 2]], cells[columns[i + 3]]
        sums0, sums1 = histograms[i], histograms[i + 1]
        sums2, sums3 = histograms[i + 2], histograms[i + 3]
        for j in range(len(rows)):
            row, start, pair = rows[j], starts[j], pairs[j]
            sums0[start + bins0[row]] += pair
            sums1[start + bins1[row]] += pair
            sums2[start + bins2[row]] += pair
            sums3[start + bins3[row]] += pair
    for i in range(len(columns) & ~3, len(columns)):
        bins0, sums0 = cells[columns[i]], histograms[i]
        for j in range(len(rows)):
            sums0[starts[j] + bins0[rows[j]]] += pairs[j]


@leaf_helper
def finish_histogram(
    sums: np.ndarray, n_bins: int, is_category: bool, n_new: int, new_are_right: bool
) -> None:
    """Complete one column's histograms (leaves, bins), of which the last `n_new` were just filled.

    Each then holds what goes left for each bin: a running sum, or a category's own. Entry
    `n_bins` holds the leaf's total. Earlier leaves are the parents, and become the siblings.
    """
    carried = 0 if is_category else -1
    for leaf in range(max(n_new, 1)):
        new, total = sums[n_new + leaf], 0
        for bin_ in range(n_bins):
            own = new[bin_]
            new[bin_] = (total & carried) + own
            total += own
        new[n_bins] = total
        if n_new > 0:
            parent = sums[leaf]
            for bin_ in range(n_bins + 1):
                child, sibling = new[bin_], parent[bin_] - new[bin_]
                parent[bin_], new[bin_] = (sibling, child) if new_are_right else (child, sibling)


@leaf_helper
def best_cut(
    sums: np.ndarray, n_leaves: int, n_bins: int, is_category: bool, ridge: float, gains: np.ndarray
) -> tuple[float, int, int]:
    """The best summed Newton score of one column, with its lowest and highest bin to the left."""
    gaps = 0
    for leaf in range(n_leaves):
        gaps |= sums[leaf, 0]
    best_gain, low, high = float32(-1), 0, 0
    for gaps_go_right in range(1 + int64(gaps != 0 and not is_category)):
        for bin_ in range(len(gains)):
            gains[bin_] = 0
        for leaf in range(n_leaves):
            if sums[leaf, n_bins] != 0:
                _add_gains(sums[leaf], n_bins, gaps_go_right * sums[leaf, 0], ridge, gains)
        for bin_ in range(n_bins):
            if gains[bin_] > best_gain:
                best_gain, low, high = gains[bin_], gaps_go_right, bin_
    if is_category or high == 0:
        return best_gain, high, high
    if gaps == 0:  # Any gap that comes later goes to the heavier side.
        left = total = 0
        for leaf in range(n_leaves):
            left, total = left + sums[leaf, high], total + sums[leaf, n_bins]
        low = int64(2 * (left & 0xFFFFFFFF) < total & 0xFFFFFFFF)
    return best_gain, low, high


@vector_helper
def _add_gains(sums: np.ndarray, n_bins: int, gaps: int, ridge: float, gains: np.ndarray) -> None:
    total, floor = sums[n_bins], float32(ridge)
    for bin_ in range(padded(n_bins)):
        left = sums[bin_] - gaps
        right = total - left
        left_sum, left_mass = float32(int32(left >> 32)), float32(int32(left)) + floor
        right_sum = float32(int32(right >> 32))
        right_mass = float32(int32(right)) + floor
        numerator = left_sum * left_sum * right_mass + right_sum * right_sum * left_mass
        gains[bin_] += numerator / (left_mass * right_mass)


@leaf_helper
def padded(n_bins: int) -> int:
    """A count of bins rounded up to whole SIMD steps, so that no slow remainder loop runs."""
    return (n_bins + 7) & ~7
