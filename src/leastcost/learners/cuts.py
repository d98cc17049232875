"""Where to cut sorted values into intervals."""

import numpy as np


def midpoints(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Halfway between each pair, and always over `below`, even for adjacent floats."""
    return np.maximum(below / 2 + above / 2, np.nextafter(below, np.inf))


def equal_weight_starts(totals: np.ndarray, n_bins: int) -> np.ndarray:
    """The first value of each of up to `n_bins` bins, given the weight of each distinct value."""
    middles = np.cumsum(totals) - totals / 2
    bins = np.minimum(np.floor(middles / totals.sum() * n_bins), n_bins - 1)
    return np.unique(bins, return_index=True)[1]
