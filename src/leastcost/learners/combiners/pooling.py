"""Combining members' probabilities, which calibrates them in the same step."""

from dataclasses import dataclass

import numpy as np

from leastcost.engine.threads import one_blas_thread
from leastcost.learners.scores import class_probabilities, softmax
from leastcost.modelfile import check_array, stored

# Keeps a member that is certain and wrong from outweighing all the others.
_LEAST_PROBABILITY = 1e-6
# The pulls toward equal weights (a share of the best member's summed log loss, within a range),
# toward weights that sum to 1, and toward no bias, in units of one row's log loss.
_SHRINKAGE_SHARE, _SHRINKAGE_RANGE = 0.2, (3.0, 12.0)
_SCALE_SHRINKAGE = 0.5
_BIAS_SHRINKAGE = 0.05


@stored("log-pool")
@dataclass(frozen=True)
class LogPool:
    """The softmax of a non-negative sum of the members' log-probabilities, plus a bias per class.

    With one member this is temperature scaling with a bias, for any number of classes.
    """

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, held_out: np.ndarray, y: np.ndarray, weights: np.ndarray) -> "LogPool":
        """Minimise log loss on held-out probabilities of shape (members, rows, classes).

        Rows where any member gives NaN are skipped.
        """
        from scipy.optimize import minimize

        n_members, _, n_classes = held_out.shape
        usable = ~np.isnan(held_out[:, :, 0]).any(axis=0) & (weights > 0)
        start = np.r_[np.full(n_members, 1 / n_members), np.zeros(n_classes)]
        if not usable.any():
            return cls(start[:n_members], start[n_members:])
        # Classes before rows, since NumPy is slow along a short last axis.
        logs = _logs(np.ascontiguousarray(held_out[:, usable].transpose(0, 2, 1)))
        weights = weights[usable] / weights[usable].mean()
        targets = (y[usable] == np.arange(n_classes)[:, None]) * weights
        # Where a member is almost never wrong, a few rows are rightly decisive.
        evenness = np.clip(
            -_SHRINKAGE_SHARE * np.tensordot(logs, targets, 2).max(), *_SHRINKAGE_RANGE
        )

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            shares, bias = parameters[:n_members], parameters[n_members:]
            probabilities = softmax(np.tensordot(shares, logs, 1) + bias[:, None], axis=0)
            loss = -np.vdot(targets, np.log(probabilities + 1e-300))
            residuals = probabilities * weights - targets
            uneven, excess = shares - shares.mean(), shares.sum() - 1
            pull = np.r_[evenness * uneven + _SCALE_SHRINKAGE * excess, _BIAS_SHRINKAGE * bias]
            gradient = np.r_[np.tensordot(logs, residuals, 2), residuals.sum(axis=1)]
            return loss + pull @ (parameters - start) / 2, gradient + pull

        bounds = [(0, None)] * n_members + [(None, None)] * n_classes
        with one_blas_thread():
            best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[:n_members], best[n_members:])

    def pooled(self, probabilities: np.ndarray) -> np.ndarray:
        """Probabilities of shape (rows, classes), from those of shape (members, rows, classes)."""
        scores = (self.weights[:, None, None] * _logs(probabilities)).sum(axis=0) + self.bias
        return class_probabilities(scores.T, len(self.bias))

    def check_loaded(self) -> None:
        check_array(self.weights, np.float64, (None,), within=(0, 1e6))
        check_array(self.bias, np.float64, (None,), within=(-1e6, 1e6))


def _logs(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
