"""Votes of the nearest cases, by exact distances to those that a cheap bound cannot rule out.

A row holds its numbers first, scaled so that the training range is 0 to 1, then its category
codes. NaN is a gap. Distances are squared throughout.
"""

import numpy as np

from leastcost.engine.jit import kernel, leaf_helper

# Distances that are equal on paper can differ by rounding, and must still tie.
_TIE = 1 + 1e-9
_CHUNK = 128
# Stops a case at distance 0 from getting an infinite vote.
_NEAREST = 0.001


@kernel
def add_votes(
    queries: np.ndarray,
    n_numbers: int,
    cases: np.ndarray,
    copies: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    candidates: np.ndarray,
    bounds: np.ndarray,
    k: int,
    by_distance: bool,
    votes: np.ndarray,
    reaches: np.ndarray,
) -> None:
    """Add to `votes` those of each query's k nearest cases, and of all that tie with the last.

    `bounds[q, j]` is at most the distance from query q to case `candidates[q, j]`. One row of
    candidates may serve all queries. `reaches` receives the distance up to which cases voted.
    """
    nearest = np.empty(k)
    close = np.empty(bounds.shape[1], dtype=np.int64)
    distances = np.empty(bounds.shape[1])
    for q in range(len(queries)):
        offered = candidates[q if len(candidates) > 1 else 0]
        n_close = _gather(
            queries[q], n_numbers, cases, copies, offered, bounds[q], nearest, close, distances
        )
        reaches[q] = nearest[0] * _TIE
        for j in range(n_close):
            if distances[j] <= reaches[q]:
                vote = weights[close[j]]
                if by_distance:
                    vote /= np.sqrt(distances[j] / cases.shape[1]) + _NEAREST
                votes[q, labels[close[j]]] += vote


@leaf_helper
def _gather(
    query: np.ndarray,
    n_numbers: int,
    cases: np.ndarray,
    copies: np.ndarray,
    candidates: np.ndarray,
    bounds: np.ndarray,
    nearest: np.ndarray,
    close: np.ndarray,
    distances: np.ndarray,
) -> int:
    """List each case that was within reach when it was met, and give their number.

    `nearest` ends as a heap of the k least distances, with the greatest of them first.
    """
    for j in range(len(nearest)):
        nearest[j] = np.inf
    n_close, reach = 0, np.inf
    for start in range(0, len(bounds), _CHUNK):
        chunk = bounds[start : start + _CHUNK]
        if not _any_within(chunk, np.float32(reach * 1.000001)):
            continue
        for j in range(len(chunk)):
            if chunk[j] > reach:
                continue
            case = candidates[start + j]
            distance = _distance(query, cases[case], n_numbers)
            if distance <= reach:
                close[n_close], distances[n_close] = case, distance
                n_close += 1
                for _ in range(min(copies[case], len(nearest))):
                    _keep_if_nearer(nearest, distance)
                reach = nearest[0] * _TIE
    return n_close


@leaf_helper
def _any_within(bounds: np.ndarray, reach: np.float32) -> bool:
    found = False
    for j in range(len(bounds)):  # No early exit, so that the loop is vectorised.
        found |= bounds[j] <= reach
    return found


@leaf_helper
def _distance(query: np.ndarray, case: np.ndarray, n_numbers: int) -> float:
    """A gap is taken to be as far from the other value as the training range allows."""
    total = 0.0
    for feature in range(n_numbers):
        a, b = query[feature], case[feature]
        difference = a - b
        if np.isnan(difference):
            known = b if np.isnan(a) else a
            difference = 1.0 if np.isnan(known) else max(known, 1 - known)
        total += difference * difference
    mismatches = 0
    for feature in range(n_numbers, len(query)):
        mismatches += query[feature] != case[feature]
    return total + mismatches


@leaf_helper
def _keep_if_nearer(heap: np.ndarray, distance: float) -> None:
    if distance >= heap[0]:
        return
    node, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= distance:
            break
        heap[node] = heap[child]
        node, child = child, 2 * child + 1
    heap[node] = distance
