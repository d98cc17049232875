"""A support vector machine, whose margins are calibrated out of fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.engine.threads import row_blocks
from leastcost.errors import InputError, require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.classics.layers import DenseLearner, Layers
from leastcost.learners.combiners.calibration import Calibrated
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features

# The radial kernel's time grows faster than the square of the rows, in one unbroken call.
MOST_KERNEL_ROWS = 50_000
_CELLS_AT_ONCE = 1_000_000
# Log odds per unit of margin, before calibration: a row on the margin is right 19 times in 20.
_SHARPNESS = 3.0


@stored("support-vectors")
@dataclass(frozen=True)
class SupportVectors:
    """A radial-kernel machine for each pair of classes, laid out as LIBSVM does.

    Class k's vectors lie from `starts[k]` to `starts[k + 1]`. `coefficients` has a column for each
    other class, in order. `intercepts[i, j]` belongs to the margin of class i over class j.
    """

    gamma: float
    vectors: np.ndarray
    starts: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def of(cls, fitted: Any) -> "SupportVectors":
        """The arrays of a fitted `sklearn.svm.SVC`, signed toward each vector's own class."""
        n_classes = len(fitted.classes_)
        intercepts = np.zeros((n_classes, n_classes))
        # scikit-learn's margin favours the first class of a pair, unless there is only one pair.
        intercepts[np.triu_indices(n_classes, 1)] = fitted.intercept_ * (
            -1 if n_classes == 2 else 1
        )
        return cls(
            float(fitted.gamma),
            fitted.support_vectors_,
            np.cumsum([0, *fitted.n_support_], dtype=np.int64),
            np.abs(fitted.dual_coef_.T, order="C"),
            intercepts - intercepts.T,
        )

    def margins(self, matrix: np.ndarray) -> np.ndarray:
        """The margin of each class over each other, of shape (rows, classes, classes)."""
        from sklearn.metrics.pairwise import rbf_kernel

        similarities = rbf_kernel(matrix, self.vectors, self.gamma)
        n_classes = len(self.intercepts)
        support = np.zeros((len(matrix), n_classes, n_classes))
        for k in range(n_classes):
            own = slice(self.starts[k], self.starts[k + 1])
            support[:, k, np.arange(n_classes) != k] = similarities[:, own] @ self.coefficients[own]
        return support - support.transpose(0, 2, 1) + self.intercepts

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """Read each margin as the log odds within its pair: then 1/p[i] = sum of p[j]/p[i]."""
        size = max(1, _CELLS_AT_ONCE // max(len(self.vectors), self.intercepts.size))
        blocks = (self.margins(matrix[rows]) for rows in row_blocks(len(matrix), size))
        logs = np.vstack([-np.logaddexp.reduce(-_SHARPNESS * block, axis=2) for block in blocks])
        return np.diff(logs) if len(self.intercepts) == 2 else logs

    @property
    def n_parameters(self) -> int:
        return self.vectors.size + self.coefficients.size

    def check_against(self, n_inputs: int, n_outputs: int) -> None:
        n_classes, finite = max(n_outputs, 2), (-1e100, 1e100)
        check(isinstance(self.gamma, float) and 0 < self.gamma < np.inf, "a kernel has no width")
        check_array(self.vectors, np.float64, (None, n_inputs), within=finite)
        check_array(self.starts, np.int64, (n_classes + 1,), within=(0, len(self.vectors)))
        check_array(
            self.coefficients, np.float64, (len(self.vectors), n_classes - 1), within=finite
        )
        check_array(self.intercepts, np.float64, (n_classes, n_classes), within=finite)


@stored("support-vector-margins")
class Margins(DenseLearner):
    """The machine itself. Its output ranks rows, but is no probability until it is calibrated."""

    def __init__(self, kernel: str, C: float, gamma: float | None, n_jobs: int | None) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.n_jobs = n_jobs

    def _check_settings(self) -> None:
        require_choice("kernel", self.kernel, ("rbf", "linear"))
        require_number("C", self.C, 1e-9, 1e9)
        if self.gamma is not None:
            require_number("gamma", self.gamma, 1e-12, 1e12)

    def _fit_scorer(self, matrix: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        from sklearn.svm import SVC, LinearSVC

        if self.kernel == "linear":
            linear = LinearSVC(C=self.C, dual=False, random_state=0).fit(matrix, y, weights)
            return Layers.of([_SHARPNESS * linear.coef_.T], [_SHARPNESS * linear.intercept_])
        centred = matrix - np.average(matrix, axis=0, weights=weights)
        spread = np.average(np.einsum("ij,ij->i", centred, centred), weights=weights)
        gamma = self.gamma or (1 / spread if spread > 1e-12 else 1.0)
        return SupportVectors.of(SVC(C=self.C, gamma=gamma, random_state=0).fit(matrix, y, weights))


@stored("support-vector-machine")
class SupportVectorMachine(Calibrated):
    """A support vector machine on standardised columns, with margins calibrated out of fold.

    `kernel` is "rbf", for up to 50,000 rows, or "linear". `C` is the price of a violated margin.
    `gamma` narrows the radial kernel, and defaults to 1 over the inputs' total variance.
    scikit-learn fits the machine, once on each of `n_folds` folds and once on all rows.
    """

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        C: float = 1.0,
        gamma: float | None = None,
        n_folds: int = 5,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.n_folds = n_folds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _scorer(self) -> Margins:
        return Margins(self.kernel, self.C, self.gamma, self.n_jobs)

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        if self.kernel == "rbf" and (n_rows := np.count_nonzero(weights)) > MOST_KERNEL_ROWS:
            raise InputError(
                f"The table has {n_rows:,} rows, and the radial kernel takes at most "
                f"{MOST_KERNEL_ROWS:,}. Use kernel='linear' (svm:kernel=linear), or a sample."
            )
        return super()._fit_held_out(features, y, weights, folds)
