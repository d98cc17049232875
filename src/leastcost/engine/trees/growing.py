"""Growing a tree from the top down. One grower serves ID3, C4.5, CART and option trees."""

from typing import Any

import numpy as np
from numba import int64

from leastcost.engine.bits import random_below
from leastcost.engine.jit import leaf_helper, leaf_kernel
from leastcost.engine.trees.layout import OPTIONS, Parts, Ranked
from leastcost.engine.trees.routing import outcome
from leastcost.engine.trees.splits import NO_SPLIT, SLACK, Search, best_split
from leastcost.engine.trees.tally import Bins
from leastcost.engine.trees.tasks import (
    LEVELS,
    NODES,
    NONE,
    SURROGATES,
    Work,
    divide,
    pop,
    push,
    start_leaf,
)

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
        found, n_bins = candidates[feature], int64(0)
        if table.nominal[feature] or task.hint != NONE:
            n_bins = best_split(table, feature, sample, width, rules, bins, search, found)
        node.threshold = _threshold(table, feature, sample, found)
        node.feature, node.level_start = feature, work.used[LEVELS]
        node.level_stop = _list_levels(
            table, feature, n_bins, bins, search, parts.levels, work.used
        )
        node.n_children = n_bins if rules.multiway and table.nominal[feature] else 2
        node.n_cuts = 0 if table.nominal[feature] else found.n_cuts
        if rules.n_surrogates:
            _add_surrogates(table, all_rules[1], parts, work, bins, search, candidates)
        divide(parts, work, table.columns)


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
def _next_best(candidates: np.ndarray, least: float) -> int:
    """Take out the first feature with the best score, if that is more than `least`."""
    best = NONE
    for feature in range(len(candidates)):
        if candidates[feature].score > least + 1e-12:
            best, least = feature, candidates[feature].score
    if best != NONE:
        candidates[best].score = NO_SPLIT
    return best


@leaf_helper
def _offer_options(node: Any, work: Work, rules: Any, candidates: np.ndarray, best: int) -> None:
    """Give the node a child for each feature that scores nearly as well as the best, if any."""
    least = max(rules.option_share * candidates[best].score - 1e-9, 0.0)
    candidates[best].score = NO_SPLIT
    feature = _next_best(candidates, least) if rules.n_options > 1 else NONE
    if feature == NONE:
        return
    node.feature, node.first_child = OPTIONS, work.used[NODES]
    while node.n_children < rules.n_options and best != NONE:
        option = push(work.tasks, work.used)
        option.node, option.hint = work.used[NODES], best
        work.used[NODES] += 1
        node.n_children += 1
        best, feature = feature, _next_best(candidates, least)


@leaf_helper
def _threshold(table: Ranked, feature: int, sample: np.ndarray, found: Any) -> float:
    if table.nominal[feature]:
        return 0.0
    ranks, low_row, high_row = table.ranks[feature], 0, 0
    for i in range(len(sample)):
        row = sample[i].row
        low_row = row if ranks[row] == found.low else low_row
        high_row = row if ranks[row] == found.high else high_row
    low, high = table.columns[feature, low_row], table.columns[feature, high_row]
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@leaf_helper
def _list_levels(
    table: Ranked,
    feature: int,
    n_bins: int,
    bins: Bins,
    search: Search,
    levels: np.ndarray,
    used: np.ndarray,
) -> int:
    """Append the branch of each level in the bins, and give the end of the list."""
    for j in range(n_bins if table.nominal[feature] else 0):
        levels[used[LEVELS], 0], levels[used[LEVELS], 1] = bins.ranks[j], search.sides[j]
        used[LEVELS] += 1
    return used[LEVELS]


@leaf_helper
def _add_surrogates(
    table: Ranked,
    rules: Any,
    parts: Parts,
    work: Work,
    bins: Bins,
    search: Search,
    candidates: np.ndarray,
) -> None:
    """Find the splits that best mimic the node's, by taking its branches as the classes."""
    task, totals, width = work.tasks[0], search.totals, int64(3)
    node, n_known = parts.nodes[task.node], 0
    if not table.has_gaps[node.feature]:
        return
    totals[0] = totals[1] = totals[2] = 0.0
    start, stop = int64(node.level_start), int64(node.level_stop)
    for i in range(task.stop - task.start):
        entry, known = work.sample[i], work.mimicked[n_known]
        value = table.columns[node.feature, entry.row]
        if value == value:
            known.label = 1 + (outcome(node.threshold, start, stop, parts.levels, value) == 1)
            known.row, known.weight, known.amount = entry.row, entry.weight, entry.weight
            totals[0] += entry.weight
            totals[known.label] += entry.weight
            n_known += 1
    sample = work.mimicked[:n_known]
    for feature in range(len(candidates)):
        found = candidates[feature]
        found.score = NO_SPLIT
        if feature != node.feature and feature < rules.max_features:
            best_split(table, feature, sample, width, rules, bins, search, found)

    node.surrogate_start = work.used[SURROGATES]
    for _ in range(rules.n_surrogates):
        # To gain by the minimum impurity is to beat sending every row the commoner way.
        feature = _next_best(candidates, 1e-9)
        if feature == NONE:
            break
        found, test = candidates[feature], parts.surrogates[work.used[SURROGATES]]
        n_bins = best_split(table, feature, sample, width, rules, bins, search, found)
        found.score = NO_SPLIT
        test.threshold, start = _threshold(table, feature, sample, found), work.used[LEVELS]
        stop = _list_levels(table, feature, n_bins, bins, search, parts.levels, work.used)
        agreement = 0.0
        for i in range(n_known):
            value = table.columns[feature, sample[i].row]
            if value == value:
                branch = outcome(test.threshold, start, stop, parts.levels, value)
                agreement += sample[i].weight * (1 if branch + 1 == sample[i].label else -1)
        test.feature, test.level_start, test.level_stop = feature, start, stop
        test.flipped = agreement < 0
        work.used[SURROGATES] += 1
    node.surrogate_stop = work.used[SURROGATES]


@leaf_kernel
def lower_thresholds(
    table: Ranked, rows: np.ndarray, nodes: np.ndarray, values: np.ndarray
) -> None:
    """Lower each threshold to a value that occurs in `rows`. `values` is scratch."""
    for feature in range(len(table.ranks)):
        n_distinct = 0
        for index in range(0 if table.nominal[feature] else len(nodes)):
            node = nodes[index]
            if node.feature != feature:
                continue
            if not n_distinct:
                n_distinct = _distinct_values(table, feature, rows, values)
            low, high = 0, n_distinct
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if values[middle] <= node.threshold else (low, middle)
            node.threshold = values[low]


@leaf_helper
def _distinct_values(table: Ranked, feature: int, rows: np.ndarray, values: np.ndarray) -> int:
    for rank in range(table.n_values[feature]):
        values[rank] = np.nan
    for i in range(len(rows)):
        values[table.ranks[feature, rows[i]]] = table.columns[feature, rows[i]]
    n_distinct = 0
    for rank in range(table.n_values[feature]):
        values[n_distinct] = values[rank]
        n_distinct += values[rank] == values[rank]
    return n_distinct
