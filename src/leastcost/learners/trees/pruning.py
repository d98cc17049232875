"""Pruning by training errors, by description length, by held-out rows and by cost-complexity."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from leastcost.engine.trees.pruning import LINK, cheapest_subtrees, weakest_links
from leastcost.learners.trees.tree import Tree

# What each of some rows, by position, loses if it gets the estimates in its row of the matrix.
Loss = Callable[[np.ndarray, np.ndarray], np.ndarray]


class HeldOut(NamedTuple):
    """The `rows` of a table that a tree has not seen. The rest describes the whole table."""

    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray
    loss: Loss

    def losses(self, tree: Tree) -> tuple[np.ndarray, np.ndarray]:
        """For each node, the loss of the rows that reach it, and of those that end there."""
        estimates, n_nodes = tree.estimates(), len(tree.nodes)
        reaching, ending = np.zeros(n_nodes), np.zeros(n_nodes)
        for visits in tree.visits(self.columns.take(self.rows, axis=1)):
            rows, nodes = self.rows[visits["row"]], visits["node"]
            lost = self.loss(rows, estimates[nodes]) * visits["share"] * self.weights[rows]
            reaching += np.bincount(nodes, lost, n_nodes)
            ending += np.bincount(nodes, lost * visits["ends"], n_nodes)
        return reaching, ending


def misclassified(tree: Tree) -> np.ndarray:
    """Each node's training errors as a leaf."""
    return np.maximum(tree.nodes["weight"] - tree.stats.max(axis=1), 0)


def collapsed(tree: Tree) -> Tree:
    """Without the subtrees that make no fewer training errors than a leaf."""
    return _cheapest(tree, misclassified(tree), np.zeros(len(tree.nodes)), 1e-3)


def by_reduced_error(tree: Tree, held_out: HeldOut) -> Tree:
    """Without the subtrees that lose no less than a leaf on held-out rows, or that none reach."""
    reaching, ending = held_out.losses(tree)
    return _cheapest(tree, reaching, ending, 1e-12 * np.abs(reaching).max())


def by_description_length(tree: Tree, n_levels: np.ndarray) -> Tree:
    """The pruning that states the tree and its errors in the fewest bits."""
    n_classes = tree.stats.shape[1]
    as_leaf = leaf_bits(tree.nodes["weight"], misclassified(tree), n_classes)
    return _cheapest(tree, as_leaf, split_bits(tree, n_levels, 1 + np.log2(n_classes)), 1e-9)


def leaf_bits(weight: np.ndarray, errors: np.ndarray, n_classes: int) -> np.ndarray:
    """The bits for a leaf, its class, the number of its exceptions, their places and classes."""
    from scipy.special import gammaln

    places = gammaln(weight + 1) - gammaln(errors + 1) - gammaln(weight - errors + 1)
    exceptions = np.log2(weight + 1) + places / np.log(2) + errors * np.log2(max(n_classes - 1, 1))
    return 1 + np.log2(n_classes) + exceptions


def split_bits(tree: Tree, n_levels: np.ndarray, empty_leaf_bits: float) -> np.ndarray:
    """The bits for each node's test, and for those of its branches that no row took."""
    nodes = tree.nodes
    bits = 1 + np.log2(len(n_levels)) + np.log2(nodes["n_cuts"].clip(1))
    if not tree.multiway:  # L levels can be parted in 2 ** (L - 1) - 1 ways.
        free = (nodes["level_stop"] - nodes["level_start"]).clip(2) - 1
        bits += free + np.log2(1 - 0.5**free)
    n_weighed = (nodes["feature"] >= len(n_levels)) * np.count_nonzero(n_levels == 0)
    bits += n_weighed * number_bits(tree)
    return bits + tree.empty_branches(n_levels) * empty_leaf_bits


def number_bits(tree: Tree) -> np.ndarray:
    """The bits for a number, to the precision with which each node's rows can estimate it."""
    return 0.5 * np.log2(tree.nodes["weight"] + 1)


def _cheapest(tree: Tree, as_leaf: np.ndarray, as_split: np.ndarray, slack: float) -> Tree:
    cut = np.empty(len(tree.nodes), np.bool_)
    cheapest_subtrees(tree.nodes, as_leaf, as_split, float(slack), cut)
    return tree.pruned(cut)


class Path(NamedTuple):
    """At a price per leaf from `start` up to `stop`, a node is a leaf of the best subtree."""

    tree: Tree
    start: np.ndarray
    stop: np.ndarray

    @classmethod
    def of(cls, tree: Tree, errors: np.ndarray) -> "Path":
        """The cost-complexity path, from each node's training errors as a leaf."""
        start, stop = np.empty(len(errors)), np.empty(len(errors))
        shares = errors / tree.nodes["weight"][0]
        weakest_links(tree.nodes, shares, np.empty(len(errors), LINK), start, stop)
        return cls(tree, start, stop)

    def at(self, alpha: float) -> Tree:
        return self.tree.pruned(self.start <= alpha + self._rounding)

    def candidates(self) -> np.ndarray:
        """One price for each distinct subtree: the geometric mean of the ends of its range."""
        critical = np.unique(self.start)
        critical = critical[np.append(np.diff(critical) > self._rounding, True)]
        return np.append(np.sqrt(critical[:-1]) * np.sqrt(critical[1:]), np.inf)

    def mean_losses(self, alphas: np.ndarray, held_out: HeldOut) -> np.ndarray:
        """The mean held-out loss of the best subtree at each of some rising prices."""
        reaching, ending = held_out.losses(self.tree)
        size, prices = len(alphas) + 1, alphas + self._rounding
        start, stop = prices.searchsorted(self.start), prices.searchsorted(self.stop)
        changes = np.bincount(start, reaching - ending, size)
        changes -= np.bincount(stop[1:], reaching[1:], size)
        return (ending.sum() + changes.cumsum()[:-1]) / held_out.weights[held_out.rows].sum()

    @property
    def _rounding(self) -> float:
        return 1e-12 * float(self.start[0])


def cross_validated_alpha(
    whole: Path, folds: Iterable[tuple[Path, HeldOut]], one_se: bool
) -> float:
    """The highest price whose loss is the least, or within one standard error of it."""
    alphas = whole.candidates()
    losses = np.array([path.mean_losses(alphas, held_out) for path, held_out in folds])
    if not len(losses):
        return 0.0
    means = losses.mean(axis=0)
    allowed = means.min() + 1e-12 * np.abs(means).max()
    if one_se:
        allowed += losses[:, means.argmin()].std(ddof=1) / np.sqrt(len(losses))
    chosen = alphas[np.flatnonzero(means <= allowed)[-1]]
    return float(min(chosen, whole.start[0]))
