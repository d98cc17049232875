"""Naive Bayes, with normal or kernel densities, and an optional choice of columns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from leastcost import progress
from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.errors import require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner
from leastcost.learners.classics.counting import log_shares, parameter_bits
from leastcost.learners.classics.likelihoods import LevelLikelihood, NumberLikelihood
from leastcost.learners.scores import softmax
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts

Likelihood = LevelLikelihood | NumberLikelihood
# The total loss of the training rows, given their held-out probabilities.
Loss = Callable[[np.ndarray], float]

_SCORES_AT_ONCE = 65_536  # Few enough to stay in the processor's cache.


@stored("naive-bayes")
class NaiveBayes(Learner):
    """Class probabilities on the assumption that columns are independent within each class.

    `smoothing` is added to the count of each category, and to that of each class unless
    `smooth_prior` is false. `density` is "normal" or "kernel". With `rounding`, a number stands
    for an interval as wide as the mean gap between its column's values, as in Weka. Gaps are
    left out of both fitting and predicting.

    `select` is None for all columns. With "error" or "log-loss", columns are added one by one
    for as long as that measure improves under cross-validation.
    """

    likelihoods_: dict[int, Likelihood]
    log_prior_: np.ndarray
    n_rows_: int

    def __init__(
        self,
        smoothing: float = 1.0,
        *,
        smooth_prior: bool = True,
        density: str = "normal",
        rounding: bool = True,
        select: str | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.smoothing = smoothing
        self.smooth_prior = smooth_prior
        self.density = density
        self.rounding = rounding
        self.select = select
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def selected_(self) -> list[str]:
        """The names of the features in use, in the order in which they were chosen."""
        names = self.schema_.feature_names
        return [names[feature] for feature in self.likelihoods_]

    def fit_selecting(
        self,
        features: Features,
        y: np.ndarray,
        weights: np.ndarray,
        classes: np.ndarray,
        loss: Loss,
        folds: Folds,
    ) -> "NaiveBayes":
        """Fit on the columns that lower `loss` on the folds, as a policy does with its costs."""
        self.classes_ = classes
        with self._fitting(features):
            self._check_settings()
            chosen = self._selection(features, y, weights, loss, folds)
            self._fit_columns(features, y, weights, chosen)
        return self

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._check_settings()
        if self.select is None:
            self._fit_columns(features, y, weights, list(range(features.n_features)))
            return

        def loss(probabilities: np.ndarray) -> float:
            if self.select == "error":
                return weights @ (probabilities.argmax(axis=1) != y)
            return -weights @ np.log(probabilities[np.arange(len(y)), y] + 1e-300)

        self.fit_selecting(features, y, weights, self.classes_, loss, Folds.make(y, self._rng()))

    def _check_settings(self) -> None:
        require_number("smoothing", self.smoothing, 0, 1e9)
        require_choice("smooth_prior", self.smooth_prior, (True, False))
        require_choice("density", self.density, ("normal", "kernel"))
        require_choice("rounding", self.rounding, (True, False))
        require_choice("select", self.select, (None, "error", "log-loss"))

    def _fit_columns(
        self, features: Features, y: np.ndarray, weights: np.ndarray, chosen: list[int]
    ) -> None:
        y, weights = y.astype(np.intp), as_counts(weights)
        fitted = parallel_map(
            lambda feature: self._likelihood(features, feature, y, weights), chosen, self.n_jobs
        )
        self.likelihoods_ = {f: fit for f, fit in zip(chosen, fitted, strict=True) if fit}
        self.log_prior_ = self._log_prior(y, weights)
        self.n_rows_ = int(np.count_nonzero(weights))

    def _log_prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        counts = np.bincount(y, weights, len(self.classes_))
        return log_shares(counts, self.smoothing if self.smooth_prior else 0)

    def _likelihood(
        self, features: Features, feature: int, y: np.ndarray, weights: np.ndarray
    ) -> Likelihood | None:
        """None for a number that is never known."""
        values, n_classes = features.columns[feature], len(self.classes_)
        if n_levels := features.n_levels[feature]:
            return LevelLikelihood.fit(values, n_levels, y, weights, n_classes, self.smoothing)
        known = (values == values) & (weights > 0)
        if np.count_nonzero(known) < len(known):
            values, y, weights = values[known], y[known], weights[known]
        if not len(values):
            return None
        kernels, rounded = self.density == "kernel", bool(self.rounding)
        return NumberLikelihood.fit(values, y, weights, n_classes, kernels=kernels, rounded=rounded)

    def _selection(
        self, features: Features, y: np.ndarray, weights: np.ndarray, loss: Loss, folds: Folds
    ) -> list[int]:
        """Greedy forward selection. Columns are independent, so each is cross-validated once."""
        y, weights = y.astype(np.intp), as_counts(weights)
        scores = np.zeros((len(self.classes_), len(y)))
        evidence = np.zeros((features.n_features, *scores.shape), dtype=np.float32)
        for train, test in folds.splits:
            scores[:, test] = self._log_prior(y[train], weights[train])[:, None]
            training = features.take(train)
            for feature, values in enumerate(features.columns):
                if likelihood := self._likelihood(training, feature, y[train], weights[train]):
                    logs = np.zeros((len(scores), len(test)))
                    likelihood.add_logs(values[test], logs)
                    evidence[feature][:, test] = logs
        return _forward_selection(scores, evidence, lambda scores: loss(softmax(scores.T)))

    def _predict_proba(self, features: Features) -> np.ndarray:
        probabilities = np.empty((len(features), len(self.classes_)))

        def predict(rows: slice) -> None:
            scores = np.tile(self.log_prior_[:, None], rows.stop - rows.start)
            for feature, likelihood in self.likelihoods_.items():
                likelihood.add_logs(features.columns[feature, rows], scores)
            probabilities[rows] = softmax(scores, axis=0).T

        blocks = row_blocks(len(features), _SCORES_AT_ONCE // len(self.classes_))
        parallel_map(predict, blocks, self.n_jobs)
        return probabilities

    def description_bits(self) -> float:
        """The bits that state the prior and every likelihood."""
        self._require_fitted()
        n_parameters = sum(likelihood.n_parameters for likelihood in self.likelihoods_.values())
        return parameter_bits(n_parameters + len(self.classes_) - 1, self.n_rows_)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        n_levels, n_classes = self.schema_.n_levels, len(self.classes_)
        check_array(self.log_prior_, np.float64, (n_classes,), within=(-1e3, 0))
        for feature, likelihood in self.likelihoods_.items():
            check(feature in range(len(n_levels)), "a likelihood reads no column")
            likelihood.check_against(n_levels[feature], n_classes)


def _forward_selection(
    scores: np.ndarray, evidence: np.ndarray, loss_of: Callable[[np.ndarray], float]
) -> list[int]:
    """Add to `scores` the feature's `evidence` that lowers the loss most, until none does."""
    chosen: list[int] = []
    remaining, least = list(range(len(evidence))), loss_of(scores)
    with progress.task("Choosing columns") as advance:
        while remaining:
            trials = [loss_of(scores + evidence[feature]) for feature in remaining]
            if min(trials) >= least - 1e-9 * abs(least):
                break
            least = min(trials)
            chosen.append(remaining.pop(trials.index(least)))
            scores = scores + evidence[chosen[-1]]
            advance(1)
    return chosen
