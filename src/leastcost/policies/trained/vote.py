"""Decision voting: each member of an ensemble decides, and the most frequent decision wins."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost import learners
from leastcost.costs.arrays import of_rows
from leastcost.costs.costs import normal_form
from leastcost.decisions.rule import expected_costs
from leastcost.engine.threads import row_blocks
from leastcost.errors import InputError, notify
from leastcost.learners.adapter import check_members
from leastcost.modelfile import check, stored
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained.base import TrainedPolicy
from leastcost.policies.trained.mistakes import shares_of
from leastcost.tables.schema import Features

_CELLS_AT_ONCE = 40_000  # for each member
_ROWS_LOOKED_AT = 200
_TIE_BREAK = 1e-9


@stored("decision-vote")
@dataclass(eq=False, repr=False)
class DecisionVote(TrainedPolicy):
    """Each member takes its own cheapest action, and the plurality wins (Margineantu 2002).

    A tie goes to the action with the least mean expected cost. New costs need no refit.

    Parameters
    ----------
    estimator : bagged probability trees (the default), a forest, or any bagged learner.
    cross_validate : whether to refit on each fold, to estimate the cost.
    """

    takes_new_costs = True

    estimator: Any = None

    def _ensemble(self) -> Any:
        return learners.BaggedPETs() if self.estimator is None else self.estimator

    def _check(self, training: Training) -> None:
        if not hasattr(self._ensemble(), "member_probabilities"):
            raise InputError(
                f"{type(self.estimator).__name__} has no members to vote. Give BaggedPETs, Forest "
                "or Bagging(estimator): on the command line bagged-pets, forest or bagging."
            )

    def _learn(self, training: Training) -> None:
        rows = (training.features, training.y, training.weights, training.classes)
        self.learner_: Any = training.learner(self._ensemble()).fit_encoded(*rows)

    def _train(self, training: Training) -> np.ndarray | None:
        held_out = super()._train(training)
        rows = np.arange(0, len(training.y), len(training.y) // _ROWS_LOOKED_AT + 1)
        is_certain = self._members(training.features, rows).max(axis=2) == 1
        if self.costs is not None and is_certain.mean() > 0.9:
            notify(
                "The members are nearly always certain, so the costs will hardly move their votes. "
                "Use smoothed trees, such as bagged-pets, or larger leaves."
            )
        return held_out

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        scores = np.empty((len(features), costs.shape[2]))
        size = _CELLS_AT_ONCE // (costs.shape[1] * costs.shape[2]) + 1
        for rows in row_blocks(len(features), size):
            members = self._members(features, np.arange(rows.start, rows.stop))
            scores[rows] = vote_shares(members, of_rows(costs, rows))
        return scores

    def _members(self, features: Features, rows: np.ndarray) -> np.ndarray:
        return np.stack(list(self.learner_.member_probabilities(features.take(rows))))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_members([self.learner_], self)
        check(hasattr(self.learner_, "member_probabilities"), "a vote has no members")


def vote_shares(members: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Each action's share of the votes, less a trace of its mean expected cost to settle ties.

    `members` is (members, rows, classes), and `costs` is (rows or 1, classes, actions).
    """
    (n_members, n_rows, n_classes), n_actions = members.shape, costs.shape[2]
    repeated = np.tile(costs, (n_members, 1, 1)) if len(costs) > 1 else costs
    choices = expected_costs(members.reshape(-1, n_classes), repeated).argmin(axis=1)
    cells = np.arange(n_rows) * n_actions + choices.reshape(n_members, n_rows)
    votes = np.bincount(cells.ravel(), minlength=n_rows * n_actions).reshape(n_rows, n_actions)
    risks = shares_of(normal_form(expected_costs(members.mean(axis=0), costs)))
    return (votes - _TIE_BREAK * risks) / n_members
