"""Matching the labels in the training rows to the outcomes that the costs name."""

from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.errors import InputError, listing, notify
from leastcost.tables.labels import UNMATCHED, label_text, match_labels
from leastcost.tables.targets import complete_column, encode_classes


def classes_under(costs: Costs | None, y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """One label for each outcome that occurs, typed as in `y`, and each row's position among them.

    Spellings that mean the same outcome of the costs, such as 'Fraud ' and 'fraud', are one class.
    """
    classes, codes = encode_classes(y, n_rows)
    if costs is not None:
        outcomes = match_labels(classes.tolist(), costs.outcomes)
        if (outcomes == UNMATCHED).any():
            _refuse_renumbered(classes, costs)
            costs.outcome_codes(y)  # Raises the error that lists both sets of labels.
        if len(set(outcomes)) < len(classes):
            _refuse_declared(y, classes, outcomes)
            classes, codes = _merged(classes, codes, outcomes, costs)
    if len(classes) < 2:
        raise InputError(
            f"Every row has the outcome {listing(classes)}, and nothing can be learned from one "
            "class. Give rows with at least two outcomes."
        )
    if costs is not None and len(classes) < len(costs.outcomes):
        absent = np.delete(
            np.array(costs.outcomes, dtype=object), outcome_positions(classes, costs)
        )
        notify(
            f"No training row has the outcome {listing(absent)}, so it gets a probability of 0 "
            "and its costs play no part in any decision. Add such rows if it can happen."
        )
    return classes, codes


def outcome_positions(classes: np.ndarray, costs: Costs) -> np.ndarray:
    """Each class's position in `costs.outcomes`."""
    positions = match_labels(classes.tolist(), costs.outcomes)
    if UNMATCHED in positions or len(set(positions.tolist())) < len(classes):
        raise InputError(
            f"The model knows the outcomes {listing(classes)}; the costs have "
            f"{listing(costs.outcomes)}. Give costs for each of the model's outcomes."
        )
    return positions


def _refuse_renumbered(classes: np.ndarray, costs: Costs) -> None:
    if classes.dtype.kind == "i" and classes.tolist() == list(range(len(costs.outcomes))):
        raise InputError(
            f"The data has the outcomes {listing(classes)}; the costs have "
            f"{listing(costs.outcomes)}. Use the same labels in both. If scikit-learn numbered "
            "them, as cross_val_predict does for probabilities, fit without costs: "
            "probabilities do not depend on them."
        )


def _merged(
    classes: np.ndarray, codes: np.ndarray, outcomes: np.ndarray, costs: Costs
) -> tuple[np.ndarray, np.ndarray]:
    """Keep the costs' own spelling of each outcome, or else the commonest one."""
    spelt = [label_text(outcome) for outcome in costs.outcomes]
    merit = np.where([label_text(label) in spelt for label in classes], np.inf, np.bincount(codes))
    kept_for = np.array([np.argmax(np.where(outcomes == o, merit, -1)) for o in outcomes])
    kept, positions = np.unique(kept_for, return_inverse=True)
    readings = [
        f"{label_text(label)!r} as {label_text(classes[other])!r}"
        for own, (label, other) in enumerate(zip(classes, kept_for, strict=True))
        if own != other
    ]
    notify(f"The outcomes are spelt in several ways. Read {', '.join(readings)}.")
    return classes[kept], positions.astype(np.int32)[codes]


def _refuse_declared(y: Any, classes: np.ndarray, outcomes: np.ndarray) -> None:
    if complete_column(y, "y").declared:
        alike = classes[np.bincount(outcomes)[outcomes] > 1]
        raise InputError(
            f"The target declares {listing(alike)} as separate levels, but the costs do not tell "
            "them apart. Give each its own costs, or give the target as plain text to merge them."
        )
