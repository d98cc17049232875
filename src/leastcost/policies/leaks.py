"""Finding columns that give the outcome away."""

import numpy as np

from leastcost.errors import InputError
from leastcost.tables.column import Column
from leastcost.tables.labels import label_text
from leastcost.tables.typing import typed

_CHANCE = 1e-3


def refuse_giveaway(column: Column, y: np.ndarray, classes: np.ndarray) -> None:
    """Stop at a cost column that is constant under one outcome only, beyond chance."""
    _, values, counts = np.unique(typed(column).values, return_inverse=True, return_counts=True)
    for position, label in enumerate(classes):
        own = values[y == position]
        if own.min() == own.max() and _chance_all_equal(counts, len(own)) * len(classes) < _CHANCE:
            raise InputError(
                f"The cost column {column.name!r} is the same in every row whose outcome is "
                f"{label_text(label)!r}, and differs in others, so it gives the outcome away. "
                "If it is known only afterwards, such as a loss or a donation, declare it "
                "realised (--realised). If it really is known when deciding, declare it known "
                "(--known)."
            )


def _chance_all_equal(counts: np.ndarray, n_drawn: int) -> float:
    """The chance that rows drawn at random share one value, given how often each value occurs."""
    sizes, repeats = np.unique(counts[counts >= n_drawn], return_counts=True)
    drawn = np.arange(n_drawn)
    chances = [np.exp(np.log((size - drawn) / (counts.sum() - drawn)).sum()) for size in sizes]
    return float(repeats @ chances)
