"""Deciding what a text column really holds, from all of its values.

Files and frames are both typed here, on each column's distinct cells and without polars. A column
may have several readings, as 1,250 and 03/04/2026 do, and is never read by a guess among them.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from leastcost.errors import InputError, notify
from leastcost.tables.categories import tidy_categories
from leastcost.tables.column import Column, Kind, to_dates
from leastcost.tables.dates import (
    clock_hours,
    days_by_order,
    days_of_number,
    is_date,
    may_be_year_first,
)
from leastcost.tables.labels import label_text, yes_or_no
from leastcost.tables.numerals import are_codes, commas_are_thousands, is_number, numeral
from leastcost.tables.spelling import DATE_ORDERS, UNKNOWN, Spelling, is_value_gap

CLOCK = "clock"  # The spelling of times of day, which are read as hours.
SAMPLE_SIZE = 100

_SAMPLE_SHARES = np.arange(SAMPLE_SIZE) * 0.6180339887 % 1
_FEW_CATEGORIES = 12
_FEW_WORDS = 20
_MAY_BE_VALUE = re.compile(r"\d|inf|[^ -~]", re.IGNORECASE)

# Each distinct cell's value under each spelling, NaN where it cannot be read so.
Parsed = dict[str, np.ndarray]


class CellError(InputError):
    """A fault in one cell. A file's reader adds the line that `position` came from."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


def typed(column: Column) -> Column:
    """The column as numbers or dates if its text spells them, and otherwise as tidy categories."""
    if column.kind != "text" or column.declared:
        return column
    # Whoever stored a few plain whole numbers as text meant them as categories.
    are_labels = len(column.levels) <= _FEW_WORDS and all(
        level.removeprefix("-").isdecimal() for level in column.levels
    )
    whole = column.whole or column  # Every fold of a table gets the same types.
    found = [] if are_labels or column.spelling == "text" else readings(whole)
    if not found:
        return tidy_categories(column)
    reading = chosen(whole, found)
    if whole is column:
        return reading
    return as_kind(column, reading.kind, Spelling.shown_by([reading.spelling]))


def as_kind(column: Column, kind: Kind, trained: Spelling = UNKNOWN) -> Column:
    """The column as the kind that a model or a formula needs, or an error that names the row."""
    if column.kind == kind:
        return column
    if kind == "text":
        return column.as_text()
    text = column.as_text()
    return chosen(text, readings(text, kind), trained)


def is_value(text: str) -> bool:
    """Whether a cell could be a number, a date or a time of day."""
    if not _MAY_BE_VALUE.search(text):
        return False
    return is_number(text) or is_date(text) or not np.isnan(clock_hours(text))


def is_plainly_text(sample: Sequence[str]) -> bool:
    """Whether some cells from all over a column rule out that most of it is numbers or dates."""
    counts = {text: count for text, count in Counter(sample).items() if not is_value_gap(text)}
    return 4 * sum(map(counts.__getitem__, filter(is_value, counts))) < sum(counts.values())


def sample_positions(length: int) -> np.ndarray:
    """Up to `SAMPLE_SIZE` positions, spread so as not to fall in step with a repeating pattern."""
    if length <= SAMPLE_SIZE:
        return np.arange(length)
    return (_SAMPLE_SHARES * length).astype(np.intp)


def readings(column: Column, kind: Kind | None = None, given: Spelling = UNKNOWN) -> list[Column]:
    """The ways to read a text column as numbers or dates, or none if it holds categories.

    With a `kind`, every cell must be of it. A reading has a spelling only if the cells tell
    that spelling from the others.
    """
    if kind is None and is_plainly_text(_sample(column)):
        return []
    counts = column.level_counts()
    filled = [i for i in np.flatnonzero(counts).tolist() if not is_value_gap(column.levels[i])]
    texts = [column.levels[level] for level in filled]
    if not texts:
        return [_reading(column, kind, "", filled, np.empty(0))] if kind else []
    if kind is None and are_codes(texts):
        return []
    kinds: list[Kind] = [kind] if kind else ["number", "date"]
    for tried in kinds:
        parse = _as_numbers if tried == "number" else _as_dates
        parsed = parse(column.name, texts, kind is not None)
        unreadable = np.logical_and.reduce([np.isnan(values) for values in parsed.values()])
        if kind is None and _are_categories(texts, counts[filled], unreadable):
            continue
        if given.of(tried) in parsed:
            parsed = {given.of(tried): parsed[given.of(tried)]}
        whole = _whole_readings(parsed, texts)
        if not whole:
            raise _stray(column, tried, filled, parsed, unreadable)
        return [_reading(column, tried, name, filled, values) for name, values in whole.items()]
    return []


def chosen(column: Column, found: list[Column], *preferred: Spelling) -> Column:
    """The only reading of a text column, or else the first that a spelling prefers.

    A point is a decimal point unless something speaks against it, such as semicolons between
    the cells. A comma, or the order of a date, needs evidence.
    """
    if len(found) == 1:
        return found[0]
    kind = found[0].kind
    for spelling in preferred:
        for reading in found:
            if reading.spelling == spelling.of(kind):
                return reading
    differs = (found[0].values != found[1].values) & ~found[0].gaps
    if kind == "number" and all(spelling.separator != ";" for spelling in preferred):
        cells = (column.levels[level] for level in np.unique(column.values[differs]))
        if not any("," in cell for cell in cells):
            return replace(found[0], spelling="")
    raise _ambiguous(column, found, int(differs.argmax()))


def _sample(column: Column) -> list[str]:
    codes = column.values[~column.gaps]
    return [column.levels[code] for code in codes[sample_positions(len(codes))].tolist()]


def _as_numbers(name: str, texts: list[str], required: bool) -> Parsed:
    if required and None not in (answers := [yes_or_no(text) for text in texts]):
        return {"": np.array(answers, dtype=np.float64)}
    if 2 * sum(":" in text for text in texts) > len(texts):
        return {CLOCK: np.array([clock_hours(text) for text in texts])}
    numerals = [numeral(text) for text in texts]
    values = np.array([found[:2] for found in numerals]).T
    units = np.array([found.unit for found in numerals], dtype=object)
    words = [found.unit for found in numerals if found.unit_is_word]
    if len(words) == len(texts) and len(set(words)) == 1 and (required or len(texts) > 2):
        notify(f"Column {name!r} is read as numbers, without the unit {words[0]!r}.")
    elif units.any():
        values[:, [found.unit_is_word for found in numerals]] = np.nan
        values[:, _in_another_unit(units, values[0])] = np.nan
    return {".": values[0], ",": values[1]}


def _in_another_unit(units: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A bare 5 is at home among dollars, but not among percentages, and 5 euros are in neither."""
    usual = Counter(units).most_common(1)[0][0]
    if usual == "%":
        return (units != "%") & (values != 0)
    currencies = Counter(unit for unit in units if unit not in ("", "%"))
    currency = max(currencies, key=currencies.__getitem__, default="")
    return (units != "") & (units != currency)


def _as_dates(name: str, texts: list[str], required: bool) -> Parsed:
    days = np.array([days_by_order(text) for text in texts])
    if required and np.isnan(days).all():
        days[:] = [[days_of_number(numeral(text).with_point)] for text in texts]
        if not np.isnan(days).any():
            example = np.datetime_as_string(to_dates(days[0, :1]), "auto")[0]
            notify(f"Column {name!r} holds numbers for dates: {texts[0]} is read as {example}.")
    return dict(zip(DATE_ORDERS, days.T, strict=True))


def _are_categories(texts: list[str], counts: np.ndarray, is_word: np.ndarray) -> bool:
    """Whether the cells that are no numbers or dates are too regular to be slips among them."""
    share = counts[is_word].sum() / counts.sum()
    if share == 0 or share >= 0.5:
        return bool(share)
    is_scale = len(texts) <= _FEW_CATEGORIES and counts[is_word].min() > 1
    are_grades = all(len(word) == 1 or word[0].isdecimal() for word in compress(texts, is_word))
    is_scale = is_scale and (share >= 0.1 or are_grades)
    are_whole = all(text.strip().isdecimal() for text in compress(texts, ~is_word))
    return bool(are_whole and (is_scale or is_word.sum() > _FEW_WORDS))  # As 1, 2, 3+ or A17, 18.


def _whole_readings(parsed: Parsed, texts: list[str]) -> Parsed:
    """The spellings under which every cell can be read, less those that add nothing."""
    whole = {name: values for name, values in parsed.items() if not np.isnan(values).any()}
    first = next(iter(whole.values()), None)
    if len(whole) > 1 and all((values == first).all() for values in whole.values()):
        return {"": next(iter(whole.values()))}
    others = [name for name in whole if name != "ymd"]
    if "ymd" in whole and not may_be_year_first(whole, others):
        return _whole_readings({name: whole[name] for name in others}, texts)
    if whole.keys() == {".", ","} and commas_are_thousands(texts, whole["."], whole[","]):
        return {".": whole["."]}
    return whole


def _reading(
    column: Column, kind: Kind, spelling: str, filled: list[int], values: np.ndarray
) -> Column:
    by_level = np.full(len(column.levels), np.nan)
    by_level[filled] = values
    cells = column.recoded(by_level, np.nan)
    return Column(column.name, kind, cells, spelling=spelling, rows=column.rows)


def _cell(column: Column, position: int) -> str:
    text = column.levels[column.values[position]]
    return f"Column {column.name!r} holds {text[:60]!r} in row {column.row_number(position)}"


def _stray(
    column: Column, kind: Kind, filled: list[int], parsed: Parsed, unreadable: np.ndarray
) -> CellError:
    if unreadable.any():
        reason = ", as this column must be" if unreadable.all() else " like the others"
        faulty, fault = unreadable, f"is not a {kind}{reason}"
    else:
        counts = column.level_counts()[filled]
        faulty = min(map(np.isnan, parsed.values()), key=lambda unread: counts[unread].sum())
        what = "decimal mark" if kind == "number" else "order of day and month"
        fault = (
            f"does not fit the {what} "
            + ("that was given or that other rows have", "of other rows")[len(parsed) > 1]
        )
    rows = np.isin(column.values, np.array(filled)[faulty])
    return CellError(
        f"{_cell(column, int(rows.argmax()))}, which {fault}"
        + (f" ({rows.sum():,} such rows)" if rows.sum() > 1 else "")
        + ". Correct it, or name it as a gap with --missing. To train on the column as "
        f"categories, give --type {column.name}=text, or in a frame a categorical type.",
        int(rows.argmax()),
    )


def _ambiguous(column: Column, found: list[Column], position: int) -> CellError:
    values = np.array([reading.values[position] for reading in found])
    if found[0].kind == "number":
        meanings = [label_text(value) for value in values]
        advice = "--decimal point or --decimal comma (decimal= in read_table)"
    else:
        meanings = list(np.datetime_as_string(to_dates(values), "D"))
        orders = " or ".join(f"--date-order {reading.spelling}" for reading in found)
        advice = f"{orders} (date_order= in read_table)"
    return CellError(
        f"{_cell(column, position)}, which may be {' or '.join(meanings)}, and nothing else "
        f"settles it. Give {advice}.",
        position,
    )
