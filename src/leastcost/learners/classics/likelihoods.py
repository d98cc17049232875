"""How likely one column's values are under each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leastcost.engine.densities import add_log_masses, class_moments, to_steps
from leastcost.learners.classics.counting import class_counts, level_codes, log_shares
from leastcost.modelfile import check, check_array, stored

# The `starts`, `centres`, `shares` and `deviations` of a `NumberLikelihood`.
Curves = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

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

    def add_logs(self, values: np.ndarray, scores: np.ndarray) -> None:
        """Add the log-likelihoods to `scores`, of shape (classes, rows)."""
        scores += self.table.take(level_codes(values, self.table.shape[1] - 1), axis=1)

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
        step, steps = _mean_gap(values), np.empty(len(values))
        to_steps(values, step, rounded, steps)
        fit = _kernels if kernels else _normals
        starts, centres, shares, deviations = fit(steps, y, weights, n_classes)
        return cls(step, rounded, starts, centres, shares, np.maximum(deviations, _LEAST_DEVIATION))

    def add_logs(self, values: np.ndarray, scores: np.ndarray) -> None:
        """Add the log-likelihoods to `scores`, of shape (classes, rows)."""
        curves = self.starts, self.centres, self.shares, self.deviations
        add_log_masses(values, self.step, bool(self.rounded), *curves, scores)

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


def _normals(values: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int) -> Curves:
    """One curve for each class."""
    moments = class_moments(values, y, weights, n_classes)
    if np.count_nonzero(moments[0]) < n_classes:
        moments[:, moments[0] == 0] = class_moments(values, np.zeros_like(y), weights, 1)
    return np.arange(n_classes + 1), moments[1], np.ones(n_classes), moments[2]


def _kernels(values: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int) -> Curves:
    """A curve on each value."""
    classes = [np.flatnonzero(y == k) for k in range(n_classes)]
    pooled = None if all(map(len, classes)) else _kernels_on(values, weights)
    mixtures = [
        _kernels_on(values[rows], weights[rows]) if len(rows) else pooled for rows in classes
    ]
    centres, shares, deviations = zip(*mixtures, strict=True)
    starts = np.cumsum([0, *map(len, centres)])
    return starts, np.concatenate(centres), np.concatenate(shares), np.array(deviations)


def _kernels_on(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    low = values.min()
    bandwidth = max((values.max() - low) / np.sqrt(weights.sum()), _LEAST_DEVIATION)
    _, cells = np.unique((values - low) // (bandwidth * _MERGING_DISTANCE), return_inverse=True)
    totals = np.bincount(cells, weights)
    centres = low + np.bincount(cells, weights * (values - low)) / totals
    return centres, totals / totals.sum(), bandwidth
