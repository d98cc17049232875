"""What the cost-trained policies share: their settings, refusals and cross-validation."""

from copy import copy
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from leastcost.costs.arrays import of_rows
from leastcost.engine.threads import parallel_map
from leastcost.errors import InputError, listing, require_choice
from leastcost.evaluation.folds import Split
from leastcost.learners.base import Learner
from leastcost.policies.base import Policy
from leastcost.policies.explaining.summary import UNTESTED
from leastcost.policies.preparing.training import Training


@dataclass(eq=False, repr=False)
class TrainedPolicy(Policy):
    """Subclasses are dataclasses that add their own settings, and fill in `_learn` and `_scores`.

    With `cross_validate`, the whole method is repeated on each fold, to estimate its cost.
    """

    _: KW_ONLY
    cross_validate: bool = False

    def _check(self, training: Training) -> None:
        """Refuse bad settings, and costs that the method is not defined for."""
        raise NotImplementedError

    def _learn(self, training: Training) -> np.ndarray | None:
        """Fit. Return held-out codes of actions if they come for free."""
        raise NotImplementedError

    def _train(self, training: Training) -> np.ndarray | None:
        require_choice("cross_validate", self.cross_validate, [True, False])
        self._check(training)
        held_out = self._learn(training)
        if self.cross_validate and training.summarise:
            return self._cross_validated(training)
        return held_out

    def _cross_validated(self, training: Training) -> np.ndarray:
        actions = np.full(len(training.y), UNTESTED)

        def decide(job: tuple[Split, np.random.Generator]) -> None:
            (train, test), rng = job
            twin = copy(self)
            twin._learn(replace(some_rows(training, train), rng=rng))
            scores = twin._scores(training.features.take(test), of_rows(training.foreseen, test))
            actions[test] = scores.argmax(axis=1)

        splits = [split for split in training.folds.splits if training.weights[split[0]].any()]
        jobs = zip(splits, training.rng.spawn(len(splits)), strict=True)
        parallel_map(decide, jobs, self.n_jobs, "Cross-validating")
        return actions

    def _refuse_extra_actions(self, method: str) -> None:
        if len(self.costs_.actions) > len(self.costs_.outcomes):
            raise InputError(
                f"{method} names an outcome and takes the action that suits it, so it cannot use "
                f"more actions ({listing(self.costs_.actions)}) than outcomes. Use cost-boosting, "
                "metacost, vote or the default method."
            )

    def _refuse_several_classes(self, method: str, instead: str) -> None:
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported by {method}, and there are "
                f"{len(self.classes_)} outcomes: {listing(self.classes_)}. Use {instead}."
            )

    def _refuse_row_costs(self, method: str, training: Training, instead: str) -> None:
        if (training.costs != training.costs[0]).any():
            raise InputError(
                f"{method} has one cost for each outcome, and these costs differ by row through "
                f"{listing(self.costs_.columns)}. Use {instead}."
            )


def some_rows(training: Training, rows: np.ndarray) -> Training:
    """The training rows at these rising positions, with what is left of each fold."""
    return replace(
        training,
        features=training.features.take(rows),
        y=training.y[rows],
        weights=training.weights[rows],
        sample_weights=training.sample_weights[rows],
        costs=of_rows(training.costs, rows),
        foreseen=of_rows(training.foreseen, rows),
        folds=training.folds.within(rows, len(training.y)),
        groups=None if training.groups is None else training.groups[rows],
    )


def weighty_rows(training: Training) -> Training:
    """Without the rows of weight zero, which must not move a threshold or a scale."""
    rows = np.flatnonzero(training.weights)
    return training if len(rows) == len(training.y) else some_rows(training, rows)


def fitted(learner: Learner, training: Training, weights: np.ndarray) -> Learner:
    """Fit on the training rows under other weights."""
    rows = (training.features, training.y, weights, training.classes)
    if training.folds.independent or not learner.holds_rows_out:
        return learner.fit_encoded(*rows)
    learner.fit_held_out(*rows, training.folds)  # Its own folds would ignore groups and time.
    return learner
