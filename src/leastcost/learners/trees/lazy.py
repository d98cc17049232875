"""Lazy trees, which keep their training rows and grow a path for each row that they are asked."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from leastcost import progress
from leastcost.engine.bins import bin_edges
from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.engine.trees.lazy import LAZY_RULES, Cells
from leastcost.errors import require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner
from leastcost.learners.combiners.bagging import bootstrap_counts, out_of_bag_serves
from leastcost.learners.trees.base import prior_weights
from leastcost.learners.trees.paths import exactly_summable, lazy_probabilities
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts

_MOST_NODES = 10_000
# Each query reads the whole table, so to ask every row would take quadratic time.
_MOST_HELD_OUT = 10_000
_TREES_AT_ONCE = 16
# Queries that are answered together share more work, but hold up Ctrl-C and take more scratch.
_READS_AT_ONCE = 500_000_000
_SCRATCH_AT_ONCE = 1_000_000


class _Lazy(Learner):
    """Keeps the binned training rows, and in `draws_` how often each tree takes each of them."""

    edges_: list[np.ndarray]
    cells_: np.ndarray
    y_: np.ndarray
    weights_: np.ndarray
    draws_: np.ndarray
    prior_: np.ndarray

    n_options: int = 1
    option_depth: int = 0
    gain_fraction: float = 1
    n_jobs: int | None = 1

    def _draws(self) -> np.ndarray:
        return np.ones((1, len(self.y_)), np.uint8)

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._rules()
        require_number("max_bins", self.max_bins, 2, 254, whole=True)
        weights = as_counts(weights)
        rows = np.flatnonzero(weights)
        columns, self.y_ = features.columns[:, rows], y[rows].astype(np.int32)
        self.edges_ = [
            np.empty(0) if n_levels else bin_edges(values, self.max_bins + 1)
            for values, n_levels in zip(columns, features.n_levels, strict=True)
        ]
        self.cells_, self.weights_ = self._ranks(columns), exactly_summable(weights[rows])
        self.draws_ = self._draws()
        counts = np.bincount(y, weights, len(self.classes_))
        self.prior_ = prior_weights(self.smoothing, self.prior, counts)

    def _predict_proba(self, features: Features) -> np.ndarray:
        return self._summed(self._ranks(features.columns)) / len(self.draws_)

    def _summed(self, queries: np.ndarray, asked: np.ndarray | None = None) -> np.ndarray:
        """Each query's probabilities, summed over all trees or over those that are `asked` it."""
        n_trees, n_queries = len(self.draws_), queries.shape[1]
        asked = np.broadcast_to(True, (n_trees, n_queries)) if asked is None else asked
        totals = np.zeros((n_queries, len(self.classes_)))
        trees = np.flatnonzero(asked.any(axis=1)).tolist()
        jobs = [(tree, block) for block in self._blocks(n_queries) for tree in trees]

        def run(job: tuple[int, slice]) -> tuple[np.ndarray, np.ndarray]:
            tree, block = job
            rows = block.start + np.flatnonzero(asked[tree, block])
            return rows, self._of_tree(tree, queries.take(rows, axis=1))

        with progress.task("Growing lazy trees", len(jobs)) as advance:
            for some in row_blocks(len(jobs), _TREES_AT_ONCE):
                for rows, probabilities in parallel_map(run, jobs[some], self.n_jobs):
                    totals[rows] += probabilities
                advance(some.stop - some.start)
        return totals

    def _blocks(self, n_queries: int) -> list[slice]:
        scratch = max(self._rules()["max_nodes"][0], len(self.cells_))
        size = min(_READS_AT_ONCE // self.cells_.size, _SCRATCH_AT_ONCE // scratch)
        return row_blocks(n_queries, max(int(size), 1))

    def _of_tree(self, tree: int, queries: np.ndarray) -> np.ndarray:
        cells = Cells(self.cells_, queries, self._n_values(), self.schema_.n_levels > 0, self.y_)
        weights = self.weights_ * self.draws_[tree]
        return lazy_probabilities(cells, weights, self._rules(), self.prior_)

    def _rules(self) -> np.ndarray:
        require_number("n_options", self.n_options, 1, _MOST_NODES, whole=True)
        require_number("option_depth", self.option_depth, 0, _MOST_NODES, whole=True)
        require_number("max_nodes", self.max_nodes, 1, _MOST_NODES, whole=True)
        require_choice("by_coverage", self.by_coverage, (True, False))
        require_number("gain_fraction", self.gain_fraction, 0, 1)
        require_number("min_samples_leaf", self.min_samples_leaf, 1)
        counts = self.n_options, self.option_depth, self.max_nodes, self.by_coverage
        return np.array([(*counts, self.gain_fraction, self.min_samples_leaf)], LAZY_RULES)

    def _n_values(self) -> np.ndarray:
        n_levels = self.schema_.n_levels
        return np.where(n_levels, n_levels, [len(edges) + 1 for edges in self.edges_])

    def _ranks(self, columns: np.ndarray) -> np.ndarray:
        ranks, n_levels = np.empty(columns.shape, np.uint32), self.schema_.n_levels
        for feature, (values, gap) in enumerate(zip(columns, self._n_values(), strict=True)):
            known = values if n_levels[feature] else self.edges_[feature].searchsorted(values)
            ranks[feature] = np.where(np.isnan(values), gap, known)
        return ranks

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        self._rules()
        n_features, n_rows, n_classes = len(self.schema_.n_levels), len(self.y_), len(self.classes_)
        check(len(self.edges_) == n_features > 0, "a lazy tree has bins for other columns")
        for edges in self.edges_:
            check_array(edges, np.float64, (None,))
        check_array(self.cells_, np.uint32, (n_features, n_rows))
        check_array(self.y_, np.int32, (n_rows,), within=(0, n_classes - 1))
        check_array(self.weights_, np.float64, (n_rows,), within=(1e-300, 1e300))
        check_array(self.draws_, np.uint8, (None, n_rows))
        check_array(self.prior_, np.float64, (n_classes,), within=(0, 1e300))
        check(len(self.draws_) and self.draws_.any(axis=1).all(), "a lazy tree has no rows")
        check((self.cells_.max(axis=1) <= self._n_values()).all(), "a cell is in no bin")


@stored("lazy-tree")
@dataclass(eq=False, repr=False, kw_only=True)
class LazyTree(_Lazy):
    """Grows, for each row that it is asked, the one path that suits that row best.

    Each step weighs the classes equally, and takes the test that keeps the row's side and leaves
    the purest rows, at least `min_samples_leaf` of them. `by_coverage` multiplies that gain by the
    share of rows kept; without it, a path runs to a few rows that are pure by chance.

    Numbers are cut into `max_bins` bins, and a row gets at most `max_nodes` nodes. `smoothing` and
    `prior` are as in PET. The model, and its file, keep the training rows.
    """

    min_samples_leaf: float = 2
    by_coverage: bool = True
    smoothing: float | str = 0.5
    prior: str = "uniform"
    max_bins: int = 16
    max_nodes: int = 500


@stored("lazy-option-tree")
@dataclass(eq=False, repr=False, kw_only=True)
class LazyOptionTree(LazyTree):
    """A lazy tree that follows several good tests, and averages where they lead.

    Down to `option_depth`, a node follows tests on up to `n_options` features that gain at least
    `gain_fraction` of the best. No row takes the same set of tests twice. The other settings are
    those of LazyTree. The model, and its file, keep the training rows.
    """

    n_options: int = 2
    option_depth: int = 2
    gain_fraction: float = 0.2


@stored("bagged-lazy-option-trees")
@dataclass(eq=False, repr=False)
class BaggedLazyOptionTrees(LazyOptionTree):
    """The mean probabilities of `n_estimators` lazy option trees, each on a bootstrap sample.

    Fitting only draws the samples: the work is in predicting. The other settings are those of
    LazyOptionTree. The model, and its file, keep the training rows.
    """

    n_estimators: int = 30
    _: KW_ONLY
    n_jobs: int | None = None
    random_state: Any = 0

    def member_probabilities(self, X: Any) -> np.ndarray:
        """Each tree's probabilities, of shape (trees, rows, classes)."""
        columns = self._features(X).columns
        queries, n_trees = self._ranks(columns), len(self.draws_)

        def of_tree(tree: int) -> np.ndarray:
            asked = np.broadcast_to(
                np.arange(n_trees)[:, None] == tree, (n_trees, columns.shape[1])
            )
            return self._summed(queries, asked)

        return np.stack(parallel_map(of_tree, range(n_trees), self.n_jobs, "Growing lazy trees"))

    def _draws(self) -> np.ndarray:
        require_number("n_estimators", self.n_estimators, 1, 100_000, whole=True)
        draws, rng = np.empty((self.n_estimators, len(self.y_)), np.uint8), self._rng()
        for counts in draws:
            counts[:] = bootstrap_counts(self.weights_, rng)
        return draws

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        if not out_of_bag_serves(self.n_estimators, folds):
            return super()._fit_held_out(features, y, weights, folds)
        self.fit_encoded(features, y, weights, self.classes_)
        out_of_bag = np.ones((self.n_estimators, len(y)), np.bool_)
        out_of_bag[:, as_counts(weights) > 0] = self.draws_ == 0
        out_of_bag[:, self._rng().permutation(len(y))[_MOST_HELD_OUT:]] = False
        voters = out_of_bag.sum(axis=0)[:, None]
        totals = self._summed(self._ranks(features.columns), out_of_bag)
        return totals / np.where(voters > 0, voters, np.nan)
