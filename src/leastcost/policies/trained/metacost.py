"""MetaCost: one plain model that imitates the cheapest decisions of a bagged one."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from leastcost import learners
from leastcost.decisions.rule import expected_costs
from leastcost.errors import require_choice
from leastcost.learners.base import Learner
from leastcost.learners.combiners.bagging import Bagging
from leastcost.modelfile import check, stored
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained.base import TrainedPolicy, fitted
from leastcost.tables.schema import Features


@stored("metacost")
@dataclass(eq=False, repr=False)
class MetaCost(TrainedPolicy):
    """Relabels each row with its cheapest action, and fits one learner to those (Domingos 1999).

    The probabilities behind the new labels come from bagging the same learner. The result,
    `learner_`, predicts actions, and is as easy to read as the learner is.

    Parameters
    ----------
    estimator : a learner or any scikit-learn classifier. By default, C4.5.
    n_estimators : the number of bagged members.
    combine : "average" their probabilities, or count each one's "vote".
    out_of_bag : whether a row is judged only by members that never drew it, if there are any.
    cross_validate : whether to repeat all this on each fold, to estimate the cost.
    """

    estimator: Any = None
    _: KW_ONLY
    n_estimators: int = 50
    combine: str = "average"
    out_of_bag: bool = False

    @property
    def sole_learner(self) -> Learner:
        """The fitted learner, whose likeliest class is the decision."""
        return self.learner_

    def _check(self, training: Training) -> None:
        require_choice("out_of_bag", self.out_of_bag, [True, False])

    def _learn(self, training: Training) -> None:
        estimator = learners.C45() if self.estimator is None else self.estimator
        expected = expected_costs(self._bagged(estimator, training), training.foreseen)
        actions = expected.argmin(axis=1).astype(np.int32)
        relabelled = replace(training, y=actions, classes=self._action_labels(self.costs_))
        self.learner_ = fitted(training.learner(estimator), relabelled, training.weights)

    def _bagged(self, estimator: Any, training: Training) -> np.ndarray:
        bag: Any = training.learner(
            Bagging(estimator, self.n_estimators, combine=self.combine, random_state=None)
        )
        rows = (training.features, training.y, training.weights, training.classes)
        if not self.out_of_bag:
            return bag.fit_encoded(*rows).predict_proba(training.features)
        probabilities = bag.fit_out_of_bag(*rows)
        always_drawn = np.flatnonzero(np.isnan(probabilities[:, 0]))
        probabilities[always_drawn] = bag.predict_proba(training.features.take(always_drawn))
        return probabilities

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        return self.learner_.predict_proba(features)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(isinstance(self.learner_, Learner), "MetaCost has no learner")
        check(len(self.learner_.classes_) == len(self.costs_.actions), "it has other actions")
