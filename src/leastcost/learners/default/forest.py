"""Bagged, random and extremely randomised trees."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from leastcost.engine.bins import MAX_BINS, Binned
from leastcost.engine.forest.growing import Sample, TreeRules, grow_trees
from leastcost.engine.forest.nodes import (
    CHILD_SHIFT,
    COLUMN_MASK,
    COLUMN_SHIFT,
    LEAF_SPAN,
    Trees,
    add_votes,
)
from leastcost.engine.threads import parallel_map, row_blocks, thread_count
from leastcost.errors import InputError, require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner
from leastcost.learners.default.binning import Binning
from leastcost.learners.default.level_means import class_targets, ordered_blocks
from leastcost.learners.max_features import feature_count
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features

_ROWS_PER_TASK = 40_000  # Small tables grow several trees in one call.
_ROWS_PER_WALK = 65_536
_EVERY_TREE = np.empty(0, dtype=np.int64)


@stored("forest")
class Forest(Learner):
    """The average of many Gini trees, each grown on a bootstrap of the binned rows.

    Parameters
    ----------
    n_estimators : the number of trees.
    max_features : how many columns each node tries: "sqrt", "log2", a count, a share, or None
        for all of them, which gives bagged trees.
    min_samples_leaf, max_depth : limits on growth. By default trees grow until pure.
    splitter : "best", or "random" for extremely randomised trees, which try one cut a column.
    bootstrap : whether each tree sees a resample of the rows, with Poisson counts. Light rows
        are drawn less often.
    smoothing : the share of the vote that goes to the class rates, so that none is ever 0.
    oob_score : whether to keep each training row's out-of-bag probabilities in
        `oob_decision_function_`, and their accuracy in `oob_score_`.
    n_jobs : threads, or None for every core. Results do not depend on it.
    """

    binning_: Binning
    trees_: dict[str, np.ndarray]

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | float | Literal["sqrt", "log2"] | None = "sqrt",
        min_samples_leaf: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        *,
        max_depth: int | None = None,
        splitter: Literal["best", "random"] = "best",
        bootstrap: bool = True,
        smoothing: float = 0.0,
        oob_score: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.max_depth = max_depth
        self.splitter = splitter
        self.bootstrap = bootstrap
        self.smoothing = smoothing
        self.oob_score = oob_score

    def member_probabilities(self, X: Any) -> Iterator[np.ndarray]:
        """Each tree's own probabilities, of shape (rows, classes), one tree at a time."""
        features = self._features(X)
        # Laid out by row once, as the walk wants them, rather than again for every tree.
        cells = np.asfortranarray(self.binning_.cells(features, slice(0, len(features))))
        trees = Trees(**self.trees_)
        for tree in range(len(trees.node_starts) - 1):
            one = trees._replace(
                node_starts=trees.node_starts[tree : tree + 2],
                mixture_starts=trees.mixture_starts[tree : tree + 2],
            )
            yield _votes(one, cells)

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        if self.oob_score and not self.bootstrap:
            raise InputError("oob_score needs rows that are out of bag. Set bootstrap=True.")
        binned, seeds = self._grow(features, y, weights)
        if self.oob_score:
            out_of_bag = self._out_of_bag(binned, seeds)
            scored = ~np.isnan(out_of_bag[:, 0])
            self.oob_decision_function_ = out_of_bag
            self.oob_score_ = float(np.mean(out_of_bag[scored].argmax(axis=1) == y[scored]))

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        if self.bootstrap and folds.independent:
            return self._out_of_bag(*self._grow(features, y, weights))
        return super()._fit_held_out(features, y, weights, folds)

    def _grow(
        self, features: Features, y: np.ndarray, weights: np.ndarray
    ) -> tuple[Binned, np.ndarray]:
        """Fit, and return the training rows' cells and each tree's seed."""
        require_number("n_estimators", self.n_estimators, 1, whole=True)
        rng, n_classes, n_rows = self._rng(), len(self.classes_), len(y)
        require_number("smoothing", self.smoothing, 0, 1)
        self.prior_votes_ = self.smoothing * np.bincount(y, weights, n_classes) / weights.sum()
        blocks = ordered_blocks(n_rows, None, rng)
        self.binning_, binned = Binning.learn(
            features, class_targets(y, n_classes), weights, blocks, MAX_BINS, self.n_jobs
        )
        rules = self._rules(len(binned.cells))
        sample = Sample.of(y, weights, rules.bootstrap)
        seeds = rng.integers(2**62, size=self.n_estimators)
        batches = parallel_map(
            lambda batch: grow_trees(binned, sample, n_classes, rules, seeds[batch]),
            row_blocks(len(seeds), min(max(_ROWS_PER_TASK // n_rows, 1), 25)),
            self.n_jobs,
            "Growing trees",
        )
        self.trees_ = _joined(batches)._asdict()
        return binned, seeds

    def _out_of_bag(self, binned: Binned, seeds: np.ndarray) -> np.ndarray:
        trees, n_rows = Trees(**self.trees_), binned.cells.shape[1]

        def unseen_votes(rows: slice) -> np.ndarray:
            return _votes(trees, binned.cells[:, rows], seeds, rows.start)

        return self._shares(parallel_map(unseen_votes, self._walks(n_rows), self.n_jobs))

    def _rules(self, n_columns: int) -> TreeRules:
        require_number("min_samples_leaf", self.min_samples_leaf, 1, whole=True)
        require_choice("splitter", self.splitter, ["best", "random"])
        require_choice("bootstrap", self.bootstrap, [True, False])
        max_depth = 2**31 if self.max_depth is None else self.max_depth
        require_number("max_depth", max_depth, 1, whole=True)
        return TreeRules(
            feature_count(self.max_features, n_columns),
            int(self.min_samples_leaf),
            int(max_depth),
            self.splitter == "random",
            bool(self.bootstrap),
        )

    def _predict_proba(self, features: Features) -> np.ndarray:
        trees = Trees(**self.trees_)

        def votes(rows: slice) -> np.ndarray:
            return _votes(trees, self.binning_.cells(features, rows))

        return self._shares(parallel_map(votes, self._walks(len(features)), self.n_jobs))

    def _shares(self, blocks: list[np.ndarray]) -> np.ndarray:
        """Votes as probabilities, which are NaN for a row on which no tree voted."""
        votes = np.concatenate(blocks)
        with np.errstate(invalid="ignore"):
            votes /= np.einsum("rc->r", votes)[:, None]
        if self.prior_votes_.any():
            return votes * (1 - self.prior_votes_.sum()) + self.prior_votes_
        return votes

    def _walks(self, n_rows: int) -> list[slice]:
        """Equal blocks of rows, large because each streams every tree through the cache."""
        threads = thread_count(self.n_jobs) if n_rows > 500 else 1
        n_blocks = threads * -(-n_rows // (threads * _ROWS_PER_WALK))
        return row_blocks(n_rows, -(-n_rows // n_blocks)) if n_rows else [slice(0, 0)]

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_array(self.prior_votes_, np.float64, self.classes_.shape, within=(0, 1))
        n_columns = self.binning_.check_against(self.schema_.n_levels)
        _check_trees(Trees(**self.trees_), n_columns, len(self.classes_))


def _joined(batches: list[Trees]) -> Trees:
    nodes, leaves, mixtures, *starts = zip(*batches, strict=True)
    summed = [np.concatenate([[0], *map(np.diff, parts)]).cumsum() for parts in starts]
    return Trees._make([*map(np.concatenate, (nodes, leaves, mixtures)), *summed])


def _votes(
    trees: Trees,
    cells: np.ndarray,
    seeds: np.ndarray = _EVERY_TREE,
    first_row: int = 0,
) -> np.ndarray:
    n_rows = cells.shape[1]
    votes = np.zeros((n_rows, trees.mixtures.shape[1]))
    scratch = np.empty(n_rows + 8, np.int64), np.empty(n_rows, np.uint32)
    add_votes(trees, np.ascontiguousarray(cells.T), seeds, first_row, *scratch, votes)
    return votes


def _check_trees(trees: Trees, n_columns: int, n_classes: int) -> None:
    nodes, leaves, mixtures, node_starts, mixture_starts = trees
    check_array(nodes, np.int64, (None,), within=(0, 2**63))
    check_array(leaves, np.int32, nodes.shape, within=(0, 2**31))
    check_array(mixtures, np.float32, (None, n_classes), within=(0, 1))
    check_array(node_starts, np.int64, (None,), within=(0, len(nodes)))
    check_array(mixture_starts, np.int64, node_starts.shape, within=(0, len(mixtures)))
    sizes = np.diff(node_starts)
    check(len(sizes) and (sizes > 0).all() and sizes.sum() == len(nodes), "a tree is empty")
    for tree, (start, size) in enumerate(zip(node_starts, sizes, strict=False)):
        own, position = nodes[start : start + size], np.arange(size)
        child = own >> CHILD_SHIFT
        descends = (child > position) & (child + 1 < size)
        is_leaf = own & 0xFF == LEAF_SPAN
        check(np.where(is_leaf, child == position, descends).all(), "a tree has a loop")
        check((own >> COLUMN_SHIFT & COLUMN_MASK).max() < n_columns, "a tree has no such column")
        n_mixtures = len(mixtures) - mixture_starts[tree]
        check(leaves[start : start + size].max() < n_classes + n_mixtures, "a leaf has no value")
