"""From a model's scores to probabilities. Two classes share one score, the second's log odds."""

import numpy as np


def n_scores(n_classes: int) -> int:
    return 1 if n_classes == 2 else n_classes


def sigmoid(sums: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(sums / 2)) / 2


def softmax(scores: np.ndarray, axis: int = 1) -> np.ndarray:
    """Probabilities from scores, with the classes along `axis`."""
    exponentials = np.exp(scores - scores.max(axis=axis, keepdims=True))
    exponentials /= exponentials.sum(axis=axis, keepdims=True)
    return exponentials


def class_probabilities(scores: np.ndarray, n_classes: int) -> np.ndarray:
    """Probabilities (rows, classes) from scores (classes, rows), or from one row of log-odds."""
    if len(scores) < n_classes:
        scores = np.concatenate([np.zeros_like(scores), scores])
    return np.ascontiguousarray(softmax(np.ascontiguousarray(scores), axis=0).T)
