"""Weighted counts by class, and the probabilities that follow from them."""

import numpy as np

# A count of zero without smoothing. Finite, so that a row which every class rules out still
# gets probabilities.
_LEAST_SHARE = 1e-75


def class_counts(
    codes: np.ndarray, n_codes: int, y: np.ndarray, weights: np.ndarray, n_classes: int
) -> np.ndarray:
    """The weight of each code under each class, of shape (codes, classes)."""
    cells = np.bincount(codes * n_classes + y, weights, n_codes * n_classes)
    return cells.reshape(n_codes, n_classes).astype(np.float64, copy=False)


def level_codes(values: np.ndarray, n_levels: int | np.ndarray) -> np.ndarray:
    """A category's values as integers, with `n_levels` for a gap."""
    return np.fmin(values, n_levels).astype(np.intp)


def log_shares(counts: np.ndarray, smoothing: float) -> np.ndarray:
    """The log of (count + smoothing) / its total along the first axis, or of equal shares."""
    smoothed = counts + smoothing
    totals = smoothed.sum(axis=0)
    shares = np.full(counts.shape, 1 / max(len(counts), 1))
    np.divide(smoothed, totals, out=shares, where=totals > 0)
    return np.log(np.maximum(shares, _LEAST_SHARE))


def parameter_bits(n_parameters: int, n_rows: int) -> float:
    """The bits that state real parameters as precisely as `n_rows` rows can determine them."""
    return float(n_parameters * np.log2(max(n_rows, 2)) / 2)


def interval_codes(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Each number's interval, with one more code for a gap. A value on a cut goes above it."""
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values, side="right"))
