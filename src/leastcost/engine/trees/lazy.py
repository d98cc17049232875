"""Lazy option trees: only the paths that queries take, each grown once for all who take it.

What a query is offered at a node depends on the node's rows alone, and its nodes are visited in
order of their tests. So its answer is the same in any company, to the last bit, provided that
the weights add up exactly in any order.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64

from leastcost.engine.bits import random_bits
from leastcost.engine.jit import leaf_helper, leaf_kernel
from leastcost.engine.trees.lazy_offers import (
    LEAST_GAIN,
    Balance,
    Terms,
    balance_classes,
    best_offer,
    best_removals,
    bins_below,
    keeps,
)
from leastcost.engine.trees.splits import sort_by
from leastcost.engine.trees.tally import Bins, tally
from leastcost.engine.trees.tasks import label_classes

LAZY_RULES = np.dtype(
    [
        ("n_options", "i8"),
        ("option_depth", "i8"),
        ("max_nodes", "i8"),
        ("by_coverage", "i8"),
        ("gain_fraction", "f8"),
        ("min_leaf", "f8"),
    ]
)
# A query on its way to the node that `test` cuts from the first `n_rows` of the sample.
# `path` is a hash of the set of tests that lead there, whatever their order.
TICKET = np.dtype(
    [*((name, "i8") for name in ("query", "test", "n_rows", "depth", "path")), ("share", "f8")]
)


class Cells(NamedTuple):
    """The ranks of training `rows` and of `queries`, both (features, rows), as in `Ranked`."""

    rows: np.ndarray
    queries: np.ndarray
    n_values: np.ndarray
    nominal: np.ndarray
    y: np.ndarray


class Walk(NamedTuple):
    """`tickets` is a stack. A query's row of `visited` counts its nodes and lists their paths.

    The rest is scratch for one node.
    """

    tickets: np.ndarray
    visited: np.ndarray
    issued: np.ndarray
    keys: np.ndarray
    order: np.ndarray
    offers: np.ndarray
    removals: np.ndarray
    counts: np.ndarray
    labels: np.ndarray


@leaf_kernel
def answer(
    cells: Cells,
    sample: np.ndarray,
    all_rules: np.ndarray,
    prior: np.ndarray,
    walk: Walk,
    bins: Bins,
    balance: Balance,
    n_tickets: int,
    budget: int,
    out: np.ndarray,
) -> int:
    """Add leaves' probabilities to `out`, until about `budget` cells have been read.

    Gives the number of tickets left.
    """
    rules, tickets, prior_weight = all_rules[0], walk.tickets, 0.0
    for k in range(len(prior)):
        prior_weight += prior[k]
    while n_tickets and budget > 0:
        # Waiting tickets of one depth all have one parent, so with one test they share a node.
        first, last = n_tickets - 1, tickets[n_tickets - 1]
        while first and (tickets[first - 1].depth, tickets[first - 1].test) == (
            last.depth,
            last.test,
        ):
            first -= 1
        group = tickets[first:n_tickets]
        rows = sample[: _keep_rows(cells, sample, last, balance.totals)]
        width = label_classes(rows, walk.counts, walk.labels, balance.totals)
        budget -= (len(rows) + len(group)) * len(cells.rows)
        if width:
            _make_offers(cells, rows, width, rules, group, walk, bins, balance)
        n_issued = int64(0)
        for i in range(len(group)):
            n_options = _issue(group[i], walk.offers[i], rules, walk, n_issued) if width else 0
            n_issued += n_options
            for k in range(0 if n_options else len(prior)):
                estimate = (walk.counts[k] + prior[k]) / (balance.totals[0] + prior_weight)
                out[group[i].query, k] += group[i].share * estimate
        sort_by(walk.keys, n_issued, walk.order)
        for i in range(n_issued):
            tickets[first + i] = walk.issued[walk.order[i]]
            tickets[first + i].n_rows = len(rows)
        n_tickets = first + n_issued
    return n_tickets


@leaf_helper
def _keep_rows(cells: Cells, sample: np.ndarray, ticket: Any, totals: np.ndarray) -> int:
    """Move the rows that the ticket's test keeps to the front, and ready them for labelling."""
    n_kept, feature = ticket.n_rows, ticket.test >> 34
    if ticket.depth:
        n_kept, ranks, gap = 0, cells.rows[feature], cells.n_values[feature]
        for i in range(ticket.n_rows):
            this, front = sample[i], sample[n_kept]
            rank = int64(ranks[this.row])
            this.row, front.row = front.row, this.row
            this.weight, front.weight = front.weight, this.weight
            n_kept += keeps(ticket.test, rank) | (rank == gap)
    weight = 0.0
    for i in range(n_kept):
        sample[i].amount = cells.y[sample[i].row]
        weight += sample[i].weight
    totals[0] = weight
    return n_kept


@leaf_helper
def _make_offers(
    cells: Cells,
    rows: np.ndarray,
    width: int,
    rules: Any,
    group: np.ndarray,
    walk: Walk,
    bins: Bins,
    balance: Balance,
) -> None:
    """Set `walk.offers[i, feature]` to the feature's best test for the group's query i."""
    places, min_leaf, by_coverage = walk.order, rules.min_leaf, rules.by_coverage != 0
    n_classes, share = int64(0), 0.0
    for feature in range(len(cells.rows)):
        gap, nominal, ranks = (
            cells.n_values[feature],
            cells.nominal[feature],
            cells.queries[feature],
        )
        n_bins = tally(cells.rows[feature], gap, rows, width, bins)
        gaps = n_bins - 1 if bins.ranks[n_bins - 1] == gap else -1
        n_bins -= gaps >= 0
        if gaps >= 0 or share < 1:  # Features without gaps all have one balance.
            n_classes, share = balance_classes(balance, bins.sums, gaps, width)
        terms = Terms(feature, nominal, n_bins, width, n_classes, share, min_leaf, by_coverage)
        lowest, highest = n_bins, int64(-1)
        for i in range(len(group)):
            walk.offers[i, feature].gain, rank = 0.0, int64(ranks[group[i].query])
            if n_bins > 1 and rank != gap:
                places[i] = place = bins_below(bins.ranks, terms, rank)
                lowest, highest = min(lowest, place - nominal), max(highest, place)
        if highest < 0:
            continue
        best_removals(bins, balance, terms, int64(1), highest, walk.removals[0])
        best_removals(bins, balance, terms, int64(-1), lowest, walk.removals[1])
        for i in range(len(group)):
            offer, rank = walk.offers[i, feature], int64(ranks[group[i].query])
            if rank != gap:
                best_offer(bins, balance, terms, walk.removals, int64(places[i]), rank, offer)


@leaf_helper
def _issue(ticket: Any, offers: np.ndarray, rules: Any, walk: Walk, at: int) -> int:
    """Issue tickets from `at` for the best offers whose paths are new, and count them."""
    visited, n_options, least = walk.visited[ticket.query], 0, LEAST_GAIN
    most = rules.n_options if ticket.depth < rules.option_depth else 1
    while n_options < most and visited[0] < rules.max_nodes:
        best, gain = -1, least
        for feature in range(len(offers)):
            if offers[feature].gain > gain:
                best, gain = feature, offers[feature].gain
        if best < 0:
            break
        test, offers[best].gain = offers[best].test, 0.0
        least = max(least, rules.gain_fraction * gain - 1e-12)
        hashed = random_bits(test, int64(1)) << 31 | random_bits(test, int64(2))
        path, is_new = ticket.path + hashed, True
        for position in range(1, visited[0]):
            is_new &= visited[position] != path
        if is_new:
            visited[visited[0]] = path
            visited[0] += 1
            issued = walk.issued[at + n_options]
            issued.query, issued.test, issued.path = ticket.query, test, path
            issued.depth, walk.keys[at + n_options] = ticket.depth + 1, test
            n_options += 1
    for option in range(at, at + n_options):
        walk.issued[option].share = ticket.share / n_options
    return n_options
