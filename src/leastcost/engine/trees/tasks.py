"""The stack of nodes that await their rows, on which trees are grown and rebuilt.

Nothing recurses and nothing is allocated. A kernel stops when an array may not have room for one
more node, or when its budget is spent, and carries on from the same state when called again.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64, uint32, uint64

from leastcost.engine.jit import leaf_helper
from leastcost.engine.trees.layout import LEAF, NONE, Parts
from leastcost.engine.trees.routing import outcome, surrogate_branch
from leastcost.engine.trees.tally import Bins

NODES, LEVELS, SURROGATES, ROWS, TASKS = range(5)

# A task owns the rows from `start` to `stop`, and `share` of those from `gap_start` to `gap_stop`,
# which lacked the value that its parent tested. Places from `top` on are free for it to use.
# `hint` is the feature that it must test, or the node that it must copy, if it is not `NONE`.
_COUNTERS = ("step", "node", "hint", "depth", "start", "stop", "gap_start", "gap_stop", "top")
TASK = np.dtype([*((name, "i8") for name in _COUNTERS), ("share", "f8")])


class Work(NamedTuple):
    """`used` and `limits` count the places in each growing array. `tasks[0]` is being done."""

    y: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    tasks: np.ndarray
    used: np.ndarray
    limits: np.ndarray
    sample: np.ndarray
    mimicked: np.ndarray
    labels: np.ndarray
    cursors: np.ndarray
    branch_weights: np.ndarray


@leaf_helper
def pop(work: Work) -> bool:
    """Move the next task to `tasks[0]`, if there is one and there is room to do it."""
    for kind in range(len(work.used)):
        if work.used[kind] > work.limits[kind]:
            return False
    if work.used[TASKS] == 1:
        return False
    work.used[TASKS] -= 1
    work.tasks[0] = work.tasks[work.used[TASKS]]
    return True


@leaf_helper
def push(tasks: np.ndarray, used: np.ndarray) -> Any:
    """Push a copy of the present task, for the caller to alter."""
    tasks[used[TASKS]] = tasks[0]
    used[TASKS] += 1
    return tasks[used[TASKS] - 1]


@leaf_helper
def start_leaf(parts: Parts, work: Work, n_classes: int, totals: np.ndarray) -> int:
    """Make the task's node a leaf, and put its rows in `work.sample` and their sums in `totals`.

    Gives the number of sums, or 0 if the rows all have the same target.
    """
    task = work.tasks[0]
    if task.gap_stop > task.gap_start:
        n_own = task.stop - task.start
        n_rows = n_own + task.gap_stop - task.gap_start
        for i in range(n_rows):
            source = task.start + i if i < n_own else task.gap_start + i - n_own
            work.rows[task.top + i] = work.rows[source]
            work.weights[task.top + i] = work.weights[source] * (1.0 if i < n_own else task.share)
        task.start, task.stop, task.gap_stop = task.top, task.top + n_rows, task.gap_start
        task.top = task.stop
        work.used[ROWS] = max(work.used[ROWS], task.top)

    node, stats = parts.nodes[task.node], parts.stats[task.node]
    node.feature, node.threshold, node.n_cuts = LEAF, 0.0, 0
    node.first_child = node.n_children = node.level_start = node.level_stop = 0
    node.surrogate_start = node.surrogate_stop = 0
    sample, weight = work.sample[: task.stop - task.start], 0.0
    rows, weights = work.rows[task.start :], work.weights[task.start :]
    for i in range(len(sample)):
        entry = sample[i]
        entry.row, entry.weight, entry.amount = rows[i], weights[i], work.y[rows[i]]
        weight += entry.weight
    node.weight = totals[0] = weight
    if n_classes:
        return label_classes(sample, stats, work.labels, totals)
    return _standardise_targets(sample, stats, totals)


@leaf_helper
def label_classes(
    sample: np.ndarray, counts: np.ndarray, labels: np.ndarray, totals: np.ndarray
) -> int:
    """Number only the classes that occur: deep nodes have few, however many the table has."""
    for k in range(len(counts)):
        counts[k] = 0.0
    for i in range(len(sample)):
        counts[uint32(sample[i].amount)] += sample[i].weight
    width, largest = 1, 0.0
    for k in range(len(counts)):
        labels[k] = 1
        if counts[k] > 0:
            labels[k], totals[width], largest = width, counts[k], max(largest, counts[k])
            width += 1
    if totals[0] - largest < 1e-6:
        return 0
    for i in range(len(sample)):
        entry = sample[i]
        entry.label, entry.amount = labels[uint32(entry.amount)], entry.weight
    return width


@leaf_helper
def _standardise_targets(sample: np.ndarray, stats: np.ndarray, totals: np.ndarray) -> int:
    """Scale the node's targets to variance 1, so that a gain is a share of it in any unit."""
    origin, offset, squares = sample[0].amount, 0.0, 0.0
    for i in range(len(sample)):
        offset += sample[i].weight * (sample[i].amount - origin)
    mean = origin + offset / totals[0]
    for i in range(len(sample)):
        squares += sample[i].weight * (sample[i].amount - mean) * (sample[i].amount - mean)
    stats[0], stats[1] = mean * totals[0], squares
    if not squares > 0:
        return 0
    scale, totals[1] = np.sqrt(totals[0] / squares), 0.0
    for i in range(len(sample)):
        entry = sample[i]
        entry.label, entry.amount = 1, entry.weight * (entry.amount - mean) * scale
        totals[1] += entry.amount
    return 2


@leaf_helper
def list_levels(
    test: Any, n_bins: int, bins: Bins, sides: np.ndarray, levels: np.ndarray, used: np.ndarray
) -> None:
    """Give a node or a surrogate the level of each bin, with its branch in `sides`."""
    test.level_start = used[LEVELS]
    test.level_stop = used[LEVELS] = test.level_start + n_bins
    for j in range(n_bins):
        levels[test.level_start + j, 0], levels[test.level_start + j, 1] = bins.ranks[j], sides[j]


@leaf_helper
def divide(parts: Parts, work: Work, columns: np.ndarray) -> None:
    """Group the task's rows by its node's test, and push a task for each child, in order."""
    task = work.tasks[0]
    node, sample = parts.nodes[task.node], work.sample[: task.stop - task.start]
    cursors, weights, gaps = work.cursors, work.branch_weights, node.n_children
    for branch in range(gaps + 1):
        cursors[branch], weights[branch] = 0, 0.0
    values, start, stop = (
        columns[node.feature],
        int64(node.level_start),
        int64(node.level_stop),
    )
    for i in range(len(sample)):
        entry = sample[i]
        if values[entry.row] == values[entry.row]:
            branch = outcome(node.threshold, start, stop, parts.levels, values[entry.row])
        else:
            branch = surrogate_branch(parts, node, columns, int64(entry.row))
        entry.label = branch if branch >= 0 else gaps
        cursors[entry.label] += 1
        weights[entry.label] += entry.weight

    node.first_child, place, known = work.used[NODES], task.start, 0.0
    work.used[NODES] += node.n_children
    for branch in range(node.n_children):
        known += weights[branch]
    for branch in range(node.n_children):
        child = push(work.tasks, work.used)
        child.node, child.hint, child.depth = node.first_child + branch, NONE, task.depth + 1
        child.start, child.stop, child.share = (
            place,
            place + cursors[branch],
            weights[branch] / known,
        )
        child.gap_start, child.gap_stop = task.stop - cursors[gaps], task.stop
        cursors[branch], place = place, child.stop
    cursors[gaps] = place
    for i in range(len(sample)):
        entry = sample[i]
        target = uint64(cursors[entry.label])
        work.rows[target], work.weights[target] = entry.row, entry.weight
        cursors[entry.label] += 1
