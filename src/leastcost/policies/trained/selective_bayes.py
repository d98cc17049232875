"""Naive Bayes on the columns that lower the cost, after Langley and Sage (1994)."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from leastcost.costs.arrays import of_rows
from leastcost.decisions.rule import expected_costs
from leastcost.evaluation.folds import Folds
from leastcost.learners.adapter import check_members
from leastcost.learners.classics.naive_bayes import NaiveBayes
from leastcost.modelfile import check, stored
from leastcost.policies.base import Policy
from leastcost.policies.preparing.training import Training
from leastcost.tables.schema import Features


@stored("selective-bayes")
@dataclass(eq=False, repr=False)
class SelectiveBayes(Policy):
    """Naive Bayes on columns added one by one, for as long as the cross-validated cost falls.

    It takes the action of least expected cost under naive Bayes's own probabilities.
    `density` is "normal" or "kernel". `learner_.selected_` names the columns.
    """

    _: KW_ONLY
    density: str = "normal"

    def _train(self, training: Training) -> np.ndarray | None:
        self.learner_ = self._selected(training, np.arange(len(training.y)), training.folds)
        if not training.summarise:
            return None
        # The cost that chose the columns flatters them, so each fold chooses its own.
        predictions = []
        for train, test in training.folds.splits:
            groups = None if training.groups is None else training.groups[train]
            folds = Folds.make(training.y[train], training.rng, groups=groups)
            learner = self._selected(training, train, folds)
            predictions.append(learner.predict_proba(training.features.take(test)))
        held_out = training.folds.gathered(predictions, (len(training.y), len(training.classes)))
        expected = expected_costs(held_out, training.foreseen)
        expected[np.isnan(held_out[:, 0])] = np.nan
        return expected

    def _selected(self, training: Training, rows: np.ndarray, folds: Folds) -> NaiveBayes:
        foreseen = of_rows(training.foreseen, rows)
        incurred, weights = training.incurred[rows], training.weights[rows]

        def cost(probabilities: np.ndarray) -> float:
            actions = expected_costs(probabilities, foreseen).argmin(axis=1)
            return weights @ incurred[np.arange(len(rows)), actions]

        sample = training.features.take(rows), training.y[rows], weights, training.classes
        learner = NaiveBayes(density=self.density, n_jobs=self.n_jobs)
        return learner.fit_selecting(*sample, cost, folds)

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        return -expected_costs(self.learner_.predict_proba(features), costs)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(isinstance(self.learner_, NaiveBayes), "a policy has no learner")
        check_members([self.learner_], self)
