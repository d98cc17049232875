"""The ways of writing numbers, dates and gaps that differ from one export to another."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from leastcost.tables.labels import folded, yes_or_no
from leastcost.tables.numerals import numeral

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")

# Missing in any column. The case matters, since Na is sodium and Null is a surname.
_GAPS = frozenset(
    ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "?", "<NA>", "NaT", "\\N", "(null)"]
) | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
# Missing among numbers and dates only: elsewhere they may be categories.
_VALUE_GAPS = frozenset(gap.casefold() for gap in _GAPS) | {
    *["none", "nil", "missing", "n.a.", "n.a", "#na", "-nan", "(blank)", "0000-00-00"],
    *[".", "..", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"],
}
# What a formatter makes of NaN, as in $NaN, NaN% and NaN.00.
_FORMATTED_NAN = re.compile(r"\W*(\d+[.,])?NaN([.,]\d+)?\W*")
_PLACE = re.compile("[A-Z]{2}|APAC|EMEA")


@dataclass(frozen=True)
class Spelling:
    """How a table was written, as far as it showed. An empty field is unknown.

    A model keeps its training table's, for scoring files too small to show their own.
    """

    decimal: str = ""
    date_order: str = ""
    separator: str = ""
    missing: tuple[str, ...] = ()

    @classmethod
    def shown_by(cls, spellings: Iterable[str]) -> "Spelling":
        """The decimal mark and the date order on which all the columns that show one agree."""
        shown = set(spellings)
        marks, orders = shown.intersection(DECIMAL_MARKS), shown.intersection(DATE_ORDERS)
        mark, order = (found.pop() if len(found) == 1 else "" for found in (marks, orders))
        return cls(mark, order)

    @property
    def missing_numbers(self) -> list[float]:
        return [numeral(text).with_point for text in self.missing]

    def of(self, kind: str) -> str:
        return self.decimal if kind == "number" else self.date_order


UNKNOWN = Spelling()


def is_gap(text: str) -> bool:
    """Whether a cell means "missing" even among categories."""
    return text.strip() in _GAPS


def is_value_gap(text: str) -> bool:
    """Whether a cell means "missing" among numbers or dates."""
    return folded(text) in _VALUE_GAPS or ("NaN" in text and bool(_FORMATTED_NAN.fullmatch(text)))


def category_gaps(levels: Collection[str]) -> frozenset[str]:
    """The spellings of a gap in a column of these categories. Beside EU or ZA, NA is a place."""
    places = filter(_PLACE.fullmatch, levels)
    has_places = any(not is_gap(place) and yes_or_no(place) is None for place in places)
    return _GAPS - {"NA"} if has_places else _GAPS
