"""Combining members' probabilities, which calibrates them in the same step."""

from dataclasses import dataclass

import numpy as np

from leastcost.modelfile import check_array, stored

# Keeps a member that is certain and wrong from outweighing all the others.
_LEAST_PROBABILITY = 1e-6
# The pull toward equal weights and no bias, in units of one row's log loss.
_WEIGHT_SHRINKAGE = 4.0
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
        logs, y, weights = _logs(held_out[:, usable]), y[usable], weights[usable]
        weights = weights / weights.mean()
        rows = np.arange(len(y))

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            shares, bias = parameters[:n_members], parameters[n_members:]
            residuals = softmax(np.tensordot(shares, logs, 1) + bias)
            loss = -weights @ np.log(residuals[rows, y] + 1e-300)
            residuals[rows, y] -= 1
            residuals *= weights[:, None]
            pull = np.r_[
                _WEIGHT_SHRINKAGE * (shares - shares.mean())
                + _SCALE_SHRINKAGE * (shares.sum() - 1),
                _BIAS_SHRINKAGE * bias,
            ]
            gradient = np.r_[np.tensordot(logs, residuals, 2), residuals.sum(axis=0)]
            return loss + pull @ (parameters - start) / 2, gradient + pull

        bounds = [(0, None)] * n_members + [(None, None)] * n_classes
        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[:n_members], best[n_members:])

    def pooled(self, probabilities: np.ndarray) -> np.ndarray:
        """Probabilities of shape (rows, classes), from those of shape (members, rows, classes)."""
        return softmax(np.tensordot(self.weights, _logs(probabilities), 1) + self.bias)

    def check_loaded(self) -> None:
        check_array(self.weights, np.float64, (None,), within=(0, 1e6))
        check_array(self.bias, np.float64, (None,), within=(-1e6, 1e6))


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores of shape (rows, classes)."""
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def _logs(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
