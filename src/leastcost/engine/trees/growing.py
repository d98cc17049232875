"""Growing a tree from the top down. One grower serves ID3, C4.5, CART and option trees."""

from typing import Any

import numpy as np
from numba import int64

from leastcost.engine.bits import random_below
from leastcost.engine.jit import leaf_helper, leaf_kernel
from leastcost.engine.trees.layout import NONE, OPTIONS, Parts, Ranked
from leastcost.engine.trees.splits import (
    NO_SPLIT,
    SLACK,
    Search,
    best_split,
    branch_per_level,
    next_best,
)
from leastcost.engine.trees.surrogates import add_surrogates
from leastcost.engine.trees.tally import Bins
from leastcost.engine.trees.tasks import (
    NODES,
    TASKS,
    Work,
    divide,
    list_levels,
    pop,
    push,
    start_leaf,
)
from leastcost.engine.trees.thresholds import midpoint

NEVER = 2**62


@leaf_kernel
def grow(
    table: Ranked,
    all_rules: np.ndarray,
    parts: Parts,
    work: Work,
    bins: Bins,
    search: Search,
    candidates: np.ndarray,
    features: np.ndarray,
    budget: int,
) -> None:
    """Do tasks until about `budget` cells have been read.

    `all_rules` holds the rules for splits and then those for surrogates. `features` holds the
    features to draw from, in any order.
    """
    rules, task = all_rules[0], work.tasks[0]
    while budget > 0 and pop(work):
        width = start_leaf(parts, work, rules.n_classes, search.totals)
        node, sample = parts.nodes[task.node], work.sample[: task.stop - task.start]
        budget -= len(sample) * len(features)
        if not width or task.depth >= rules.max_depth or node.weight < 2 * rules.min_leaf - SLACK:
            continue
        feature = task.hint
        if feature == NONE:
            _try_features(table, sample, width, rules, bins, search, candidates, features, task)
            feature = _choose(table, rules, candidates)
        if feature == NONE:
            continue
        if task.hint == NONE and task.depth < rules.option_depth:
            _offer_options(node, work, rules, candidates, feature)
            if node.feature == OPTIONS:
                continue

        # Trying the features has overwritten the winner's bins.
        found, nominal, n_bins = candidates[feature], table.nominal[feature], int64(0)
        if nominal or task.hint != NONE:
            n_bins = best_split(table, feature, sample, width, rules, bins, search, found)
        node.feature, node.n_children, pooled = feature, 2, False
        if nominal and rules.multiway:
            node.n_children, pooled = branch_per_level(bins.sums, n_bins, width, search.sides)
        if nominal:
            list_levels(node, n_bins, bins, search.sides, parts.levels, work.used)
        else:
            node.threshold, node.n_cuts = midpoint(table, feature, sample, found), found.n_cuts
        if rules.n_surrogates and table.has_gaps[feature]:
            add_surrogates(table, all_rules[1], parts, work, bins, search, candidates)
        divide(parts, work, table.columns)
        if pooled:  # The branch that slivers share stays a leaf.
            work.tasks[work.used[TASKS] - 1].depth = rules.max_depth


@leaf_helper
def _try_features(
    table: Ranked,
    sample: np.ndarray,
    width: int,
    rules: Any,
    bins: Bins,
    search: Search,
    candidates: np.ndarray,
    features: np.ndarray,
    task: Any,
) -> None:
    """Find the best split on every feature, or on `max_features` drawn from those that vary."""
    n_tried, n_features = 0, len(features)
    for i in range(n_features):
        if n_tried < rules.max_features < n_features:
            drawn = i + random_below(rules.seed, task.node * n_features + i, n_features - i)
            features[i], features[drawn] = features[drawn], features[i]
        found = candidates[features[i]]
        found.gain = found.score = NO_SPLIT
        if found.constant_from < task.depth:
            continue
        found.constant_from = NEVER  # Any other mark is from a branch that is finished.
        if n_tried < rules.max_features:
            if best_split(table, features[i], sample, width, rules, bins, search, found) < 2:
                found.constant_from = task.depth
            else:
                n_tried += 1


@leaf_helper
def _choose(table: Ranked, rules: Any, candidates: np.ndarray) -> int:
    """The first feature with the best score. Those that may not be chosen lose their score."""
    least_gain, best_score = max(rules.min_gain, 0.0), -0.5
    if rules.gain_ratio:
        # A lopsided split can have a fine ratio and gain next to nothing.
        total, n_counted, best_score = 0.0, 0, 0.0
        for feature in range(len(candidates)):
            many = table.nominal[feature] and table.n_values[feature] >= rules.many_levels
            if candidates[feature].gain >= 0 and not many:
                total += candidates[feature].gain
                n_counted += 1
        least_gain = max(least_gain, total / n_counted - 1e-3) if n_counted else np.inf
    best = NONE
    for feature in range(len(candidates)):
        found = candidates[feature]
        if found.gain < least_gain:
            found.score = NO_SPLIT
        if found.score > best_score + rules.tolerance:
            best, best_score = feature, found.score
    return best


@leaf_helper
def _offer_options(node: Any, work: Work, rules: Any, candidates: np.ndarray, best: int) -> None:
    """Give the node a child for each feature that scores nearly as well as the best, if any."""
    least = max(rules.option_share * candidates[best].score - 1e-9, 0.0)
    candidates[best].score = NO_SPLIT
    feature = next_best(candidates, least) if rules.n_options > 1 else NONE
    if feature == NONE:
        return
    node.feature, node.first_child = OPTIONS, work.used[NODES]
    while node.n_children < rules.n_options and best != NONE:
        option = push(work.tasks, work.used)
        option.node, option.hint = work.used[NODES], best
        work.used[NODES] += 1
        node.n_children += 1
        best, feature = feature, next_best(candidates, least)
