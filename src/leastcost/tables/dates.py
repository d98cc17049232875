"""Dates as people write them, read as days since 1970 under each order of day, month and year."""

import math
import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

import numpy as np

from leastcost.tables.spelling import DATE_ORDERS

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {"sept": 9} | {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 9)
}
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s?(?:([ap])\.?m\.?)?")
_DATE_AND_TIME = re.compile(
    r"(.{6,40}?)(?:,?\s|t|:)(\d\d?:\d\d[\d:.,]*(?:\s?[ap]\.?m\.?)?)"
    r"\s?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_AND_MONTH = re.compile(r"((?:19|20)\d\d)[-/](\d\d)")
_DOTTED = re.compile(r"(\d\d?)\.\s?(\d\d?)\.\s?(\d{4})|(\d\d)\.(\d\d)\.(\d\d)")
_ANY_ORDER = re.compile(r"(\d\d?)([-/])(\d\d?)\2(\d{4}|\d\d)")
_NAMED_MONTH = [
    re.compile(
        pattern.replace("_", r"[-/.,\s]{0,2}").replace("DAY", r"(?P<d>\d\d?)(?:st|[nr]d|th)?")
    )
    for pattern in (
        r"DAY_(?P<m>[a-z]{3,9})_(?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]{3,9})_(?P<y>\d{4})(?P<d>)",
        r"(?P<m>[a-z]{3,9})_DAY[-/,\s]\s?(?P<y>\d{4}|\d\d)",
        r"(?P<y>\d{4})_(?P<m>[a-z]{3,9})_DAY",
    )
]
_EPOCH = date(1970, 1, 1).toordinal()
_EPOCH_AS_SERIAL = 25_569
_NO_DATE = (math.nan,) * len(DATE_ORDERS)


def days_by_order(text: str) -> tuple[float, ...]:
    """A cell's date under each of `DATE_ORDERS`, or NaN. A time zone is dropped, not applied."""
    text = text.strip().lower()
    timed = _DATE_AND_TIME.fullmatch(text) if ":" in text else None
    if timed is None:
        return _whole_days(text) if len(text) <= 40 else _NO_DATE
    fraction = clock_hours(timed[2]) / 24
    return tuple(days + fraction for days in _whole_days(timed[1]))


def is_date(text: str) -> bool:
    return not all(map(math.isnan, days_by_order(text)))


@lru_cache(maxsize=2**17)
def clock_hours(text: str) -> float:
    """A time of day in hours, or NaN."""
    found = _CLOCK.fullmatch(text.strip().lower())
    if found is None or int(found[1]) > (12 if found[4] else 23):
        return math.nan
    hours = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
    return hours + int(found[2]) / 60 + float((found[3] or "0").replace(",", ".")) / 3600


def days_of_number(number: float) -> float:
    """A date written as 20260403, or as a spreadsheet's serial number, or else NaN."""
    if 10_000 <= number < 80_000:
        return number - _EPOCH_AS_SERIAL
    if 1e7 <= number < 1e8 and number % 1 == 0:
        return _days(int(number) // 10_000, int(number) // 100 % 100, int(number) % 100)
    return math.nan


def may_be_year_first(days: dict[str, np.ndarray], others: Sequence[str]) -> bool:
    """Whether to suspect that 24/01/15 is in 2024: it must bring the dates closer together."""
    return all(np.ptp(days["ymd"]) < np.ptp(days[order]) for order in others)


@lru_cache(maxsize=2**16)
def _whole_days(text: str) -> tuple[float, ...]:
    text = _WEEKDAY.sub("", text)
    if found := _ANY_ORDER.fullmatch(text):
        first, second, last = int(found[1]), int(found[3]), found[4]
        year_first = len(found[1]) == len(last) == 2
        return (
            _days(_year(last), second, first),
            _days(_year(last), first, second),
            _days(_year(found[1]), second, int(last)) if year_first else math.nan,
        )
    return (_days_in_evident_order(text),) * len(DATE_ORDERS)


def _days_in_evident_order(text: str) -> float:
    if found := _YEAR_FIRST.fullmatch(text):
        return _days(int(found[1]), int(found[3]), int(found[4]))
    if found := _YEAR_AND_MONTH.fullmatch(text):
        return _days(int(found[1]), int(found[2]), 1)
    if found := _DOTTED.fullmatch(text):
        day, month, year = filter(None, found.groups())
        return _days(_year(year), int(month), int(day))
    for pattern in _NAMED_MONTH:
        if (found := pattern.fullmatch(text)) and found["m"] in _MONTH_NUMBERS:
            return _days(_year(found["y"]), _MONTH_NUMBERS[found["m"]], int(found["d"] or 1))
    return math.nan


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 50 else 1900)


def _days(year: int, month: int, day: int) -> float:
    try:
        return float(date(year, month, day).toordinal() - _EPOCH)
    except ValueError:
        return math.nan
