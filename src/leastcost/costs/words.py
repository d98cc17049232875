"""Money, shares, labels and lists, as every message, table and page writes them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from leastcost.costs.costs import Cell
from leastcost.costs.formula import Formula
from leastcost.tables.labels import label_text


def money(amount: float, unit: str = "", *, like: float | None = None) -> str:
    """An amount to about three significant digits, or with the decimals that suit `like`."""
    if not math.isfinite(amount):
        return "undefined" if math.isnan(amount) else "unbounded"
    size = abs(like or amount)
    if size >= 100 or size == 0:
        decimals = 0
    else:
        decimals = 2 if size >= 1 else min(2 - math.floor(math.log10(size)), 12)
    return with_unit(f"{amount:z,.{decimals}f}", unit)


def with_unit(amount: str, unit: str) -> str:
    return f"{amount} {unit}".rstrip()


def confidence(level: float) -> str:
    """An interval's level, with every digit that it was given."""
    return f"{level * 100:g}%"


def percent(share: float) -> str:
    """A share with enough digits to tell it from nothing and from everything."""
    if not math.isfinite(share):
        return "undefined"
    distance = 100 * min(abs(share), abs(1 - share))
    if not distance:
        return f"{share:.0%}"
    decimals = min(max(1 - math.floor(math.log10(distance)), 1), 10)
    return f"{100 * share:,.{decimals}f}".rstrip("0").rstrip(".") + "%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(label: Any) -> str:
    return repr(label_text(label))


def joined(parts: Iterable[str], word: str = "and") -> str:
    """A list in a sentence: a, b and c."""
    *earlier, last = parts
    return f"{', '.join(earlier)} {word} {last}" if earlier else last


def some_of(parts: Sequence[str], most: int = 8) -> str:
    """A list in a sentence, cut short if it is long."""
    if len(parts) <= most:
        return joined(parts)
    return joined([*parts[: most - 1], f"{len(parts) - most + 1:,} more"])


def in_unit(heading: str, unit: str) -> str:
    return f"{heading} ({unit})" if unit else heading


def cell_text(cell: Cell) -> str:
    """A cost as its author would write it."""
    return cell.text if isinstance(cell, Formula) else f"{cell:z,.12g}"
