"""One byte for each cell. Bin 0 holds gaps; numbers follow in order, categories in any order.

Every tree here asks one kind of question: is a cell's bin within `low` to `low + span`? That
covers a threshold with gaps on either side, gaps against the rest, and one category against the
rest. Rows for which the answer is yes go left.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from leastcost.engine.jit import leaf_kernel

MAX_BINS = 256
NO_LOOKUP = -1

_SAMPLE = 100_000


class Binned(NamedTuple):
    """Training rows as the growers take them."""

    cells: np.ndarray  # uint8 (columns, rows)
    n_bins: np.ndarray  # int64 (columns,), counting the bin for gaps
    is_category: np.ndarray  # bool (columns,)


def bin_edges(values: np.ndarray, n_bins: int) -> np.ndarray:
    """At most `n_bins` - 2 increasing thresholds, each in the middle of a gap between values."""
    if len(values) > _SAMPLE:
        values = values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)]
    ordered = np.sort(values)
    last_of_value = np.flatnonzero(ordered[:-1] < ordered[1:])  # False beside NaN, which sorts last
    if len(last_of_value) > n_bins - 2:
        n_known = np.searchsorted(ordered, np.nan)
        counts = np.diff(last_of_value, prepend=-1, append=n_known - 1)
        last_of_value = last_of_value[_spread_gaps(counts, n_bins - 2)]
    below, above = ordered[last_of_value], ordered[last_of_value + 1]
    middle = below / 2 + above / 2
    return np.where(middle < above, middle, below)


def _spread_gaps(counts: np.ndarray, n_edges: int) -> np.ndarray:
    """Which gaps between distinct values, with these counts, to cut at."""
    # A value that fills many bins' worth of rows needs one bin, and leaves the rest to others.
    mass = counts.astype(np.float64)
    for _ in range(3):
        mass = np.minimum(mass, 3 * mass.sum() / n_edges)
    position = np.cumsum(mass)[:-1] / mass.sum()
    # Bins narrow toward the tails, where few rows hold much of the money.
    even = np.arange(1, n_edges + 1) / (n_edges + 1)
    wanted = 0.25 * even + 0.75 * np.sin(even * np.pi / 2) ** 2
    return np.unique(np.searchsorted((position[:-1] + position[1:]) / 2, wanted))


@leaf_kernel
def assign_bins(
    features: np.ndarray,
    first_row: int,
    sources: np.ndarray,
    edges: np.ndarray,
    lookup_starts: np.ndarray,
    lookup: np.ndarray,
    cells: np.ndarray,
) -> None:
    """Fill `cells` (columns, rows) from `features` (features, rows), starting at `first_row`.

    Column c reads feature `sources[c]`. A number is placed among `edges[c]`, which is padded with
    infinity to `MAX_BINS` - 1. A category's bin is `lookup[lookup_starts[c] + category]`.
    """
    for column in range(len(cells)):
        values, bins = features[sources[column]][first_row:], cells[column]
        if lookup_starts[column] == NO_LOOKUP:
            cuts = edges[column]
            for row in range(len(bins)):
                value, below = values[row], 0
                for halving in range(8):
                    step = 128 >> halving
                    below += step * (cuts[uint64(below + step - 1)] < value)
                bins[row] = (below + 1) * (value == value)
        else:
            table = lookup[lookup_starts[column] :]
            for row in range(len(bins)):
                value = values[row]
                bins[row] = table[uint64(value)] if value == value else 0
