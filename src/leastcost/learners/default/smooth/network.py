"""A network with one hidden layer for each fold, trained side by side and stopped together.

Each input passes through a gate with an L1 penalty, which shuts out columns of noise.
"""

from typing import NamedTuple

import numpy as np

from leastcost import deadline
from leastcost.learners.default.fold_models import Choice
from leastcost.learners.default.smooth.bases import Hinges
from leastcost.learners.default.smooth.rows import FoldRows

Network = tuple[Hinges, np.ndarray]  # with coefficients (outputs, units + 1), ending in the bias

_UNITS = 40
_RATE = 0.03
_WEIGHT_DECAY = 0.05
_GATE_PENALTY = 30.0
_MOST_STEPS = 2000
_PATIENCE = 4
_ROWS_TO_STOP_ON = 4000


class _Layers(NamedTuple):
    """Views of one flat array, which the optimiser updates as a whole."""

    flat: np.ndarray
    hidden: np.ndarray  # (folds, units, columns)
    output: np.ndarray  # (folds, outputs, units)
    gates: np.ndarray  # (folds, 1, columns)
    hidden_bias: np.ndarray  # (folds, units, 1)
    output_bias: np.ndarray  # (folds, outputs, 1)

    @classmethod
    def zeros(cls, n_folds: int, n_columns: int, n_outputs: int) -> "_Layers":
        shapes = [
            (_UNITS, n_columns),
            (n_outputs, _UNITS),
            (1, n_columns),
            (_UNITS, 1),
            (n_outputs, 1),
        ]
        ends = np.cumsum([n_folds * height * width for height, width in shapes])
        flat = np.zeros(ends[-1], np.float32)
        parts = zip(np.split(flat, ends[:-1]), shapes, strict=True)
        return cls._make([flat, *(part.reshape(n_folds, *shape) for part, shape in parts)])

    def forward(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hidden units' values and the scores."""
        units = (self.hidden * self.gates) @ matrix.T
        units += self.hidden_bias
        np.maximum(units, 0, out=units)
        return units, self.output @ units + self.output_bias

    def networks(self) -> list[Network]:
        hinges = np.concatenate([self.hidden * self.gates, self.hidden_bias], axis=2)
        heads = np.concatenate([self.output, self.output_bias], axis=2)
        return list(zip(map(Hinges, hinges), heads, strict=True))


def fit_networks(matrix: np.ndarray, rows: FoldRows, rng: np.random.Generator) -> Choice[Network]:
    """Train by minibatches until the held-out loss stops falling."""
    n_rows, n_columns = matrix.shape
    sizes = len(rows.train), n_columns, len(rows.targets)
    layers, gradient, averaged = (_Layers.zeros(*sizes) for _ in range(3))
    layers.hidden[:] = rng.normal(size=layers.hidden.shape) / np.sqrt(max(n_columns, 1))
    layers.gates[:], layers.output_bias[:, :, 0] = 1, rows.prior_scores()
    averaged.flat[:] = layers.flat
    watched = rng.permutation(n_rows)[:_ROWS_TO_STOP_ON]
    watched_matrix, watched_rows = matrix[watched], rows.take(watched)

    def judged() -> tuple[np.ndarray, list[Network]]:
        probabilities = rows.probabilities(averaged.forward(watched_matrix)[1])
        return watched_rows.log_loss(probabilities, watched_rows.test), averaged.networks()

    batch_size = min(max(n_rows // 16, 64), 256, n_rows)
    steps_per_look = min(max(n_rows // batch_size, 8), 50)
    choice, optimiser, looks_without_gain, queue = Choice(*judged()), _Adam(layers), 0, np.arange(0)
    for step in range(1, _MOST_STEPS + 1):
        queue = queue if len(queue) >= batch_size else rng.permutation(n_rows)
        batch, queue = queue[:batch_size], queue[batch_size:]
        _backpropagate(layers, matrix[batch], rows.take(batch), gradient)
        gradient.gates[:] += _GATE_PENALTY / n_rows * np.sign(layers.gates)
        optimiser.step(gradient.flat)
        # Averaging recent weights does the work of a decaying rate, whenever training stops.
        averaged.flat[:] += min(6 / step, 1) * (layers.flat - averaged.flat)
        if step % steps_per_look == 0:
            to_beat = 0.996 * choice.least_loss
            choice.offer(*judged())
            looks_without_gain = 0 if choice.least_loss < to_beat else looks_without_gain + 1
            if looks_without_gain == _PATIENCE or deadline.has_passed():
                break
    return choice


def averaged_networks(networks: list[Network]) -> Network:
    """One wide network whose scores are the mean of these networks' scores."""
    hinges = Hinges(np.concatenate([hinges.weights for hinges, _ in networks]))
    heads = np.array([head for _, head in networks], np.float64) / len(networks)
    return hinges, np.hstack([*heads[:, :, :-1], heads[:, :, -1:].sum(axis=0)])


def _backpropagate(layers: _Layers, matrix: np.ndarray, rows: FoldRows, gradient: _Layers) -> None:
    """Write the gradient of the batch's mean log loss."""
    units, scores = layers.forward(matrix)
    errors = (rows.probabilities(scores) - rows.targets) * (rows.train[:, None] / len(matrix))
    np.matmul(errors, units.mT, out=gradient.output)
    errors.sum(axis=2, keepdims=True, out=gradient.output_bias)
    # NumPy's matmul is slow when the inner dimension is 1.
    errors = layers.output.mT * errors if rows.is_binary else layers.output.mT @ errors
    errors *= units > 0
    errors.sum(axis=2, keepdims=True, out=gradient.hidden_bias)
    ungated = errors @ matrix
    np.multiply(ungated, layers.gates, out=gradient.hidden)
    (ungated * layers.hidden).sum(axis=1, keepdims=True, out=gradient.gates)


class _Adam:
    """Adam, with weight decay on the two weight matrices."""

    def __init__(self, layers: _Layers) -> None:
        self.values, self.steps = layers.flat, 0
        self.decayed = layers.flat[: layers.hidden.size + layers.output.size]
        self.mean, self.square = np.zeros_like(layers.flat), np.zeros_like(layers.flat)

    def step(self, gradient: np.ndarray) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient * gradient - self.square)
        self.decayed *= 1 - _RATE * _WEIGHT_DECAY
        rate = _RATE * (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.values -= rate * self.mean / (np.sqrt(self.square) + 1e-6)
