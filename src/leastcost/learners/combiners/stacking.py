"""Stacking: a combiner trained on what its members say of rows that they never saw."""

from typing import Any

import numpy as np

from leastcost.engine.threads import parallel_map
from leastcost.errors import InputError, require_number
from leastcost.evaluation.folds import Folds, shuffled_by_class, two_sided
from leastcost.learners.adapter import check_members, new_member, seeded
from leastcost.learners.base import Learner
from leastcost.learners.classics.logistic import LogisticRegression
from leastcost.learners.classics.naive_bayes import NaiveBayes
from leastcost.learners.classics.neighbors import NearestNeighbors
from leastcost.learners.combiners.pooling import LogPool
from leastcost.learners.combiners.two_stage import TwoStageLearner
from leastcost.modelfile import check, stored
from leastcost.tables.schema import Features

_ROWS_THAT_SWAY_A_POOL = 1000  # outside the most frequent class


@stored("stacking")
class Stacking(TwoStageLearner):
    """Members fitted on all rows, and a combiner fitted on their held-out probabilities.

    `estimators` lists any classifiers, and defaults to naive Bayes, logistic regression and
    nearest neighbours. By default their log-probabilities are pooled with non-negative weights,
    which also calibrates them; any classifier may do the combining as `final_estimator`.
    The held-out rows come from `n_folds` folds, or from one `holdout` share such as 0.3.
    """

    final_estimator: Any = None
    combiner_: Any
    _LEAST_SHARE = 0.0  # of the pool's weight, below which a member is dropped

    def __init__(
        self,
        estimators: Any = None,
        final_estimator: Any = None,
        *,
        n_folds: int = 5,
        holdout: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimators = estimators
        self.final_estimator = final_estimator
        self.n_folds = n_folds
        self.holdout = holdout
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _members(self, features: Features, y: np.ndarray) -> list[Learner]:
        """The members, unfitted."""
        if self.estimators is None:
            return [NaiveBayes(), LogisticRegression(), NearestNeighbors()]
        if not isinstance(self.estimators, list | tuple) or not self.estimators:
            raise InputError(f"estimators is {self.estimators!r}. Give a list of classifiers.")
        rng = self._rng()
        # scikit-learn's own stack takes (name, estimator) pairs.
        estimators = [item[-1] if isinstance(item, tuple) else item for item in self.estimators]
        return [seeded(new_member(estimator, Learner), rng) for estimator in estimators]

    def _folds(self, y: np.ndarray) -> Folds:
        if self.holdout is None:
            require_number("n_folds", self.n_folds, 2, whole=True)
            return Folds.make(y, self._rng(), self.n_folds)
        require_number("holdout", self.holdout, 0.01, 0.99)
        return _holdout(y, self.holdout, self._rng())

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        self.estimators_ = self._members(features, y)
        scores = self._fit_members(features, y, weights, folds)
        tested = ~np.isnan(scores[:, :, 0]).any(axis=0)
        held_out = np.full(scores.shape[1:], np.nan)
        if self.final_estimator is None or not weights[tested].any():
            weights = folds.steadied(weights, scores.mean(axis=0), y)
            self.combiner_ = LogPool.fit(scores, y, weights)
            held_out[tested] = self.combiner_.pooled(scores[:, tested])
            _cross_fit_pool(scores, y, weights, folds, held_out)
            self._drop_idle_members(scores, y, weights)
            return held_out
        self.combiner_ = seeded(new_member(self.final_estimator, Learner), self._rng())
        # A free-form combiner can memorise its rows, so its own output is held out as well.
        y, weights = y[tested], weights[tested]
        inner_folds = folds.within(np.flatnonzero(tested), len(tested))
        inner_folds = inner_folds if inner_folds.splits else Folds.make(y, self._rng())
        held_out[tested] = self.combiner_.fit_held_out(
            _as_features(scores[:, tested]), y, weights, self.classes_, inner_folds
        )
        return held_out

    def _drop_idle_members(self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        shares = self.combiner_.weights
        useful = np.flatnonzero(shares >= min(self._LEAST_SHARE * shares.sum(), shares.max()))
        if len(useful) < len(shares):
            self.estimators_ = [self.estimators_[position] for position in useful]
            self.combiner_ = LogPool.fit(scores[useful], y, weights)

    def _fit_members(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        """Fit `estimators_`, and give their held-out probabilities as (members, rows, classes)."""

        def fit(member: Learner) -> np.ndarray:
            return member.fit_held_out(features, y, weights, self.classes_, folds)

        return np.stack(parallel_map(fit, self.estimators_, self.n_jobs, "Fitting members"))

    def _predict_proba(self, features: Features) -> np.ndarray:
        scores = np.stack(
            parallel_map(lambda m: m.predict_proba(features), self.estimators_, self.n_jobs)
        )
        if isinstance(self.combiner_, LogPool):
            return self.combiner_.pooled(scores)
        return self.combiner_.predict_proba(_as_features(scores))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        learners, n_classes = list(self.estimators_), len(self.classes_)
        if isinstance(self.combiner_, LogPool):
            sizes = len(self.combiner_.weights), len(self.combiner_.bias)
            check(sizes == (len(learners), n_classes), "a combiner does not match its members")
        else:
            learners.append(self.combiner_)
        check_members(learners, self)


def _holdout(y: np.ndarray, share: float, rng: np.random.Generator) -> Folds:
    """One stratified split that tests about `share` of the rows."""
    by_class = shuffled_by_class(y, rng)
    is_test = np.diff(np.floor(np.arange(len(y) + 1) * share + 0.5)) > 0
    return Folds(two_sided([(np.sort(by_class[~is_test]), np.sort(by_class[is_test]))]))


def _cross_fit_pool(
    scores: np.ndarray, y: np.ndarray, weights: np.ndarray, folds: Folds, held_out: np.ndarray
) -> None:
    """Pool each fold with weights from the others, where its own rows could have swayed them."""
    counts = np.bincount(y)
    if len(folds.splits) < 2 or len(y) - counts.max() > _ROWS_THAT_SWAY_A_POOL:
        return
    for _, test in folds.splits:
        elsewhere = weights.copy()
        elsewhere[test] = 0
        held_out[test] = LogPool.fit(scores, y, elsewhere).pooled(scores[:, test])


def _as_features(scores: np.ndarray) -> Features:
    """A column for each member and class. With two classes, the second says it all."""
    return Features.numeric(np.hstack(list(scores[:, :, 1:] if scores.shape[2] == 2 else scores)))
