"""Limits on how many rows may get an action, overall or in each group."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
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
_NO_END = 10**18
# Weighted rows are solved as this many copies each, on average and within bounds.
_COPIES_PER_ROW = 100
_COPIES = (100_000, 5_000_000)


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
    expected: np.ndarray,
    actions: Sequence[Any],
    limits: Any,
    per: Column | None = None,
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, Allocation]:
    """Each row's action under the limits, given expected costs of shape (rows, actions).

    With `weights`, the limits count the cases that the rows stand for.
    """
    by_action = parsed_limits(limits, actions)
    if weights is None or (weights == 1).all():
        return _allocate_rows(expected, by_action, per)
    return _allocate_cases(expected, by_action, per, weights)


def _allocate_rows(
    expected: np.ndarray, limits: dict[int, int | Fraction], per: Column | None, scale: float = 1
) -> tuple[np.ndarray, Allocation]:
    """Every `scale` rows make one case."""
    from leastcost.decisions.assignment import cheapest_assignment

    row_groups = np.zeros(len(expected), dtype=np.int32) if per is None else per.values
    names = () if per is None else per.levels
    sizes = np.bincount(row_groups, minlength=1 if per is None else len(names))
    capacity = np.repeat(sizes[:, None], expected.shape[1], axis=1)
    for action, limit in limits.items():
        is_share = isinstance(limit, Fraction)
        capacity[:, action] = _share_of(sizes, limit) if is_share else min(limit * scale, _NO_END)
    within_reach = np.minimum(capacity, sizes[:, None])
    _require_room(within_reach.sum(axis=1) / scale, sizes / scale, names)
    chosen, worth = cheapest_assignment(expected, within_reach, None if per is None else row_groups)
    used = np.zeros_like(capacity)
    np.add.at(used, (row_groups, chosen), 1)
    return chosen, Allocation(names, row_groups, tuple(limits), capacity, used, worth)


def _allocate_cases(
    expected: np.ndarray, limits: dict[int, int | Fraction], per: Column | None, weights: np.ndarray
) -> tuple[np.ndarray, Allocation]:
    """Solve on copies of each row in proportion to its weight, and take its middle copy's action.

    A row cannot be split, so the limits are met to within a row's weight.
    """
    scale = np.clip(_COPIES_PER_ROW * len(weights), *_COPIES) / weights.sum()
    copies = np.maximum(np.diff(np.round(np.cumsum(weights) * scale), prepend=0), 1).astype(np.intp)
    rows = np.repeat(np.arange(len(weights)), copies)
    chosen, plan = _allocate_rows(expected[rows], limits, per and per.take(rows), scale)
    middles = np.cumsum(copies) - (copies + 1) // 2
    used, capacity = (
        np.minimum(counts / scale, _NO_END).round().astype(np.int64)
        for counts in (plan.used, plan.capacity)
    )
    has_room_for_all = plan.capacity >= plan.used.sum(axis=1, keepdims=True)
    capacity = np.maximum(capacity, has_room_for_all * used.sum(axis=1, keepdims=True))
    plan = replace(plan, row_groups=plan.row_groups[middles], capacity=capacity, used=used)
    return chosen[middles], plan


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
    columns = [_tidied(group_labels(name, table, n_rows)) for name in names]
    return reduce(_crossed, columns)


def _crossed(first: Column, second: Column) -> Column:
    """The pairs of levels that occur together."""
    width = len(second.levels)
    keys = first.values * np.int64(width) + second.values
    pairs = np.unique(keys)
    levels = [f"{first.levels[p // width]}, {second.levels[p % width]}" for p in pairs.tolist()]
    return Column("per", "text", np.searchsorted(pairs, keys).astype(np.int32), tuple(levels))


def group_labels(name: str, table: Table, n_rows: int | None = None) -> Column:
    """A column by which limits are counted, as text without gaps."""
    found = table.require(name, "by which the limits are counted")
    return complete_column(table.column(found), found, n_rows).as_text()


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


def _share_of(sizes: np.ndarray, share: int | Fraction) -> np.ndarray:
    """Rounded down, in whole numbers: as floats, 29% of 100 rows would be 28."""
    return (sizes.astype(object) * share.numerator // share.denominator).astype(np.int64)


def _require_room(slots: np.ndarray, sizes: np.ndarray, names: tuple[str, ...]) -> None:
    if (short := slots < sizes).any():
        group = short.argmax()
        where = f" of {names[group]!r}" if names else ""
        raise InputError(
            f"The limits cannot be met: they leave {slots[group]:,.0f} slots for the "
            f"{sizes[group]:,.0f} rows{where}. Raise them, or leave one action without a limit."
        )
