"""Giving a frame of text its types, by the rules in `typing`.

Columns in plain notation are converted by polars, with the result that those rules would give.
"""

import math
import re
from collections.abc import Collection, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace

import polars as pl

from leastcost.errors import notify
from leastcost.tables.column import Column, Kind, column_of
from leastcost.tables.files.layout import PADDING
from leastcost.tables.numerals import MOST_EXACT_DIGITS, evident_mark, is_number
from leastcost.tables.spelling import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    UNKNOWN,
    Spelling,
    category_gaps,
    is_value_gap,
)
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
    `from_text` is false for formats with types of their own, whose cells need no cleaning.

    For one batch of a larger table, `elsewhere` holds the spellings that columns showed in other
    batches. While `more_may_show`, a column that is still open raises `Unsettled`.
    """

    kinds: Mapping[str, Kind] = field(default_factory=dict)
    verbatim: Collection[str] = ()
    lenient: Collection[str] = ()
    with_points: Collection[str] = ()
    given: Spelling = UNKNOWN
    trained: Spelling = UNKNOWN
    from_text: bool = True
    elsewhere: Mapping[str, str] = field(default_factory=dict)
    more_may_show: bool = False


class Unsettled(Exception):
    """A batch has a column with several readings. The argument is what its others showed."""


@dataclass(frozen=True)
class _Open:
    """A column whose own cells allow several readings."""

    text: pl.Series
    kind: Kind
    with_point: pl.Series | None = None


# A column, and the spelling that its cells showed.
Result = tuple[pl.Series | _Open, str]


def typed_frame(text: pl.DataFrame, plan: Plan) -> tuple[pl.DataFrame, Spelling, dict[str, str]]:
    """The frame with its text typed, and how it wrote numbers and dates, in all and by column."""
    results = [_typed(series, plan) for series in text]
    by_column = {
        name: spelling
        for name, (_, spelling) in zip(text.columns, results, strict=True)
        if spelling in DECIMAL_MARKS + DATE_ORDERS
    }
    if plan.more_may_show and any(isinstance(result, _Open) for result, _ in results):
        raise Unsettled(by_column)
    shown = Spelling.shown_by([*by_column.values(), *plan.elsewhere.values()])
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
    return pl.DataFrame([_without_missing(c, plan) for c in columns]), spelling, by_column


def _typed(series: pl.Series, plan: Plan) -> Result:
    name, kind = series.name, plan.kinds.get(series.name)
    if series.dtype != pl.String:
        had_points = plan.from_text and series.dtype == pl.Float64
        return (_gaps_as_nulls(series), ".") if had_points else (series, "")
    if name in plan.verbatim:
        return (_cleaned(series, gaps=False) if plan.from_text else series), ""
    if plan.given.missing:
        series = series.set(series.str.strip_chars(PADDING).is_in(plan.given.missing), None)
    filled = series.drop_nulls()
    sample = filled.gather(sample_positions(len(filled))).to_list()
    if kind == "text":
        cleaned = _cleaned(series, gaps=True)
        # As a String, a model would find the numbers or dates in it again.
        return (cleaned if is_plainly_text(sample) else cleaned.cast(pl.Categorical)), ""
    if name in plan.with_points:
        with_point = replace(plan.given, decimal=".")
        return _values(series, sample, kind, with_point, name in plan.lenient)[0], ""
    given = plan.given
    if name in plan.elsewhere:
        setting = "decimal" if plan.elsewhere[name] in DECIMAL_MARKS else "date_order"
        given = replace(given, **{setting: plan.elsewhere[name]})  # type: ignore[arg-type]
    return _values(series, sample, kind, given, name in plan.lenient)


def _values(
    series: pl.Series, sample: list[str], kind: Kind | None, given: Spelling, lenient: bool
) -> Result:
    plain = _plain(series, sample, kind, given.decimal)
    if plain and not (lenient and isinstance(plain[0], _Open)):
        return plain
    found = []
    if kind or not is_plainly_text(sample):
        with suppress(CellError) if lenient else nullcontext():
            found = readings(_as_column(series), kind, given)
    if len(found) == 1:
        return _series(found[0]), found[0].spelling
    if found and not lenient:
        return _Open(series, found[0].kind), ""
    return _cleaned(series, gaps=True), ""


def _settled(column: _Open, spelling: Spelling, trained: Spelling) -> pl.Series:
    if column.with_point is not None:
        mark = spelling.decimal or trained.decimal
        if mark == "." or (not mark and spelling.separator != ";"):
            return column.with_point
    text = _as_column(column.text)
    reading = chosen(text, readings(text, column.kind), spelling, trained)
    if reading.spelling not in ("", ".", spelling.of(reading.kind)):
        how = "a decimal comma" if reading.kind == "number" else f"dates as {reading.spelling}"
        notify(f"Column {reading.name!r} is read with {how}, as in the training file.")
    return _series(reading)


def _as_column(series: pl.Series) -> Column:
    return column_of(series.str.strip_chars(PADDING), series.name)


def _plain(series: pl.Series, sample: list[str], kind: Kind | None, mark: str) -> Result | None:
    """The column if all its cells are gaps and plain numbers, or gaps and ISO dates."""
    first = next((text for text in sample if not is_value_gap(text)), "")
    if kind != "number" and (example := _ISO_DATE.fullmatch(first)):
        return _iso_dates(series, example)
    if kind == "date" or not is_number(first):
        return None
    numbers = None
    if first.removeprefix("-").isdecimal():
        numbers = _if_whole(series, series.cast(pl.Int64, strict=False))
    if numbers is not None:
        return None if kind is None and _may_be_codes(series, numbers) else (numbers, "")
    mark = mark or evident_mark(sample)
    if mark == "," and _has_point(series):
        return None
    pointed = series.str.replace(",", ".", literal=True) if mark == "," else series
    numbers = _if_whole(series, pointed.cast(pl.Float64, strict=False))
    if numbers is None or (kind is None and _may_be_codes(series, numbers)):
        return None
    if mark or series.str.contains(r"\.(\d?\d?|\d{4,})$|^-?(0?|\d{4,})\.").any():
        return _gaps_as_nulls(numbers), mark or "."
    return (_Open(series, "number", _gaps_as_nulls(numbers)), "") if _has_point(series) else None


def _has_point(text: pl.Series) -> bool:
    # One search of all the text takes a third of the time of one in each cell.
    return text.str.join("").str.contains(".", literal=True).any()


def _if_whole(text: pl.Series, values: pl.Series) -> pl.Series | None:
    """The values, unless converting lost a cell that is no gap."""
    if values.null_count() == text.null_count():
        return values
    lost = text.filter(values.is_null()).drop_nulls()
    are_gaps = all(map(is_value_gap, lost.head(20))) and all(map(is_value_gap, lost.unique()))
    return values if are_gaps else None


def _gaps_as_nulls(numbers: pl.Series) -> pl.Series:
    return numbers.fill_nan(None) if math.isnan(numbers.sum()) else numbers


def _may_be_codes(text: pl.Series, numbers: pl.Series) -> bool:
    if numbers.dtype == pl.Int64 and text.str.len_bytes().max() > MOST_EXACT_DIGITS:  # type: ignore[operator]
        return True
    return text.filter(text.str.starts_with("0")).str.contains(r"^0\d+$").any()


def _iso_dates(series: pl.Series, example: re.Match[str]) -> Result | None:
    between, seconds, fraction, zone = example.groups("")
    if between:
        pattern = f"%Y-%m-%d{between}%H:%M{seconds and ':%S'}{fraction and '%.f'}{zone}"
        times = series.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
        dates = _dates_if_midnight(times.dt.replace_time_zone(None))
    else:
        dates = series.str.to_date("%Y-%m-%d", strict=False, cache=False)
    # polars takes 26-04-03 for a date in the year 26.
    is_short = (series.str.len_bytes() != len(example[0])) & dates.is_not_null()
    return None if is_short.any() or _if_whole(series, dates) is None else (dates, "")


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
