"""The best Gini question about one tallied column.

A cut's *rank* is its gain as an integer, with its position among the filled bins in the lowest
byte. The best cut is then a plain maximum, with no branch for the processor to guess.
"""

from numba import int64, uint64

from leastcost.engine.bins import MAX_BINS
from leastcost.engine.forest.tallies import CLASS_STRIDE, Tallies, list_filled_bins
from leastcost.engine.jit import inline_helper

NO_SPLIT = -1
BEST_CUT = -1
EITHER_SIDE = -1

_GAIN_UNIT = 2.0**52


@inline_helper
def best_question(
    tallies: Tallies,
    lane: int,
    n_bins: int,
    is_category: bool,
    n_present: int,
    total: int,
    min_leaf: int,
    random_cut: int,
) -> tuple[int, int, int]:
    """The gain (or `NO_SPLIT`), lowest bin and highest bin of the best question. Clears the lane.

    `random_cut` is `BEST_CUT`, or 31 random bits that pick the only cut to try. The lowest bin is
    `EITHER_SIDE` for a threshold in a node without gaps.
    """
    filled, n_filled = tallies.filled, list_filled_bins(tallies, lane, n_bins)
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

    best, low = NO_SPLIT, 0
    is_plain = n_present == 2 and stop - start == n_filled - 1 and (not is_category or stop == 1)
    for first in range(has_gaps & (not is_category), -1, -1):  # Gaps go right, then left.
        if is_plain and first == 0:
            rank = _scan_two_classes(tallies, lane, n_filled, total, min_leaf)
        else:
            cuts = first, start, stop, n_filled
            rank = _scan(tallies, lane, cuts, n_present, total, min_leaf, is_category)
        if rank > best:
            best, low = rank, first if has_gaps else EITHER_SIDE
    high = int64(filled[best & 0xFF])
    if is_category or high == 0:
        return best >> 8, high, high
    return best >> 8, low, cut if cut >= 0 else (high + filled[(best & 0xFF) + 1] - 1) >> 1


@inline_helper
def _scan(
    tallies: Tallies,
    lane: int,
    cuts: tuple[int, int, int, int],
    n_present: int,
    total: int,
    min_leaf: int,
    is_category: bool,
) -> int:
    """The best rank among the filled bins from position `start` up to `stop`.

    The left side holds the filled bins from position `first` on, or for a category a single one.
    The scan from position 0 comes last, and clears the tallies.
    """
    first, start, stop, n_filled = cuts
    by_bin, by_class, present = tallies.by_bin, tallies.by_class, tallies.present
    carried, kept, weight = is_category - 1, -first, total >> 32
    best, left, squares = NO_SPLIT, 0, 0
    for k in range(n_present):
        tallies.left[k], own = 0, by_class[present[k]] >> 32
        squares += own * own
    unsplit, unit = squares / weight, _GAIN_UNIT / (2 * weight)
    for at in range(first, n_filled):
        offset = lane * MAX_BINS + tallies.filled[uint64(at)]
        left &= carried
        left_squares = products = 0
        for k in range(n_present):
            slot = uint64(offset + present[k] * CLASS_STRIDE)
            added = by_bin[slot]
            by_bin[slot], tally = added & kept, (tallies.left[k] & carried) + added
            tallies.left[k], left = tally, left + added
            left_squares += (tally >> 32) * (tally >> 32)
            products += (tally >> 32) * (by_class[present[k]] >> 32)
        right_squares = squares - 2 * products + left_squares
        purity = left_squares / (left >> 32) + right_squares / max(weight - (left >> 32), 1)
        rank = _rank(abs(purity - unsplit) * unit, at, left, total, min_leaf)
        best = max(best, rank if start <= at < stop else NO_SPLIT)
    return best


@inline_helper
def _scan_two_classes(tallies: Tallies, lane: int, n_filled: int, total: int, min_leaf: int) -> int:
    """`_scan` for the commonest case: two classes, and every threshold, with gaps to the left."""
    ones = tallies.by_bin[tallies.present[0] * CLASS_STRIDE + lane * MAX_BINS :]
    others = tallies.by_bin[tallies.present[1] * CLASS_STRIDE + lane * MAX_BINS :]
    weight = float(total >> 32)
    share = (tallies.by_class[tallies.present[0]] >> 32) / weight
    best, one, left = NO_SPLIT, 0, 0
    for at in range(n_filled):
        bin_ = tallies.filled[at]
        one, left = one + ones[bin_], left + ones[bin_] + others[bin_]
        ones[bin_] = others[bin_] = 0
        left_weight = float(left >> 32)
        excess = (one >> 32) - share * left_weight
        gain = excess * excess * _GAIN_UNIT / (left_weight * (weight - left_weight) + 1e-9)
        best = max(best, _rank(gain, at, left, total, min_leaf))
    return best


@inline_helper
def _rank(gain: float, at: int, left: int, total: int, min_leaf: int) -> int:
    fits = uint64((left & 0xFFFFFFFF) - min_leaf) <= uint64((total & 0xFFFFFFFF) - 2 * min_leaf)
    return int64(gain) << 8 | at if fits else NO_SPLIT
