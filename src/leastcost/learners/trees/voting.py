"""Reading an option tree by votes: each option backs the class that it finds likeliest."""

import numpy as np

from leastcost.engine.trees.layout import OPTIONS
from leastcost.learners.trees.tree import Tree


def vote_shares(tree: Tree, columns: np.ndarray) -> np.ndarray:
    """Each class's share of the votes, as (rows, classes). The deepest options vote first."""
    order = np.argsort(tree.nodes["first_child"])
    parents = np.r_[0, order.repeat(tree.nodes["n_children"][order])]
    option_above, depths = _options_above(tree, parents)
    estimates, n_nodes = tree.estimates(), len(tree.nodes)
    shares = np.zeros((columns.shape[1], estimates.shape[1]))
    for visits in tree.visits(columns):
        ends = visits[visits["ends"] > 0]
        rows, nodes = ends["row"], ends["node"].copy()
        mass = ends["share"][:, None] * estimates[nodes]
        for depth in range(depths.max(), 0, -1):
            here = np.flatnonzero(depths[nodes] == depth)
            voters, own = np.unique(
                rows[here] * n_nodes + option_above[nodes[here]], return_inverse=True
            )
            totals = np.zeros((len(voters), mass.shape[1]))
            np.add.at(totals, own, mass[here])
            best = np.isclose(totals, totals.max(axis=1, keepdims=True))  # A tie splits the vote.
            votes = best / best.sum(axis=1, keepdims=True)
            mass[here] = votes[own] * mass[here].sum(axis=1, keepdims=True)
            nodes[here] = parents[option_above[nodes[here]]]
        np.add.at(shares, rows, mass)
    return shares


def _options_above(tree: Tree, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the nearest option at or above it, and how many there are in all."""
    is_option = tree.nodes["feature"][parents] == OPTIONS
    nearest, depths = np.zeros((2, len(parents)), np.int64)
    for node, parent in enumerate(parents[1:].tolist(), 1):
        nearest[node] = node if is_option[node] else nearest[parent]
        depths[node] = depths[parent] + is_option[node]
    return nearest, depths
