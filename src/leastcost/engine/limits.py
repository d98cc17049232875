"""Kernels for the cheapest assignment of rows to actions that have limited room.

This is a minimum-cost flow with many rows and few actions, so paths are searched among the
actions alone. The step from one action to another costs the least *gap*: what it adds to move
one row of the first to the second. A full action has a *price*, and every row sits where its
cost plus the price is least, which is what proves the assignment optimal.

`costs` is (rows, actions). Group g is the rows from `starts[g]` up to `starts[g + 1]`.
"""

import heapq

import numpy as np

from leastcost.engine.jit import helper, kernel, leaf_helper


@kernel
def relieve(
    costs: np.ndarray,
    chosen: np.ndarray,
    starts: np.ndarray,
    room: np.ndarray,
    prices: np.ndarray,
    most_paths: int,
) -> None:
    """Move rows out of overfull actions along shortest paths, up to `most_paths` in a group.

    `room` is (groups, actions): the slots left, negative where overfull. It is updated in
    place, as are `chosen` and `prices`. Among equal gaps, later rows move first.
    """
    n_actions = costs.shape[1]
    # The heap at [origin * n_actions + target] holds (gap, -row) for the origin's rows.
    heaps = [[(0.0, 0)] for _ in range(n_actions * n_actions)]
    movers = np.empty(n_actions, np.int64)
    distances = np.empty(n_actions)
    settled = np.empty(n_actions, np.bool_)
    for group in range(len(room)):
        is_heaped = np.zeros(n_actions, np.bool_)
        rows = (starts[group], starts[group + 1])
        left, price = room[group], prices[group]
        source = 0
        for _ in range(most_paths):
            while source < n_actions and left[source] >= 0:
                source += 1
            if source == n_actions:
                break
            distances[:] = np.inf
            settled[:] = False
            distances[source] = 0.0
            action = source
            while left[action] <= 0:
                if not is_heaped[action]:
                    _fill_heaps(heaps, costs, chosen, rows, action)
                    is_heaped[action] = True
                action = _settle(heaps, chosen, price, action, distances, settled, movers)
            for other in range(n_actions):
                if settled[other]:
                    price[other] += distances[action] - distances[other]
            left[source] += 1
            left[action] -= 1
            while action != source:
                action = _move(heaps, is_heaped, costs, chosen, movers[action], action)


@kernel
def slot_worths(costs: np.ndarray, chosen: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """What one more slot in each action would save in each group, as (groups, actions).

    It is the best chain of moves that ends in that action, found by Bellman and Ford's method.
    """
    n_actions = costs.shape[1]
    worths = np.zeros((len(starts) - 1, n_actions))
    gaps = np.empty((n_actions, n_actions))
    for group in range(len(worths)):
        _least_gaps(costs, chosen, starts[group], starts[group + 1], gaps)
        worth = worths[group]
        for _ in range(n_actions - 1):
            improved = False
            for origin in range(n_actions):
                for target in range(n_actions):
                    if worth[origin] - gaps[origin, target] > worth[target]:
                        worth[target] = worth[origin] - gaps[origin, target]
                        improved = True
            if not improved:
                break
    return worths


@leaf_helper
def _least_gaps(
    costs: np.ndarray, chosen: np.ndarray, start: int, stop: int, gaps: np.ndarray
) -> None:
    for origin in range(len(gaps)):
        for target in range(len(gaps)):
            gaps[origin, target] = np.inf
    for row in range(start, stop):
        origin = chosen[row]
        for target in range(len(gaps)):
            gap = costs[row, target] - costs[row, origin]
            if gap < gaps[origin, target]:
                gaps[origin, target] = gap


@helper
def _fill_heaps(
    heaps: list, costs: np.ndarray, chosen: np.ndarray, rows: tuple[int, int], origin: int
) -> None:
    n_actions = costs.shape[1]
    for target in range(n_actions):
        heap = heaps[origin * n_actions + target]
        heap.clear()
        if target != origin:
            for row in range(rows[0], rows[1]):
                if chosen[row] == origin:
                    heap.append((costs[row, target] - costs[row, origin], -row))
            heapq.heapify(heap)


@helper
def _settle(
    heaps: list,
    chosen: np.ndarray,
    prices: np.ndarray,
    origin: int,
    distances: np.ndarray,
    settled: np.ndarray,
    movers: np.ndarray,
) -> int:
    """One step of Dijkstra's search: go on from `origin`, and give the nearest action left."""
    n_actions = len(prices)
    settled[origin] = True
    nearest = -1
    for target in range(n_actions):
        if settled[target]:
            continue
        heap = heaps[origin * n_actions + target]
        while len(heap) and chosen[-heap[0][1]] != origin:  # That row has moved since.
            heapq.heappop(heap)
        if len(heap):
            # A step is never negative but for rounding.
            step = max(heap[0][0] + prices[target] - prices[origin], 0.0)
            if distances[origin] + step < distances[target]:
                distances[target] = distances[origin] + step
                movers[target] = -heap[0][1]
        if nearest < 0 or distances[target] < distances[nearest]:
            nearest = target
    return nearest


@helper
def _move(
    heaps: list, is_heaped: np.ndarray, costs: np.ndarray, chosen: np.ndarray, row: int, to: int
) -> int:
    """Give a row to another action, and return the action that had it."""
    n_actions = costs.shape[1]
    origin = np.int64(chosen[row])
    chosen[row] = to
    if is_heaped[to]:
        for target in range(n_actions):
            if target != to:
                gap = costs[row, target] - costs[row, to]
                heapq.heappush(heaps[to * n_actions + target], (gap, -row))
    return int(origin)
