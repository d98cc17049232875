"""Progress bars on standard error, for long work and for the one-off compile."""

import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache

from leastcost import progress
from leastcost.cli.imports import import_sklearn
from leastcost.cli.printing import plain, tell

_COMPILING = "Compiling for this machine, which happens only once"


@contextmanager
def working() -> Iterator[None]:
    """Show the progress of the library calls in this block. Print their results after it."""
    import_sklearn()
    _keep_ctrl_c_prompt()
    if sys.stderr.isatty():
        with _bars() as display, progress.shown_by(display), _compiles_shown_by(display):
            yield
    else:
        with _compiles_shown_by(_one_line_each()):
            yield


def _keep_ctrl_c_prompt() -> None:
    """Importing polars makes waits resume after Ctrl-C, so it would go unseen until they end."""
    import polars  # noqa: F401

    if hasattr(signal, "siginterrupt"):
        signal.siginterrupt(signal.SIGINT, True)


def _compiles_shown_by(display: progress.Display) -> AbstractContextManager[None]:
    from numba.core import event

    class Compiles(event.Listener):
        """Events nest, and Numba's lock lets one thread compile at a time."""

        def __init__(self) -> None:
            self.depth = 0
            self.task = ExitStack()

        def on_start(self, _: event.Event) -> None:
            if not self.depth:
                self.task.enter_context(display(_COMPILING, None))
            self.depth += 1

        def on_end(self, _: event.Event) -> None:
            self.depth -= 1
            if not self.depth:
                self.task.close()

    return event.install_listener("numba:compile", Compiles())


def _one_line_each() -> progress.Display:
    """For a log, which cannot show a bar."""
    tell_once = cache(tell)

    def display(description: str, total: int | None) -> AbstractContextManager[progress.Advance]:
        tell_once(f"{description}.")
        return nullcontext(lambda steps: None)

    return display


@contextmanager
def _bars() -> Iterator[progress.Display]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )

    @contextmanager
    def display(description: str, total: int | None) -> Iterator[progress.Advance]:
        bar = bars.add_task(plain(description), total=total)
        try:
            yield lambda steps: bars.advance(bar, steps)
        finally:
            bars.remove_task(bar)

    with bars:
        bars.console.show_cursor()  # A process that is killed could not bring it back.
        yield display
