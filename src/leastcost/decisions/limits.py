"""Limits on how many rows may get an action, overall or in each group."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from leastcost.decisions.named import positions_of
from leastcost.errors import InputError, listing, notify
from leastcost.tables.column import Column
from leastcost.tables.labels import folded, label_text
from leastcost.tables.table import Table
from leastcost.tables.targets import complete_column

_LIMIT = re.compile(r"(?P<rows>\d{1,18})|(?P<percent>\d{1,3}(\.\d{0,18})?|\.\d{1,18}) ?%")


@dataclass(frozen=True)
class Allocation:
    """How the limits were met. The arrays are (groups, actions).

    `groups` names the groups, and is empty if all rows form one. `row_groups` holds each row's
    group. `limited` lists the positions of the actions with a limit; the capacity of any other
    is its group's size. `slot_worth` is what one more slot would save in expected cost. It is
    None for a policy that ranks by scores that are not money.
    """

    groups: tuple[str, ...]
    row_groups: np.ndarray
    limited: tuple[int, ...]
    capacity: np.ndarray
    used: np.ndarray
    slot_worth: np.ndarray | None

    @property
    def unconstrained(self) -> np.ndarray:
        """For each action, whether the limits would let every row have it."""
        return (self.capacity >= self.used.sum(axis=1, keepdims=True)).all(axis=0)


def allocate(
    expected: np.ndarray, actions: Sequence[Any], limits: Any, per: Column | None = None
) -> tuple[np.ndarray, Allocation]:
    """Each row's action under the limits, given expected costs of shape (rows, actions)."""
    from leastcost.decisions.assignment import cheapest_assignment

    by_action = parsed_limits(limits, actions)
    row_groups = np.zeros(len(expected), dtype=np.int32) if per is None else per.values
    names = () if per is None else per.levels
    sizes = np.bincount(row_groups, minlength=1 if per is None else len(names))
    capacity = np.repeat(sizes[:, None], len(actions), axis=1)
    for action, limit in by_action.items():
        capacity[:, action] = limit if isinstance(limit, int) else _share_of(sizes, limit)
    within_reach = np.minimum(capacity, sizes[:, None])
    _require_room(within_reach.sum(axis=1), sizes, names)
    chosen, worth = cheapest_assignment(expected, within_reach, None if per is None else row_groups)
    used = np.zeros_like(capacity)
    np.add.at(used, (row_groups, chosen), 1)
    return chosen, Allocation(names, row_groups, tuple(by_action), capacity, used, worth)


def parsed_limits(limits: Any, actions: Sequence[Any]) -> dict[int, int | Fraction]:
    """For each limited action's position, a number of rows or a share of them."""
    if not isinstance(limits, Mapping):
        raise InputError(f"limits is {limits!r}. Give them by action: {{'review': 200}}.")
    positions = positions_of(list(limits), actions, "The limits", "action")
    parsed = [_limit(value, label_text(label)) for label, value in limits.items()]
    return dict(sorted(zip(positions, parsed, strict=True)))


def groups_of(per: Any, table: Table | None, n_rows: int) -> Column:
    """Each row's group, from a column's name, a list of names, or a value for each row."""
    names = [per] if isinstance(per, str) else per
    if not _are_names(names, table, n_rows):
        return _tidied(complete_column(per, "per", n_rows))
    if table is None:
        raise InputError(f"per names the column {listing(names)}. Give data=.")
    found = [table.require(name, "by which the limits are counted") for name in names]
    columns = [_tidied(complete_column(table.column(name), name, n_rows)) for name in found]
    if len(columns) == 1:
        return columns[0]
    pairs, codes = np.unique([column.values for column in columns], axis=1, return_inverse=True)
    levels = [", ".join(c.levels[i] for c, i in zip(columns, p, strict=True)) for p in pairs.T]
    return Column("per", "text", codes.ravel().astype(np.int32), tuple(levels))


def _are_names(per: Any, table: Table | None, n_rows: int) -> bool:
    if not (isinstance(per, list | tuple) and per and all(isinstance(name, str) for name in per)):
        return False
    return len(per) != n_rows or (table is not None and all(table.find(name) for name in per))


def _tidied(column: Column) -> Column:
    """As text with no unused level. 'Mon' and 'mon ' are one group, or it would get two limits."""
    column = column.as_text()
    used = np.flatnonzero(np.bincount(column.values, minlength=len(column.levels)))
    spellings: dict[str, list[int]] = {}
    for level in used.tolist():
        text = column.levels[level]
        spellings.setdefault(text if column.declared else folded(text), []).append(level)
    codes = np.zeros(len(column.levels), dtype=np.int32)
    for code, levels in enumerate(spellings.values()):
        codes[levels] = code
    if merged := [column.levels[i] for same in spellings.values() if len(same) > 1 for i in same]:
        notify(f"Groups that differ only in case or padding share a limit: {listing(merged)}.")
    names = tuple(column.levels[levels[0]] for levels in spellings.values())
    return replace(column, values=codes[column.values], levels=names)


def _limit(value: Any, action: str) -> int | Fraction:
    is_plain = isinstance(value, str | Real) and not isinstance(value, bool)
    match = _LIMIT.fullmatch(label_text(value).strip()) if is_plain else None
    if match and match["rows"]:
        return int(match["rows"])
    if match and (share := Fraction(match["percent"]) / 100) <= 1:
        return share
    raise InputError(
        f"The limit on {action!r} is {value!r}. Give a whole number of rows, such as 200, "
        "or a share of at most 100%, written '5%'."
    )


def _share_of(sizes: np.ndarray, share: Fraction) -> np.ndarray:
    """Rounded down, in whole numbers: as floats, 29% of 100 rows would be 28."""
    return (sizes.astype(object) * share.numerator // share.denominator).astype(np.int64)


def _require_room(slots: np.ndarray, sizes: np.ndarray, names: tuple[str, ...]) -> None:
    if (short := slots < sizes).any():
        group = short.argmax()
        where = f" of {names[group]!r}" if names else ""
        raise InputError(
            f"The limits cannot be met: they leave {slots[group]:,} slots for the "
            f"{sizes[group]:,} rows{where}. Raise them, or leave one action without a limit."
        )
