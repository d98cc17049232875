"""Features as a matrix with no gaps, for linear models, kernel machines and networks."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from leastcost.learners.cuts import heaviest_levels
from leastcost.modelfile import check_array, stored
from leastcost.tables.schema import Features, Schema

MOST_LEVELS = 100
_THIN = 0.15  # The share of cells that are not zero.
# In standard deviations. Keeps a wild value at scoring time from overflowing float32.
_FARTHEST = 1e9
_LARGEST = float(np.finfo(np.float64).max)


@stored("dense-encoding")
@dataclass(frozen=True)
class DenseEncoding:
    """Three blocks of columns: standardised numbers, one-hot levels, and gap indicators.

    A numeric gap becomes the mean. A category's gaps and its rarest levels are all zeros.
    `numeric` and `gapped` hold positions of features; `levels` holds (feature, level) pairs.
    """

    numeric: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    levels: np.ndarray
    gapped: np.ndarray

    @classmethod
    def fit(
        cls, features: Features, weights: np.ndarray, most_levels: int = MOST_LEVELS
    ) -> "DenseEncoding":
        """Each category gets a column for each of its `most_levels` heaviest levels."""
        numeric = np.flatnonzero(features.n_levels == 0)
        moments = [mean_and_deviation(features.columns[feature], weights) for feature in numeric]
        means, deviations = np.reshape(moments, (-1, 2)).T.copy()
        levels = [
            (feature, level)
            for feature in np.flatnonzero(features.n_levels)
            for level in np.sort(heaviest_levels(features.columns[feature], weights, most_levels))
        ]
        return cls(
            numeric=numeric,
            means=means,
            scales=np.where(deviations > 0, deviations, 1.0),
            levels=np.array(levels, dtype=np.int64).reshape(-1, 2),
            gapped=np.flatnonzero((np.isnan(features.columns) & (weights > 0)).any(axis=1)),
        )

    @property
    def width(self) -> int:
        return len(self.numeric) + len(self.levels) + len(self.gapped)

    def matrix(
        self,
        features: Features,
        dtype: Any = np.float64,
        *,
        standardise: bool = True,
        order: Literal["C", "F"] = "C",
    ) -> np.ndarray:
        """An array of shape (rows, `width`). Fortran order is the quicker to make."""
        numbers = features.columns[self.numeric].T
        np.copyto(numbers, self.means, where=np.isnan(numbers))
        if standardise:
            with np.errstate(over="ignore"):
                numbers -= self.means
                numbers /= self.scales
            np.clip(numbers, -_FARTHEST, _FARTHEST, out=numbers)
        indicators = np.empty((self.width - len(self.numeric), len(features)), dtype=bool)
        for indicator, (feature, level) in zip(indicators, self.levels, strict=False):
            np.equal(features.columns[feature], level, out=indicator)
        np.isnan(features.columns[self.gapped], out=indicators[len(self.levels) :])
        matrix = np.empty((len(features), self.width), dtype, order)
        return np.concatenate([numbers, indicators.T], axis=1, out=matrix)

    def names(self, schema: Schema) -> list[str]:
        """What each column of the matrix holds."""
        names, types = schema.feature_names, schema.feature_types
        return [
            *(names[feature] for feature in self.numeric),
            *(f"{names[f]} = {types[f].levels[level]}" for f, level in self.levels),
            *(f"{names[feature]} is missing" for feature in self.gapped),
        ]

    def check_against(self, schema: Schema) -> None:
        """For the owner of a loaded encoding to call, since only it knows the columns."""
        features = (0, len(schema.n_levels) - 1)
        check_array(self.numeric, np.int64, (None,), within=features)
        check_array(self.gapped, np.int64, (None,), within=features)
        check_array(self.levels, np.int64, (None, 2))
        check_array(self.levels[:, 0], np.int64, (None,), within=features)
        check_array(self.means, np.float64, self.numeric.shape, within=(-_LARGEST, _LARGEST))
        check_array(self.scales, np.float64, self.numeric.shape, within=(5e-324, _LARGEST))


def sparse_if_thin(matrix: np.ndarray) -> Any:
    """The matrix as scikit-learn's solvers take it quickest, which is sparse for many levels."""
    from scipy.sparse import csr_array

    sample = matrix[:: len(matrix) // 100 + 1]
    return csr_array(matrix) if np.count_nonzero(sample) < _THIN * sample.size else matrix


def mean_and_deviation(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The weighted mean and population deviation of the known values, or zeros without any."""
    known = ~np.isnan(values) & (weights > 0)
    if not known.all():
        values, weights = values[known], weights[known]
    if not len(values):
        return 0.0, 0.0
    low, high = values.min(), values.max()
    if low == high:
        return low, 0.0
    size = max(-low, high)  # Squares of the raw values could overflow.
    values, shares = values / size, weights / weights.sum()
    mean = shares @ values
    return mean * size, np.sqrt(shares @ (values - mean) ** 2) * size
