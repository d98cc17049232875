"""CART's surrogates: splits on other features that stand in where a row lacks a value."""

from typing import Any

import numpy as np
from numba import int64

from leastcost.engine.jit import leaf_helper
from leastcost.engine.trees.layout import NONE, Parts, Ranked
from leastcost.engine.trees.routing import outcome
from leastcost.engine.trees.splits import (
    NO_SPLIT,
    Search,
    best_split,
    next_best,
)
from leastcost.engine.trees.tally import Bins
from leastcost.engine.trees.tasks import (
    SURROGATES,
    Work,
    list_levels,
)
from leastcost.engine.trees.thresholds import midpoint


@leaf_helper
def add_surrogates(
    table: Ranked,
    rules: Any,
    parts: Parts,
    work: Work,
    bins: Bins,
    search: Search,
    candidates: np.ndarray,
) -> None:
    """Find the splits that best mimic the node's, by taking its branches as the classes."""
    node, width = parts.nodes[work.tasks[0].node], int64(3)
    sample = work.mimicked[: _label_by_branch(table, node, parts.levels, work, search.totals)]
    for feature in range(len(candidates)):
        found = candidates[feature]
        found.score = NO_SPLIT
        if feature != node.feature and feature < rules.max_features:
            best_split(table, feature, sample, width, rules, bins, search, found)

    node.surrogate_start = work.used[SURROGATES]
    for _ in range(rules.n_surrogates):
        # To gain by the minimum impurity is to beat sending every row the commoner way.
        feature = next_best(candidates, 1e-9)
        if feature == NONE:
            break
        found, test = candidates[feature], parts.surrogates[work.used[SURROGATES]]
        test.feature, test.threshold, test.level_start, test.level_stop = feature, 0.0, 0, 0
        if table.nominal[feature]:
            n_bins = best_split(table, feature, sample, width, rules, bins, search, found)
            list_levels(test, n_bins, bins, search.sides, parts.levels, work.used)
            found.score = NO_SPLIT
        else:
            test.threshold = midpoint(table, feature, sample, found)
        test.flipped = _agreement(test, parts.levels, table.columns[feature], sample) < 0
        work.used[SURROGATES] += 1
    node.surrogate_stop = work.used[SURROGATES]


@leaf_helper
def _label_by_branch(
    table: Ranked, node: Any, levels: np.ndarray, work: Work, totals: np.ndarray
) -> int:
    """Put the rows that have the node's feature in `work.mimicked`, and count them."""
    totals[0] = totals[1] = totals[2] = 0.0
    start, stop, n_known = int64(node.level_start), int64(node.level_stop), 0
    for i in range(work.tasks[0].stop - work.tasks[0].start):
        entry, known = work.sample[i], work.mimicked[n_known]
        value = table.columns[node.feature, entry.row]
        if value == value:
            known.label = 1 + (outcome(node.threshold, start, stop, levels, value) == 1)
            known.row, known.weight, known.amount = entry.row, entry.weight, entry.weight
            totals[0] += entry.weight
            totals[known.label] += entry.weight
            n_known += 1
    return n_known


@leaf_helper
def _agreement(test: Any, levels: np.ndarray, values: np.ndarray, sample: np.ndarray) -> float:
    """The weight that a test sends down its labelled branch, less the weight that it does not."""
    start, stop, agreement = int64(test.level_start), int64(test.level_stop), 0.0
    for i in range(len(sample)):
        value = values[sample[i].row]
        if value == value:
            agrees = outcome(test.threshold, start, stop, levels, value) + 1 == sample[i].label
            agreement += sample[i].weight if agrees else -sample[i].weight
    return agreement
