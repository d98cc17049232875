"""Naive Bayes on the columns that lower the cost, after Langley and Sage (1994)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.rule import expected_costs
from leastcost.evaluation.folds import Folds
from leastcost.learners.classics.naive_bayes import NaiveBayes
from leastcost.modelfile import stored
from leastcost.policies.decider import Decider
from leastcost.policies.training import Training


@stored("selective-bayes")
class SelectiveBayes(Decider):
    """Naive Bayes on columns added one by one, for as long as the cross-validated cost falls.

    It takes the action of least expected cost under naive Bayes's own probabilities.
    `density` is "normal" or "kernel". `learner_.selected_` names the columns.
    """

    def __init__(
        self,
        costs: Costs | None = None,
        *,
        density: str = "normal",
        ignore: Sequence[str] = (),
        keep: Sequence[str] = (),
        realised: Sequence[str] = (),
        known: Sequence[str] = (),
        base_rates: Mapping[Any, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        super(Decider, self).__init__(
            costs,
            ignore=ignore,
            keep=keep,
            realised=realised,
            known=known,
            base_rates=base_rates,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.density = density

    def _train(self, training: Training) -> np.ndarray | None:
        self.learner_ = self._selected(training, np.arange(len(training.y)), training.folds)
        self.learned_rates_ = self.trained_rates_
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
        expected = self._expected(held_out, training.foreseen)
        expected[np.isnan(held_out[:, 0])] = np.nan
        return expected

    def _expected(self, probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
        return expected_costs(self._at_true_rates(probabilities, self.trained_rates_), costs)

    def _selected(self, training: Training, rows: np.ndarray, folds: Folds) -> NaiveBayes:
        foreseen = training.foreseen[rows] if len(training.foreseen) > 1 else training.foreseen
        incurred, weights = training.incurred[rows], training.weights[rows]

        def cost(probabilities: np.ndarray) -> float:
            actions = self._expected(probabilities, foreseen).argmin(axis=1)
            return weights @ incurred[np.arange(len(rows)), actions]

        sample = training.features.take(rows), training.y[rows], training.sample_weights[rows]
        learner = NaiveBayes(density=self.density, n_jobs=self.n_jobs)
        return learner.fit_selecting(*sample, training.classes, cost, folds)
