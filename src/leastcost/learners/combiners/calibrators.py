"""Maps from a model's scores to probabilities, fitted on rows that the model never saw.

Scores and probabilities both have shape (rows, classes).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leastcost.engine.threads import one_blas_thread
from leastcost.learners.combiners.pooling import LogPool
from leastcost.learners.cuts import equal_weight_starts, midpoints
from leastcost.modelfile import check, check_array, stored

_TINY = np.finfo(np.float64).tiny
# A score of exactly 0 or 1 counts as odds of a million to one.
_SUREST_LOGIT = np.log(1e6)
# Keeps a score far outside those seen in fitting from giving exactly 0 or 1.
_SUREST_MARGIN = np.log(1e12)
# In units of one row's log loss.
_FLEXIBLE_RIDGE = 0.3


@stored("sigmoid")
@dataclass(frozen=True)
class Sigmoid:
    """A logistic curve that never slopes down, which would only fit noise.

    With one slope it is Platt's. A flexible one has a slope for each of six `_rising_terms`.
    """

    slopes: np.ndarray
    intercept: float

    @classmethod
    def fit(
        cls, logits: np.ndarray, hits: np.ndarray, weights: np.ndarray, flexible: bool = False
    ) -> Self:
        """Minimise log loss against Platt's targets, so that a few rows give no certainty."""
        from scipy.optimize import minimize

        n_hits, n_misses = weights[hits].sum(), weights[~hits].sum()
        targets = np.where(hits, (n_hits + 1) / (n_hits + 2), 1 / (n_misses + 2))
        terms, ridge = _rising_terms(logits, flexible), _FLEXIBLE_RIDGE * flexible
        # Standardised, so that the ridge treats timid margins and wild log odds alike.
        means, deviations = terms.mean(axis=1), terms.std(axis=1)
        scales = np.where(deviations > 1e-9, deviations, np.inf)
        terms = (terms - means[:, None]) / scales[:, None]

        def loss_and_gradient(line: np.ndarray) -> tuple[float, np.ndarray]:
            slopes = line[:-1]
            margins = slopes @ terms + line[-1]
            softplus = _softplus(margins)
            residuals = weights * (np.exp(margins - softplus) - targets)
            loss = weights @ (softplus - targets * margins) + ridge * slopes @ slopes / 2
            return loss, np.r_[terms @ residuals + ridge * slopes, residuals.sum()]

        start = np.r_[np.zeros(len(terms)), np.log((n_hits + 1) / (n_misses + 1))]
        bounds = [(0, None)] * len(terms) + [(None, None)]
        with one_blas_thread():
            line = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
        slopes = line[:-1] / scales
        return cls(slopes, float(line[-1] - slopes @ means))

    def rates(self, logits: np.ndarray) -> np.ndarray:
        margins = self.slopes @ _rising_terms(logits, len(self.slopes) > 1) + self.intercept
        return np.exp(-_softplus(-np.clip(margins, -_SUREST_MARGIN, _SUREST_MARGIN)))

    def check_loaded(self) -> None:
        check_array(self.slopes, np.float64, (None,), within=(0, 1e100))
        check(len(self.slopes) in (1, 6) and np.isfinite(self.intercept), "a curve is malformed")


@stored("steps")
@dataclass(frozen=True)
class Steps:
    """One rate for each interval of scores. A score on an edge belongs to the step above."""

    edges: np.ndarray
    heights: np.ndarray

    @classmethod
    def histogram(
        cls,
        logits: np.ndarray,
        hits: np.ndarray,
        weights: np.ndarray,
        n_bins: int,
        smoothing: float,
    ) -> Self:
        """Equal-weight bins that split no tie, with `smoothing` more rows at the overall rate."""
        distinct, hit_weights, totals = _tied_groups(logits, hits, weights)
        starts = equal_weight_starts(totals, n_bins)
        smoothed = np.add.reduceat(hit_weights, starts) + smoothing * np.average(hits, 0, weights)
        heights = smoothed / (np.add.reduceat(totals, starts) + smoothing)
        return cls._starting_at(distinct, starts, heights)

    @classmethod
    def isotonic(cls, logits: np.ndarray, hits: np.ndarray, weights: np.ndarray) -> Self:
        """The rising steps of least squared error."""
        from scipy.optimize import isotonic_regression

        distinct, hit_weights, totals = _tied_groups(logits, hits, weights)
        pooled = isotonic_regression(hit_weights / totals, weights=totals)
        starts = pooled.blocks[:-1]
        return cls._starting_at(distinct, starts, pooled.x[starts])

    @classmethod
    def _starting_at(cls, distinct: np.ndarray, starts: np.ndarray, heights: np.ndarray) -> Self:
        edges = midpoints(distinct[starts[1:] - 1], distinct[starts[1:]])
        return cls(edges, np.clip(heights, 0, 1))

    def rates(self, logits: np.ndarray) -> np.ndarray:
        return self.heights[np.searchsorted(self.edges, logits, side="right")]

    def check_loaded(self) -> None:
        check_array(self.edges, np.float64, (None,))
        check_array(self.heights, np.float64, (len(self.edges) + 1,), within=(0, 1))


@stored("one-versus-rest")
@dataclass(frozen=True)
class OneVersusRest:
    """A curve for each class, with the results scaled to sum to 1. Two classes share one curve."""

    curves: list[Sigmoid | Steps]
    priors: np.ndarray

    def calibrated(self, scores: np.ndarray) -> np.ndarray:
        columns = zip(self.curves, logits_of(scores), strict=True)
        rates = np.column_stack([curve.rates(logits) for curve, logits in columns])
        if len(self.priors) == 2:
            return np.c_[1 - rates, rates]
        rates[~rates.any(axis=1)] = self.priors
        return rates / rates.sum(axis=1, keepdims=True)

    @property
    def n_classes(self) -> int:
        return len(self.priors)

    def check_loaded(self) -> None:
        check_array(self.priors, np.float64, (None,), within=(0, 1))
        check(len(self.curves) == len(curved_classes(self.n_classes)), "a class has no curve")


@stored("temperature")
@dataclass(frozen=True)
class Temperature:
    """All classes at once: a scale on the log-probabilities, and a bias for each class."""

    pool: LogPool

    @classmethod
    def fit(cls, scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Self:
        return cls(LogPool.fit(scores[None], y, weights))

    def calibrated(self, scores: np.ndarray) -> np.ndarray:
        return self.pool.pooled(scores[None])

    @property
    def n_classes(self) -> int:
        return len(self.pool.bias)

    def check_loaded(self) -> None:
        check(len(self.pool.weights) == 1, "a bad calibrator")


def curved_classes(n_classes: int) -> range:
    """The classes that get a curve of their own."""
    return range(1, 2) if n_classes == 2 else range(n_classes)


def logits_of(scores: np.ndarray) -> np.ndarray:
    """The log odds of each of the `curved_classes`, of shape (curves, rows)."""
    # Summing the other classes keeps the digits that 1 - p would lose near 1.
    others = scores @ (1 - np.eye(scores.shape[1]))
    logits = np.log(np.maximum(scores, _TINY)) - np.log(np.maximum(others, _TINY))
    return logits.T[curved_classes(scores.shape[1])]


def _rising_terms(logits: np.ndarray, flexible: bool) -> np.ndarray:
    """Rising functions of a score p, of shape (terms, rows).

    log p and -log(1 - p) let the two ends bend apart, as in beta calibration. Their own logs
    and the unclipped log odds still tell apart the 1e-20 and 1e-40 of naive Bayes. p itself suits
    a forest's votes.
    """
    if not flexible:
        return np.clip(logits, -_SUREST_LOGIT, _SUREST_LOGIT)[None]
    surprises, signs = _softplus(np.array([-logits, logits])), np.array([[-1], [1]])
    ends = signs * np.minimum(surprises, _SUREST_LOGIT)
    return np.vstack([ends, signs * np.log1p(surprises), np.exp(-surprises[0]), logits])


def _softplus(values: np.ndarray) -> np.ndarray:
    """log(1 + exp(values)), several times faster than `np.logaddexp`."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


def _tied_groups(
    logits: np.ndarray, hits: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct scores in order, with each one's weight of hits and its whole weight."""
    distinct, group = np.unique(logits, return_inverse=True)
    return distinct, np.bincount(group, weights * hits), np.bincount(group, weights)
