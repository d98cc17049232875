"""Bagging: members fitted on bootstrap samples, which vote or are averaged."""

from collections.abc import Callable
from typing import Any

import numpy as np

from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.errors import require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.adapter import check_members, new_member
from leastcost.learners.base import Learner, Model, Regressor
from leastcost.learners.trees.single import C45, CARTRegressor
from leastcost.modelfile import check, stored
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts

# With fewer members, a row is out of bag for too few to stand in for the whole ensemble.
_LEAST_FOR_OUT_OF_BAG = 30
_CELLS_AT_ONCE = 8_000_000


class _Bag(Model):
    """A bootstrap sample reaches its member as weights, so the rows are never copied."""

    estimators_: list[Any]
    oob_score: bool = False

    def _member(self) -> Any:
        """The estimator that each member is a copy of."""
        raise NotImplementedError

    def _fit_member(self, features: Features, y: np.ndarray, weights: np.ndarray, rng: Any) -> Any:
        raise NotImplementedError

    def _output(self, member: Any, features: Features) -> np.ndarray:
        """What one member adds to the average, of shape (rows, outputs)."""
        raise NotImplementedError

    def _fit_bag(self, features: Features, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Fit the members, and give their seeds, from which their samples can be drawn again."""
        require_number("n_estimators", self.n_estimators, 1, 100_000, whole=True)
        seeds = self._rng().integers(2**63, size=int(self.n_estimators))
        weights = as_counts(weights)

        def fit(seed: int) -> Any:
            rng = np.random.default_rng(seed)
            return self._fit_member(features, y, weights * bootstrap_counts(weights, rng), rng)

        self.estimators_ = parallel_map(fit, seeds, self.n_jobs, "Fitting members")
        return seeds

    def _out_of_bag(self, features: Features, weights: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """Each row's mean output from the members that never drew it, or NaN if all did."""

        def output(position: int) -> tuple[np.ndarray, np.ndarray]:
            counts = bootstrap_counts(weights, np.random.default_rng(seeds[position]))
            rows = np.flatnonzero(counts == 0)
            return rows, self._output(self.estimators_[position], features.take(rows))

        totals, voters = np.zeros((len(features), self._n_outputs)), np.zeros((len(features), 1))
        for some in row_blocks(len(seeds), max(1, _CELLS_AT_ONCE // totals.size)):
            for rows, outputs in parallel_map(output, range(len(seeds))[some], self.n_jobs):
                totals[rows] += outputs
                voters[rows] += 1
        return totals / np.where(voters > 0, voters, np.nan)

    def _average(self, features: Features) -> np.ndarray:
        totals = np.zeros((len(features), self._n_outputs))
        for some in row_blocks(len(self.estimators_), max(1, _CELLS_AT_ONCE // (totals.size + 1))):
            members = self.estimators_[some]
            for outputs in parallel_map(lambda m: self._output(m, features), members, self.n_jobs):
                totals += outputs
        return totals / len(self.estimators_)

    @property
    def _n_outputs(self) -> int:
        return len(self.classes_) if isinstance(self, Learner) else 1

    @property
    def description_bits(self) -> Callable[[], float]:
        """The bits that state all the members, if they have such a measure."""
        measures = [member.description_bits for member in self.estimators_]
        return lambda: sum(measure() for measure in measures)


@stored("bagging")
class Bagging(_Bag, Learner):
    """`n_estimators` copies of any classifier, each fitted on a bootstrap sample.

    `estimator` defaults to C4.5. `combine` is "average", for the mean of the members'
    probabilities, or "vote", for the share of members that find each class the most probable.
    With `oob_score`, `oob_score_` is the accuracy on the rows that members did not draw.
    """

    combine: str = "average"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        *,
        combine: str = "average",
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.combine = combine
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit_out_of_bag(
        self, features: Features, y: np.ndarray, weights: np.ndarray, classes: np.ndarray
    ) -> np.ndarray:
        """Fit, and give each row's probabilities from the members that never drew it, or NaN."""
        self.classes_ = classes
        with self._fitting(features):
            held_out = self._out_of_bag(features, weights, self._fit_bag(features, y, weights))
        if self.oob_score:
            self.oob_score_ = _mean_where_known(held_out.argmax(axis=1) == y, held_out, weights)
        return held_out

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        if out_of_bag_serves(self.n_estimators, folds):
            return self.fit_out_of_bag(features, y, weights, self.classes_)
        return super()._fit_held_out(features, y, weights, folds)

    def member_probabilities(self, X: Any) -> np.ndarray:
        """Each member's probabilities, of shape (members, rows, classes)."""
        features = self._features(X)
        return np.stack(
            parallel_map(lambda m: m.predict_proba(features), self.estimators_, self.n_jobs)
        )

    def _member(self) -> Any:
        return C45() if self.estimator is None else self.estimator

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        if self.oob_score:
            self.fit_out_of_bag(features, y, weights, self.classes_)
        else:
            self._fit_bag(features, y, weights)

    def _fit_member(self, features: Features, y: np.ndarray, weights: np.ndarray, rng: Any) -> Any:
        require_choice("combine", self.combine, ("average", "vote"))
        member = new_member(self._member(), Learner, rng)
        return member.fit_encoded(features, y, weights, self.classes_)

    def _output(self, member: Any, features: Features) -> np.ndarray:
        probabilities = member.predict_proba(features)
        if self.combine == "vote":
            return np.eye(len(self.classes_))[probabilities.argmax(axis=1)]
        return probabilities

    def _predict_proba(self, features: Features) -> np.ndarray:
        return self._average(features)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_members(self.estimators_, self)


@stored("bagging-regressor")
class BaggingRegressor(_Bag, Regressor):
    """The mean of `n_estimators` copies of any regressor, each fitted on a bootstrap sample.

    `estimator` defaults to an unpruned CART tree. With `oob_score`, `oob_score_` is R² on the
    rows that members did not draw.
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        *,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _member(self) -> Any:
        return CARTRegressor(pruning="none") if self.estimator is None else self.estimator

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        seeds = self._fit_bag(features, y, weights)
        if self.oob_score:
            held_out = self._out_of_bag(features, weights, seeds)
            errors = _mean_where_known((held_out[:, 0] - y) ** 2, held_out, weights)
            spread = _mean_where_known((np.average(y, 0, weights) - y) ** 2, held_out, weights)
            self.oob_score_ = 1 - errors / spread if spread else np.nan

    def _fit_member(self, features: Features, y: np.ndarray, weights: np.ndarray, rng: Any) -> Any:
        return new_member(self._member(), Regressor, rng).fit_encoded(features, y, weights)

    def _output(self, member: Any, features: Features) -> np.ndarray:
        return member.predict(features)[:, None]

    def _predict(self, features: Features) -> np.ndarray:
        return self._average(features)[:, 0]

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(self.estimators_, "a model has no members")
        check(all(isinstance(m, Regressor) for m in self.estimators_), "a member is no regressor")


def out_of_bag_serves(n_estimators: int, folds: Folds) -> bool:
    """Whether out-of-bag estimates may stand in for refitting on these folds."""
    require_number("n_estimators", n_estimators, 1, whole=True)
    return folds.independent and n_estimators >= _LEAST_FOR_OUT_OF_BAG


def bootstrap_counts(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How often each row is drawn, in as many draws as there are rows of positive weight."""
    rows = np.flatnonzero(weights)
    return np.bincount(rows[rng.integers(len(rows), size=len(rows))], minlength=len(weights))


def _mean_where_known(values: np.ndarray, held_out: np.ndarray, weights: np.ndarray) -> float:
    known = ~np.isnan(held_out[:, 0]) & (weights > 0)
    return float(np.average(values[known], 0, weights[known])) if known.any() else np.nan
