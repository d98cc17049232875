"""A logistic model on an expansion of the columns, with its settings chosen out of fold."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from leastcost.engine.threads import one_blas_thread, row_blocks
from leastcost.evaluation.folds import Folds
from leastcost.learners.combiners.two_stage import TwoStageLearner
from leastcost.learners.default.fold_models import splits_to_train
from leastcost.learners.default.smooth.bases import Bumps, Hinges, Ramps
from leastcost.learners.default.smooth.inputs import SmoothInputs
from leastcost.learners.default.smooth.network import averaged_networks, fit_networks
from leastcost.learners.default.smooth.ridge import fit_ridge_path
from leastcost.learners.default.smooth.rows import FoldRows
from leastcost.learners.scores import class_probabilities, n_scores
from leastcost.modelfile import check_array, stored
from leastcost.tables.schema import Features

Basis = Ramps | Bumps | Hinges

_MOST_ROWS = 20_000
_ROWS_PER_BLOCK = 1024
_RIDGES = {
    "linear": (100, 20, 4, 0.8, 0.1),
    "additive": (100, 25, 6, 1.5, 0.3),
    "kernel": (3, 0.5, 0.08, 0.01, 0.001),
}


@stored("smooth-model")
class SmoothModel(TwoStageLearner):
    """A linear, additive, kernel or network model. Large tables are sampled."""

    inputs_: SmoothInputs
    basis_: Basis

    def __init__(
        self,
        kind: Literal["linear", "additive", "kernel", "network"] = "additive",
        random_state: Any = None,
    ) -> None:
        self.kind = kind
        self.random_state = random_state

    def _folds(self, y: np.ndarray) -> Folds:
        return Folds.make(y, self._rng())

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        rng, n_classes = self._rng(), len(self.classes_)
        splits, kept = splits_to_train(folds, len(y), 2 if self.kind == "network" else 1)
        rows, sample = FoldRows.sampled(y, weights, n_classes, splits, _MOST_ROWS, rng)
        self.inputs_, matrix = SmoothInputs.fit(features.take(sample))
        with one_blas_thread():
            models = self._train(matrix, rows, kept, rng)
        predictions = [
            self._probabilities(features.take(test), basis, head, np.float32)
            for (_, test), (basis, head) in zip(folds.splits, models, strict=False)
        ]
        return folds.gathered(predictions, (len(y), n_classes))

    def _train(
        self, matrix: np.ndarray, rows: FoldRows, kept: slice, rng: np.random.Generator
    ) -> Sequence[tuple[Basis, np.ndarray]]:
        """Set `basis_` and `coefficients_` from the `kept` folds, and return every fold's own."""
        if self.kind == "network":
            networks = fit_networks(matrix, rows, rng)
            self.basis_, self.coefficients_ = averaged_networks(networks.best[kept])
            return networks.impartial
        metric = None
        if self.kind == "kernel":
            self.basis_ = Bumps.fit(matrix, rng)
            metric = self.basis_.expand(self.basis_.centres.astype(np.float64))
        else:
            n_bent = self.inputs_.n_numeric if self.kind == "additive" else 0
            self.basis_ = Ramps.fit(matrix[:, :n_bent])
        heads = fit_ridge_path(self.basis_.expand(matrix), rows, _RIDGES[self.kind], metric)
        self.coefficients_ = np.mean(heads.best[kept], axis=0)
        return [(self.basis_, head) for head in heads.impartial]

    def _predict_proba(self, features: Features) -> np.ndarray:
        # In float32, BLAS's rounding would let a row's batch show in its probabilities.
        return self._probabilities(features, self.basis_, self.coefficients_, np.float64)

    def _probabilities(
        self, features: Features, basis: Basis, coefficients: np.ndarray, dtype: Any
    ) -> np.ndarray:
        scores, slopes = np.empty((len(coefficients), len(features))), coefficients[:, :-1]
        with one_blas_thread():
            for rows in row_blocks(len(features), _ROWS_PER_BLOCK):
                matrix = self.inputs_.matrix(features.block(rows), dtype)
                scores[:, rows] = slopes.astype(dtype) @ basis.expand(matrix)
        return class_probabilities(scores + coefficients[:, -1:], len(self.classes_))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        self.inputs_.check_against(self.schema_)
        n_terms = self.basis_.check_against(self.inputs_.dense.width)
        n_outputs = n_scores(len(self.classes_))
        check_array(self.coefficients_, np.float64, (n_outputs, n_terms + 1), within=(-1e12, 1e12))
