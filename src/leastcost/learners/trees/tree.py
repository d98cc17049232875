"""A fitted tree: plain arrays, apart from whatever grew them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from leastcost.engine.threads import row_blocks
from leastcost.engine.trees.layout import LEAF, NODE, OPTIONS, SURROGATE, Parts
from leastcost.engine.trees.pruning import keep_reachable
from leastcost.engine.trees.routing import N_LANES, VISIT, Projections, add_estimates, list_visits
from leastcost.modelfile import check, check_array, stored

_ROWS_AT_ONCE = 16_384
_VISITS_AT_ONCE = 32_768


@stored("tree")
@dataclass(frozen=True, eq=False)
class Tree:
    """The `Parts` and `Projections` of `engine.trees`, and how to read the leaves.

    `prior` holds the weight that smoothing adds to each class, or one 0 for a numeric target.
    A `multiway` tree has a branch for every level, though it stores only those that rows reached.
    """

    nodes: np.ndarray
    stats: np.ndarray
    levels: np.ndarray
    surrogates: np.ndarray
    centres: np.ndarray
    directions: np.ndarray
    prior: np.ndarray
    multiway: bool

    @property
    def parts(self) -> Parts:
        return Parts(self.nodes, self.stats, self.levels, self.surrogates)

    @property
    def is_leaf(self) -> np.ndarray:
        return self.nodes["feature"] == LEAF

    def estimates(self) -> np.ndarray:
        """What each node would predict as a leaf: probabilities, or one column of means."""
        weights = self.nodes["weight"][:, None] + self.prior.sum()
        return (self.stats[:, : len(self.prior)] + self.prior) / weights

    def predict(self, columns: np.ndarray) -> np.ndarray:
        """The estimates for each row of `columns`, which is (features, rows)."""
        out = np.zeros((columns.shape[1], len(self.prior)))
        self.add_predictions(columns, out)
        return out

    def add_predictions(self, columns: np.ndarray, out: np.ndarray) -> None:
        tree = self.parts, Projections(self.centres, self.directions)
        scratch = np.empty(len(self.nodes), VISIT), np.empty((2, N_LANES), np.uint32)
        for rows in row_blocks(len(out), _ROWS_AT_ONCE):
            add_estimates(*tree, columns, rows.start, rows.stop, self.prior, *scratch, out)

    def visits(self, columns: np.ndarray) -> Iterator[np.ndarray]:
        """Batches of `VISIT`: each node that a row passes, with what share, and if it ends."""
        projections = Projections(self.centres, self.directions)
        visits, row = np.empty(2 * len(self.nodes) + _VISITS_AT_ONCE, VISIT), 0
        while row < columns.shape[1]:
            row, n_visits = list_visits(self.parts, projections, columns, row, visits)
            yield visits[:n_visits]

    def empty_branches(self, n_levels: np.ndarray) -> np.ndarray:
        """For each node, the branches that no training row took. They predict as the node does."""
        listed = self.nodes["level_stop"] - self.nodes["level_start"]
        if not self.multiway:
            return np.zeros_like(listed)
        return np.where(listed, n_levels.take(self.nodes["feature"], mode="clip") - listed, 0)

    def pruned(self, cut: np.ndarray) -> "Tree":
        """The tree with the marked nodes as leaves."""
        nodes = self.nodes.copy()
        nodes["feature"][cut] = LEAF
        return replace(self, nodes=nodes).under(0)

    def under(self, root: int) -> "Tree":
        """The tree below a node, without anything that it does not refer to."""
        nodes, origins = np.empty_like(self.nodes), np.empty(len(self.nodes), np.int64)
        n_nodes = keep_reachable(self.nodes, root, nodes, origins)
        nodes = nodes[:n_nodes].copy()
        levels, surrogates = self.levels[_pack(nodes, "level", 0)], self.surrogates
        if len(surrogates):
            surrogates = surrogates[_pack(nodes, "surrogate", 0)]
            levels = np.concatenate([levels, self.levels[_pack(surrogates, "level", len(levels))]])
        directions, n_features = self.directions, self.directions.shape[1]
        if len(directions):
            oblique = nodes["feature"] >= n_features
            directions = directions[nodes["feature"][oblique] - n_features]
            nodes["feature"][oblique] = n_features + np.arange(len(directions))
        stats = self.stats[origins[:n_nodes]]
        return Tree(
            nodes, stats, levels, surrogates, self.centres, directions, self.prior, self.multiway
        )

    def check_against(self, n_levels: np.ndarray, n_stats: int, n_outputs: int) -> None:
        """Verify a tree from a file, for features with these numbers of levels."""
        check_array(self.nodes, NODE, (None,))
        check_array(self.stats, np.float64, (len(self.nodes), n_stats), within=(-1e308, 1e308))
        check_array(self.levels, np.int32, (None, 2), within=(0, 2**31))
        check_array(self.surrogates, SURROGATE, (None,))
        check_array(self.centres, np.float64, (len(n_levels),))
        check_array(self.directions, np.float64, (None, len(n_levels)))
        check_array(self.prior, np.float64, (n_outputs,), within=(0, 1e308))
        nodes, surrogates = self.nodes, self.surrogates
        weights = nodes["weight"]
        check(len(nodes) and ((weights > 0) & (weights < np.inf)).all(), "a node has no weight")
        self._check_shape()
        _check_ranges(nodes, "surrogate", len(surrogates))
        check(np.isin(surrogates["flipped"], (0, 1)).all(), "a surrogate has a third branch")
        check((nodes["feature"] >= OPTIONS).all(), "a node is of an unknown kind")
        splits = nodes[nodes["feature"] >= 0]
        all_levels = np.concatenate([n_levels, np.zeros(len(self.directions), np.int64)])
        self._check_tests(splits, splits["n_children"], all_levels)
        self._check_tests(surrogates, np.full(len(surrogates), 2), n_levels)

    def _check_shape(self) -> None:
        """Each node but the root is the child of one earlier node, so no walk can loop."""
        check((self.nodes["n_children"] >= 0).all(), "a node has a negative number of children")
        listed = self.nodes["level_start"] != self.nodes["level_stop"]
        check(not listed[self.nodes["feature"] < 0].any(), "a node with no test lists levels")
        check((self.is_leaf == (self.nodes["n_children"] == 0)).all(), "a leaf has children")
        parents = np.flatnonzero(~self.is_leaf)
        first, count = self.nodes["first_child"][parents], self.nodes["n_children"][parents]
        order = first.argsort()
        ends = np.append(1, 1 + np.cumsum(count[order], dtype=np.int64))
        tiled = (first[order] == ends[:-1]).all() and ends[-1] == len(self.nodes)
        check(tiled and (first > parents).all(), "a tree's nodes do not form a tree")

    def _check_tests(self, tests: np.ndarray, n_branches: np.ndarray, n_levels: np.ndarray) -> None:
        check_array(tests["feature"], np.int32, (None,), within=(0, len(n_levels) - 1))
        listed = _check_ranges(tests, "level", len(self.levels))
        check((n_branches >= 2).all(), "a test has too few branches")
        check(((listed > 0) == (n_levels[tests["feature"]] > 0)).all(), "a test has the wrong type")
        level, branch = self.levels[_pack(tests.copy(), "level", 0)].T
        check((level < n_levels[tests["feature"]].repeat(listed)).all(), "a level is unknown")
        check((branch < n_branches.repeat(listed)).all(), "a level leads nowhere")


def _pack(records: np.ndarray, name: str, first: int) -> np.ndarray:
    """Make the records' ranges follow each other from `first`, and give the places they held."""
    starts, stops = records[f"{name}_start"], records[f"{name}_stop"]
    lengths = stops - starts
    ends = lengths.cumsum()
    places = (stops - ends).repeat(lengths)
    starts[:], stops[:] = first + ends - lengths, first + ends
    return places + np.arange(len(places))


def _check_ranges(records: np.ndarray, name: str, n_items: int) -> np.ndarray:
    starts, stops = records[f"{name}_start"], records[f"{name}_stop"]
    inside = ((starts >= 0) & (starts <= stops) & (stops <= n_items)).all()
    check(inside and (stops - starts).sum() <= n_items, f"a tree's {name}s are out of range")
    return stops - starts
