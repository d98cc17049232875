"""The log-likelihood of numbers under mixtures of normal curves, for naive Bayes."""

import math

import numpy as np
from numba import uint64

from leastcost.engine.jit import kernel, leaf_helper, leaf_kernel

# However far out a value lies, one column alone cannot rule a class out.
_LEAST_LOG_MASS = math.log(1e-75)
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
# A curve whose squared z-score exceeds the nearest one's by this much adds under 1e-10 of it.
_NEGLIGIBLE = 46.0


@leaf_kernel
def to_steps(values: np.ndarray, step: float, rounded: bool, out: np.ndarray) -> None:
    _to_steps(values, step, rounded, out)


@leaf_helper
def _to_steps(values: np.ndarray, step: float, rounded: bool, out: np.ndarray) -> None:
    for row in range(len(values)):
        out[row] = np.rint(values[row] / step) if rounded else values[row] / step


@kernel
def class_moments(
    values: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int
) -> np.ndarray:
    """Each class's weight, mean and deviation, as (3, classes)."""
    moments = np.zeros((3, n_classes))
    totals, means, deviations = moments[0], moments[1], moments[2]
    for row in range(len(values)):
        totals[uint64(y[row])] += weights[row]
        means[uint64(y[row])] += weights[row] * values[row]
    for k in range(n_classes):
        means[k] /= totals[k]
    for row in range(len(values)):
        deviations[uint64(y[row])] += weights[row] * (values[row] - means[uint64(y[row])]) ** 2
    for k in range(n_classes):
        deviations[k] = np.sqrt(deviations[k] / totals[k])
    return moments


@kernel
def add_log_masses(
    values: np.ndarray,
    step: float,
    rounded: bool,
    starts: np.ndarray,
    centres: np.ndarray,
    shares: np.ndarray,
    deviations: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add to `scores`, of shape (classes, rows), the log-likelihoods of one column. A gap adds 0.

    The other arguments are the fields of a `NumberLikelihood`.
    """
    steps = np.empty(len(values))
    _to_steps(values, step, rounded, steps)
    low, high = _known_range(steps)
    are_few = rounded and max(-low, high) < 2**52 and 0 <= high - low < len(steps) / 2
    grid = np.empty(int(high - low) + 1 if are_few else 0)
    for k in range(len(deviations)):
        curves, out = slice(starts[k], starts[k + 1]), scores[k]
        centre, deviation = centres[starts[k]], deviations[k]
        half_width = 0.5 / deviation if rounded else 0.0
        farthest = max(high - centre, centre - low) / deviation
        if starts[k + 1] - starts[k] == 1 and _is_narrow(farthest, half_width):
            # The usual case, in a loop that the compiler can vectorise.
            for row in range(len(steps)):
                log_mass = _narrow_log_mass(steps[row] - centre, deviation, half_width)
                out[row] += log_mass if steps[row] == steps[row] else 0.0
            continue
        for at in range(len(grid)):
            grid[at] = _log_mass(low + at, centres[curves], shares[curves], deviation, half_width)
        for row in range(len(steps)):
            if np.isnan(steps[row]):
                continue
            if are_few:
                out[row] += grid[uint64(steps[row] - low)]
            else:
                value = steps[row]
                out[row] += _log_mass(value, centres[curves], shares[curves], deviation, half_width)


@leaf_helper
def _known_range(values: np.ndarray) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for row in range(len(values)):
        if not low <= values[row] <= high:
            low = values[row] if values[row] < low else low
            high = values[row] if values[row] > high else high
    return low, high


@leaf_helper
def _log_mass(
    value: float, centres: np.ndarray, shares: np.ndarray, deviation: float, half_width: float
) -> float:
    """The log of the mean density within `half_width` deviations of a value, for sorted curves."""
    if len(centres) == 1 and _is_narrow((value - centres[0]) / deviation, half_width):
        return _narrow_log_mass(value - centres[0], deviation, half_width)
    return _floored(
        np.log(_mixture_height(value, centres, shares, deviation, half_width) / deviation)
    )


@leaf_helper
def _narrow_log_mass(distance: float, deviation: float, half_width: float) -> float:
    z = distance * (1 / deviation)
    return _floored(_narrow_log_height(z, half_width) - math.log(deviation))


@leaf_helper
def _floored(log_mass: float) -> float:
    return log_mass if log_mass > _LEAST_LOG_MASS else _LEAST_LOG_MASS


@leaf_helper
def _mixture_height(
    value: float, centres: np.ndarray, shares: np.ndarray, deviation: float, half_width: float
) -> float:
    """Sum outward from the value on each side, until the curves no longer matter."""
    above, high = 0, len(centres)
    while above < high:
        middle = (above + high) // 2
        if centres[middle] < value:
            above = middle + 1
        else:
            high = middle
    total = 0.0
    for direction in (-1, 1):
        curve, limit = above if direction == 1 else above - 1, np.inf
        while 0 <= curve < len(centres):
            z = abs(value - centres[curve]) / deviation
            squared = max(z - half_width, 0.0) ** 2
            if squared > limit:
                break
            limit = min(limit, squared + _NEGLIGIBLE)
            total += shares[curve] * _mean_height(z, half_width)
            curve += direction
    return total


@leaf_helper
def _mean_height(z: float, half_width: float) -> float:
    """The standard normal density, averaged from z - half_width to z + half_width, for z >= 0."""
    if _is_narrow(z, half_width):
        return math.exp(_narrow_log_height(z, half_width))
    # Upper tails keep their digits, where a difference of two numbers near 1 would not.
    low, high = (z - half_width) / math.sqrt(2), (z + half_width) / math.sqrt(2)
    return (math.erfc(low) - math.erfc(high)) / (4 * half_width)


@leaf_helper
def _is_narrow(z: float, half_width: float) -> bool:
    return half_width * (abs(z) + 1) < 0.1


@leaf_helper
def _narrow_log_height(z: float, half_width: float) -> float:
    """The log of `_mean_height`, within 1e-6 on a narrow interval."""
    curvature = half_width * half_width / 6
    return (curvature - 0.5) * (z * z) - (curvature + _LOG_ROOT_TWO_PI)
