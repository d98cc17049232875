"""Tree-augmented naive Bayes, after Friedman, Geiger and Goldszmidt (1997)."""

from dataclasses import dataclass

import numpy as np

from leastcost.engine.threads import parallel_map
from leastcost.errors import InputError, require_number
from leastcost.learners.base import Learner
from leastcost.learners.classics.counting import (
    class_counts,
    interval_codes,
    level_codes,
    log_shares,
    parameter_bits,
)
from leastcost.learners.cuts import equal_weight_starts, heaviest_levels, midpoints
from leastcost.learners.scores import softmax
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts

NO_PARENT = -1
# A table grows with the product of two columns' states, and the search with the pairs of columns.
_MOST_STATES = 64
_MOST_FEATURES = 1_000


@stored("discretisation")
@dataclass(frozen=True)
class Discretisation:
    """A feature's `n_states` states: the intervals between `cuts`, or those that levels map to."""

    n_states: int
    cuts: np.ndarray
    level_states: np.ndarray

    @classmethod
    def of_numbers(cls, values: np.ndarray, weights: np.ndarray, n_bins: int) -> "Discretisation":
        """Bins of about equal weight. With no more values than bins, each has its own."""
        known = ~np.isnan(values) & (weights > 0)
        distinct, groups = np.unique(values[known], return_inverse=True)
        starts = np.arange(1, len(distinct))
        if len(distinct) > n_bins:
            starts = equal_weight_starts(np.bincount(groups, weights[known]), n_bins)[1:]
        cuts = midpoints(distinct[starts - 1], distinct[starts])
        return cls(len(cuts) + 1, cuts, np.empty(0, dtype=np.int64))

    @classmethod
    def of_levels(cls, values: np.ndarray, weights: np.ndarray, n_levels: int) -> "Discretisation":
        """A state for each level. Past the limit, the rarest levels share one."""
        if n_levels <= _MOST_STATES:
            return cls(n_levels, np.empty(0), np.arange(n_levels))
        heaviest = np.sort(heaviest_levels(values, weights, _MOST_STATES - 1))
        states = np.full(n_levels, len(heaviest))
        states[heaviest] = np.arange(len(heaviest))
        return cls(len(heaviest) + 1, np.empty(0), states)

    def states(self, values: np.ndarray) -> np.ndarray:
        """Each value's state, or `n_states` for a gap."""
        if not len(self.level_states):
            return interval_codes(values, self.cuts)
        codes = level_codes(values, len(self.level_states))
        return np.append(self.level_states, self.n_states)[codes]

    def check_loaded(self) -> None:
        check_array(self.cuts, np.float64, (None,))
        check_array(self.level_states, np.int64, (None,), within=(0, self.n_states - 1))
        check(len(self.cuts) < self.n_states, "a column has more intervals than states")


@stored("tree-augmented-naive-bayes")
class TreeAugmentedNaiveBayes(Learner):
    """A Bayesian network in which each column depends on the class and on one other column.

    Those links form the tree of greatest mutual information given the class. Numbers are cut
    into `n_bins` bins of equal weight, and `smoothing` is added to every count. A gap is left
    out, and a column whose parent has a gap depends on the class alone.

    `parents_` holds each feature's parent, or -1 for the root.
    """

    discretisations_: list[Discretisation]
    parents_: np.ndarray
    tables_: list[np.ndarray]
    log_prior_: np.ndarray
    n_rows_: int

    def __init__(self, smoothing: float = 1.0, *, n_bins: int = 5) -> None:
        self.smoothing = smoothing
        self.n_bins = n_bins

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        require_number("smoothing", self.smoothing, 0, 1e9)
        require_number("n_bins", self.n_bins, 2, _MOST_STATES, whole=True)
        if features.n_features > _MOST_FEATURES:
            raise InputError(
                f"The table has {features.n_features:,} features, and tree-augmented naive Bayes "
                f"takes at most {_MOST_FEATURES:,}. Leave some out, or use plain naive Bayes."
            )
        weights = as_counts(weights)
        self.discretisations_ = [
            Discretisation.of_levels(values, weights, int(n_levels))
            if n_levels
            else Discretisation.of_numbers(values, weights, self.n_bins)
            for values, n_levels in zip(features.columns, features.n_levels, strict=True)
        ]
        states, sizes, n_classes = self._states(features), self._sizes(), len(self.classes_)

        def counts(child: int, parent: int) -> np.ndarray:
            """Of shape (child's states + 1, parent's states + 1, classes), with gaps last."""
            cells = states[child] * sizes[parent] + states[parent]
            flat = class_counts(cells, sizes[child] * sizes[parent], y, weights, n_classes)
            return flat.reshape(sizes[child], sizes[parent], n_classes)

        def links(child: int) -> np.ndarray:
            row = np.zeros(features.n_features)
            row[:child] = [_information(counts(child, other)) for other in range(child)]
            return row

        rows = parallel_map(links, range(features.n_features), 1, "Weighing pairs of columns")
        self.parents_ = _spanning_tree(np.array(rows))
        self.tables_ = [self._table(counts(*link)) for link in enumerate(self.parents_)]
        self.log_prior_ = log_shares(np.bincount(y, weights, n_classes), self.smoothing)
        self.n_rows_ = int(np.count_nonzero(weights))

    def _states(self, features: Features) -> list[np.ndarray]:
        """Each feature's states, and last those of `NO_PARENT`, which is a gap in every row."""
        pairs = zip(self.discretisations_, features.columns, strict=True)
        return [*(d.states(values) for d, values in pairs), np.zeros(len(features), dtype=np.intp)]

    def _sizes(self) -> list[int]:
        """How many codes each entry of `_states` has, counting the gap's."""
        return [*(discretisation.n_states + 1 for discretisation in self.discretisations_), 1]

    def _table(self, counts: np.ndarray) -> np.ndarray:
        counts[:, -1] = counts.sum(axis=1)
        table = np.zeros(counts.shape)
        table[:-1] = log_shares(counts[:-1], self.smoothing)
        return table

    def _predict_proba(self, features: Features) -> np.ndarray:
        states = self._states(features)
        scores = np.tile(self.log_prior_, (len(features), 1))
        for child, (parent, table) in enumerate(zip(self.parents_, self.tables_, strict=True)):
            scores += table[states[child], states[parent]]
        return softmax(scores)

    def description_bits(self) -> float:
        """The bits that state the tree, the prior and every table."""
        self._require_fitted()
        free = sum((len(t) - 2) * max(t.shape[1] - 1, 1) * t.shape[2] for t in self.tables_)
        tree = (len(self.parents_) - 1) * np.log2(len(self.parents_))
        return float(tree + parameter_bits(free + len(self.classes_) - 1, self.n_rows_))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        n_features, n_classes = len(self.schema_.n_levels), len(self.classes_)
        check(len(self.discretisations_) == len(self.tables_) == n_features, "a column is absent")
        check_array(self.parents_, np.int64, (n_features,), within=(NO_PARENT, n_features - 1))
        check_array(self.log_prior_, np.float64, (n_classes,), within=(-1e3, 0))
        sizes = self._sizes()
        for size, parent, table in zip(sizes, self.parents_, self.tables_, strict=False):
            check_array(table, np.float64, (size, sizes[parent], n_classes), within=(-1e3, 0))


def _information(counts: np.ndarray) -> float:
    """Mutual information given the class, times the weight of the rows that know both values."""
    known = counts[:-1, :-1]
    by_class = known.sum(axis=(0, 1))
    margins = _x_log_x(known.sum(axis=0)) + _x_log_x(known.sum(axis=1))
    return _x_log_x(known) + _x_log_x(by_class) - margins


def _x_log_x(counts: np.ndarray) -> float:
    positive = counts[counts > 0]
    return positive @ np.log(positive)


def _spanning_tree(strengths: np.ndarray) -> np.ndarray:
    """Each node's parent in the strongest tree rooted at node 0, from a lower triangle."""
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    # SciPy finds the lightest tree, and reads 0 as no link. Rounding keeps ties tied.
    lengths = np.tril(2 - np.round(strengths / (strengths.max() or 1), 10), -1)
    _, parents = breadth_first_order(minimum_spanning_tree(lengths), 0, directed=False)
    return np.maximum(parents, NO_PARENT).astype(np.int64)
