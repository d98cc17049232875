"""Ridge logistic regression for every fold at once, with the ridge chosen out of fold.

One matrix product serves all the folds, and in whitened coordinates L-BFGS needs few steps.
Fitting scikit-learn's model for each fold and each ridge would cost more than all the trees.
"""

from collections.abc import Sequence

import numpy as np

from leastcost import deadline
from leastcost.learners.default.fold_models import Choice
from leastcost.learners.default.smooth.rows import FoldRows

_MOST_TERMS_TO_ROTATE = 800
_ROWS_FOR_CURVATURE = 4000
_OPTIONS = {"maxiter": 15, "maxcor": 5, "ftol": 2e-5}


def fit_ridge_path(
    terms: np.ndarray, rows: FoldRows, ridges: Sequence[float], metric: np.ndarray | None = None
) -> Choice[np.ndarray]:
    """Each fold's coefficients (outputs, terms + 1), ending in the intercept.

    `terms` is (terms, rows). `ridges` are tried from the strongest down, while the held-out loss
    falls. The penalty is the coefficients' squared length, under `metric` if there is one.
    """
    means = terms.mean(axis=1, keepdims=True)
    spread, axes = _principal_axes(terms - means, metric)
    design = np.ones((len(terms) + 1, terms.shape[1]), np.float32)
    design[:-1] = terms - means if axes is None else axes.T.astype(np.float32) @ (terms - means)

    def judged(coefficients: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, list]:
        slopes = coefficients[:, :, :-1] if axes is None else coefficients[:, :, :-1] @ axes.T
        heads = np.concatenate([slopes, coefficients[:, :, -1:] - slopes @ means], axis=2)
        return rows.log_loss(probabilities, rows.test), list(heads)

    coefficients = np.zeros((len(rows.train), len(rows.targets), len(design)))
    coefficients[:, :, -1] = rows.prior_scores()
    probabilities = _probabilities(coefficients, design, rows)
    choice = Choice(*judged(coefficients, probabilities))
    for ridge in ridges:
        penalty = np.r_[np.full(len(terms), ridge), 1e-3]
        mass = np.einsum("for,fr->o", probabilities * (1 - probabilities) + 1e-4, rows.train)
        curvature = mass[:, None] / len(rows.train) * np.r_[spread, 1] + penalty
        coefficients = _minimised(coefficients, design, rows, penalty, 1 / np.sqrt(curvature))
        probabilities = _probabilities(coefficients, design, rows)
        losses, heads = judged(coefficients, probabilities)
        choice.offer(losses, heads)
        if losses.sum() > choice.least_loss or deadline.has_passed():
            break
    return choice


def _principal_axes(
    centred: np.ndarray, metric: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The variance along each axis, and the axes, or None where rotating would cost too much."""
    from scipy.linalg import eigh

    if not 0 < len(centred) <= _MOST_TERMS_TO_ROTATE:
        return np.mean(centred**2, axis=1), None
    some = centred[:, :: centred.shape[1] // _ROWS_FOR_CURVATURE + 1].astype(np.float64)
    if metric is not None:
        metric = metric.astype(np.float64) + 1e-4 * np.eye(len(metric))
    spread, axes = eigh(some @ some.T / some.shape[1], metric)
    return np.maximum(spread, 0), axes


def _probabilities(coefficients: np.ndarray, design: np.ndarray, rows: FoldRows) -> np.ndarray:
    scores = coefficients.reshape(-1, len(design)).astype(np.float32) @ design
    return rows.probabilities(scores.reshape(*coefficients.shape[:2], -1))


def _minimised(
    start: np.ndarray, design: np.ndarray, rows: FoldRows, penalty: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    from scipy.optimize import minimize

    def loss_and_gradient(whitened: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = whitened.reshape(start.shape) * scale
        probabilities, pull = _probabilities(coefficients, design, rows), penalty * coefficients
        residuals = (probabilities - rows.targets) * rows.train[:, None]
        gradient = (residuals.reshape(-1, design.shape[1]) @ design.T).reshape(start.shape) + pull
        loss = rows.log_loss(probabilities, rows.train).sum() + np.sum(pull * coefficients) / 2
        return loss, (gradient * scale).ravel()

    whitened = (start / scale).ravel()
    result = minimize(loss_and_gradient, whitened, jac=True, method="L-BFGS-B", options=_OPTIONS)
    return result.x.reshape(start.shape) * scale
