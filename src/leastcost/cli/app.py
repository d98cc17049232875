"""The program's commands, and what surrounds them all: errors, notices and exit codes."""

import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from leastcost.cli.compare import compare
from leastcost.cli.decide import decide
from leastcost.cli.demo import demo
from leastcost.cli.evaluate import evaluate
from leastcost.cli.fit import fit
from leastcost.cli.init import init
from leastcost.cli.methods import methods
from leastcost.cli.printing import say, tell
from leastcost.cli.show import show
from leastcost.errors import InputError, Notice
from leastcost.version import __version__

BAD_INPUT = 2

# Plain help: Rich's would take longer to import than everything else here.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (demo, init, fit, decide, evaluate, compare, show, methods):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"leastcost {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A table and its costs in, the cheapest decisions out. Start with: leastcost demo"""


def run(arguments: Sequence[str]) -> int:
    """Run one command and give its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _warnings_as_lines():
            app(list(arguments), prog_name="leastcost")
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        tell(f"Error: {error}")
        return BAD_INPUT
    except OSError as error:
        tell(
            f"Error: {error.strerror or error}"
            + (f": {error.filename}." if error.filename else ".")
        )
        return BAD_INPUT
    except MemoryError:
        tell("Error: the machine ran out of memory. Try fewer rows or columns.")
        return 1
    return 0


@contextmanager
def _warnings_as_lines() -> Iterator[None]:
    """Show each distinct warning once, without Python's file name and line of code."""
    shown: set[str] = set()

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        line = f"{'Note' if issubclass(category, Notice) else 'Warning'}: {message}"
        if line not in shown:
            shown.add(line)
            tell(line)

    with warnings.catch_warnings(action="always", category=Notice):
        warnings.showwarning = show
        yield
