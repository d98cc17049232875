"""Long work announces its progress here. Nothing shows unless a display is listening."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce work of `total` steps, and yield the function that counts finished steps."""
    display = _display.get()
    return display(description, total) if display else nullcontext(lambda steps: None)


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
    """Send the tasks started within this block to `display`, or nowhere."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
