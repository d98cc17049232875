"""The base of learners that train a second stage on their members' held-out probabilities."""

import numpy as np

from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner
from leastcost.tables.schema import Features


class TwoStageLearner(Learner):
    """Subclasses fill in `_folds` and `_fit_on_folds`. A caller's folds replace their own."""

    def fit_held_out(
        self,
        features: Features,
        y: np.ndarray,
        weights: np.ndarray,
        classes: np.ndarray,
        folds: Folds,
    ) -> np.ndarray:
        self.classes_, self.schema_ = classes, features.schema
        try:
            return self._fit_on_folds(features, y, weights, folds)
        except BaseException:
            del self.schema_  # A half-fitted model must not predict.
            raise

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._fit_on_folds(features, y, weights, self._folds(y))

    def _folds(self, y: np.ndarray) -> Folds:
        raise NotImplementedError

    def _fit_on_folds(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        """Fit both stages, and give the held-out probabilities after the second."""
        raise NotImplementedError
