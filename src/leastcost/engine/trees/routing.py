"""Sending rows down a tree. A row that lacks the tested value is spread over all the branches."""

from typing import Any, NamedTuple

import numpy as np
from numba import int64, uint64

from leastcost.engine.jit import leaf_helper, leaf_kernel
from leastcost.engine.trees.layout import LEAF, OPTIONS, Parts

SPREAD, STAY = -1, -2
N_LANES = 128

VISIT = np.dtype([("row", "i8"), ("share", "f8"), ("node", "i4"), ("ends", "i4")])


class Projections(NamedTuple):
    """Each row of `directions` weighs the features' distances from `centres`, 0 for a gap."""

    centres: np.ndarray
    directions: np.ndarray


@leaf_helper
def outcome(threshold: float, start: int, stop: int, levels: np.ndarray, value: float) -> int:
    """The branch of a known value, or `STAY` for a level that the test does not list."""
    if start == stop:
        return int(value > threshold)
    level = int(value)
    if level < stop - start and levels[start + level, 0] == level:
        return levels[start + level, 1]
    while stop - start > 1:
        middle = (start + stop) >> 1
        if levels[middle, 0] <= level:
            start = middle
        else:
            stop = middle
    return levels[start, 1] if levels[start, 0] == level else STAY


@leaf_helper
def surrogate_branch(parts: Parts, node: Any, columns: np.ndarray, row: int) -> int:
    """The branch by the node's first surrogate that can tell, or else `SPREAD`."""
    for position in range(node.surrogate_start, node.surrogate_stop):
        test = parts.surrogates[position]
        value = columns[test.feature, row]
        if value == value:
            start, stop = int64(test.level_start), int64(test.level_stop)
            branch = outcome(test.threshold, start, stop, parts.levels, value)
            if branch != STAY:
                return branch ^ test.flipped
    return SPREAD


@leaf_helper
def _branch(
    parts: Parts, projections: Projections, node: Any, columns: np.ndarray, row: int
) -> int:
    if node.feature < 0:
        return STAY if node.feature == LEAF else SPREAD
    if node.feature < len(columns):
        value = columns[node.feature, row]
    else:
        value = 0.0
        for feature in range(len(columns)):
            distance = columns[feature, row] - projections.centres[feature]
            if distance == distance:
                value += distance * projections.directions[node.feature - len(columns), feature]
    if value != value:
        return surrogate_branch(parts, node, columns, row)
    start, stop = int64(node.level_start), int64(node.level_stop)
    return outcome(node.threshold, start, stop, parts.levels, value)


@leaf_helper
def _child_share(node: Any, child: Any) -> float:
    return 1 / node.n_children if node.feature == OPTIONS else child.weight / node.weight


@leaf_helper
def _descend(
    parts: Parts, columns: np.ndarray, start: int, reached: np.ndarray, moving: np.ndarray
) -> None:
    """Take the rows from `start` down for as long as each has one branch to take.

    They step in turn, so that the processor overlaps their waits for memory.
    """
    n_moving = len(reached)
    for i in range(n_moving):
        reached[i], moving[i] = 0, i
    while n_moving:
        n_moved = 0
        for position in range(n_moving):
            i = moving[position]
            node = parts.nodes[reached[i]]
            plain = uint64(node.feature) < uint64(len(columns))
            value = columns[uint64(node.feature * plain), uint64(start) + i]
            branch = int64(value > node.threshold)
            if node.level_start != node.level_stop and value == value:
                first, last = int64(node.level_start), int64(node.level_stop)
                branch = outcome(0.0, first, last, parts.levels, value)
            moves = plain & (value == value) & (branch >= 0)
            reached[i] += (node.first_child + branch - reached[i]) * moves
            moving[uint64(n_moved)] = i
            n_moved += moves
        n_moving = n_moved


@leaf_kernel
def add_estimates(
    parts: Parts,
    projections: Projections,
    columns: np.ndarray,
    start: int,
    stop: int,
    prior: np.ndarray,
    pending: np.ndarray,
    lanes: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add to `out` the stats per unit weight where each row ends, smoothed by `prior` weights.

    The scratch is `pending`, with a `VISIT` for each node, and `lanes`, of shape (2, `N_LANES`).
    """
    nodes, stats, prior_weight = parts.nodes, parts.stats, 0.0
    for k in range(len(prior)):
        prior_weight += prior[k]
    for row in range(start, stop):
        lane = (row - start) % N_LANES
        if lane == 0:
            _descend(parts, columns, row, lanes[0][: stop - row], lanes[1])
        index, share, n_pending = int64(lanes[0, lane]), 1.0, 0
        while True:
            node, branch = nodes[index], STAY
            if node.feature != LEAF:
                branch = _branch(parts, projections, node, columns, row)
            if branch >= 0:
                index = node.first_child + branch
                continue
            if branch == STAY:
                weight = node.weight + prior_weight
                for k in range(len(prior)):
                    out[row, k] += share * (stats[index, k] + prior[k]) / weight
            else:
                for child in range(node.first_child, node.first_child + node.n_children):
                    pending[n_pending].node = child
                    pending[n_pending].share = share * _child_share(node, nodes[child])
                    n_pending += 1
            if n_pending == 0:
                break
            n_pending -= 1
            index, share = pending[n_pending].node, pending[n_pending].share


@leaf_kernel
def list_visits(
    parts: Parts, projections: Projections, columns: np.ndarray, row: int, visits: np.ndarray
) -> tuple[int, int]:
    """List every node that rows pass, from `row` on, while `visits` has room for a whole tree.

    Gives the next row and the number of visits.
    """
    n_visits = 0
    while row < columns.shape[1] and n_visits + len(parts.nodes) <= len(visits):
        visits[n_visits].node, visits[n_visits].share = 0, 1.0
        done, n_visits = n_visits, n_visits + 1
        while done < n_visits:
            visit = visits[done]
            node = parts.nodes[visit.node]
            branch = _branch(parts, projections, node, columns, row)
            visit.row, visit.ends = row, branch == STAY
            first = node.first_child + max(branch, 0)
            for child in range(
                first, first + (node.n_children if branch == SPREAD else branch >= 0)
            ):
                share = _child_share(node, parts.nodes[child]) if branch == SPREAD else 1.0
                visits[n_visits].node, visits[n_visits].share = child, visit.share * share
                n_visits += 1
            done += 1
        row += 1
    return row, n_visits
