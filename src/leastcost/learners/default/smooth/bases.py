"""Ways to expand a (rows, columns) matrix into the (terms, rows) on which a model is linear."""

from dataclasses import dataclass

import numpy as np

from leastcost.modelfile import check_array, stored

_RAMPS_PER_COLUMN = 8
_MOST_RAMPS = 480
_BUMPS = 256


@stored("ramps")
@dataclass(frozen=True)
class Ramps:
    """The columns, and ramps that rise from 0 to 1 between neighbouring quantiles of some.

    A ridge on the ramps bends each column's effect only where the rows call for it.
    """

    columns: np.ndarray
    starts: np.ndarray
    slopes: np.ndarray

    @classmethod
    def fit(cls, numbers: np.ndarray) -> "Ramps":
        """Ramps for `numbers`, the leading columns of the matrices to come."""
        n_ramps = min(_RAMPS_PER_COLUMN, _MOST_RAMPS // max(numbers.shape[1], 1))
        even = np.linspace(0.02, 0.98, n_ramps + 1)
        shares = 0.3 * even + 0.7 * np.sin(even * np.pi / 2) ** 2
        knots = np.sort(numbers.T, axis=1)[:, np.rint(shares * (len(numbers) - 1)).astype(np.intp)]
        widths = np.diff(knots, axis=1)
        rises = widths > 1e-6
        bends = rises & (rises.sum(axis=1, keepdims=True) > 1)
        return cls(np.nonzero(bends)[0].copy(), knots[:, :-1][bends], 1 / widths[bends])

    def expand(self, matrix: np.ndarray) -> np.ndarray:
        terms = np.empty((matrix.shape[1] + len(self.columns), len(matrix)), matrix.dtype)
        terms[: matrix.shape[1]] = matrix.T
        ramps = np.subtract(terms[self.columns], self.starts[:, None], out=terms[matrix.shape[1] :])
        ramps *= self.slopes[:, None]
        ramps.clip(0, 1, out=ramps)
        return terms

    def check_against(self, n_columns: int) -> int:
        """Verify a loaded basis, and count its terms."""
        check_array(self.columns, np.int64, (None,), within=(0, n_columns - 1))
        for array in (self.starts, self.slopes):
            check_array(array, np.float32, self.columns.shape, within=(-1e9, 1e9))
        return n_columns + len(self.columns)


@stored("bumps")
@dataclass(frozen=True)
class Bumps:
    """A Gaussian kernel between each row and some training rows: the Nyström approximation."""

    centres: np.ndarray
    sharpness: np.ndarray

    @classmethod
    def fit(cls, matrix: np.ndarray, rng: np.random.Generator) -> "Bumps":
        # Jittered, so that a model file does not hold anyone's row as it was.
        centres = matrix[rng.choice(len(matrix), min(len(matrix), _BUMPS), replace=False)]
        centres = centres + 0.3 * matrix.std(axis=0) * rng.standard_normal(
            centres.shape, np.float32
        )
        return cls(centres, 0.5 / np.maximum(matrix.var(axis=0).sum(keepdims=True), 1e-6))

    def expand(self, matrix: np.ndarray) -> np.ndarray:
        closeness = 2 * self.centres.astype(matrix.dtype) @ matrix.T
        closeness -= np.einsum("rc,rc->r", matrix, matrix)
        closeness -= np.einsum("bc,bc->b", self.centres, self.centres)[:, None]
        closeness *= self.sharpness
        return np.exp(closeness.clip(-30, 0, out=closeness), out=closeness)

    def check_against(self, n_columns: int) -> int:
        check_array(self.centres, np.float32, (None, n_columns), within=(-1e9, 1e9))
        check_array(self.sharpness, np.float32, (1,), within=(0, 1e9))
        return len(self.centres)


@stored("hinges")
@dataclass(frozen=True)
class Hinges:
    """The hidden units of a network. The last column of `weights` holds their biases."""

    weights: np.ndarray

    def expand(self, matrix: np.ndarray) -> np.ndarray:
        units = self.weights[:, :-1].astype(matrix.dtype) @ matrix.T
        units += self.weights[:, -1:]
        return np.maximum(units, 0, out=units)

    def check_against(self, n_columns: int) -> int:
        check_array(self.weights, np.float32, (None, n_columns + 1), within=(-1e9, 1e9))
        return len(self.weights)
