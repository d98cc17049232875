"""Quantiles of the Bayesian bootstrap of a weighted mean, computed rather than sampled.

The bootstrap gives each atom i a Gamma(count_i) share G_i, so its mean exceeds t exactly when
the sum of G_i * weight_i * (value_i - t) is positive. That sum has a cumulant generating function
in closed form, and Barndorff-Nielsen's saddlepoint formula turns it into a tail probability.
There is no random seed, and the cost is a few passes over the atoms.
"""

import math
from typing import NamedTuple

import numpy as np

_MOST_STEPS = 100
_TOLERANCE = 1e-4


class Atoms(NamedTuple):
    """`counts` independent observations of each value, each of which carries a weight."""

    values: np.ndarray
    weights: np.ndarray
    counts: np.ndarray


def upper_quantile(atoms: Atoms, z: float) -> float:
    """The quantile of the bootstrap's mean that the normal score `z` > 0 stands for."""
    values, weights, counts = atoms
    masses = counts * weights
    mean = masses @ values / masses.sum()
    reach = values.max() - mean
    if reach <= 0 or values.min() == values.max():
        return float(values.max())
    scaled = Atoms((values - mean) / reach, weights / weights.max(), counts)
    spread = math.sqrt(masses @ (weights * scaled.values**2)) / masses.sum()

    # Newton's method within a bracket, on a scale where the mean is 0 and the largest value is 1.
    low, high, point, tilt = 0.0, 1.0, min(z * spread, 0.5), 0.0
    for _ in range(_MOST_STEPS):
        score, slope, tilt = _normal_score(scaled, point, tilt)
        low, high = (point, high) if score < z else (low, point)
        step = (z - score) / slope
        if abs(step) < _TOLERANCE * min(point, 1 - point):
            return float(mean + reach * (point + step))
        if high - low < _TOLERANCE**2:
            break
        point = point + step if low < point + step < high else (low + high) / 2
    return float(mean + reach * point)


def _normal_score(atoms: Atoms, point: float, tilt: float) -> tuple[float, float, float]:
    """The score of a point above the mean, roughly its slope there, and the saddlepoint."""
    terms = atoms.weights * (atoms.values - point)
    tilt, curvature = _saddlepoint(terms, atoms.counts, tilt)
    root = math.sqrt(2 * max(atoms.counts @ np.log1p(-tilt * terms), 1e-300))
    slope = tilt * (atoms.counts @ (atoms.weights / (1 - tilt * terms))) / root
    return root + math.log(tilt * math.sqrt(curvature) / root) / root, slope, tilt


def _saddlepoint(terms: np.ndarray, counts: np.ndarray, start: float) -> tuple[float, float]:
    """Where -sum(counts * log(1 - s * terms)) is least, and its second derivative there."""
    pole = 1 / terms.max()
    tilt = start if start < pole else pole / 2
    for _ in range(_MOST_STEPS):
        ratios = terms / (1 - tilt * terms)
        gradient, curvature = counts @ ratios, counts @ (ratios * ratios)
        # Newton's step for the gradient times the distance to the pole, which is nearly linear.
        step = -gradient / (curvature - min(gradient, 0) / (pole - tilt))
        tilt = max(tilt + step, tilt / 2)
        if abs(step) < _TOLERANCE * min(tilt, pole - tilt):
            break
    return float(tilt), float(curvature)
