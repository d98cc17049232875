"""The best test that each feature offers to each query, at a node of a lazy tree.

A test keeps the query's side, and the rows that lack the value. It is packed into one integer,
as `(feature * 4 + kind) << 32 | rank`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import int64

from leastcost.engine.jit import leaf_helper
from leastcost.engine.trees.impurity import x_log_x
from leastcost.engine.trees.splits import SLACK
from leastcost.engine.trees.tally import Bins

ABOVE, AT_MOST, OTHER_THAN, EQUAL = range(4)
OFFER = np.dtype([("gain", "f8"), ("test", "i8")])
LEAST_GAIN = 1e-7
_LEAST_REMOVED = 0.01  # Or a path would shed thousands of rare levels one by one.


class Balance(NamedTuple):
    """The sums of all a node's rows, of those that know the feature, and of those a test keeps.

    `scale` gives each class the weight 1 among the known, and `scale_bits` is scale log2(scale).
    """

    totals: np.ndarray
    known: np.ndarray
    kept: np.ndarray
    scale: np.ndarray
    scale_bits: np.ndarray


class Terms(NamedTuple):
    """What the tests on one feature have in common."""

    feature: int
    nominal: bool
    n_bins: int
    width: int
    n_classes: int
    known_share: float
    min_leaf: float
    by_coverage: bool


@leaf_helper
def keeps(test: int, rank: int) -> bool:
    """Whether a test keeps a known value."""
    kind, own = (test >> 32) & 3, test & 0xFFFFFFFF
    if kind <= AT_MOST:
        return (rank > own) == (kind == ABOVE)
    return (rank == own) == (kind == EQUAL)


@leaf_helper
def balance_classes(balance: Balance, sums: np.ndarray, gaps: int, width: int) -> tuple[int, float]:
    """Fill in `balance`, given the bin of gaps or -1. Count its classes, and their known share.

    Rows that lack the value stay on every path. Were they counted in the gain, a path would
    close in on them.
    """
    n_classes, share = 0, 0.0
    for k in range(width):
        balance.known[k] = balance.totals[k] - (sums[gaps * width + k] if gaps >= 0 else 0.0)
    for k in range(1, width):
        balance.scale[k] = 1 / balance.known[k] if balance.known[k] > 0 else 0.0
        balance.scale_bits[k] = x_log_x(balance.scale[k])
        n_classes += balance.known[k] > 0
        share += balance.known[k] / balance.totals[k]
    return n_classes, share / (width - 1)


@leaf_helper
def balanced_gain(balance: Balance, terms: Terms) -> float:
    """The bits by which the kept rows are purer than the node, with its classes made equal."""
    kept = balance.kept
    if kept[0] < terms.min_leaf - SLACK:
        return 0.0
    mass = bits = 0.0
    for k in range(1, terms.width):
        mass += kept[k] * balance.scale[k]
        bits += x_log_x(kept[k]) * balance.scale[k] + kept[k] * balance.scale_bits[k]
    gain = (math.log(terms.n_classes / mass) * (1 / math.log(2)) + bits / mass) * terms.known_share
    coverage = mass / terms.n_classes
    # Of two sets that are equally pure, the larger wins either way.
    return gain * coverage if terms.by_coverage else gain + 1e-9 * coverage


@leaf_helper
def bins_below(ranks: np.ndarray, terms: Terms, rank: int) -> int:
    """How many bins lie below a query's. A number that no row has joins the nearest bin."""
    low, high = 0, terms.n_bins if terms.nominal else terms.n_bins - 1
    while low < high:
        middle = (low + high) >> 1
        if _edge(ranks, middle, terms.nominal) < rank:
            low = middle + 1
        else:
            high = middle
    return low


@leaf_helper
def _edge(ranks: np.ndarray, j: int, nominal: bool) -> int:
    return int64(ranks[j]) if nominal else (int64(ranks[j]) + ranks[j + 1]) >> 1


@leaf_helper
def best_removals(
    bins: Bins, balance: Balance, terms: Terms, step: int, reach: int, removals: np.ndarray
) -> None:
    """Set `removals[j + 1]` to the best test that removes only bins on one side of bin j.

    A `step` of 1 goes up from the first bin and -1 down from the last, as far as bin `reach`.
    """
    first = j = 0 if step > 0 else terms.n_bins - 1
    kind = OTHER_THAN if terms.nominal else ABOVE if step > 0 else AT_MOST
    best, test, kept = 0.0, 0, balance.kept
    removals[j + 1].gain = 0.0
    while (reach - j) * step > 0:
        for k in range(terms.width):
            before = balance.known[k] if terms.nominal or j == first else kept[k]
            kept[k] = before - bins.sums[j * terms.width + k]
        removes_enough = balance.known[0] - kept[0] >= _LEAST_REMOVED * balance.known[0]
        gain = balanced_gain(balance, terms) if removes_enough else 0.0
        if gain > best:
            rank = _edge(bins.ranks, j - (kind == AT_MOST), terms.nominal)
            best, test = gain, (terms.feature * 4 + kind) << 32 | rank
        j += step
        removals[j + 1].gain, removals[j + 1].test = best, test


@leaf_helper
def best_offer(
    bins: Bins,
    balance: Balance,
    terms: Terms,
    removals: np.ndarray,
    place: int,
    rank: int,
    offer: Any,
) -> None:
    """Offer the better removal from either side of a query's `place`, or else its own level."""
    absent = terms.nominal and (place == terms.n_bins or bins.ranks[place] != rank)
    below, above = removals[0, place + 1], removals[1, place + 1 - absent]
    best = below if below.gain >= above.gain else above
    offer.gain, offer.test = best.gain, best.test
    # Unless coverage counts against it, equality would always win and leave too few rows.
    if terms.nominal and not absent and (terms.by_coverage or offer.gain <= LEAST_GAIN):
        for k in range(terms.width):
            balance.kept[k] = bins.sums[place * terms.width + k]
        gain = balanced_gain(balance, terms)
        if gain > offer.gain:
            offer.gain, offer.test = gain, (terms.feature * 4 + EQUAL) << 32 | rank
