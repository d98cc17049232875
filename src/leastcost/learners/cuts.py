"""Summing up a column in a few bins: where to cut its numbers, and which levels to name."""

import numpy as np


def midpoints(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Halfway between each pair, and always over `below`, even for adjacent floats."""
    return np.maximum(below / 2 + above / 2, np.nextafter(below, np.inf))


def equal_weight_bins(totals: np.ndarray, n_bins: int) -> np.ndarray:
    """Each distinct value's bin among `n_bins` of about equal weight, given each one's weight."""
    middles = np.cumsum(totals) - totals / 2
    return np.minimum(np.floor(middles / totals.sum() * n_bins), n_bins - 1)


def equal_weight_starts(totals: np.ndarray, n_bins: int) -> np.ndarray:
    """The first value of each of the `equal_weight_bins` that has one."""
    return np.unique(equal_weight_bins(totals, n_bins), return_index=True)[1]


def heaviest_levels(codes: np.ndarray, weights: np.ndarray | None, most: int) -> np.ndarray:
    """At most this many of a category's levels, from the heaviest down. All have some weight."""
    known = ~np.isnan(codes)
    totals = np.bincount(codes[known].astype(np.intp), None if weights is None else weights[known])
    heaviest = np.argsort(-totals, kind="stable")[:most]
    return heaviest[totals[heaviest] > 0]
