"""1R (Holte, 1993): the best rule that reads a single column."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sklearn.utils import Tags

from leastcost.engine.one_r import interval_starts
from leastcost.errors import require_number
from leastcost.learners.base import Learner
from leastcost.learners.classics.counting import (
    class_counts,
    interval_codes,
    level_codes,
    parameter_bits,
)
from leastcost.learners.cuts import midpoints
from leastcost.learners.trees.outline import Line, Outline, threshold_words
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts

# Sums of fractional weights differ by rounding, which must not break a tie between columns.
_TIE = 1 - 1e-12


class _Rule(NamedTuple):
    feature: int
    cuts: np.ndarray
    counts: np.ndarray

    @property
    def correct(self) -> float:
        return self.counts.max(axis=1).sum()


@stored("one-r")
class OneR(Learner):
    """The rule on one column that makes the fewest errors on the training rows.

    Numbers are cut into intervals, each with a majority of at least `min_bucket` rows.
    A gap is a value of its own. Probabilities are the class shares of the row's branch, or of
    all rows where that branch had none.

    `feature_` is the position of the chosen feature, and `cuts_` holds its thresholds.
    `counts_` has a row of class weights for each level or interval, and a last one for gaps.
    """

    feature_: int
    cuts_: np.ndarray
    counts_: np.ndarray

    def __init__(self, min_bucket: float = 6) -> None:
        self.min_bucket = min_bucket

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        require_number("min_bucket", self.min_bucket, 1e-9)
        rows = np.flatnonzero(weights)
        y, weights = y[rows], as_counts(weights[rows])
        informative = [f for f, v in enumerate(features.columns) if not np.isnan(v[rows]).all()]
        best = None
        for feature in informative or [0]:
            values, n_levels = features.columns[feature, rows], features.n_levels[feature]
            cuts = np.empty(0) if n_levels else self._cuts(values, y, weights)
            branches = _branches(values, n_levels, cuts)
            n_branches = (n_levels or len(cuts) + 1) + 1
            counts = class_counts(branches, n_branches, y, weights, len(self.classes_))
            rule = _Rule(feature, cuts, counts)
            if best is None or rule.correct * _TIE > best.correct:
                best = rule
        assert best is not None
        self.feature_, self.cuts_, self.counts_ = best

    def _cuts(self, values: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        order = np.flatnonzero(~np.isnan(values))
        if not len(order):
            return np.empty(0)
        order = order[np.argsort(values[order])]
        values, y, weights = values[order], self._tie_ranks[y[order]], weights[order]
        n_classes = len(self.classes_)
        starts, scratch = np.empty(len(values), dtype=np.intp), np.zeros((2, n_classes))
        n_starts = interval_starts(values, y, weights, float(self.min_bucket), scratch, starts)
        starts = starts[:n_starts]
        intervals = np.repeat(np.arange(n_starts), np.diff(starts, append=len(values)))
        majorities = class_counts(intervals, n_starts, y, weights, n_classes).argmax(axis=1)
        changes = starts[1:][majorities[1:] != majorities[:-1]]
        return midpoints(values[changes - 1], values[changes])

    def _shares(self) -> np.ndarray:
        seen = self.counts_.any(axis=1, keepdims=True)
        counts = np.where(seen, self.counts_, self.counts_.sum(axis=0))
        return counts / counts.sum(axis=1, keepdims=True)

    def _predict_proba(self, features: Features) -> np.ndarray:
        values, n_levels = features.columns[self.feature_], features.n_levels[self.feature_]
        return self._shares()[_branches(values, n_levels, self.cuts_)]

    def outline(self) -> Outline:
        """The rule as a tree of depth one, for printing and drawing."""
        self._require_fitted()
        branches = zip(self._conditions(), self.counts_, self._shares(), strict=True)
        lines = [Line(1, condition, counts, shares) for condition, counts, shares in branches]
        had_gaps = self.counts_[-1].any()
        return [Line(0, "", self.counts_.sum(axis=0)), *(lines if had_gaps else lines[:-1])]

    def _conditions(self) -> list[str]:
        name = self.schema_.feature_names[self.feature_]
        column = self.schema_.feature_types[self.feature_]
        if column.levels:
            known = [f"{name} = {level}" for level in column.levels]
        elif not len(self.cuts_):
            known = [f"{name} is known"]
        else:
            words = [threshold_words(column, name, cut) for cut in self.cuts_]
            name, cuts = words[0][0], [text for _, text in words]
            between = [f"{low} <= {name} < {high}" for low, high in pairwise(cuts)]
            known = [f"{name} < {cuts[0]}", *between, f"{name} >= {cuts[-1]}"]
        return [*known, f"{name} is missing"]

    def description_bits(self) -> float:
        """The bits that name the column, each cut and each branch's class."""
        self._require_fitted()
        column = np.log2(len(self.schema_.n_levels))
        classes = self.counts_.any(axis=1).sum() * np.log2(len(self.classes_))
        return float(column + classes + parameter_bits(len(self.cuts_), self.counts_.sum()))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        n_levels = self.schema_.n_levels
        check(self.feature_ in range(len(n_levels)), "a rule reads no column")
        check_array(self.cuts_, np.float64, (0 if n_levels[self.feature_] else None,))
        n_branches = (n_levels[self.feature_] or len(self.cuts_) + 1) + 1
        check_array(self.counts_, np.float64, (n_branches, len(self.classes_)), within=(0, 1e300))
        check(self.counts_.any(), "a rule has no rows")


def _branches(values: np.ndarray, n_levels: int, cuts: np.ndarray) -> np.ndarray:
    return level_codes(values, n_levels) if n_levels else interval_codes(values, cuts)
