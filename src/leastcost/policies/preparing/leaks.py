"""What would make the figures false: cost columns that leak or were scaled, and copied rows."""

from dataclasses import replace

import numpy as np

from leastcost.costs import Costs
from leastcost.errors import InputError, notify
from leastcost.policies.explaining.fingerprint import row_hashes
from leastcost.tables.labels import UNMATCHED, label_text, match_labels
from leastcost.tables.schema import Features
from leastcost.tables.table import Table
from leastcost.tables.typing import typed

_CHANCE = 1e-3
# Copies matter once this many of a class's distinct rows have them, and this share.
_FEWEST_COPIED = 10
_COPIED = 0.1
_TOLD_APART = 0.9


def giveaways(table: Table, names: list[str], y: np.ndarray) -> dict[str, int]:
    """The columns that are constant under one class and not in all rows, beyond chance.

    Each comes with that class. Chance is the rows of the class being drawn at random.
    """
    by_class = [np.flatnonzero(y == position) for position in range(y.max() + 1)]
    found = {}
    for name in names:
        try:
            values = typed(table.column(name)).values
        except InputError:  # An ignored column may hold anything, and no formula can read it.
            continue
        for position, rows in enumerate(by_class):
            if _is_constant(values[rows[:100]]) and _is_constant(values[rows]):
                counts = np.unique(values, return_counts=True)[1]
                if _chance_all_equal(counts, len(rows)) * len(by_class) < _CHANCE:
                    found[name] = position
                    break
    return found


def refuse_giveaways(costs: Costs, found: dict[str, int], classes: np.ndarray) -> None:
    """Stop if a formula reads one of the `giveaways`: the decisions would know the outcome."""
    names = list(found)
    for position in match_labels(costs.columns, names).tolist():
        if position != UNMATCHED:
            name = names[position]
            raise InputError(
                f"The cost column {name!r} is the same in every training row whose outcome is "
                f"{label_text(classes[found[name]])!r}, and differs in others, so it gives the "
                "outcome away. If it is known only afterwards, such as a loss or a donation, fit "
                "with it declared realised (--realised). If it really is known when deciding, "
                "declare it known (--known)."
            )


def refuse_standardised(table: Table, names: list[str]) -> None:
    """Stop if a scaler has run on a cost column, as it does in a pipeline around the policy."""
    for name in names:
        column = table.column(name)
        values = column.values[~column.gaps]
        if column.kind != "number" or not (np.abs(values) < 1e6).all() or len(values) < 2:
            continue
        is_standard = np.allclose([values.mean(), values.std()], [0, 1], rtol=0, atol=1e-5)
        if is_standard and (values % 1).any():
            raise InputError(
                f"The cost column {name!r} has mean 0 and deviation 1, so it has been scaled and "
                "the costs would be wrong. Put the scaler inside: Decider(costs, estimator="
                "pipeline). If these are its real values, declare it known (--known)."
            )


def copied_rows(features: Features, y: np.ndarray) -> np.ndarray | None:
    """Group codes that keep copies of a row together, with a notice, if there are many.

    A model that is tested on copies of its training rows is rewarded for memorising. Rows may also
    be equal by chance, but not where half of the columns would tell them apart.
    """
    if features.n_features < 2:
        return None
    hashes = row_hashes(features, y)
    if len(np.unique(hashes)) > len(y) - _FEWEST_COPIED:
        return None
    _, firsts, codes, counts = np.unique(hashes, True, True, True)
    copied = np.bincount(y[firsts], counts > 1)
    if not (copied >= np.maximum(_FEWEST_COPIED, _COPIED * np.bincount(y[firsts]))).any():
        return None
    halves = (replace(features, columns=features.columns[start::2, firsts]) for start in (0, 1))
    apart = (len(np.unique(row_hashes(half, np.zeros_like(firsts)))) for half in halves)
    if max(apart) < _TOLD_APART * len(firsts):
        return None
    notify(
        f"{len(y) - len(firsts):,} rows are copies of others, so copies are held out together. "
        "If they were added to balance the outcomes, remove them: the costs do that job."
    )
    return codes


def _is_constant(values: np.ndarray) -> bool:
    return bool((values == values[0]).all() or np.isnan(values).all())


def _chance_all_equal(counts: np.ndarray, n_drawn: int) -> float:
    """The chance that rows drawn at random share one value, given how often each value occurs."""
    sizes, repeats = np.unique(counts[counts >= n_drawn], return_counts=True)
    drawn = np.arange(n_drawn)
    chances = [np.exp(np.log((size - drawn) / (counts.sum() - drawn)).sum()) for size in sizes]
    return float(repeats @ chances)
