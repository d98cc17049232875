"""Finding the table in a sheet of text: its header, and its rows among titles, notes and totals."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from leastcost.errors import InputError, listing, notify, repeats
from leastcost.tables.column import row_number
from leastcost.tables.files.options import Options
from leastcost.tables.numerals import evident_mark, is_number, numeral
from leastcost.tables.spelling import is_gap, is_value_gap
from leastcost.tables.typing import is_value

PADDING = " \t\r\n\x00\x1a\u00a0\u200b\ufeff\u3000"

_HEAD_ROWS = 100
_MOST_NOTES = 20
_TOTALS = (
    r"(?i)^\W*(grand |sub-? ?)?(total(s|e)?|totaal|sum|summe|gesamt(summe|ergebnis)?|average|mean)"
    r"\W*(\(.*\))?$"
)

Row = list[str]


class Body(NamedTuple):
    """The cells below a header, and the lengths of the rows that end early, by position.

    Columns are text, or numbers where the text was plain integers or had decimal points.
    """

    cells: pl.DataFrame
    short: dict[int, int]


class Source(Protocol):
    """Delimited text or a workbook's sheet."""

    def head(self, n_rows: int) -> list[Row]: ...

    def body(self, start: int, width: int, numeric: Collection[int] = ()) -> Body: ...


class Place(NamedTuple):
    """Where a piece of a file lies. `lines_before` counts those between the header and it."""

    is_first: bool = True
    is_last: bool = True
    lines_before: int = 0


WHOLE = Place()


@dataclass(frozen=True)
class Cells:
    """A table as text, with each row's line in the file and each column's position there.

    `n_lines` counts the lines below the header, with those that were left out.
    """

    text: pl.DataFrame
    lines: np.ndarray
    n_lines: int
    positions: tuple[int, ...] = ()

    def row(self, position: int) -> Row:
        return _stripped(self.text.row(position))

    def without(self, rows: list[int]) -> "Cells":
        if not rows:
            return self
        kept = np.ones(len(self.lines), dtype=bool)
        kept[rows] = False
        return replace(self, text=self.text.filter(kept), lines=self.lines[kept])


def head_of(source: Source, options: Options) -> tuple[list[Row], int]:
    """The first rows, and how many of them come before the table's first case."""
    head = [[cell.strip(PADDING) for cell in row] for row in source.head(_HEAD_ROWS)]
    if not any(map(any, head)):
        raise InputError("The file is empty, or has no table in its first 100 lines.")
    start = _find_header(head) + 1 if options.header_row is None else options.header_row
    if start > len(head):
        raise InputError(f"There is no header in row {start}: give one up to {len(head)}.")
    return head, start


def find_table(
    source: Source, options: Options, may_parse: Callable[[str], bool], place: Place = WHOLE
) -> Cells:
    """The table's cells under their column names. Nothing filled is left out without a word.

    The source may parse the columns that `may_parse` accepts by name, if they are plain numbers.
    """
    head, start = head_of(source, options)
    header = head[start - 1] if start else [""] * max(map(len, head))
    numeric = [position for position, name in enumerate(header) if name and may_parse(name)]
    text, short = source.body(start, max(len(header), 1), numeric)
    first = start + place.lines_before + 1
    cells = Cells(text, np.arange(first, first + len(text)), len(text))
    cells = cells.without(_blank_rows(text) + _repeats_of(header, text))
    cells = _without_totals(
        _without_notes(cells) if place.is_last else cells, options.totals, place
    )
    _check_lengths(cells, header, {first + row: length for row, length in short.items()})
    if start and options.header_row is None:
        _check_under_header(cells)
        if any(map(any, head[: start - 1])):
            notify(f"Took line {start} as the header, and skipped the lines above it.")
    return _named(cells, header)


def _stripped(row: Iterable[str | float | None]) -> Row:
    return ["" if cell is None else str(cell).strip(PADDING) for cell in row]


def _n_filled(row: Row) -> int:
    return len(row) - row.count("")


def _has_values(row: Row) -> bool:
    return any(cell and (is_value(cell) or is_value_gap(cell)) for cell in row)


def _find_header(head: list[Row]) -> int:
    """A row of words that names every column, above values; or else the first wide row."""
    filled = [position for position, row in enumerate(head) if any(row)]
    width = max(_n_filled(head[position]) for position in filled)
    # A frame's index is often saved under an empty name.
    named = {i: len(set(head[i]) - {""}) + (head[i][0] == "" and width > 1) for i in filled}
    for position, following in pairwise(filled):
        row = head[position]
        if named[position] < width and _n_filled(row) < width:
            continue
        if _is_export_detail(head, position):
            continue
        if _has_values(row):
            break
        if named[position] >= width and _has_values(head[following]):
            return position
        if named[position] >= width:
            break
    wide = (i for i in filled if 2 * named[i] > width or _n_filled(head[i]) == width)
    first = next((i for i in wide if not _is_export_detail(head, i)), filled[0])
    _check_is_header(head[first], first)
    return first


def _is_export_detail(head: list[Row], position: int) -> bool:
    """Whether a row like `Exported,2026-04-03` stands above a blank row and a proper header."""
    blank = next((i for i in range(position, min(len(head), 12)) if not any(head[i])), None)
    if blank is None or any(_has_values(row[:1]) for row in head[:blank]):
        return False
    below = [row for row in head[blank:] if any(row)]
    return (
        len(below) > 1
        and below[0] != head[position]
        and _n_filled(head[position]) <= 2 <= _n_filled(below[0])
        and not _has_values(below[0])
        and _has_values(below[1])
    )


def _check_is_header(row: Row, position: int) -> None:
    """Refuse to lose a first row of data. Evenly rising numbers, as years, can be names."""
    numbers = [numeral(cell).with_point for cell in row if is_number(cell)]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    are_rising = len(steps) <= 1 and all(step >= 1 for step in steps)
    are_years = all(year in range(1900, 2100) for year in numbers)
    are_names = are_years or (are_rising and len(numbers) > 2)
    if 3 * len(numbers) >= _n_filled(row) and not are_names:
        raise InputError(
            f"Line {position + 1} looks like data, not column names: {listing(row[:5])}. Add a "
            f"header, or give --header-row 0 for none, or --header-row {position + 1} if it is one."
        )


def _blank_rows(text: pl.DataFrame) -> list[int]:
    rows = None
    for column in sorted(text, key=lambda column: column.dtype == pl.String):
        cells = column if rows is None else column.gather(rows)
        is_text = cells.dtype == pl.String
        is_blank = ~cells.str.contains(f"[^{PADDING}]") if is_text else cells.is_null()
        blank = is_blank.fill_null(True).arg_true()
        rows = blank if rows is None else rows.gather(blank)
        if rows.is_empty():
            break
    return [] if rows is None else rows.to_list()


def _repeats_of(header: Row, text: pl.DataFrame) -> list[int]:
    """The rows that repeat the header, as where files were joined end to end."""
    if _n_filled(header) < 2 or _has_values(header) or set(text.dtypes) != {pl.String}:
        return []
    last = max(position for position, name in enumerate(header) if name)
    suspects = (text.to_series(last) == header[last]).arg_true()
    rows = zip(suspects, text[suspects].iter_rows(), strict=True)
    return [i for i, row in rows if _stripped(row) == header]


def _without_notes(cells: Cells) -> Cells:
    """Drop the footnotes: sparse rows of words at the end, which stand apart from the table."""
    end = len(cells.lines)
    start = end
    while start > max(1, end - _MOST_NOTES) and _may_be_note(cells.row(start - 1)):
        start -= 1
    above = [cells.row(position) for position in range(max(0, start - 5), start)]
    for position in range(start, end):
        follows_blank = cells.lines[position] > cells.lines[position - 1] + 1
        notes = [cells.row(later) for later in range(position, end)]
        if follows_blank or any(_is_out_of_place(note, above) for note in notes[:2]):
            notify(
                f"Skipped the notes below the table, from line {cells.lines[position]}: "
                f"{''.join(notes[0])[:60]!r}."
            )
            return cells.without(list(range(position, end)))
    return cells


def _may_be_note(row: Row) -> bool:
    is_sparse = len(row) > 1 and _n_filled(row) <= max(1, len(row) // 3)
    return is_sparse and not _has_values(row) and not re.match(_TOTALS, "".join(row))


def _is_out_of_place(note: Row, above: list[Row]) -> bool:
    for position, cell in enumerate(note):
        column = [row[position] for row in above if row[position]]
        if cell and column:
            is_sentence = cell.count(" ") > 1 + max(other.count(" ") for other in column)
            is_marked = re.match(r"[#*(`©]|(source|note)s?:", cell, re.IGNORECASE)
            if is_sentence or all(map(is_value, column)):
                return True
            if is_marked and all(other[0] != cell[0] for other in column):
                return True
    return False


def _without_totals(cells: Cells, choice: str | None, piece: Place) -> Cells:
    if choice == "keep":
        return cells
    rows = _labelled_totals(cells, piece) or _summed_last_row(cells, piece)
    if rows and choice is None:
        shown = [cell for cell in cells.row(rows[-1]) if cell][:4]
        raise InputError(
            f"Line {cells.lines[rows[-1]]} (row {row_number(rows[-1])}) looks like a totals row, "
            f"not a case: {listing(shown)}. Give --totals drop to leave it out, or --totals keep."
        )
    return cells.without(rows)


def _labelled_totals(cells: Cells, piece: Place) -> list[int]:
    """Rows that start with a word such as Total, if one is at an end and it is no category."""
    end = len(cells.lines)
    for position in [end - 1, end - 2] * piece.is_last + [0] * piece.is_first if end > 1 else []:
        row = cells.row(position)
        place = next((i for i, cell in enumerate(row) if cell and not is_value(cell)), None)
        if place is not None and re.match(_TOTALS, row[place]):
            column = cells.text.to_series(place)
            is_category = (column == column[position]).sum() > 1 or (end < 3 and all(row))
            if not is_category:
                return column.str.contains(_TOTALS).arg_true().to_list()
    return []


def _summed_last_row(cells: Cells, piece: Place) -> list[int]:
    """A last row with blanks, whose every number is the sum of those above it.

    A large file's last piece lacks most of those, so there most numbers must dwarf their column.
    """
    last = len(cells.lines) - 1
    row = cells.row(last) if last > 2 and piece.is_last else []
    places = [place for place, cell in enumerate(row) if is_number(cell)]
    if all(row) or not places:
        return []
    mark = evident_mark(row) or "."
    columns = (_plain_numbers(cells.text.to_series(place), mark) for place in places)
    if piece.is_first:
        is_sum = all(np.count_nonzero(c) > 3 and np.isclose(c[:-1].sum(), c[-1]) for c in columns)
    else:
        is_sum = 2 * sum(abs(c[-1]) > 10 * np.abs(c[:-1]).max() > 0 for c in columns) > len(places)
    return [last] if is_sum else []


def _plain_numbers(column: pl.Series, mark: str) -> np.ndarray:
    if column.dtype == pl.String:
        column = column.str.replace_all(f"[^-0-9{mark}]", "").str.replace(",", ".", literal=True)
    return column.cast(pl.Float64, strict=False).fill_null(0).to_numpy()


def _check_lengths(cells: Cells, header: Row, short: dict[int, int]) -> None:
    """A row that ends early may have lost a cell anywhere, or the file may be cut off."""
    width = max((position + 1 for position, name in enumerate(header) if name), default=0)
    lines = [line for line, length in short.items() if length < width]
    if lines and (faulty := cells.lines[np.isin(cells.lines, lines)]).size:
        line = int(faulty[0])
        raise InputError(
            f"Line {line} has {short[line]} cells, but the header has {width}. Add the missing "
            "ones, which may be empty, or copy the file again if it was cut short."
        )


def _check_under_header(cells: Cells) -> None:
    rows = [cells.row(position) for position in range(min(len(cells.lines), 4))]
    if len(rows) < 2 or any(map(is_value, rows[0])):
        return
    columns = zip(*rows, strict=True)
    over_values = [top for top, *below in columns if top and any(map(is_value, below))]
    words = [top for top in over_values if not is_value_gap(top)]
    is_sparse = len(over_values) == _n_filled(rows[0]) < len(rows[0])
    if len(words) > 1 or (is_sparse and not all(map(is_gap, over_values))):
        raise InputError(
            f"Line {cells.lines[0]} looks like a row of units or a second header: "
            f"{listing(over_values)}. Delete it, or give the header's line with --header-row."
        )


def _named(cells: Cells, header: Row) -> Cells:
    columns, positions = [], []
    for position, (name, column) in enumerate(zip(header, cells.text, strict=False)):
        if name or (column.str.strip_chars(PADDING) != "").any():
            columns.append(
                column.alias(re.sub("^'(?=[-=+@])", "", name) or f"column {position + 1}")
            )
            positions.append(position)
    if repeated := repeats(column.name for column in columns):
        raise InputError(
            f"More than one column is named {listing(repeated)}. Rename them, or give "
            "--header-row if the names are on another line."
        )
    return replace(cells, text=pl.DataFrame(columns), positions=tuple(positions))
