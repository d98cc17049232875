"""A tree that is pruned by what its decisions cost."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.costs.arrays import of_rows
from leastcost.decisions.rule import expected_costs
from leastcost.errors import InputError
from leastcost.learners.adapter import check_members
from leastcost.learners.trees.base import TreeLearner
from leastcost.learners.trees.probability import PET
from leastcost.modelfile import stored
from leastcost.policies.base import Policy
from leastcost.policies.preparing.training import Training
from leastcost.tables.schema import Features


@stored("cost-pruned-tree")
@dataclass(eq=False, repr=False)
class CostPrunedTree(Policy):
    """A tree that keeps only the subtrees that make its decisions cheaper on held-out rows.

    `estimator` is any single tree of classes, by default a PET. It grows on two thirds of the
    rows, which respect groups and time. A subtree then becomes a leaf unless it costs less on the
    rest. In pruning as in deciding, a row takes the action of least expected cost under its
    leaf's probabilities and its own costs.
    """

    estimator: Any = None

    def _train(self, training: Training) -> None:
        if not isinstance(self.estimator, TreeLearner | None):
            raise InputError(
                f"{type(self.estimator).__name__} is not one tree of classes, so it cannot be "
                "pruned. Give a PET, C45, CART or ID3."
            )
        incurred, foreseen = training.incurred, training.foreseen

        def cost(rows: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
            expected = expected_costs(probabilities, of_rows(foreseen, rows))
            return incurred[rows, expected.argmin(axis=1)]

        tree = training.learner(PET() if self.estimator is None else self.estimator)
        rows = training.features, training.y, training.weights, training.classes
        self.learner_ = tree.fit_pruned(*rows, _last_third(training), cost)

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        return -expected_costs(self.learner_.predict_proba(features), costs)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_members([self.learner_], self)


def _last_third(training: Training) -> tuple[np.ndarray, np.ndarray]:
    """The rows to grow on, and those of the last folds, which are the latest if there is a time."""
    held = np.zeros(len(training.y), np.bool_)
    for _, test in reversed(training.folds.splits):
        if held.sum() + len(test) / 2 > len(held) / 3 and held.any():
            break
        held[test] = True
    return np.flatnonzero(~held), np.flatnonzero(held)
