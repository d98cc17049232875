"""The arrays in which the kernel grows a lazy tree's paths."""

import numpy as np

from leastcost.engine.trees.lazy import TICKET, Cells, Walk, answer
from leastcost.engine.trees.lazy_offers import OFFER, Balance
from leastcost.engine.trees.tally import ENTRY, Bins

_CELLS_AT_ONCE = 20_000_000


def lazy_probabilities(
    cells: Cells, weights: np.ndarray, rules: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """The probabilities of the queries, from one tree on the rows of positive weight."""
    rows = np.flatnonzero(weights)
    sample = np.zeros(len(rows), ENTRY)
    sample["row"], sample["weight"] = rows, weights[rows]
    n_queries, n_classes, n_values = cells.queries.shape[1], len(prior), int(cells.n_values.max())
    walk = _walk(n_queries, len(cells.rows), n_values, n_classes, rules[0])
    walk.tickets[:n_queries] = (0, 0, len(rows), 0, 0, 1.0)
    walk.tickets["query"][:n_queries] = np.arange(n_queries)
    walk.visited[:, 0] = 1
    scratch = walk, Bins.make(n_values, n_classes + 1), Balance(*np.empty((5, n_classes + 1)))
    out, n_tickets = np.zeros((n_queries, n_classes)), n_queries
    while n_tickets:
        n_tickets = answer(cells, sample, rules, prior, *scratch, n_tickets, _CELLS_AT_ONCE, out)
    return out


def _walk(n_queries: int, n_features: int, n_values: int, n_classes: int, rules: np.void) -> Walk:
    n_issued = n_queries * min(int(rules["n_options"]), n_features)
    return Walk(
        np.empty(n_queries * rules["max_nodes"], TICKET),
        np.empty((n_queries, rules["max_nodes"]), np.int64),
        np.empty(n_issued, TICKET),
        np.empty(n_issued),
        np.empty(n_issued, np.uint32),
        np.empty((n_queries, n_features), OFFER),
        np.empty((2, n_values + 2), OFFER),
        np.empty(n_classes),
        np.empty(n_classes, np.uint32),
    )


def exactly_summable(weights: np.ndarray) -> np.ndarray:
    """Weights rounded to a common binary place, so that no sum of them depends on its order."""
    unit = 2.0 ** (np.ceil(np.log2(weights.sum())) - 40)
    return np.maximum(np.round(weights / unit), 1) * unit
