"""The shallow trees that AdaBoost grows on binned rows. Gaps have a branch of their own.

A node is four int32: its first child, a column, and the lowest and highest bin that go left. The
right child follows the left, and the child for gaps follows that. A leaf's first child is 0.
"""

import numpy as np
from numba import uint64

from leastcost.engine.bins import MAX_BINS, Binned
from leastcost.engine.jit import leaf_helper, leaf_kernel

CHILD, COLUMN, LOW, HIGH = range(4)
BRANCHES = 3

_NOTHING = 1e-11  # A share of a node's weight that may be mere rounding.


class Grower:
    """Grows trees on the same rows under changing weights, in arrays that it makes once."""

    def __init__(
        self, binned: Binned, y: np.ndarray, n_classes: int, max_depth: int, by_entropy: bool
    ) -> None:
        most_nodes = 1 + BRANCHES * min((BRANCHES**max_depth - 1) // 2, len(y))
        self._given = (binned, y.astype(np.uint32), max_depth, by_entropy)
        self._tree = (np.empty((most_nodes, 4), np.int32), np.empty((most_nodes, n_classes)))
        self._leaves = np.empty(len(y), np.intp)
        self._scratch = (
            np.empty((most_nodes, 4), np.int64),
            np.empty((3, len(y)), np.uint32),
            np.empty(len(y)),
            np.empty((2, MAX_BINS * n_classes)),
            np.empty((3, n_classes)),
        )

    def grow(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nodes, each one's class shares, and each row's leaf until the next call."""
        size = _grow(*self._given, weights, *self._tree, self._leaves, *self._scratch)
        return self._tree[0][:size].copy(), self._tree[1][:size].copy(), self._leaves


@leaf_kernel
def _grow(
    binned: Binned,
    y: np.ndarray,
    max_depth: int,
    by_entropy: bool,
    weights: np.ndarray,
    nodes: np.ndarray,
    shares: np.ndarray,
    leaves: np.ndarray,
    pending: np.ndarray,
    lists: np.ndarray,
    own_weights: np.ndarray,
    histograms: np.ndarray,
    by_class: np.ndarray,
) -> int:
    """Grow breadth first. `pending` has each node's span of listed rows, its depth and parent."""
    listed, own_y = lists[0], lists[1]
    for row in range(len(y)):
        listed[row] = row
    pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, len(y), 0, 0
    node, size = 0, 1
    while node < size:
        start, depth, parent = pending[node, 0], pending[node, 2], pending[node, 3]
        rows, own, question = listed[start : pending[node, 1]], shares[node], nodes[node]
        for i in range(len(rows)):
            own_y[i], own_weights[i], leaves[rows[i]] = y[rows[i]], weights[rows[i]], node
        is_mixed = _fill_shares(own_y, own_weights[: len(rows)], shares[parent], own)
        question[CHILD] = question[COLUMN] = question[LOW] = question[HIGH] = 0
        if is_mixed and depth < max_depth and size + BRANCHES <= len(nodes):
            _choose(
                binned, rows, own_y, own_weights, own, by_entropy, histograms, by_class, question
            )
        if question[HIGH] > 0:
            question[CHILD] = size
            for count in _partition(binned.cells[question[COLUMN]], question, rows, lists):
                pending[size, 0], pending[size, 1] = start, start + count
                pending[size, 2], pending[size, 3] = depth + 1, node
                start, size = start + count, size + 1
        node += 1
    return size


@leaf_helper
def _fill_shares(y: np.ndarray, weights: np.ndarray, parent: np.ndarray, own: np.ndarray) -> bool:
    """Scale `weights` to sum to 1, and say if classes mix. An empty node copies its parent."""
    for k in range(len(own)):
        own[k] = 0
    for i in range(len(weights)):
        own[y[i]] += weights[i]
    total = largest = 0.0
    for k in range(len(own)):
        total, largest = total + own[k], max(largest, own[k])
    for k in range(len(own)):
        own[k] = own[k] / total if total > 0 else parent[k]
    for i in range(len(weights)):
        weights[i] /= total
    return largest < total


@leaf_helper
def _choose(
    binned: Binned,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    by_entropy: bool,
    histograms: np.ndarray,
    by_class: np.ndarray,
    question: np.ndarray,
) -> None:
    """Write the first question with the most gain, if any has some."""
    n_classes, n_columns, best = uint64(len(shares)), len(binned.cells), 0.0
    # Two columns at a time share the loads of the row, and overlap their waits on memory.
    for first in range(0, n_columns, 2):
        second = min(first + 1, n_columns - 1)
        bins0, bins1 = binned.cells[first], binned.cells[second]
        sums0, sums1 = histograms[0], histograms[1]
        for cell in range(max(binned.n_bins[first], binned.n_bins[second]) * len(shares)):
            sums0[cell] = sums1[cell] = 0
        for i in range(len(rows)):
            row, k, weight = rows[i], y[i], weights[i]
            sums0[bins0[row] * n_classes + k] += weight
            sums1[bins1[row] * n_classes + k] += weight
        for column in range(first, second + 1):
            sums = histograms[column - first][: binned.n_bins[column] * len(shares)]
            is_category = binned.is_category[column]
            best, high = _best_cut(sums, is_category, shares, by_entropy, best, by_class)
            if high > 0:
                question[COLUMN], question[HIGH] = column, high
                question[LOW] = high if is_category else 1


@leaf_helper
def _best_cut(
    sums: np.ndarray,
    is_category: bool,
    shares: np.ndarray,
    by_entropy: bool,
    best: float,
    by_class: np.ndarray,
) -> tuple[float, int]:
    """The best gain so far, and the highest bin to the left if this column has it, or else 0.

    Gini's gain is a sum of squares. Scaled by class it is chi-squared, which is never less than
    the gain in entropy, so few cuts need logarithms.
    """
    n_classes, (left, known, scale) = len(shares), (by_class[0], by_class[1], by_class[2])
    gap_mass = gap_squares = whole = 0.0
    for k in range(n_classes):
        left[k], known[k] = 0, shares[k] - sums[k]
        scale[k] = 1 / max(shares[k], _NOTHING) if by_entropy else 1
        gap_mass, gap_squares = gap_mass + sums[k], gap_squares + scale[k] * sums[k] ** 2
        whole += scale[k] * shares[k] ** 2
    base = gap_squares / max(gap_mass, _NOTHING) - whole
    carried, left_mass, high, next_used = 0.0 if is_category else 1.0, 0.0, 0, 0
    for bin_ in range(1, len(sums) // n_classes):
        first, mass = uint64(bin_ * n_classes), 0.0
        for k in range(n_classes):
            mass += sums[first + uint64(k)]
        if mass == 0:
            continue
        next_used = bin_ if next_used == high else next_used
        left_mass, left_squares, right_squares = carried * left_mass + mass, 0.0, 0.0
        for k in range(n_classes):
            left[k] = carried * left[k] + sums[first + uint64(k)]
            left_squares += scale[k] * left[k] ** 2
            right_squares += scale[k] * (known[k] - left[k]) ** 2
        right_mass = max(1 - gap_mass - left_mass, _NOTHING)
        gain = base + left_squares / left_mass + right_squares / right_mass
        if by_entropy and gain > best:
            gain = _entropy_gain(sums, left, shares)
        if gain > best + _NOTHING:
            best, high, next_used = gain, bin_, bin_
    if high == 0 or is_category or next_used == high:
        return best, high
    return best, (high + next_used - 1) // 2  # Cut in the middle of the bins that no row is in.


@leaf_helper
def _entropy_gain(gaps: np.ndarray, left: np.ndarray, shares: np.ndarray) -> float:
    gain = gap_mass = left_mass = 0.0
    for k in range(len(shares)):
        right = shares[k] - gaps[k] - left[k]
        gain += _x_log_x(gaps[k]) + _x_log_x(left[k]) + _x_log_x(right) - _x_log_x(shares[k])
        gap_mass, left_mass = gap_mass + gaps[k], left_mass + left[k]
    return gain - _x_log_x(gap_mass) - _x_log_x(left_mass) - _x_log_x(1 - gap_mass - left_mass)


@leaf_helper
def _x_log_x(x: float) -> float:
    return x * np.log(x) if x > 0 else 0.0


@leaf_helper
def _branch(cell: int, question: np.ndarray) -> int:
    return ((cell < question[LOW]) | (cell > question[HIGH])) + (cell == 0)


@leaf_helper
def _partition(
    bins: np.ndarray, question: np.ndarray, rows: np.ndarray, lists: np.ndarray
) -> tuple[int, int, int]:
    """Order `rows` by branch, and count each branch's."""
    right, gaps = lists[1], lists[2]
    n_left = n_right = n_gaps = 0
    for i in range(len(rows)):
        row = rows[i]
        branch = _branch(bins[row], question)
        rows[uint64(n_left)] = right[uint64(n_right)] = gaps[uint64(n_gaps)] = row
        n_left, n_right = n_left + (branch == 0), n_right + (branch == 1)
        n_gaps += branch == 2
    for i in range(n_right):
        rows[n_left + i] = right[i]
    for i in range(n_gaps):
        rows[n_left + n_right + i] = gaps[i]
    return n_left, n_right, n_gaps


@leaf_kernel
def add_leaf_votes(
    nodes: np.ndarray, roots: np.ndarray, values: np.ndarray, cells: np.ndarray, votes: np.ndarray
) -> None:
    """Add the `values` (nodes, classes) of each row's leaves to `votes` (rows, classes).

    Trees lie end to end, and children are counted from their own tree's root.
    """
    for root in roots:
        for row in range(len(votes)):
            node = uint64(root)
            while nodes[node, CHILD] > 0:
                branch = _branch(cells[uint64(nodes[node, COLUMN]), row], nodes[node])
                node = uint64(root + nodes[node, CHILD] + branch)
            for k in range(votes.shape[1]):
                votes[row, k] += values[node, k]
