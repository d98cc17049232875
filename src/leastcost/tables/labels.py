"""Matching labels, categories and column names to the spellings that were stored."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

UNMATCHED = -1

_YES_OR_NO = {
    **dict.fromkeys(["yes", "y", "true", "t", "1"], True),
    **dict.fromkeys(["no", "n", "false", "f", "0"], False),
}


def label_text(label: Any) -> str:
    """A label as text, the same for 1, 1.0 and "1"."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


def match_labels(found: Sequence[Any], stored: Sequence[Any]) -> np.ndarray:
    """For each found label, the position of the stored one that it means, or `UNMATCHED`.

    An exact match wins. A looser one (case and padding, then numeric value, then yes/no
    spellings) counts only where it gives a single stored label.
    """
    found_texts = [label_text(label) for label in found]
    stored_texts = [label_text(label) for label in stored]
    exact = {text: position for position, text in enumerate(stored_texts)}
    positions = np.array([exact.get(text, UNMATCHED) for text in found_texts], dtype=np.int32)
    for key in (folded, _numeric_value, _yes_or_no):
        unmatched = np.flatnonzero(positions == UNMATCHED)
        if not unmatched.size:
            break
        unique = _unique_positions(stored_texts, key)
        positions[unmatched] = [unique.get(key(found_texts[i]), UNMATCHED) for i in unmatched]
    return positions


def folded(text: str) -> str:
    """Text without its letter case and padding."""
    return " ".join(text.split()).casefold()


def _numeric_value(text: str) -> Decimal | None:
    try:
        value = Decimal(text)
    except InvalidOperation:
        return None
    return value if value.is_finite() else None


def _yes_or_no(text: str) -> bool | None:
    return _YES_OR_NO.get(folded(text))


def _unique_positions(texts: list[str], key: Callable[[str], Hashable]) -> dict[Hashable, int]:
    positions = defaultdict(list)
    for position, text in enumerate(texts):
        positions[key(text)].append(position)
    return {k: found[0] for k, found in positions.items() if k is not None and len(found) == 1}
