"""Settings that are given by the names of actions or outcomes."""

from collections.abc import Sequence
from typing import Any

from leastcost.errors import InputError, listing
from leastcost.tables.labels import UNMATCHED, label_text, match_labels


def positions_of(given: Sequence[Any], known: Sequence[Any], what: str, role: str) -> list[int]:
    """Each label's position among the `known` ones, which none may miss or share."""
    positions = match_labels(given, known).tolist()
    for index, (label, position) in enumerate(zip(given, positions, strict=True)):
        if position == UNMATCHED or position in positions[:index]:
            fault = f"is no {role}" if position == UNMATCHED else "is there twice"
            raise InputError(
                f"{what} name {label_text(label)!r}, which {fault}. "
                f"The {role}s are {listing(known)}."
            )
    return positions
