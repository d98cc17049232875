"""The best split of a node's rows on one feature."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import int64, uint64

from leastcost.engine.jit import leaf_helper
from leastcost.engine.trees.impurity import finish, fold, impurity, x_log_x
from leastcost.engine.trees.layout import NONE, Ranked
from leastcost.engine.trees.tally import Bins, tally

SLACK = 1e-6  # Weights this close count as equal.
NO_SPLIT = -1.0
MOST_ENUMERATED = 10
_MANY_LEVELS, _SLIVER = 100, 0.1

RULES = np.dtype(
    [
        ("criterion", "i8"),
        ("gain_ratio", "i8"),  # With it come C4.5's corrections for thresholds.
        ("multiway", "i8"),
        ("n_classes", "i8"),  # 0 for a numeric target.
        ("n_declared", "i8"),  # The classes, with any that the table declares and lacks.
        ("max_depth", "i8"),
        ("max_features", "i8"),
        ("n_surrogates", "i8"),
        ("n_options", "i8"),
        ("option_depth", "i8"),
        ("seed", "i8"),
        ("option_share", "f8"),
        ("min_leaf", "f8"),
        ("min_gain", "f8"),
        ("tolerance", "f8"),  # A later candidate must gain this much more to win.
        ("many_levels", "f8"),  # Features with as many are left out of the average gain.
    ]
)
CANDIDATE = np.dtype(
    [
        ("gain", "f8"),
        ("score", "f8"),  # The gain or the gain ratio.
        ("low", "i8"),  # The ranks on either side of a threshold.
        ("high", "i8"),
        ("n_cuts", "i8"),
        ("constant_from", "i8"),  # The depth on this path from which the feature has one value.
    ]
)


class Search(NamedTuple):
    """Scratch for `best_split`. The caller puts the node's sums in `totals`."""

    totals: np.ndarray
    known: np.ndarray
    left: np.ndarray
    rising: np.ndarray
    order: np.ndarray
    keys: np.ndarray
    sides: np.ndarray

    @classmethod
    def make(cls, n_values: int, n_levels: int, width: int) -> "Search":
        return cls(
            np.empty(width),
            np.empty(width),
            np.empty(width),
            np.arange(n_values + 1, dtype=np.uint32),
            np.empty(n_levels, np.uint32),
            np.empty(n_levels),
            np.empty(n_levels, np.int32),
        )


@leaf_helper
def best_split(
    table: Ranked,
    feature: int,
    sample: np.ndarray,
    width: int,
    rules: Any,
    bins: Bins,
    search: Search,
    found: Any,
) -> int:
    """Describe the feature's best split in `found`, and count its known values.

    For a category that is parted in two, `search.sides` then holds the branch of each bin.
    """
    found.gain = found.score = NO_SPLIT
    n_bins = tally(table.ranks[feature], table.n_values[feature], sample, width, bins)
    has_gaps = bins.ranks[n_bins - 1] == table.n_values[feature]
    n_bins -= has_gaps
    if n_bins < 2:
        return n_bins
    sums, known, weight = bins.sums, search.known, search.totals[0]
    for k in range(width):
        known[k] = search.totals[k] - (sums[n_bins * width + k] if has_gaps else 0.0)

    charge, slack = 0.0, rules.tolerance * weight
    if not table.nominal[feature]:
        least = rules.min_leaf
        if rules.gain_ratio:
            least = max(least, min(25.0, 0.1 * known[0] / rules.n_declared))
        after, cut, left_weight, found.n_cuts = _best_cut(
            sums, search.rising, n_bins, width, known, search.left, rules.criterion, least, slack
        )
        found.low, found.high = bins.ranks[cut], bins.ranks[cut + 1]
        if rules.gain_ratio and found.n_cuts:
            charge = math.log2(found.n_cuts)
    elif rules.multiway:
        after, left_weight = _by_level(sums, n_bins, width, rules), 0.0
    else:
        after, left_weight = _best_subset(sums, n_bins, width, rules, slack, search)
    if after == np.inf:
        return n_bins

    gain = (impurity(rules.criterion, known, int64(0), width) - after - charge) / weight
    if not rules.gain_ratio:
        found.gain = found.score = max(gain, 0.0)
    elif table.nominal[feature] or gain > SLACK:
        information = x_log_x(weight) - x_log_x(weight - known[0])
        if left_weight:
            information -= x_log_x(left_weight) + x_log_x(known[0] - left_weight)
        else:
            for j in range(n_bins):
                information -= x_log_x(sums[j * width])
        found.gain = max(gain, 0.0)
        found.score = found.gain * weight / information if information > SLACK else 0.0
    return n_bins


@leaf_helper
def next_best(candidates: np.ndarray, least: float) -> int:
    """Take out the first feature with the best score, if that is more than `least`."""
    best = NONE
    for feature in range(len(candidates)):
        if candidates[feature].score > least + 1e-12:
            best, least = feature, candidates[feature].score
    if best != NONE:
        candidates[best].score = NO_SPLIT
    return best


@leaf_helper
def _best_cut(
    sums: np.ndarray,
    order: np.ndarray,
    n_bins: int,
    width: int,
    known: np.ndarray,
    left: np.ndarray,
    criterion: int,
    least: float,
    slack: float,
) -> tuple[float, int, float, int]:
    """Scan the bins in `order`, for a cut that leaves the weight `least` on both sides.

    Gives the impurity left, the last place before the cut, the weight up to there, and the
    number of cuts that were allowed.
    """
    for k in range(width):
        left[k] = 0.0
    best, cut, best_weight, n_cuts, weight = np.inf, 0, 0.0, 0, 0.0
    least -= SLACK
    for j in range(n_bins - 1):
        first = uint64(order[j]) * uint64(width)
        weight += sums[first]
        rest = known[0] - weight
        if rest < least:
            break
        below = above = 0.0
        for label in range(1, width):
            k = uint64(label)
            left[k] += sums[first + k]
            below = fold(criterion, below, left[k], weight)
            above = fold(criterion, above, known[k] - left[k], rest)
        if weight >= least:
            n_cuts += 1
            after = finish(criterion, below, weight) + finish(criterion, above, rest)
            if after < best - slack:
                best, cut, best_weight = after, j, weight
    return best, cut, best_weight, n_cuts


@leaf_helper
def _by_level(sums: np.ndarray, n_bins: int, width: int, rules: Any) -> float:
    after, n_heavy = 0.0, 0
    for j in range(n_bins):
        if sums[j * width] > 0:
            after += impurity(rules.criterion, sums, j * width, width)
        n_heavy += sums[j * width] >= rules.min_leaf - SLACK
    return after if n_heavy >= 2 else np.inf


@leaf_helper
def branch_per_level(
    sums: np.ndarray, n_bins: int, width: int, sides: np.ndarray
) -> tuple[int, bool]:
    """Number the bins' branches in `sides`, count them, and say if the last is a pooled one.

    Among very many levels, those reached only by slivers of rows share one leaf. Otherwise rows
    with gaps would make a leaf for every pair of two such features' levels.
    """
    least, n_branches = _SLIVER if n_bins > _MANY_LEVELS else -1.0, 0
    for j in range(n_bins):
        sides[j] = n_branches
        n_branches += sums[j * width] >= least
    if n_branches < 2:
        n_branches = n_bins
    for j in range(n_bins):
        if n_branches == n_bins:
            sides[j] = j
        elif sums[j * width] < least:
            sides[j] = n_branches
    return n_branches + (n_branches < n_bins), n_branches < n_bins


@leaf_helper
def _best_subset(
    sums: np.ndarray, n_bins: int, width: int, rules: Any, slack: float, search: Search
) -> tuple[float, float]:
    """Part the levels in two. Gives the impurity left, and the weight of branch 0.

    With two classes or a numeric target, the best subset is a prefix of the levels in order of
    their mean. With more classes, few levels are tried in every way, and many are put in order
    of each class's share in turn.
    """
    order, keys, known, left = search.order, search.keys, search.known, search.left
    enumerate_all = width > 3 and n_bins <= MOST_ENUMERATED
    n_orders = (1 << (n_bins - 1)) - 1 if enumerate_all else (width - 1 if width > 3 else 1)
    best, best_weight = np.inf, 0.0
    for attempt in range(1, n_orders + 1):
        for j in range(n_bins):
            if enumerate_all:
                keys[j] = 1 - ((attempt >> j) & 1)
            else:
                keys[j] = sums[j * width + attempt] / max(sums[j * width], 1e-300)
        sort_by(keys, n_bins, order)
        after, cut, weight, _ = _best_cut(
            sums, order, n_bins, width, known, left, rules.criterion, rules.min_leaf, slack
        )
        if after < best - slack:
            best, best_weight = after, weight
            for j in range(n_bins):
                search.sides[order[j]] = j > cut
    return best, best_weight


@leaf_helper
def sort_by(keys: np.ndarray, n: int, order: np.ndarray) -> None:
    """Put the first `n` places in `order` of their keys. NumPy's sort takes seconds to compile."""
    for j in range(n):
        order[j] = j
    gap = n
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for j in range(gap, n):
            moving, place = order[j], j
            while place >= gap and keys[order[place - gap]] > keys[moving]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = moving
