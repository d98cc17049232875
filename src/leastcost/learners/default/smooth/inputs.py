"""Features as well-behaved numbers: tame tails, no gaps, and one-hot levels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from leastcost.learners.dense import DenseEncoding
from leastcost.modelfile import check_array, stored
from leastcost.tables.schema import Features, Schema

_KNOTS = np.linspace(-3, 3, 25)
_MOST_LEVELS = 40
_FARTHEST = 8.0  # In standard deviations.
_WILD_KURTOSIS = 6.0  # A normal column has 3.


@stored("smooth-inputs")
@dataclass(frozen=True)
class SmoothInputs:
    """Each `warped` feature is mapped from `knots` to normal `scores`, then all are made dense.

    The result stays within its `limits` from training. As with trees, a trend is not carried
    into dates or amounts that were never seen.
    """

    warped: np.ndarray
    knots: np.ndarray
    scores: np.ndarray
    dense: DenseEncoding
    limits: np.ndarray

    @classmethod
    def fit(cls, features: Features) -> tuple["SmoothInputs", np.ndarray]:
        """The recipe, and the float32 matrix of these rows."""
        numeric = np.flatnonzero(features.n_levels == 0)
        warped = np.array([f for f in numeric if _has_wild_tail(features.columns[f])], np.int64)
        maps = np.reshape([_normal_map(features.columns[f]) for f in warped], (-1, 2, len(_KNOTS)))
        knots, scores = maps[:, 0].copy(), maps[:, 1].copy()
        tamed = _warp(features, warped, knots, scores)
        dense = DenseEncoding.fit(tamed, np.ones(len(tamed)), _MOST_LEVELS)
        matrix = dense.matrix(tamed, np.float32).clip(-_FARTHEST, _FARTHEST)
        limits = np.array([matrix.min(axis=0), matrix.max(axis=0)])
        return cls(warped, knots, scores, dense, limits), matrix

    @property
    def n_numeric(self) -> int:
        """How many of the matrix's leading columns are numbers; the rest are indicators."""
        return len(self.dense.numeric)

    def matrix(self, features: Features, dtype: Any) -> np.ndarray:
        """The inputs, of shape (rows, `dense.width`)."""
        matrix = self.dense.matrix(_warp(features, self.warped, self.knots, self.scores), dtype)
        return matrix.clip(*self.limits, out=matrix)

    def check_against(self, schema: Schema) -> None:
        self.dense.check_against(schema)
        check_array(self.limits, np.float32, (2, self.dense.width), within=(-_FARTHEST, _FARTHEST))
        check_array(self.warped, np.int64, (None,), within=(0, len(schema.n_levels) - 1))
        for array in (self.knots, self.scores):
            check_array(array, np.float64, (len(self.warped), len(_KNOTS)))


def _has_wild_tail(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    if not known.any():
        return False
    known = known / np.abs(known).max()
    deviations = known - known.mean()
    return bool(np.mean(np.square(deviations**2)) > _WILD_KURTOSIS * np.mean(deviations**2) ** 2)


def _normal_map(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Quantiles, and the normal score of each. Tied quantiles share their mean score."""
    from scipy.special import ndtr

    known = np.sort(values[~np.isnan(values)])
    knots = known[(ndtr(_KNOTS) * len(known)).astype(np.intp)]
    tie = np.unique(knots, return_inverse=True)[1]
    density = np.exp(-(_KNOTS**2) / 2)
    return knots, (np.bincount(tie, _KNOTS * density) / np.bincount(tie, density))[tie]


def _warp(
    features: Features, warped: np.ndarray, knots: np.ndarray, scores: np.ndarray
) -> Features:
    if not len(warped):
        return features
    columns = features.columns.copy()
    for feature, before, after in zip(warped, knots, scores, strict=True):
        columns[feature] = np.interp(columns[feature], before, after)
    return replace(features, columns=columns)
