"""Passes over a tree's nodes that need no rows."""

import numpy as np
from numba import int64

from leastcost.engine.jit import leaf_helper, leaf_kernel
from leastcost.engine.trees.layout import LEAF


@leaf_kernel
def cheapest_subtrees(
    nodes: np.ndarray, as_leaf: np.ndarray, costs: np.ndarray, slack: float, cut: np.ndarray
) -> None:
    """Mark in `cut` each node that costs no more as a leaf than with its best subtrees.

    `costs` comes with each split's own cost, and leaves with that of the best subtree there.
    """
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        for child in range(node.first_child, node.first_child + node.n_children):
            costs[index] += costs[child]
        cut[index] = node.feature == LEAF or as_leaf[index] <= costs[index] + slack
        if cut[index]:
            costs[index] = as_leaf[index]


@leaf_kernel
def keep_reachable(nodes: np.ndarray, root: int, kept: np.ndarray, origins: np.ndarray) -> int:
    """Copy the nodes under `root` to `kept`, note where each came from, and count them."""
    origins[0], n_done, n_kept = root, 0, 1
    while n_done < n_kept:
        kept[n_done] = nodes[origins[n_done]]
        node = kept[n_done]
        if node.feature == LEAF:
            node.threshold, node.n_cuts, node.n_children = 0.0, 0, 0
            node.level_start = node.level_stop = node.surrogate_start = node.surrogate_stop = 0
        for branch in range(node.n_children):
            origins[n_kept + branch] = node.first_child + branch
        node.first_child = n_kept if node.n_children else 0
        n_done, n_kept = n_done + 1, n_kept + node.n_children
    return n_kept


# A group of splits that are pruned together, as a member of a skew heap with the strongest on top.
LINK = np.dtype(
    [("saving", "f8"), ("n_leaves", "f8"), ("strength", "f8"), ("left", "i8"), ("right", "i8")]
)


@leaf_kernel
def weakest_links(
    nodes: np.ndarray, errors: np.ndarray, links: np.ndarray, alphas: np.ndarray, above: np.ndarray
) -> None:
    """For each node, the price per leaf from which it is no split, and that of its parent.

    A split absorbs the groups below it that save more per leaf than it does, since they go when
    it goes. That takes n log n steps, where pruning one link at a time takes n squared.
    """
    for index in range(len(nodes) - 1, -1, -1):
        node, link, below = nodes[index], links[index], int64(-1)
        link.strength = 0.0
        if node.feature == LEAF:
            continue
        link.saving, link.n_leaves = errors[index], node.n_children - 1
        for child in range(node.first_child, node.first_child + node.n_children):
            link.saving -= errors[child]
            if nodes[child].feature != LEAF:
                below = _merged(links, below, int64(child))
        while below >= 0 and links[below].strength >= link.saving / link.n_leaves:
            link.saving += links[below].saving
            link.n_leaves += links[below].n_leaves
            below = _merged(links, links[below].left, links[below].right)
        link.strength, link.left, link.right = max(link.saving / link.n_leaves, 0.0), below, -1
    above[0] = np.inf
    for index in range(len(nodes)):
        node = nodes[index]
        alphas[index] = min(links[index].strength, above[index])
        for child in range(node.first_child, node.first_child + node.n_children):
            above[child] = alphas[index]


@leaf_helper
def _merged(links: np.ndarray, first: int, second: int) -> int:
    top = last = -1
    while first >= 0 or second >= 0:
        if first < 0 or (second >= 0 and links[second].strength > links[first].strength):
            first, second = second, first
        if last < 0:
            top = first
        else:
            links[last].left = first
        if second < 0:
            break
        last, first = first, links[first].right
        links[last].right = links[last].left
    return top
