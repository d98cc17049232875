"""Fitting a small network to any loss. scikit-learn's networks take no loss but their own."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from leastcost import progress
from leastcost.engine.threads import one_blas_thread
from leastcost.learners.classics.layers import Layers
from leastcost.learners.scores import sigmoid, softmax

# From the last layer's sums (rows, outputs), each row's loss and its gradient.
Loss = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def squared_error(targets: np.ndarray, factors: np.ndarray, scales: np.ndarray) -> Loss:
    """Half the sum of `factors * (targets - scales * sigmoid(sums)) ** 2`."""

    def loss(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        outputs = sigmoid(sums)
        errors = scales * outputs - targets
        weighted = factors * errors
        return (weighted * errors).sum(axis=1) / 2, weighted * scales * outputs * (1 - outputs)

    return loss


def expected_cost(costs: np.ndarray, offsets: np.ndarray, softness: float) -> Loss:
    """The mean of `costs` (rows, actions) when actions are drawn by `softmax(sums + offsets)`.

    The entropy of that draw, times `softness`, is taken off.
    """

    def loss(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = softmax(sums + offsets)
        softened = costs + softness * np.log(shares + 1e-300)
        means = (shares * softened).sum(axis=1, keepdims=True)
        return means[:, 0], shares * (softened - means)

    return loss


class Network:
    """A loss on `matrix` plus a ridge, as a function of all the weights and biases in a row."""

    def __init__(self, matrix: np.ndarray, widths: list[int], loss: Loss) -> None:
        self.matrix, self.loss = matrix, loss
        self.shapes = list(pairwise([matrix.shape[1], *widths]))
        self.size = sum((inputs + 1) * outputs for inputs, outputs in self.shapes)

    def layers(self, parameters: np.ndarray) -> Layers:
        """Views of the parameters."""
        weights, biases = [], []
        for inputs, outputs in self.shapes:
            own, parameters = np.split(parameters, [(inputs + 1) * outputs])
            weights.append(own[outputs:].reshape(inputs, outputs))
            biases.append(own[:outputs])
        return Layers(weights, biases)

    def value_and_gradient(
        self, parameters: np.ndarray, row_weights: np.ndarray, ridge: float
    ) -> tuple[float, np.ndarray]:
        gradient = np.empty(self.size)
        layers, slopes, inputs = self.layers(parameters), self.layers(gradient), [self.matrix]
        for weights, biases in zip(layers.weights[:-1], layers.biases[:-1], strict=True):
            inputs.append(np.maximum(inputs[-1] @ weights + biases, 0))
        losses, errors = self.loss(inputs[-1] @ layers.weights[-1] + layers.biases[-1])
        value, errors = losses @ row_weights, errors * row_weights[:, None]
        for depth, weights in reversed(list(enumerate(layers.weights))):
            value += ridge * (weights**2).sum() / 2
            slopes.weights[depth][:] = inputs[depth].T @ errors + ridge * weights
            slopes.biases[depth][:] = errors.sum(axis=0)
            if depth:
                errors = errors @ weights.T * (inputs[depth] > 0)
        return value, gradient

    def fit(self, row_weights: np.ndarray, ridge: float, max_iterations: int, seed: int) -> Layers:
        from scipy.optimize import minimize

        # The last layer starts at zero, so that the order of the outputs makes no difference.
        start, rng = np.zeros(self.size), np.random.default_rng(seed)
        for weights in self.layers(start).weights[:-1]:
            weights[:] = rng.normal(size=weights.shape) / np.sqrt(max(len(weights), 1))
        with progress.task("Training the network", max_iterations) as advance, one_blas_thread():
            found = minimize(
                self.value_and_gradient,
                start,
                args=(row_weights, ridge),
                jac=True,
                method="L-BFGS-B",
                callback=lambda _: advance(1),
                options={"maxiter": max_iterations, "ftol": 1e-6},
            )
        layers = self.layers(found.x)
        return Layers.of(layers.weights, layers.biases)
