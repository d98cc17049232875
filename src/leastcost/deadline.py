"""The time by which the work in hand should end. Long loops look here, and stop early.

It is a time of day, so that it means the same on every machine of a cluster.
"""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from leastcost.errors import require_number

_end: ContextVar[float] = ContextVar("end", default=math.inf)


def seconds_left() -> float:
    """Infinite if there is no deadline."""
    return _end.get() - time.time()


def has_passed() -> bool:
    return seconds_left() <= 0


def end_of_share(share: float) -> float:
    """The time at which this share of the time left will be gone."""
    return time.time() + share * seconds_left()


@contextmanager
def at(end: float) -> Iterator[None]:
    """Give the work in this block until `end`, unless it has less time already."""
    token = _end.set(min(end, _end.get()))
    try:
        yield
    finally:
        _end.reset(token)


def budget(seconds: float | None) -> AbstractContextManager[None]:
    """Give the work in a block this long, or with None as long as it likes."""
    if seconds is not None:
        require_number("The time budget in seconds", seconds, 0.001)
    return at(math.inf if seconds is None else time.time() + seconds)


def share(share: float) -> AbstractContextManager[None]:
    """Give the work in a block this share of the time left."""
    return at(end_of_share(share))
