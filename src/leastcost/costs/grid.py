"""Reading the `do`/`if` grid from rows of text, either way round."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from leastcost.costs.cells import plain_cells
from leastcost.costs.costs import Costs
from leastcost.errors import InputError, listing, notify
from leastcost.tables.files.layout import PADDING, Row
from leastcost.tables.numerals import is_number

_LABEL = re.compile(r"(do|if)[\s:]+(\S.*)", re.IGNORECASE | re.DOTALL)
_UNIT = re.compile(r"\bin\s+(.+?)[)\]]?$|[(\[](.+)[)\]]$|^([A-Z]{3}|[^\w\s])$", re.IGNORECASE)
_GAINS = re.compile(r"(net |expected )?(profit|gain|benefit|revenue|utilit|payoff|reward)", re.I)
_NOTES = re.compile(r"(note|remark|comment|description|explanation|source|why)s?\b", re.I)
_OPPOSITE = {"do": "if", "if": "do"}
_MOST_TITLE_ROWS = 30
_EXAMPLE = "Head the columns like 'if fraud' and start the rows like 'do block', or the reverse"


@dataclass(frozen=True)
class _Axes:
    """Where the labels stand: `across` in row `top`, and the opposite word in column `side`."""

    top: int
    side: int
    across: str


def costs_of_grid(
    rows: list[Row],
    decimal: str | None = None,
    separator: str = "",
    real: Collection[tuple[int, int]] = (),
) -> Costs:
    """The costs in a grid. `real` holds the (row, column) of a workbook's cells of numbers."""
    rows = [[cell.strip(PADDING) for cell in _rejoined(row, separator)] for row in rows]
    axes = _find_axes(rows)
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows[: 1 + _last_filled(rows)]]
    header, down = rows[axes.top], _OPPOSITE[axes.across]
    columns = {c: label for c, cell in enumerate(header) if (label := _label(cell, axes.across))}
    below = range(axes.top + 1, len(rows))
    lines = {r: label for r in below if (label := _label(rows[r][axes.side], down))}
    _check_rest(rows, axes, list(lines), list(columns))
    by_action = axes.across == "if"
    actions, outcomes = (lines, columns) if by_action else (columns, lines)
    places = [(a, o) if by_action else (o, a) for a in actions for o in outcomes]
    labels = [(action, outcome) for action in actions.values() for outcome in outcomes.values()]
    texts = [rows[row][column] for row, column in places]
    cells, currency = plain_cells(texts, labels, [p in real for p in places], decimal, separator)
    return Costs.matrix(
        [cells[start : start + len(outcomes)] for start in range(0, len(cells), len(outcomes))],
        labels=list(outcomes.values()),
        actions=list(actions.values()),
        rows="action",
        unit=_unit(header[axes.side]) or currency,
    )


def _label(cell: str, word: str) -> str | None:
    found = _LABEL.fullmatch(cell)
    return found[2] if found and found[1].lower() == word else None


def _last_filled(rows: list[Row]) -> int:
    return max(position for position, row in enumerate(rows) if any(row))


def _rejoined(row: Row, separator: str) -> Row:
    """Mend a formula such as max(amount, 5) that was typed without quotation marks."""
    cells: list[list[str]] = []
    depth = 0
    for cell in row if separator else ():
        if depth > 0:
            cells[-1].append(cell)
        else:
            cells.append([cell])
        is_open = depth > 0 or not _LABEL.fullmatch(cell)
        depth = max(0, depth + cell.count("(") - cell.count(")")) if is_open else 0
    return [separator.join(parts) for parts in cells] if cells and not depth else row


def _find_axes(rows: list[Row]) -> _Axes:
    """The row and column that span the largest grid, since a title may start with Do or If."""
    sizes = {}
    for across, down in _OPPOSITE.items():
        found = [(r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if _label(x, down)]
        for top, header in enumerate(rows[:_MOST_TITLE_ROWS]):
            n_across = sum(_label(cell, across) is not None for cell in header)
            below = Counter(column for row, column in found if row > top)
            for side, n_down in below.items() if n_across else ():
                if not (side < len(header) and _label(header[side], across)):
                    sizes[_Axes(top, side, across)] = n_across * n_down
    if not sizes:
        raise InputError(
            f"There is no grid of costs. {_EXAMPLE}; `leastcost init` writes one to fill in."
        )
    return max(sizes, key=lambda axes: (sizes[axes], axes.top))


def _check_rest(rows: list[Row], axes: _Axes, lines: list[int], columns: list[int]) -> None:
    """Refuse costs that stand outside the grid, where an action or outcome would be lost."""
    for position in sorted(set(range(axes.top + 1, len(rows))).difference(lines)):
        if any(rows[position][column] for column in columns):
            raise InputError(
                f"Line {position + 1} has costs, but starts with {rows[position][axes.side]!r}. "
                f"Start it with '{_OPPOSITE[axes.across]} ' and a label, or delete it."
            )
    for column in sorted(set(range(len(rows[axes.top]))).difference(columns, [axes.side])):
        title = rows[axes.top][column]
        cells = [rows[line][column] for line in lines if rows[line][column]]
        if not cells or _NOTES.match(title):
            continue
        if not title or axes.across == "do" or any(map(is_number, cells)):
            raise InputError(
                f"Column {column + 1} holds {listing(cells[:3])} under {title!r}. Head it with "
                f"'{axes.across} ' and a label, or with 'notes'. A cost that holds the "
                "separator, such as 1,250, needs quotation marks."
            )
        notify(f"Skipped the column {title!r} of the costs, which does not start with 'if'.")


def _unit(corner: str) -> str:
    if _GAINS.match(corner):
        raise InputError(
            f"The corner cell says {corner!r}, but the cells are read as costs, of which less is "
            "better. Write gains as negative costs, and 'cost' in the corner."
        )
    found = _UNIT.search(corner[:200])
    return next(filter(None, found.groups())).strip() if found else ""
