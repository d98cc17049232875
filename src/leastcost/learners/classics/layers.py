"""Linear models and networks as plain arrays, and the learners' side of predicting with them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.engine.threads import one_blas_thread, row_blocks
from leastcost.learners.base import Learner, with_weight
from leastcost.learners.classics.counting import parameter_bits
from leastcost.learners.dense import DenseEncoding
from leastcost.learners.scores import class_probabilities, n_scores
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts

_ROWS_AT_ONCE = 4_096  # Few enough for a block's matrices to stay in the processor's cache.


@stored("layers")
@dataclass(frozen=True)
class Layers:
    """Affine maps with a rectifier between each two. Weights have shape (inputs, outputs)."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]

    @classmethod
    def of(cls, weights: list[np.ndarray], biases: list[np.ndarray]) -> "Layers":
        """Copies of what scikit-learn fitted."""
        return cls(*([np.array(a, np.float64, order="C") for a in x] for x in (weights, biases)))

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """The last layer's sums, of shape (rows, outputs)."""
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            matrix = matrix @ weights
            matrix += biases
            matrix.clip(0, np.inf, out=matrix)
        return matrix @ self.weights[-1] + self.biases[-1]

    @property
    def n_parameters(self) -> int:
        return sum(array.size for array in (*self.weights, *self.biases))

    def check_against(self, n_inputs: int, n_outputs: int) -> None:
        check(0 < len(self.weights) == len(self.biases), "a layer is absent")
        for weights, biases in zip(self.weights, self.biases, strict=True):
            check_array(weights, np.float64, (n_inputs, None), within=(-1e100, 1e100))
            n_inputs = weights.shape[1]
            check_array(biases, np.float64, (n_inputs,), within=(-1e100, 1e100))
        check(n_inputs == n_outputs, "a model has other outputs than classes")


class DenseLearner(Learner):
    """A learner that scores the dense matrix. Subclasses fill in `_fit_scorer`.

    A scorer, such as `Layers`, gives a log-probability, up to a constant, for each class in
    `seen_`. For two classes it gives only the log odds of the second.
    """

    seen_: np.ndarray
    n_rows_: int
    encoding_: DenseEncoding

    def _fit_scorer(self, matrix: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        """Fit on positive weights, and on labels that count from 0 with none left out."""
        raise NotImplementedError

    def _check_settings(self) -> None:
        raise NotImplementedError

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._check_settings()
        features, y, weights = with_weight(features, y, weights)
        weights = as_counts(weights)
        seen, y = np.unique(y, return_inverse=True)
        self.seen_, self.n_rows_ = seen.astype(np.int64), len(y)
        self.encoding_ = DenseEncoding.fit(features, weights)
        if len(seen) > 1 and self.encoding_.width:
            with one_blas_thread():
                self.scorer_ = self._fit_scorer(self.encoding_.matrix(features), y, weights)
        else:
            logs = np.log(np.bincount(y, weights))
            biases = np.diff(logs) if len(seen) == 2 else logs
            self.scorer_ = Layers([np.zeros((self.encoding_.width, len(biases)))], [biases])

    def _predict_proba(self, features: Features) -> np.ndarray:
        probabilities = np.zeros((len(features), len(self.classes_)))
        for rows in row_blocks(len(features), _ROWS_AT_ONCE):
            matrix = self.encoding_.matrix(features.block(rows), order="F")
            scores = self.scorer_.scores(matrix)
            probabilities[rows, self.seen_] = class_probabilities(scores.T, len(self.seen_))
        return probabilities

    def description_bits(self) -> float:
        """The bits that state every fitted number."""
        self._require_fitted()
        return parameter_bits(self.scorer_.n_parameters, self.n_rows_)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_array(self.seen_, np.int64, (None,), within=(0, len(self.classes_) - 1))
        check(len(self.seen_) and (np.diff(self.seen_) > 0).all(), "a model has no classes")
        self.encoding_.check_against(self.schema_)
        n_outputs = n_scores(len(self.seen_))
        self.scorer_.check_against(self.encoding_.width, n_outputs)
