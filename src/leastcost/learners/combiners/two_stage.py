"""The base of learners that train a second stage on their members' held-out probabilities."""

import numpy as np

from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner
from leastcost.tables.schema import Features


class TwoStageLearner(Learner):
    """Subclasses fill in `_folds` and `_fit_held_out`. A caller's folds replace their own."""

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._fit_held_out(features, y, weights, self._folds(y))

    def _folds(self, y: np.ndarray) -> Folds:
        raise NotImplementedError
