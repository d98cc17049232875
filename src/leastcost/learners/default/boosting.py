"""Gradient boosting for classes and for numbers."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np

from leastcost.engine.bins import MAX_BINS, Binned
from leastcost.engine.boosting.losses import LOGISTIC, SOFTMAX, SQUARED
from leastcost.engine.boosting.rounds import BoostRules
from leastcost.engine.boosting.trees import MAX_DEPTH
from leastcost.errors import require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner, Model, Regressor
from leastcost.learners.default.binning import Binning
from leastcost.learners.default.boosted_trees import BoostedTrees, Problem, fit_boosted_trees
from leastcost.learners.default.fold_models import LARGE_TABLE
from leastcost.learners.default.level_means import class_targets, ordered_blocks
from leastcost.learners.scores import class_probabilities, n_scores
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features

_SMALL_TABLE = 10_000


def usual_rate(n_rows: int, n_outputs: int) -> float:
    """The default learning rate. More rows bear bolder steps, and more classes need them."""
    return min(0.05 * max(n_rows * n_outputs / _SMALL_TABLE, 1) ** 0.6, 0.35)


def _given(setting: Any, default: Any) -> Any:
    return default if setting is None else setting


class Booster(Model):
    """The settings of gradient boosting with symmetric trees, whatever its loss."""

    trees_: BoostedTrees

    def __init__(
        self,
        n_estimators: int = 3000,
        learning_rate: float | None = None,
        max_depth: int | None = None,
        *,
        early_stopping: bool = True,
        l2_regularization: float | None = None,
        subsample: float | None = None,
        max_features: float = 0.6,
        max_bins: int | None = None,
        split_noise: float = 3.0,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.early_stopping = early_stopping
        self.l2_regularization = l2_regularization
        self.subsample = subsample
        self.max_features = max_features
        self.max_bins = max_bins
        self.split_noise = split_noise
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _boost(
        self,
        features: Features,
        loss: int,
        problem: Problem,
        level_targets: np.ndarray,
        folds: Folds,
    ) -> np.ndarray:
        """Set `trees_`, and return the out-of-fold scores as (rows, outputs)."""
        n_rows, rng = len(features), self._rng()
        require_number("n_estimators", self.n_estimators, 1, whole=True)
        n_bins = _given(self.max_bins, 63 if n_rows < LARGE_TABLE else 127)
        require_number("max_bins", n_bins, 3, MAX_BINS, whole=True)
        rules = self._rules(loss, *problem.targets.shape)
        blocks = ordered_blocks(n_rows, folds, rng)
        binning, binned = Binning.learn(
            features, level_targets, problem.weights, blocks, n_bins, self.n_jobs
        )
        self.trees_, held_out = fit_boosted_trees(
            binning, binned, problem, rules, self.n_estimators, folds, rng, self.n_jobs
        )
        return held_out

    def _rules(self, loss: int, n_outputs: int, n_rows: int) -> BoostRules:
        # Large tables bear deeper trees, and a smaller share of their rows is enough to split on.
        size = max(n_rows / _SMALL_TABLE, 1)
        depth = _given(self.max_depth, 6 if n_rows < 2 * LARGE_TABLE else MAX_DEPTH)
        rate = _given(self.learning_rate, usual_rate(n_rows, n_outputs))
        ridge = _given(self.l2_regularization, min(0.2 * size, 5))
        rows = _given(self.subsample, max(0.25 / size**0.25, 0.1))
        require_number("max_depth", depth, 1, MAX_DEPTH, whole=True)
        require_number("learning_rate", rate, 1e-6, 1)
        require_number("l2_regularization", ridge, 0, 1e12)
        require_number("subsample", rows, 1e-6, 1)
        require_number("max_features", self.max_features, 1e-6, 1)
        require_number("split_noise", self.split_noise, 0, 1e6)
        numbers = rate, ridge, rows, self.max_features, self.split_noise
        return BoostRules(loss, int(depth), *map(float, numbers))

    def _stopping_folds(self, strata: np.ndarray) -> Folds:
        require_choice("early_stopping", self.early_stopping, [True, False])
        if not self.early_stopping:
            return Folds([])
        if len(strata) < LARGE_TABLE:
            return Folds.make(strata, self._rng(), 6)
        return Folds(Folds.make(strata, self._rng(), 10).splits[:2])


@stored("gradient-boosting")
class GradientBoosting(Booster, Learner):
    """Boosted symmetric trees on log loss, for any number of classes.

    For a numeric target use `GradientBoostingRegressor`.

    Parameters
    ----------
    n_estimators : the most rounds. With `early_stopping`, one booster grows for each of several
        folds until their held-out loss stops falling, beside two on all rows that are averaged.
    learning_rate : the share of each Newton step taken. By default it grows with the table.
    max_depth : the number of questions in each tree, up to 8. By default 6, or 8 on large tables.
    l2_regularization : the ridge on leaf values. By default it grows with the table.
    subsample : the share of rows that choose a tree's questions, drawn by the size of their
        gradients. By default it shrinks as the table grows.
    max_features : the share of columns open to each tree.
    max_bins : bins for each column, up to 256. By default 63, or 127 on large tables.
    split_noise : random noise on each column's best score, which curbs overfitting.
    n_jobs : threads, or None for every core. Results do not depend on it.
    """

    @classmethod
    def averaged(cls, boosters: Sequence["GradientBoosting"]) -> "GradientBoosting":
        """One booster whose scores are the mean of those of these, which have one depth."""
        mean = copy(boosters[0])
        mean.start_ = np.mean([booster.start_ for booster in boosters], axis=0)
        mean.trees_ = BoostedTrees.averaged([booster.trees_ for booster in boosters])
        return mean

    def fit_binned(
        self,
        binning: Binning,
        binned: Binned,
        y: np.ndarray,
        weights: np.ndarray,
        folds: Folds,
        refit: bool,
    ) -> np.ndarray:
        """Fit on rows that are already binned, given `schema_` and `classes_`.

        Returns the out-of-fold scores. The arguments are those of `fit_boosted_trees`.
        """
        loss, problem = self._posed(y, weights)
        rules, rng = self._rules(loss, *problem.targets.shape), self._rng()
        self.trees_, held_out = fit_boosted_trees(
            binning, binned, problem, rules, self.n_estimators, folds, rng, self.n_jobs, refit
        )
        return held_out

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._fit_folds(features, y, weights, self._stopping_folds(y))

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        if not self.early_stopping:
            return super()._fit_held_out(features, y, weights, folds)
        return self._fit_folds(features, y, weights, folds)

    def _fit_folds(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        n_classes = len(self.classes_)
        scores = self._boost(features, *self._posed(y, weights), class_targets(y, n_classes), folds)
        return class_probabilities(scores.T, n_classes)

    def _posed(self, y: np.ndarray, weights: np.ndarray) -> tuple[int, Problem]:
        """The loss and the problem. Sets `start_`."""
        n_classes = len(self.classes_)
        log_counts = np.log(np.bincount(y, weights / weights.mean(), n_classes) + 0.1)
        if n_classes == 2:
            loss, targets, self.start_ = LOGISTIC, y[None], np.diff(log_counts)
        else:
            targets = y == np.arange(n_classes)[:, None]
            loss, self.start_ = SOFTMAX, log_counts - log_counts.mean()
        return loss, Problem(targets, weights, self.start_[:, None])

    def _predict_proba(self, features: Features) -> np.ndarray:
        scores = self.start_[:, None] + self.trees_.scores(features, self.n_jobs)
        return class_probabilities(scores, len(self.classes_))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        n_outputs = n_scores(len(self.classes_))
        check_array(self.start_, np.float64, (n_outputs,), within=(-1e6, 1e6))
        self.trees_.check_against(self.schema_.n_levels, n_outputs)


@stored("gradient-boosting-regressor")
class GradientBoostingRegressor(Booster, Regressor):
    """Boosted symmetric trees on squared error. The parameters are `GradientBoosting`'s."""

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        # Standardised, since the kernels work in float32.
        self.mean_ = float(np.average(y, weights=weights))
        self.scale_ = float(np.sqrt(np.average((y - self.mean_) ** 2, weights=weights))) or 1.0
        targets = (y[None] - self.mean_) / self.scale_
        problem = Problem(targets, weights, np.zeros((1, 1)))
        self._boost(
            features, SQUARED, problem, targets, self._stopping_folds(np.zeros(len(y), int))
        )

    def _predict(self, features: Features) -> np.ndarray:
        return self.mean_ + self.scale_ * self.trees_.scores(features, self.n_jobs)[0]

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(np.isfinite([self.mean_, self.scale_]).all(), "a scale is not finite")
        self.trees_.check_against(self.schema_.n_levels, 1)
