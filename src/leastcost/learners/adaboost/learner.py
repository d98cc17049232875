"""AdaBoost without costs."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from leastcost.learners.adaboost.committee import BoostsMembers
from leastcost.learners.adaboost.rounds import Rule
from leastcost.learners.base import Learner, with_weight
from leastcost.learners.scores import softmax
from leastcost.modelfile import stored
from leastcost.tables.schema import Features


@stored("adaboost")
@dataclass(eq=False, repr=False)
class AdaBoost(BoostsMembers, Learner):
    """AdaBoost.M1 over any classifier: each member concentrates on the rows missed so far.

    Boosting ends early at a member that is perfect or gets half the weight wrong. The
    probabilities are a softmax of the votes, and need calibrating before costs are applied.

    Parameters
    ----------
    estimator : the classifier to boost. By default, shallow trees on rows that are binned once.
    n_estimators : the most rounds.
    max_depth : of the built-in trees. By default stumps for two classes, and deeper for more.
    criterion : "entropy" or "gini", for the built-in trees.
    confidence_rated : whether a member votes with its lead in probability rather than with 1.
    """

    estimator: Any = None
    n_estimators: int = 100
    _: KW_ONLY
    max_depth: int | None = None
    criterion: str = "entropy"
    confidence_rated: bool = False
    n_jobs: int | None = None
    random_state: Any = 0

    @property
    def estimator_weights_(self) -> np.ndarray:
        """Each member's vote, which is ln((1 - e) / e) for a weighted error e."""
        return 2 * self.committee_.alphas

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        features, y, weights = with_weight(features, self._tie_ranks[y], weights)
        self.committee_ = self._booster(features, y, weights.sum(), self._rng())(weights, Rule())

    def _predict_proba(self, features: Features) -> np.ndarray:
        votes = self.committee_.votes(features, self.n_jobs)[:, self._tie_ranks]
        return votes if len(self.committee_.alphas) == 1 else softmax(2 * votes)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        self.committee_.check_against(self)
