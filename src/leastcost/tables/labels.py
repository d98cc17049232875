"""Matching labels, categories and column names to the spellings that were stored."""

import unicodedata
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

UNMATCHED = -1

_YES_OR_NO = {
    **dict.fromkeys(["yes", "y", "true", "t", "1", "1.0"], True),
    **dict.fromkeys(["no", "n", "false", "f", "0", "0.0"], False),
}
_PLAIN_PUNCTUATION = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----", "\u200b\ufeff"
)


def label_text(label: Any) -> str:
    """A label as text, the same for 1, 1.0 and "1"."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


class LabelIndex:
    """Finds stored labels by any spelling. Each way of looking is prepared when first needed."""

    def __init__(self, stored: Sequence[Any]) -> None:
        self._texts = _as_texts(stored)
        self._exact = {text: position for position, text in enumerate(self._texts)}
        self._loose: dict[Callable[[str], Hashable], dict[Hashable, int]] = {}

    def positions(self, found: Sequence[Any]) -> np.ndarray:
        """For each found label, the position of the stored one that it means, or `UNMATCHED`.

        An exact match wins. A looser one (padding, then case, then numeric value, then yes/no
        spellings) counts only where it gives a single stored label.
        """
        texts = _as_texts(found)
        positions = [self._exact.get(text, UNMATCHED) for text in texts]
        if UNMATCHED in positions:
            pairs = zip(positions, texts, strict=True)
            positions = [self._loosely(text) if at == UNMATCHED else at for at, text in pairs]
        return np.array(positions, dtype=np.int32)

    def _loosely(self, text: str) -> int:
        for key in (tidied, folded, _without_stop, _numeric_value, yes_or_no):
            if (form := key(text)) is None:
                continue
            if key not in self._loose:
                applies = key is not yes_or_no or _are_answers(self._texts)
                self._loose[key] = unique_positions(self._texts, key) if applies else {}
            if form in self._loose[key]:
                return self._loose[key][form]
        return UNMATCHED


def match_labels(found: Sequence[Any], stored: Sequence[Any]) -> np.ndarray:
    """`LabelIndex.positions`, for labels that are looked up only once."""
    return LabelIndex(stored).positions(found)


def tidied(text: str) -> str:
    """Text without its padding, and with one form for characters that only look different."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    return " ".join(text.split())


def folded(text: str) -> str:
    """Text without its letter case and padding."""
    return tidied(text).casefold()


def identity(text: str) -> str:
    """What spellings of one category share, when there is no stored list to match them to.

    A final full stop is dropped. So is case, unless it seems to carry meaning: in hId beside
    hid, or Aa beside AA.
    """
    text, lower = tidied(text), _without_stop(text)
    is_one_letter = len(lower) <= 2 and lower[:1] == lower[-1:] and lower not in _YES_OR_NO
    is_mixed = text[:1].islower() and not text.islower()
    return text if is_one_letter or is_mixed else lower


def yes_or_no(text: str) -> bool | None:
    return _YES_OR_NO.get(folded(text))


def same_category(found: str, wanted: str) -> bool:
    """Whether two spellings are one category, judged without the column's other values."""
    if identity(found) == identity(wanted):
        return True
    if (value := _numeric_value(found)) is not None and value == _numeric_value(wanted):
        return True
    answer = yes_or_no(found)
    return answer is not None and answer == yes_or_no(wanted) and len(found + wanted) > 2


def unique_positions(texts: Sequence[str], key: Callable[[str], Hashable]) -> dict[Hashable, int]:
    """The position of each text by its key, leaving out keys that several texts share."""
    positions: dict[Hashable, int] = {}
    for position, form in enumerate(map(key, texts)):
        positions[form] = UNMATCHED if form in positions or form is None else position
    return {form: position for form, position in positions.items() if position != UNMATCHED}


def _as_texts(labels: Sequence[Any]) -> list[str]:
    return [label if type(label) is str else label_text(label) for label in labels]


def _without_stop(text: str) -> str:
    text = folded(text)
    return text.removesuffix(".") if text[-2:-1].isalpha() else text


def _are_answers(texts: list[str]) -> bool:
    """Whether labels have both a yes and a no. F beside M is no answer."""
    answers = {yes_or_no(text) for text in texts}
    return None not in answers or answers >= {True, False}


def _numeric_value(text: str) -> Decimal | None:
    try:
        value = Decimal(text)
    except InvalidOperation:
        return None
    return value if value.is_finite() else None
