"""Which columns a policy may learn from: never an identifier, nor what is known only afterwards."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from numbers import Integral
from typing import Any

import numpy as np

from leastcost.errors import InputError, listing, notify
from leastcost.tables.column import Column
from leastcost.tables.table import Table
from leastcost.tables.typing import typed

TARGET = "the target"
IGNORED = "ignored"
REALISED = "known only afterwards"
IDENTIFIER = "an identifier"

_NEAR_UNIQUE = 0.9
_FEWEST_ROWS = 10
# A counter keeps this share of its numbers in a fold, or in most samples of the rows.
_LEAST_DENSITY = 0.25
# Whole numbers drawn at random from a counter's range would repeat at least this often.
_LEAST_EXPECTED_REPEATS = 7
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|no|nr|number|index|row|rownames|unnamed: \d+)$|^(id[\W_]|$))|[a-z]I[dD]$"
)


@dataclass(frozen=True)
class Roles:
    """The training table's columns by their use. `left_out` gives each one's reason."""

    features: list[str]
    left_out: dict[str, str]
    identifiers: list[str]
    realised: list[str]
    known: list[str]


def assign_roles(
    table: Table,
    settings: dict[str, Any],
    cost_columns: list[str],
    reserved: dict[str, str],
    share: float = 1,
) -> Roles:
    """Apply `ignore`, `keep`, `realised` and `known`, and leave out identifiers with a notice.

    `reserved` maps the columns that hold the target, the weights or the groups to that reason.
    The rows may be a `share` of a larger table.
    """
    ignore, keep, realised, known = (
        named_columns(table, settings[name], name)
        for name in ("ignore", "keep", "realised", "known")
    )
    _refuse_overlap(keep, ignore, "kept and ignored")
    _refuse_overlap(realised, keep + known, "realised and kept or known")
    left_out = dict.fromkeys(ignore, IGNORED) | dict.fromkeys(realised, REALISED)
    left_out |= {name: why for name, why in reserved.items() if name not in keep or why == TARGET}
    amounts_or_kept = {*keep, *cost_columns, *realised}
    identifiers = [
        name
        for name in table.names
        if name not in amounts_or_kept and _holds_identifiers(table, name, name in left_out, share)
    ]
    if found := [name for name in identifiers if name not in left_out]:
        notify(
            f"Left out {listing(found)}: nearly every row has its own value, as with an "
            "identifier. To learn from such a column, keep it (--keep)."
        )
        left_out |= dict.fromkeys(found, IDENTIFIER)
    features = [name for name in table.names if name not in left_out]
    if not features:
        reasons = ", ".join(f"{name!r} is {why}" for name, why in list(left_out.items())[:12])
        raise InputError(f"No column is left to learn from: {reasons}. Keep one (--keep).")
    return Roles(features, left_out, identifiers, realised, known)


def named_columns(table: Table, given: Any, setting: str) -> list[str]:
    """The table's spelling of names, patterns such as cost_*, or an array's positions."""
    one_or_none = [] if given is None else [given]
    found: list[str] = []
    for item in given if np.iterable(given) and not isinstance(given, str) else one_or_none:
        name = f"x{item}" if isinstance(item, Integral) and not table.named else str(item)
        is_pattern = "*" in name and table.find(name) is None
        matches = [other for other in table.names if is_pattern and fnmatchcase(other, name)]
        found += matches or [table.require(name, f"named in {setting}")]
    return list(dict.fromkeys(found))


def is_identifier(column: Column, share: float = 1) -> bool:
    """Whether a column is near-unique text, or a counter, even a shuffled one with holes.

    In a random `share` of the rows, a counter is that much sparser and repeats that much rarer.
    """
    column = typed(column)
    values = column.values[~column.gaps]
    if len(values) < _FEWEST_ROWS or column.kind == "date":
        return False
    if column.kind == "text":
        return bool(np.count_nonzero(column.level_counts()) >= _NEAR_UNIQUE * len(values))
    if not np.isfinite(values).all() or (values != np.floor(values)).any():
        return False
    if np.ptp(values) + 1 < _NEAR_UNIQUE * len(values):
        return False
    distinct = np.unique(values)
    if _IDENTIFIER_NAME.search(column.name):
        return len(distinct) >= _NEAR_UNIQUE * len(values)
    return len(distinct) >= (1 - 0.02 * share) * len(values) and _is_dense(distinct, share)


def _is_dense(distinct: np.ndarray, share: float) -> bool:
    """Whether whole numbers lie too close together for amounts, which would then repeat.

    The longest steps are set aside, for counters that restart from a round number.
    """
    steps = np.sort(np.diff(distinct))
    density = 1 / steps[: len(steps) - len(steps) // 50].mean()
    expected_repeats = density * len(distinct) / 2
    return density >= _LEAST_DENSITY * share and expected_repeats >= _LEAST_EXPECTED_REPEATS


def _holds_identifiers(table: Table, name: str, is_left_out: bool, share: float) -> bool:
    try:
        return is_identifier(table.column(name), share)
    except InputError:
        if is_left_out:  # An ignored column may hold anything, such as lists.
            return False
        raise


def _refuse_overlap(first: list[str], second: list[str], both: str) -> None:
    if overlap := [name for name in first if name in second]:
        raise InputError(f"The column {listing(overlap)} is both {both}. Choose one.")
