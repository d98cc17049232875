"""How likely one column's values are under each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leastcost.engine.densities import class_moments, log_masses
from leastcost.learners.classics.counting import class_counts, level_codes, log_shares
from leastcost.modelfile import check, check_array, stored

_STEP_OF_A_CONSTANT = 0.01
# In steps: nearly all of a class that has one value then lies within half a step of it.
_LEAST_DEVIATION = 1 / 6
# Kernels closer than this share of their bandwidth merge, which bounds the work per query.
_MERGING_DISTANCE = 1 / 8


@stored("level-likelihood")
@dataclass(frozen=True)
class LevelLikelihood:
    """A category's smoothed log shares, of shape (classes, levels + 1). Gaps come last, as 0."""

    table: np.ndarray

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        n_levels: int,
        y: np.ndarray,
        weights: np.ndarray,
        n_classes: int,
        smoothing: float,
    ) -> Self:
        counts = class_counts(level_codes(values, n_levels), n_levels + 1, y, weights, n_classes)
        return cls(np.c_[log_shares(counts[:-1], smoothing).T, np.zeros(n_classes)])

    def logs(self, values: np.ndarray) -> np.ndarray:
        """Log-likelihoods of shape (classes, rows)."""
        return self.table.take(level_codes(values, self.table.shape[1] - 1), axis=1)

    @property
    def n_parameters(self) -> int:
        return self.table[:, 2:].size

    def check_against(self, n_levels: int, n_classes: int) -> None:
        check(n_levels > 0, "a number is read as a category")
        check_array(self.table, np.float64, (n_classes, n_levels + 1), within=(-1e3, 0))


@stored("number-likelihood")
@dataclass(frozen=True)
class NumberLikelihood:
    """For each class, a mixture of normal curves with one deviation. A normal density has one.

    Everything is measured in `step`s, the mean gap between the distinct training values. Class
    k's curves lie from `starts[k]` to `starts[k + 1]`. If `rounded`, a value stands for its
    whole step.
    """

    step: float
    rounded: bool
    starts: np.ndarray
    centres: np.ndarray
    shares: np.ndarray
    deviations: np.ndarray

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        n_classes: int,
        *,
        kernels: bool,
        rounded: bool,
    ) -> Self:
        """Fit on known values of positive weight. A class with none gets the density of all."""
        step = _mean_gap(values)
        values = _in_steps(values, step, rounded)
        fit = _kernels if kernels else _normals
        mixtures = fit(values, y, weights, n_classes)
        if not all(mixtures):
            (pooled,) = fit(values, np.zeros_like(y), weights, 1)
            mixtures = [mixture or pooled for mixture in mixtures]
        centres, shares, deviations = zip(*mixtures, strict=True)
        starts = np.cumsum([0, *map(len, centres)])
        floored = np.maximum(deviations, _LEAST_DEVIATION)
        return cls(step, rounded, starts, np.concatenate(centres), np.concatenate(shares), floored)

    def logs(self, values: np.ndarray) -> np.ndarray:
        """Log-likelihoods of shape (classes, rows)."""
        values = _in_steps(values, self.step, self.rounded)
        if self.rounded and len(values):
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
            if max(-low, high) < 2**52 and high - low < len(values) / 2:
                # Few possible values: work each one out once.
                grid = np.append(np.arange(low, high + 1), np.nan)
                return self._logs_of(grid).take(level_codes(values - low, len(grid) - 1), axis=1)
        return self._logs_of(values)

    def _logs_of(self, steps: np.ndarray) -> np.ndarray:
        logs = np.empty((len(self.deviations), len(steps)))
        for k, deviation in enumerate(self.deviations):
            curves = slice(self.starts[k], self.starts[k + 1])
            centres, shares = self.centres[curves], self.shares[curves]
            log_masses(steps, centres, shares, deviation, bool(self.rounded), logs[k])
        return logs

    @property
    def n_parameters(self) -> int:
        return 2 * len(self.centres)

    def check_against(self, n_levels: int, n_classes: int) -> None:
        check(isinstance(self.step, float) and self.step > 0, "a density has no step")
        check_array(self.centres, np.float64, (None,))
        check_array(self.shares, np.float64, self.centres.shape, within=(0, 1))
        check_array(self.deviations, np.float64, (n_classes,), within=(_LEAST_DEVIATION, 1e300))
        check_array(self.starts, np.int64, (n_classes + 1,), within=(0, len(self.centres)))
        check((np.diff(self.starts) > 0).all(), "a class has no density")


def _mean_gap(values: np.ndarray) -> float:
    ordered = np.sort(values)
    n_gaps = np.count_nonzero(ordered[1:] != ordered[:-1])
    if not n_gaps:
        return max(_STEP_OF_A_CONSTANT, float(np.spacing(abs(ordered[0]))))
    half_range = float(ordered[-1] / 2 - ordered[0] / 2)  # The whole range could overflow.
    return min(max(half_range / n_gaps * 2, 5e-324), 1e308)


def _in_steps(values: np.ndarray, step: float, rounded: bool) -> np.ndarray:
    with np.errstate(over="ignore"):
        steps = values / step
    return np.rint(steps, out=steps) if rounded else steps


def _normals(values: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int) -> list[tuple]:
    """For each class, (centres, shares, deviation) of one curve, or () if it has no rows."""
    moments = np.zeros((n_classes, 3))
    class_moments(values, y, weights, moments)
    return [([mean], [1.0], deviation) if total else () for total, mean, deviation in moments]


def _kernels(values: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int) -> list[tuple]:
    """Like `_normals`, with a curve on each value."""
    classes = (np.flatnonzero(y == k) for k in range(n_classes))
    return [_kernels_on(values[rows], weights[rows]) if len(rows) else () for rows in classes]


def _kernels_on(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    low = values.min()
    bandwidth = max((values.max() - low) / np.sqrt(weights.sum()), _LEAST_DEVIATION)
    _, cells = np.unique((values - low) // (bandwidth * _MERGING_DISTANCE), return_inverse=True)
    totals = np.bincount(cells, weights)
    centres = low + np.bincount(cells, weights * (values - low)) / totals
    return centres, totals / totals.sum(), bandwidth
