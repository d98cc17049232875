"""Giving a frame of text its types, by the rules in `typing`.

Columns in plain notation are converted by polars, with the result that those rules would give.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from leastcost.errors import notify
from leastcost.tables.column import Column, Kind, column_of
from leastcost.tables.layout import PADDING
from leastcost.tables.numerals import MOST_EXACT_DIGITS, is_number, numeral
from leastcost.tables.spelling import UNKNOWN, Spelling, category_gaps
from leastcost.tables.typing import (
    CLOCK,
    CellError,
    chosen,
    is_plainly_text,
    readings,
    sample_positions,
)

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00)?)?")
_FORMULA_GUARDS = r"""^'([-=+@])|^="(.*)"$"""
_MANY_CATEGORIES = 2_000


@dataclass(frozen=True)
class Plan:
    """How to type a table's columns. Those not named here are typed from their values.

    `verbatim` columns stay as written, as do `lenient` ones that cannot be typed. `given` is
    what the caller said, and binds; `trained` settles only what the table leaves open.
    """

    kinds: Mapping[str, Kind] = field(default_factory=dict)
    verbatim: Collection[str] = ()
    lenient: Collection[str] = ()
    with_points: Collection[str] = ()
    given: Spelling = UNKNOWN
    trained: Spelling = UNKNOWN
    may_be_padded: bool = True


@dataclass(frozen=True)
class _Open:
    """A column whose own cells allow several readings."""

    text: Column
    found: list[Column]


def typed_frame(text: pl.DataFrame, plan: Plan) -> tuple[pl.DataFrame, Spelling]:
    """The frame with its text columns typed, and how it wrote its numbers and dates."""
    results = [_typed(series, plan) for series in text]
    shown = Spelling.shown_by(spelling for _, spelling in results)
    spelling = Spelling(
        plan.given.decimal or shown.decimal,
        plan.given.date_order or shown.date_order,
        plan.given.separator,
        plan.given.missing,
    )
    # Another separator suggests another country's export, which training says nothing about.
    trained = plan.trained if plan.trained.separator in ("", spelling.separator) else UNKNOWN
    columns = [
        _settled(result, spelling, trained) if isinstance(result, _Open) else result
        for result, _ in results
    ]
    return pl.DataFrame([_without_missing(c, plan) for c in columns]), spelling


def _typed(series: pl.Series, plan: Plan) -> tuple[pl.Series | _Open, str]:
    name, kind = series.name, plan.kinds.get(series.name)
    if series.dtype != pl.String:
        return series, ""
    if name in plan.verbatim:
        return (_cleaned(series, gaps=False) if plan.may_be_padded else series), ""
    if plan.given.missing:
        series = series.set(series.str.strip_chars(PADDING).is_in(plan.given.missing), None)
    filled = series.drop_nulls()
    sample = filled.gather(sample_positions(len(filled))).to_list()
    is_text = is_plainly_text(sample)
    if kind == "text":
        cleaned = _cleaned(series, gaps=True)
        # As a String, a model would find the numbers or dates in it again.
        return (cleaned if is_text else cleaned.cast(pl.Categorical)), ""
    if is_text and kind is None:
        return _cleaned(series, gaps=True), ""
    given = replace(plan.given, decimal=".") if name in plan.with_points else plan.given
    if plain := _plain(series, sample, kind, given.decimal):
        return plain[0], "" if name in plan.with_points else plain[1]
    column = column_of(series.str.strip_chars(PADDING), name)
    try:
        found = readings(column, kind, given)
    except CellError:
        if name not in plan.lenient:
            raise
        found = []
    if len(found) > 1 and name not in plan.lenient:
        return _Open(column, found), ""
    if len(found) != 1:
        return _cleaned(series, gaps=True), ""
    return _series(found[0]), "" if name in plan.with_points else found[0].spelling


def _settled(column: _Open, spelling: Spelling, trained: Spelling) -> pl.Series:
    reading = chosen(column.text, column.found, spelling, trained)
    if reading.spelling not in ("", ".", spelling.of(reading.kind)):
        how = "a decimal comma" if reading.kind == "number" else f"dates as {reading.spelling}"
        notify(f"Column {reading.name!r} is read with {how}, as in the training file.")
    return _series(reading)


def _plain(
    series: pl.Series, sample: list[str], kind: Kind | None, decimal: str
) -> tuple[pl.Series, str] | None:
    """Whole numbers, evident decimals or ISO dates with their spelling, if all cells are such."""
    if not sample:
        return None
    if kind != "number" and (example := _ISO_DATE.fullmatch(sample[0])):
        return _iso_dates(series, example)
    if kind == "date" or not all(map(is_number, sample)):
        return None
    numerals = [numeral(text) for text in sample]
    marks = {"." if np.isnan(found.with_comma) else "" for found in numerals}
    marks |= {"," if np.isnan(found.with_point) else "" for found in numerals}
    mark = decimal or max(marks)
    if mark == ",":
        if series.str.contains(".", literal=True).any():
            return None
        series = series.str.replace(",", ".", literal=True)
    numbers = series.cast(
        pl.Float64 if marks != {""} or "." in "".join(sample) else pl.Int64, strict=False
    )
    is_open = not mark and numbers.dtype == pl.Float64
    if is_open or numbers.null_count() > series.null_count():
        return None
    if kind is None and _may_be_codes(series, numbers):
        return None
    return (numbers.fill_nan(None), mark) if numbers.dtype == pl.Float64 else (numbers, "")


def _may_be_codes(text: pl.Series, numbers: pl.Series) -> bool:
    if numbers.dtype == pl.Int64 and text.str.len_bytes().max() > MOST_EXACT_DIGITS:  # type: ignore[operator]
        return True
    return text.filter(text.str.starts_with("0")).str.contains(r"^0\d+$").any()


def _iso_dates(series: pl.Series, example: re.Match[str]) -> tuple[pl.Series, str] | None:
    between, seconds, fraction, zone = example.groups("")
    clock = f"{between}%H:%M{seconds and ':%S'}{fraction and '%.f'}{zone}"
    pattern = "%Y-%m-%d" + (between and clock)
    dates = series.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    is_whole = dates.null_count() == series.null_count()
    if not is_whole or (series.str.len_bytes() != len(example[0])).any():
        return None
    return _dates_if_midnight(dates.dt.replace_time_zone(None)), ""


def _dates_if_midnight(times: pl.Series) -> pl.Series:
    is_midnight = times.to_physical() % 86_400_000_000 == 0
    return times.cast(pl.Date) if is_midnight.all() else times


def _cleaned(series: pl.Series, gaps: bool) -> pl.Series:
    """Text without padding and spreadsheet guards, with blanks, or all gaps, as nulls."""
    head = series.head(2 * _MANY_CATEGORIES)
    cells = series.unique() if head.n_unique() < _MANY_CATEGORIES else series
    spellings = [""]
    if gaps:
        spellings = list(category_gaps(head.drop_nulls().unique().str.strip_chars().to_list()))
    is_untidy = cells.str.contains(f"^[{PADDING}'=]|[{PADDING}]$").any()
    if is_untidy:
        series = cells = series.str.strip_chars(PADDING).str.replace(_FORMULA_GUARDS, "$1$2")
    return series.set(series.is_in(spellings), None) if cells.is_in(spellings).any() else series


def _series(column: Column) -> pl.Series:
    values = pl.Series(column.name, column.values, nan_to_null=True)
    if column.kind == "date":
        milliseconds = (values * 86_400_000).round().cast(pl.Int64)
        return _dates_if_midnight((milliseconds * 1000).cast(pl.Datetime("us")))
    if column.spelling == CLOCK:
        return ((values * 3.6e6).round().cast(pl.Int64) * 1_000_000).cast(pl.Time)
    are_whole = ((values % 1 == 0) & (values.abs() < 2**53)).all()
    return values.cast(pl.Int64) if are_whole else values


def _without_missing(series: pl.Series, plan: Plan) -> pl.Series:
    """A number that stands for a gap, such as -200, does so in any spelling."""
    if not plan.given.missing or not series.dtype.is_numeric():
        return series
    return series.set(series.cast(pl.Float64).is_in(plan.given.missing_numbers), None)
