"""The exact cheapest assignment of rows to actions with limited room, on plain arrays.

Small groups go straight to the kernel, many at a time. A large group first has the prices of its
overfull actions raised, which moves nearly all of the excess in a few linear passes; the kernel
then sees only the rows near the margin. `leastcost.engine.limits` explains gaps and prices.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from leastcost import progress
from leastcost.engine.limits import relieve, slot_worths
from leastcost.engine.threads import row_blocks

_LARGE_GROUP = 4_096
_BLOCK_ROWS = 32_768
# Prices stop being raised once a round leaves more than this share of the excess.
_STALLED = 0.8
# A large group's remaining excess is moved in at most this many kernel calls.
_MOST_CALLS = 16


def cheapest_assignment(
    expected: np.ndarray, capacity: np.ndarray, groups: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's action, and what one more slot is worth, as (groups, actions).

    `expected` is finite, of shape (rows, actions). `capacity` is (groups, actions), and has room
    for each group's rows. `groups` holds each row's position in it. Where rows tie for a slot,
    the earlier ones keep it.
    """
    expected = np.require(expected, np.float64, ["C", "W"])
    chosen = np.empty(len(expected), dtype=np.int32)
    worth = np.zeros(capacity.shape)
    with progress.task("Meeting the limits", len(expected)) as advance:
        for batch, rows, starts in _batches(len(expected), groups, len(capacity)):
            costs = expected[rows]
            chosen[rows] = solved = _solved(costs, starts, capacity[batch])
            worth[batch] = slot_worths(costs, solved, starts)
            advance(len(costs))
    return chosen, worth


def _batches(
    n_rows: int, groups: np.ndarray | None, n_groups: int
) -> Iterator[tuple[slice, np.ndarray | slice, np.ndarray]]:
    """One large group or a run of small ones: which they are, their rows and where each starts."""
    if groups is None:
        yield slice(0, 1), slice(None), np.array([0, n_rows])
        return
    sizes = np.bincount(groups, minlength=n_groups)
    starts = np.r_[0, np.cumsum(sizes)]
    # NumPy sorts small integers by radix, in linear time.
    order = np.argsort(groups.astype(np.min_scalar_type(n_groups)), kind="stable")
    large = np.flatnonzero(sizes > _LARGE_GROUP)
    block_edges = np.flatnonzero(np.diff(starts // _BLOCK_ROWS)) + 1
    for first, stop in pairwise(np.unique(np.r_[0, large, large + 1, block_edges, n_groups])):
        rows = order[starts[first] : starts[stop]]
        yield slice(first, stop), rows, starts[first : stop + 1] - starts[first]


def _solved(costs: np.ndarray, starts: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    chosen = np.empty(len(costs), dtype=np.int32)
    for rows in row_blocks(len(costs), _BLOCK_ROWS):
        chosen[rows] = costs[rows].argmin(axis=1)
    prices = np.zeros(capacity.shape)
    if len(capacity) == 1 and len(costs) > _LARGE_GROUP:
        counts = [np.count_nonzero(chosen == action) for action in range(costs.shape[1])]
        room = capacity - np.array(counts)
        _raise_prices(costs, chosen, room[0], prices[0])
        while _excess(room):
            _relieve_margin(costs, chosen, room, prices)
    else:
        room = capacity.astype(np.int64)
        np.subtract.at(room, (np.repeat(np.arange(len(room)), np.diff(starts)), chosen), 1)
        relieve(costs, chosen, starts, room, prices, len(costs))
    return chosen


def _raise_prices(
    costs: np.ndarray, chosen: np.ndarray, room: np.ndarray, prices: np.ndarray
) -> None:
    """Raise each overfull action's price in turn, until just its excess would rather leave."""
    before = np.inf
    while 0 < _excess(room) <= _STALLED * before:
        before = _excess(room)
        for action in np.flatnonzero(room < 0).tolist():
            members = np.flatnonzero(chosen == action)
            gaps, targets = _best_alternatives(costs, members, action, prices)
            leaving = _least(gaps, -room[action])
            prices[action] = max(prices[action], gaps[leaving].max())
            chosen[members[leaving]] = targets[leaving]
            room -= np.bincount(targets[leaving], minlength=len(room))
            room[action] = 0


def _best_alternatives(
    costs: np.ndarray, members: np.ndarray, action: int, prices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each of an action's rows, the price at which it would leave, and where it would go."""
    barred = np.where(np.arange(len(prices)) == action, np.inf, prices)
    gaps, targets = np.empty(len(members)), np.empty(len(members), dtype=np.int32)
    for block in row_blocks(len(members), _BLOCK_ROWS):
        rows = costs.take(members[block], axis=0)
        priced = rows - rows[:, action, None] + barred
        targets[block] = best = priced.argmin(axis=1)
        gaps[block] = priced[np.arange(len(best)), best]
    return gaps, targets


def _relieve_margin(
    costs: np.ndarray, chosen: np.ndarray, room: np.ndarray, prices: np.ndarray
) -> None:
    """Run the kernel on the only rows that its next paths could move.

    A path takes at most one row from an action, so n paths stay within each pair's n least gaps.
    """
    n_paths = min(_excess(room), len(costs) // _MOST_CALLS + 1)
    is_marginal = np.zeros(len(costs), dtype=bool)
    for origin in np.flatnonzero(room[0] < n_paths):
        members = np.flatnonzero(chosen == origin)
        own = costs[members, origin]
        for target in np.delete(np.arange(costs.shape[1]), origin):
            is_marginal[members[_least(costs[members, target] - own, n_paths)]] = True
    rows = np.flatnonzero(is_marginal)
    moved = chosen[rows]
    relieve(costs[rows], moved, np.array([0, len(rows)]), room, prices, n_paths)
    chosen[rows] = moved


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` least values. Among equals, the later ones."""
    if count >= len(values):
        return np.arange(len(values))
    bound = np.partition(values, count - 1)[count - 1]
    below = np.flatnonzero(values < bound)
    return np.r_[below, np.flatnonzero(values == bound)[len(below) - count :]]


def _excess(room: np.ndarray) -> int:
    return int(-room[room < 0].sum())
