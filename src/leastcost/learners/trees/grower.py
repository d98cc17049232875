"""The arrays in which the kernels grow and rebuild a tree, and the loops that call them."""

from dataclasses import dataclass, replace
from operator import itemgetter
from statistics import NormalDist

import numpy as np

from leastcost.engine.trees import growing, impurity, pessimistic, thresholds
from leastcost.engine.trees.growing import NEVER
from leastcost.engine.trees.layout import NODE, NONE, SURROGATE, Parts, Ranked
from leastcost.engine.trees.splits import CANDIDATE, RULES, Search
from leastcost.engine.trees.tally import ENTRY, Bins
from leastcost.engine.trees.tasks import LEVELS, NODES, SURROGATES, TASK, TASKS, Work
from leastcost.learners.trees.oblique import Projector
from leastcost.learners.trees.tree import Tree

CRITERIA = {
    "gain-ratio": impurity.ENTROPY,
    "entropy": impurity.ENTROPY,
    "gini": impurity.GINI,
    "dkm": impurity.DKM,
    "minimum": impurity.MINIMUM,
}

_CELLS_AT_ONCE = 10_000_000
_FIRST_CAPACITY = 512
_as_record = itemgetter(*RULES.names or ())


@dataclass(frozen=True)
class Growth:
    """How to grow a tree. `n_classes` is 0 for a numeric target, which takes "gini"."""

    n_classes: int
    n_declared: int
    criterion: str
    multiway: bool
    min_leaf: float = 1
    min_gain: float = 0
    max_depth: int = NEVER
    max_features: int = NEVER
    n_surrogates: int = 0
    multivariate: bool = False
    n_options: int = 1
    option_depth: int = 0
    option_share: float = 1
    seed: int = 0

    def rules(self, table: Ranked, weight: float) -> np.ndarray:
        """The `RULES` for splits and for their surrogates, on rows of this total weight."""
        gain_ratio, many_levels = self.criterion == "gain-ratio", 0.3 * weight
        if table.nominal.all() and table.n_values.min() >= many_levels:
            many_levels = np.inf
        for_splits = vars(self) | {
            "criterion": CRITERIA[self.criterion],
            "gain_ratio": gain_ratio,
            "tolerance": 1e-6 if gain_ratio else 1e-12,
            "many_levels": many_levels,
        }
        for_surrogates = for_splits | {
            "criterion": impurity.MINIMUM,
            "gain_ratio": False,
            "min_leaf": 1e-3,
            "max_features": len(table.ranks),
        }
        return np.array([_as_record(for_splits), _as_record(for_surrogates)], RULES)


class Grower:
    """Grows trees on the rows of positive weight. `y` holds class codes or numbers."""

    def __init__(self, table: Ranked, y: np.ndarray, weights: np.ndarray, growth: Growth) -> None:
        self.rows = (weights > 0).nonzero()[0].astype(np.uint32)
        self.weights = weights[self.rows]
        self.growth, self.rules = growth, growth.rules(table, self.weights.sum())
        self.n_features, n_rows = len(table.ranks), len(self.rows)
        self.projector = None
        if growth.multivariate:
            self.projector = Projector(table, y, weights, growth.n_classes)
        self.table = table = table if self.projector is None else self.projector.table

        n_values, width = int(table.n_values.max()), max(growth.n_classes + 1, 3)
        n_levels = int((table.n_values * table.nominal).max())
        n_branches = max(n_levels, growth.n_options, 2)
        self.bins = Bins.make(n_values, width)
        self.search = Search.make(n_values, n_levels, width)
        # The most that one task can add to each growing array.
        n_listed = n_levels * (1 + growth.n_surrogates)
        self.margins = np.array([n_branches, n_listed, growth.n_surrogates, n_rows, n_branches + 2])
        limits = np.array([*[_FIRST_CAPACITY] * 3, max(2 * n_rows, 16 * _FIRST_CAPACITY), 64])
        sizes = (limits + self.margins).tolist()
        self.parts = Parts(
            np.empty(sizes[0], NODE),
            np.empty((sizes[0], growth.n_classes or 2)),
            np.empty((sizes[1], 2), np.int32),
            np.empty(sizes[2], SURROGATE),
        )
        self.work = Work(
            y.astype(np.float64),
            np.empty(sizes[3], np.uint32),
            np.empty(sizes[3]),
            np.empty(sizes[4], TASK),
            np.zeros(5, np.int64),
            limits,
            np.empty(n_rows, ENTRY),
            np.empty(n_rows if growth.n_surrogates else 0, ENTRY),
            np.empty(width, np.uint32),
            np.empty(n_branches + 1, np.int64),
            np.empty(n_branches + 1),
        )

    def grow(self, prior: np.ndarray) -> Tree:
        self._start(root=0, hint=NONE)
        candidates = np.empty(len(self.table.ranks), CANDIDATE)
        candidates["constant_from"] = NEVER
        scratch = self.bins, self.search, candidates, np.arange(len(candidates))
        while self._has_tasks():
            state = self.table, self.rules, self.parts, self.work
            if self.projector is None:
                growing.grow(*state, *scratch, _CELLS_AT_ONCE)
            else:
                node = self.projector.aim(self.work)
                candidates["constant_from"][-1] = NEVER
                growing.grow(*state, *scratch, 1)
                self.projector.keep_if_chosen(node, self.parts.nodes)
        centres, directions = np.zeros(self.n_features), np.empty((0, self.n_features))
        parts, multiway = self._used_parts(), self.growth.multiway
        if self.projector is not None:
            centres, directions = self.projector.finish(parts.nodes)
        return Tree(*parts, centres, directions, prior, multiway)

    def prune_pessimistically(self, tree: Tree, confidence: float, raising: bool) -> Tree:
        """Prune a multiway tree that this grower grew, and that may since have shrunk."""
        root = len(tree.nodes)
        self.parts.nodes[:root], self.parts.levels[: len(tree.levels)] = tree.nodes, tree.levels
        self.parts.stats[:root] = tree.stats
        self._start(root, hint=0)
        self.work.used[LEVELS] = len(tree.levels)
        z = NormalDist().inv_cdf(1 - confidence)
        settings = np.array([(confidence, z, raising, 0, 0, 0)], pessimistic.PRUNING)
        estimates = np.empty(0)
        while self._has_tasks():
            estimates = _enlarged(estimates, len(self.parts.nodes))
            state = self.table, settings, self.parts, self.work
            pessimistic.prune(*state, self.bins, self.search, estimates, _CELLS_AT_ONCE // 5)
        return replace(tree, **self._used_parts()._asdict()).under(root)

    def lower_thresholds(self, tree: Tree) -> None:
        """Move each threshold, in place, down to a value that a training row has."""
        thresholds.lower_thresholds(self.table, self.rows, tree.nodes, self.bins.sums)

    def _start(self, root: int, hint: int) -> None:
        work, n_rows = self.work, len(self.rows)
        work.rows[:n_rows], work.weights[:n_rows] = self.rows, self.weights
        work.used[:] = root + 1, 0, 0, n_rows, 2
        work.tasks[1] = (pessimistic.REBUILD, root, hint, 0, 0, n_rows, 0, 0, n_rows, 1.0)

    def _has_tasks(self) -> bool:
        """Whether work remains. If so, make room for it."""
        work, parts = self.work, self.parts
        if work.used[TASKS] == 1:
            return False
        full = work.used > work.limits
        if full.any():
            work.limits[full] = 3 * work.used[full]
            n_nodes, n_levels, n_surrogates, n_rows, n_tasks = work.limits + self.margins
            self.parts = Parts(*map(_enlarged, parts, (n_nodes, n_nodes, n_levels, n_surrogates)))
            self.work = work._replace(
                rows=_enlarged(work.rows, n_rows),
                weights=_enlarged(work.weights, n_rows),
                tasks=_enlarged(work.tasks, n_tasks),
            )
        return True

    def _used_parts(self) -> Parts:
        used = self.work.used
        lengths = used[NODES], used[NODES], used[LEVELS], used[SURROGATES]
        return Parts(*(part[:n].copy() for part, n in zip(self.parts, lengths, strict=True)))


def _enlarged(array: np.ndarray, length: int) -> np.ndarray:
    if len(array) >= length:
        return array
    larger = np.empty((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
