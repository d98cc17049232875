"""How leastcost tells its user about bad input, and about choices made on their behalf."""

import warnings
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

_MOST_LISTED = 12


class InputError(ValueError):
    """Bad input. The message says what was found, where, and what to do."""


class Notice(UserWarning):
    """Something the user should know, which does not stop the work."""


def notify(message: str) -> None:
    """Issue a `Notice`: a warning in Python, a line on standard error on the command line."""
    warnings.warn(message, Notice, stacklevel=2)


def listing(values: Iterable[Any]) -> str:
    """Quote values for a message, cutting a long list short."""
    quoted = [repr(str(value)) for value in values]
    hidden = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {hidden:,} more" if hidden > 0 else "")


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence that offers the closest known name, or else all of them."""
    closest = get_close_matches(name, known, n=1)
    return f"Did you mean {closest[0]!r}?" if closest else f"There are: {listing(known)}."


def require_choice(setting: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse a setting that is not one of its choices."""
    if value not in list(choices):
        raise InputError(f"{setting} is {value!r}. Choose one of {listing(choices)}.")


def require_number(
    setting: str, value: Any, low: float, high: float = float("inf"), *, whole: bool = False
) -> None:
    """Refuse a setting that is not a number from `low` to `high`, both included."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        span = f"of at least {low:g}" if high == float("inf") else f"from {low:g} to {high:g}"
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{setting} is {value!r}. Give {kind} {span}.")
