"""Logistic regression."""

import numpy as np

from leastcost.errors import require_number
from leastcost.learners.classics.layers import DenseLearner, Layers
from leastcost.learners.dense import sparse_if_thin
from leastcost.modelfile import stored

# An exact Newton step costs the square of this for each row. Conjugate gradients avoid that.
_MOST_EXACT_COEFFICIENTS = 64


@stored("logistic-regression")
class LogisticRegression(DenseLearner):
    """Logistic regression on standardised numbers, one-hot categories and gap indicators.

    `C` is the inverse strength of the ridge penalty, as in scikit-learn, which fits the model.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def coefficients(self) -> dict[str, np.ndarray]:
        """Each input's effect on the log odds, per standard deviation for a number.

        Two classes give one effect, toward the second. More give one for each class in training.
        """
        self._require_fitted()
        names = self.encoding_.names(self.schema_)
        return dict(zip(names, self.scorer_.weights[0].copy(), strict=True))

    def _check_settings(self) -> None:
        require_number("C", self.C, 1e-12, 1e12)

    def _fit_scorer(self, matrix: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Layers:
        from sklearn import linear_model

        is_small = matrix.shape[1] * y.max() <= _MOST_EXACT_COEFFICIENTS
        solver = "newton-cholesky" if is_small else "newton-cg"
        fitted = linear_model.LogisticRegression(solver=solver, max_iter=1000)
        # Heavier rows weaken the ridge just as C does, which scikit-learn is renaming.
        fitted.fit(sparse_if_thin(matrix), y, sample_weight=self.C * weights)
        return Layers.of([fitted.coef_.T], [fitted.intercept_])
