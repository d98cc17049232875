"""Any learner or scikit-learn classifier, with probabilities that mean what they say."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from leastcost.errors import require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.adapter import check_members, new_member, seeded
from leastcost.learners.base import Learner
from leastcost.learners.classics.naive_bayes import NaiveBayes
from leastcost.learners.combiners.calibrators import (
    OneVersusRest,
    Sigmoid,
    Steps,
    Temperature,
    curved_classes,
    logits_of,
)
from leastcost.learners.combiners.two_stage import TwoStageLearner
from leastcost.modelfile import check, stored
from leastcost.tables.schema import Features

METHODS = ("auto", "logistic", "flexible", "histogram", "isotonic", "temperature")


@stored("calibrated")
class Calibrated(TwoStageLearner):
    """An estimator fitted on all rows, followed by a map fitted on its held-out probabilities.

    `estimator` is any classifier, and defaults to naive Bayes. Four of the `method`s fit each
    class against the rest: "logistic" (Platt's), "flexible" (a logistic curve that can bend),
    "isotonic", and "histogram" (up to `n_bins` bins, each with `smoothing` more rows at the
    overall rate). "temperature" fits all classes at once. "auto" is flexible for two classes
    and temperature for more.
    """

    calibrator_: OneVersusRest | Temperature
    # For subclasses that offer none of these settings.
    method: str = "auto"
    n_bins: int = 10
    smoothing: float = 1.0

    def __init__(
        self,
        estimator: Any = None,
        method: str = "auto",
        *,
        n_folds: int = 5,
        n_bins: int = 10,
        smoothing: float = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.n_folds = n_folds
        self.n_bins = n_bins
        self.smoothing = smoothing
        self.random_state = random_state

    def _scorer(self) -> Any:
        return NaiveBayes() if self.estimator is None else self.estimator

    def _folds(self, y: np.ndarray) -> Folds:
        require_number("n_folds", self.n_folds, 2, whole=True)
        return Folds.make(y, self._rng(), self.n_folds)

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        require_choice("method", self.method, METHODS)
        require_number("n_bins", self.n_bins, 1, whole=True)
        require_number("smoothing", self.smoothing, 0, 1e9)
        self.estimator_ = seeded(new_member(self._scorer(), Learner), self._rng())
        scores = self.estimator_.fit_held_out(features, y, weights, self.classes_, folds)
        tested = ~np.isnan(scores[:, 0])
        weights = folds.steadied(weights * tested, scores, y)
        self.calibrator_ = self._calibrator(scores, y, weights)
        held_out = np.full_like(scores, np.nan)
        held_out[tested] = self.calibrator_.calibrated(scores[tested])
        if self.method in ("histogram", "isotonic"):
            # Steps follow their own rows closely, so each fold gets steps fitted without it.
            for _, test in folds.splits:
                rows, others = test[tested[test]], weights.copy()
                others[test] = 0
                held_out[rows] = self._calibrator(scores, y, others).calibrated(scores[rows])
        return held_out

    def _calibrator(
        self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray
    ) -> OneVersusRest | Temperature:
        n_classes, usable = scores.shape[1], weights > 0
        scores, y, weights = scores[usable], y[usable], weights[usable]
        method = self.method
        if method == "auto":
            method = "flexible" if n_classes == 2 else "temperature"
        if method == "temperature" or not usable.any():
            return Temperature.fit(scores, y, weights)
        weights = weights / weights.mean()
        fit_curve: Any = {
            "logistic": Sigmoid.fit,
            "flexible": partial(Sigmoid.fit, flexible=True),
            "histogram": partial(Steps.histogram, n_bins=self.n_bins, smoothing=self.smoothing),
            "isotonic": Steps.isotonic,
        }[method]
        columns = zip(curved_classes(n_classes), logits_of(scores), strict=True)
        totals = np.bincount(y, weights, n_classes)
        return OneVersusRest(
            [fit_curve(logits, y == k, weights) for k, logits in columns], totals / totals.sum()
        )

    def _predict_proba(self, features: Features) -> np.ndarray:
        return self.calibrator_.calibrated(self.estimator_.predict_proba(features))

    @property
    def description_bits(self) -> Callable[[], float]:
        """The estimator's own measure, if it has one."""
        return self.estimator_.description_bits

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_members([self.estimator_], self)
        check(self.calibrator_.n_classes == len(self.classes_), "a calibrator has other classes")
