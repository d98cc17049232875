"""The losses that boosting can minimise. Scores and targets are float32 (outputs, rows)."""

import numpy as np
from numba import float32

from leastcost.engine.jit import vector_helper

SQUARED = 0  # The target is a number.
LOGISTIC = 1  # The target is 0 or 1, and the score is its log-odds.
SOFTMAX = 2  # The targets indicate the class, and the scores are log-probabilities.
EXPECTED_COST = 3  # The targets are each action's cost, and the softmax is a soft decision.
SOFTENED_COST = 4  # The same less the decision's entropy, which keeps every action in play.


@vector_helper
def fill_derivatives(
    loss: int,
    scores: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    gradients: np.ndarray,
    curvatures: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Write the weighted first and second derivatives of each row's loss. `spare` is scratch."""
    n_outputs, n_rows = scores.shape
    one = float32(1)
    if loss == SQUARED:
        for row in range(n_rows):
            gradients[0, row] = (scores[0, row] - targets[0, row]) * weights[row]
            curvatures[0, row] = weights[row]
        return
    if loss == LOGISTIC:
        for row in range(n_rows):
            p = one / (one + _exp(-scores[0, row]))
            gradients[0, row] = (p - targets[0, row]) * weights[row]
            curvatures[0, row] = p * (one - p) * weights[row]
        return

    shares = curvatures
    _fill_softmax(scores, shares, spare)
    if loss == SOFTMAX:
        for output in range(n_outputs):
            for row in range(n_rows):
                p = shares[output, row]
                gradients[output, row] = (p - targets[output, row]) * weights[row]
                curvatures[output, row] = p * (one - p) * weights[row]
        return

    # The entropy adds log(share) to each cost, and the scores differ from those by a constant.
    softness = float32(loss == SOFTENED_COST)
    for row in range(n_rows):
        spare[row] = 0
    for output in range(n_outputs):
        for row in range(n_rows):
            gradients[output, row] = targets[output, row] + softness * scores[output, row]
            spare[row] += shares[output, row] * gradients[output, row]
    for output in range(n_outputs):
        for row in range(n_rows):
            share = shares[output, row]
            gradient = share * (gradients[output, row] - spare[row])
            # The true curvature changes sign and vanishes at even odds; this bounds its size.
            curvatures[output, row] = (abs(gradient) + softness * share * (one - share)) * weights[
                row
            ]
            gradients[output, row] = gradient * weights[row]


@vector_helper
def _fill_softmax(scores: np.ndarray, shares: np.ndarray, spare: np.ndarray) -> None:
    n_outputs, n_rows = scores.shape
    for row in range(n_rows):
        spare[row] = 0
    for output in range(n_outputs):
        for row in range(n_rows):
            shares[output, row] = _exp(scores[output, row])
            spare[row] += shares[output, row]
    for output in range(n_outputs):
        for row in range(n_rows):
            shares[output, row] /= spare[row]


@vector_helper
def _exp(x: float) -> float:
    """exp(x) to four digits, for x clipped to +-32. Unlike libm's, it runs in SIMD lanes."""
    limit = float32(32)
    small = (limit if x > limit else -limit if x < -limit else x) * float32(1 / 64)
    value = float32(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        value = value * small + float32(coefficient)
    for _ in range(6):
        value *= value
    return value
