"""Making any learner cost-sensitive by weighting its rows, or by drawing them."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from leastcost import learners
from leastcost.costs.arrays import of_rows
from leastcost.engine.threads import parallel_map
from leastcost.errors import require_choice, require_number
from leastcost.learners.adapter import check_members
from leastcost.learners.base import Learner
from leastcost.modelfile import stored
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained import weights as weighting
from leastcost.policies.trained.base import TrainedPolicy, fitted, some_rows
from leastcost.policies.trained.mistakes import action_scores, class_means, row_stakes
from leastcost.tables.schema import Features

_SEARCH_FOLDS = 3
_TIE_BREAK = 1e-9


@dataclass(eq=False, repr=False)
class _Tilted(TrainedPolicy):
    """Its learners' probabilities already lean with the costs, so the likeliest class decides."""

    estimator: Any = None

    @property
    def sole_learner(self) -> Learner | None:
        """The fitted learner, whose likeliest class decides, or None if several vote."""
        return self.estimators_[0] if len(self.estimators_) == 1 else None

    def _learner(self, training: Training) -> Learner:
        default = learners.GradientBoosting()
        return training.learner(default if self.estimator is None else self.estimator)

    def _fit_members(self, training: Training, weights: list[np.ndarray]) -> None:
        jobs = [(self._learner(training), training, own) for own in weights]
        description = "Fitting members" if len(jobs) > 1 else None
        self.estimators_ = parallel_map(lambda job: fitted(*job), jobs, self.n_jobs, description)

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        each = (action_scores(member.predict_proba(features), costs) for member in self.estimators_)
        if len(self.estimators_) == 1:
            return next(each)
        one_vote = np.eye(costs.shape[2])
        votes = sum(one_vote[scores.argmax(axis=1)] + _TIE_BREAK * scores for scores in each)
        return np.asarray(votes) / len(self.estimators_)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_members(self.estimators_, self)


@stored("weighted")
@dataclass(eq=False, repr=False)
class Weighted(_Tilted):
    """Any learner, fitted with row weights in place of the costs.

    After fitting, `class_weights_` holds each class's mean weight.

    Parameters
    ----------
    estimator : a learner or any scikit-learn classifier. By default, gradient boosting.
    weights : "costs" weighs a row by what mistaking it costs, summed over the other classes.
        "frequency" makes the classes weigh the same, whatever the costs. "searched" looks for
        the class weights with the least cross-validated cost. "pairwise" matches the cost ratio
        of every pair of classes, with a model for each pair if need be.
    max_trials : how many sets of weights the search may try. Each takes three fits.
    cross_validate : whether to repeat all this on each fold, to estimate the cost.
    """

    _: KW_ONLY
    weights: str = "costs"
    max_trials: int = 40

    def _check(self, training: Training) -> None:
        require_choice("weights", self.weights, ["costs", "frequency", "searched", "pairwise"])
        require_number("max_trials", self.max_trials, 2, whole=True)
        self._refuse_extra_actions("Weighting")

    def _learn(self, training: Training) -> None:
        factors = self._factors(training)
        self._fit_members(training, [weighting.rescaled(training, own) for own in factors])
        means = class_means(training, np.sum(factors, axis=0))
        self.class_weights_ = means / np.average(means[training.y], weights=training.weights)

    def _factors(self, training: Training) -> list[np.ndarray]:
        if self.weights == "frequency":
            return [weighting.frequency_factors(training)]
        if self.weights == "pairwise":
            return weighting.pairwise_factors(training)
        if self.weights == "searched":
            return [self._searched(training)]
        return [row_stakes(training)]

    def _searched(self, training: Training) -> np.ndarray:
        # Every trial has the same folds and seed, so that only the weights differ.
        learner, stakes = self._learner(training), row_stakes(training) * training.weights
        spent = training.incurred * training.weights[:, None]
        folds = [
            (train, some_rows(training, train), test, training.features.take(test))
            for train, test in training.folds.merged(_SEARCH_FOLDS).splits
            if stakes[train].any()
        ]

        def cost_of(factors: np.ndarray) -> float:
            def on_fold(fold: Any) -> float:
                train, part, test, features = fold
                member = fitted(clone(learner), part, weighting.rescaled(part, factors[train]))
                scores = action_scores(
                    member.predict_proba(features), of_rows(training.foreseen, test)
                )
                return spent[test, scores.argmax(axis=1)].sum()

            return sum(parallel_map(on_fold, folds, self.n_jobs))

        return weighting.searched_factors(training, cost_of, self.max_trials)


@stored("resampled")
@dataclass(eq=False, repr=False)
class Resampled(_Tilted):
    """A vote among copies of any learner, each fitted on rows drawn according to their costs.

    Parameters
    ----------
    estimator : a learner or any scikit-learn classifier. By default, gradient boosting.
    sampling : "proportional" draws as many rows as there are, with replacement. "costing"
        (Zadrozny, Langford and Abe 2003) keeps each row at most once, with a chance of its cost
        over the largest, so its samples are small where a few costs are huge.
    n_estimators : the number of samples.
    cross_validate : whether to repeat all this on each fold, to estimate the cost.
    """

    _: KW_ONLY
    sampling: str = "proportional"
    n_estimators: int = 10

    def _check(self, training: Training) -> None:
        require_choice("sampling", self.sampling, ["proportional", "costing"])
        require_number("n_estimators", self.n_estimators, 1, 10_000, whole=True)
        self._refuse_extra_actions("Resampling")

    def _learn(self, training: Training) -> None:
        # Counts rather than copies, so that a learner's own folds never part a row from its twin.
        stakes, rng = row_stakes(training) * training.weights, training.rng
        if self.sampling == "costing":
            counts = rng.random((self.n_estimators, len(stakes))) < stakes / stakes.max()
        else:
            size = np.count_nonzero(training.weights)
            counts = rng.multinomial(size, stakes / stakes.sum(), self.n_estimators)
        self._fit_members(training, list(counts.astype(np.float64)))
