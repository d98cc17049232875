"""The training rows of every fold at once. Scores are float32 (folds, outputs, rows)."""

from typing import NamedTuple

import numpy as np

from leastcost.evaluation.folds import Split
from leastcost.learners.scores import sigmoid, softmax


class FoldRows(NamedTuple):
    """Targets as (outputs, rows), and each fold's weights as (folds, rows), zero outside it.

    Two classes have one output, the log-odds of the second.
    """

    targets: np.ndarray
    train: np.ndarray
    test: np.ndarray

    @classmethod
    def sampled(
        cls,
        y: np.ndarray,
        weights: np.ndarray,
        n_classes: int,
        splits: list[Split],
        most_rows: int,
        rng: np.random.Generator,
    ) -> tuple["FoldRows", np.ndarray]:
        """About `most_rows` rows at most, and their positions. Frequent classes are thinned."""
        counts = np.bincount(y[weights > 0], minlength=n_classes)
        ordered = np.sort(counts)
        quota = np.max((most_rows - (ordered.cumsum() - ordered)) / np.arange(n_classes, 0, -1))
        chance = np.minimum(quota / np.maximum(counts, 1), 1)[y]
        sample = np.flatnonzero((rng.random(len(y)) < chance) & (weights > 0))
        restored = weights[sample] / chance[sample]
        inside = np.zeros((2, len(splits), len(y)), dtype=bool)
        for fold, (train, test) in enumerate(splits):
            inside[0, fold, train] = inside[1, fold, test] = True
        train, test = (inside.take(sample, axis=2) * restored / restored.mean()).astype(np.float32)
        outputs = np.arange(n_classes == 2, n_classes)
        return cls((y[sample] == outputs[:, None]).astype(np.float32), train, test), sample

    def take(self, rows: np.ndarray) -> "FoldRows":
        return FoldRows._make(array.take(rows, axis=1) for array in self)

    def prior_scores(self) -> np.ndarray:
        """Each fold's best constant scores, as (folds, outputs)."""
        counts = self.train @ self.targets.T + 0.1
        others = self.train.sum(axis=1, keepdims=True) + 0.2 - (counts if self.is_binary else 0)
        return np.log(counts / np.maximum(others, 0.1))

    @property
    def is_binary(self) -> bool:
        return len(self.targets) == 1

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return sigmoid(scores) if self.is_binary else softmax(scores, axis=1)

    def log_loss(self, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each fold's weighted sum over its rows."""
        if self.is_binary:
            right = 1 - np.abs(probabilities[:, 0] - self.targets[0])
        else:
            right = np.einsum("for,or->fr", probabilities, self.targets)
        return -(np.log(right + 1e-7) * weights).sum(axis=1, dtype=np.float64)
