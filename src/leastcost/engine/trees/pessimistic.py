"""C4.5's pruning: by a pessimistic estimate of errors, with subtree raising.

The tree is rebuilt node by node from its rows, and each node is judged once its children are.
To raise a subtree is to rebuild the node as a copy of its heaviest child. A trial does the same
on scratch nodes, only to total their errors.
"""

import math
from typing import Any

import numpy as np
from numba import int64

from leastcost.engine.jit import leaf_helper, leaf_kernel
from leastcost.engine.trees.layout import LEAF, NONE, Parts, Ranked
from leastcost.engine.trees.routing import STAY, outcome
from leastcost.engine.trees.splits import Search, branch_per_level
from leastcost.engine.trees.tally import Bins, tally
from leastcost.engine.trees.tasks import (
    LEVELS,
    NODES,
    TASKS,
    Work,
    divide,
    list_levels,
    pop,
    push,
    start_leaf,
)

REBUILD, TRIAL, START_TRIAL, JUDGE = range(4)
_MARGIN = 0.1 + 1e-6  # The smaller tree wins unless it makes this many more errors.

PRUNING = np.dtype(
    [
        ("confidence", "f8"),
        ("z", "f8"),
        ("raising", "i8"),
        ("trial_errors", "f8"),
        ("nodes_before_trial", "i8"),
        ("levels_before_trial", "i8"),
    ]
)


@leaf_helper
def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """An upper confidence limit on the errors of a leaf."""
    rate = (max(errors, 1.0) + 0.5) / weight
    limit = weight
    if rate < 1:
        spread = math.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
        limit = (rate * weight + z * z / 2 + z * spread * weight) / (1 + z * z / weight)
    if errors >= 1:
        return limit
    return errors * limit + (1 - errors) * weight * (1 - confidence ** (1 / weight))


@leaf_kernel
def prune(
    table: Ranked,
    settings: np.ndarray,
    parts: Parts,
    work: Work,
    bins: Bins,
    search: Search,
    estimates: np.ndarray,
    budget: int,
) -> None:
    """Do tasks until about `budget` rows have moved. `estimates` gets each subtree's errors."""
    pruning, task, n_classes = settings[0], work.tasks[0], parts.stats.shape[1]
    while budget > 0 and pop(work):
        if task.step == START_TRIAL:
            _start_trial(pruning, parts.nodes, work)
            continue
        if task.step == JUDGE:
            _judge(pruning, parts.nodes, work, estimates)
            continue
        width = start_leaf(parts, work, n_classes, search.totals)
        budget -= task.stop - task.start
        # A subtree that gains no rows keeps its estimate, or a long chain would take cubic time.
        unchanged = task.step == TRIAL and task.hint != NONE
        weight, largest = search.totals[0], 0.0
        for k in range(n_classes):
            largest = max(largest, parts.stats[task.node, k])
            unchanged = unchanged and parts.stats[task.node, k] == parts.stats[task.hint, k]
        errors = estimated_errors(weight, weight - largest, pruning.confidence, pruning.z)
        estimates[task.node] = errors
        if unchanged:
            pruning.trial_errors += estimates[task.hint]
        elif width and task.hint != NONE and parts.nodes[task.hint].feature != LEAF:
            if task.step == REBUILD:
                push(work.tasks, work.used).step = START_TRIAL
            _copy_split(table, parts, work, bins, search.sides, width)
        elif task.step == TRIAL:
            pruning.trial_errors += errors


@leaf_helper
def _copy_split(
    table: Ranked, parts: Parts, work: Work, bins: Bins, sides: np.ndarray, width: int
) -> None:
    """Divide the task's rows as its model does, with a new leaf for each level new to that."""
    task = work.tasks[0]
    node, model = parts.nodes[task.node], parts.nodes[task.hint]
    node.feature, node.threshold, node.n_cuts = model.feature, model.threshold, model.n_cuts
    node.n_children, n_bins, pooled = 2, 0, False
    if table.nominal[model.feature]:
        n_values, sample = table.n_values[model.feature], work.sample[: task.stop - task.start]
        n_bins = tally(table.ranks[model.feature], n_values, sample, width, bins)
        n_bins -= bins.ranks[n_bins - 1] == n_values
        node.n_children, pooled = branch_per_level(bins.sums, n_bins, width, sides)
        list_levels(node, n_bins, bins, sides, parts.levels, work.used)
    divide(parts, work, table.columns)
    children = work.tasks[work.used[TASKS] - node.n_children :]
    children[0].hint, children[1].hint = model.first_child, model.first_child + 1
    start, stop = int64(model.level_start), int64(model.level_stop)
    for j in range(n_bins):
        branch = outcome(0.0, start, stop, parts.levels, float(bins.ranks[j]))
        children[sides[j]].hint = NONE if branch == STAY else model.first_child + branch
    if pooled:
        children[node.n_children - 1].hint = NONE


@leaf_helper
def _start_trial(pruning: Any, nodes: np.ndarray, work: Work) -> None:
    """Send all of the node's rows through its heaviest child, and then have the node judged."""
    node, heaviest = nodes[work.tasks[0].node], 0
    for child in range(node.first_child, node.first_child + node.n_children):
        if child == node.first_child or nodes[child].weight >= nodes[heaviest].weight - 1e-6:
            heaviest = child
    judgement = push(work.tasks, work.used)
    judgement.step, judgement.hint = JUDGE, heaviest
    pruning.nodes_before_trial, pruning.levels_before_trial = work.used[NODES], work.used[LEVELS]
    pruning.trial_errors = np.inf
    if pruning.raising and nodes[heaviest].feature != LEAF:
        trial = push(work.tasks, work.used)
        trial.step, trial.node, trial.hint = TRIAL, work.used[NODES], heaviest
        work.used[NODES] += 1
        pruning.trial_errors = 0.0


@leaf_helper
def _judge(pruning: Any, nodes: np.ndarray, work: Work, estimates: np.ndarray) -> None:
    work.used[NODES], work.used[LEVELS] = pruning.nodes_before_trial, pruning.levels_before_trial
    index, as_it_is = work.tasks[0].node, 0.0
    node = nodes[index]
    for child in range(node.first_child, node.first_child + node.n_children):
        as_it_is += estimates[child]
    if estimates[index] <= min(as_it_is, pruning.trial_errors) + _MARGIN:
        node.feature = LEAF
    elif pruning.trial_errors <= as_it_is + _MARGIN:
        push(work.tasks, work.used).step = REBUILD
    else:
        estimates[index] = as_it_is
