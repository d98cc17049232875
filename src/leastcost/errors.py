"""How leastcost tells its user about bad input, and about choices made on their behalf."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, Protocol

_MOST_LISTED = 12
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


class InputError(ValueError):
    """Bad input. The message says what was found, where, and what to do."""


class Notice(UserWarning):
    """Something the user should know, which does not stop the work."""


class Counts(Protocol):
    """The figures behind a notice, which add up over batches of rows with the same `subject`."""

    @property
    def subject(self) -> Hashable: ...

    @property
    def message(self) -> str:
        """The notice, or nothing if the figures do not call for one."""

    def __add__(self, other: Any) -> "Counts": ...


class HeldNotices:
    """Notices kept for later: the first of each kind, and `Counts` in sum."""

    def __init__(self) -> None:
        self.by_subject: dict[Hashable, Any] = {}

    def add(self, *notices: str | Counts) -> None:
        for notice in notices:
            if isinstance(notice, str):
                self.by_subject.setdefault(kind_of(notice), notice)
            else:
                earlier = self.by_subject.get(notice.subject)
                self.by_subject[notice.subject] = notice if earlier is None else earlier + notice

    def __iter__(self) -> Iterator[str | Counts]:
        return iter(self.by_subject.values())


_held: ContextVar[HeldNotices | None] = ContextVar("held", default=None)


def notify(notice: str | Counts) -> None:
    """Issue a `Notice`: a warning in Python, a line on standard error on the command line."""
    if (held := _held.get()) is not None:
        held.add(notice)
    elif message := notice if isinstance(notice, str) else notice.message:
        warnings.warn(message, Notice, stacklevel=2)


@contextmanager
def notices_held() -> Iterator[HeldNotices]:
    """Collect this block's notices instead of issuing them. Other threads are not affected."""
    token = _held.set(held := HeldNotices())
    try:
        yield held
    finally:
        _held.reset(token)


def kind_of(message: str) -> tuple[str, ...]:
    """A message's subject and its words, without the figures and examples that vary."""
    return (*_QUOTED.findall(message)[:1], *re.findall(r"[A-Za-z]+", _QUOTED.sub("", message)))


def listing(values: Iterable[Any]) -> str:
    """Quote values for a message, cutting a long list short."""
    quoted = [repr(str(value)) for value in values]
    hidden = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {hidden:,} more" if hidden > 0 else "")


def repeats(names: Iterable[str]) -> list[str]:
    """The names that occur more than once."""
    return [name for name, count in Counter(names).items() if count > 1]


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
