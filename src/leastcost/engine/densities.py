"""The log-likelihood of numbers under mixtures of normal curves, for naive Bayes."""

import math

import numpy as np

from leastcost.engine.jit import leaf_helper, leaf_kernel

# However far out a value lies, one column alone cannot rule a class out.
_LEAST_LOG_MASS = math.log(1e-75)
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
# A curve whose squared z-score exceeds the nearest one's by this much adds under 1e-10 of it.
_NEGLIGIBLE = 46.0


@leaf_kernel
def class_moments(
    values: np.ndarray, y: np.ndarray, weights: np.ndarray, moments: np.ndarray
) -> None:
    """Fill zeroed `moments`, of shape (classes, 3), with each one's weight, mean and deviation."""
    for row in range(len(values)):
        moments[y[row], 0] += weights[row]
        moments[y[row], 1] += weights[row] * values[row]
    for k in range(len(moments)):
        moments[k, 1] /= moments[k, 0]
    for row in range(len(values)):
        moments[y[row], 2] += weights[row] * (values[row] - moments[y[row], 1]) ** 2
    for k in range(len(moments)):
        moments[k, 2] = np.sqrt(moments[k, 2] / moments[k, 0])


@leaf_kernel
def log_masses(
    values: np.ndarray,
    centres: np.ndarray,
    shares: np.ndarray,
    deviation: float,
    integrate: bool,
    out: np.ndarray,
) -> None:
    """The log of the probability within 0.5 of each value, or else of the density at it.

    The curves have sorted `centres` and one `deviation`. A gap gets 0.
    """
    half_width = 0.5 / deviation if integrate else 0.0
    log_deviation = math.log(deviation)
    for row in range(len(values)):
        value = values[row]
        if np.isnan(value):
            out[row] = 0.0
            continue
        z = (value - centres[0]) / deviation
        if len(centres) == 1 and _is_narrow(z, half_width):
            log_height = _curvature(z, half_width) - z * z / 2 - _LOG_ROOT_TWO_PI
        else:
            log_height = np.log(_mixture_height(value, centres, shares, deviation, half_width))
        log_mass = log_height - log_deviation
        out[row] = log_mass if log_mass > _LEAST_LOG_MASS else _LEAST_LOG_MASS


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
        return math.exp(_curvature(z, half_width) - z * z / 2 - _LOG_ROOT_TWO_PI)
    # Upper tails keep their digits, where a difference of two numbers near 1 would not.
    low, high = (z - half_width) / math.sqrt(2), (z + half_width) / math.sqrt(2)
    return (math.erfc(low) - math.erfc(high)) / (4 * half_width)


@leaf_helper
def _is_narrow(z: float, half_width: float) -> bool:
    return half_width * (abs(z) + 1) < 0.1


@leaf_helper
def _curvature(z: float, half_width: float) -> float:
    """Log of mean height over central height, within 1e-6 on a narrow interval."""
    return half_width * half_width * (z * z - 1) / 6
