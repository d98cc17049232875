"""The command line: parsing and printing only.

Each command's module is imported for `--help`, so it imports the library, and the modules that
word its results, inside its functions.
"""

import gc
import os
import signal
import sys
import threading
from types import FrameType

_SECONDS_TO_TIDY_UP = 1.0


def main() -> int:
    """Run the `leastcost` program in a process of its own."""
    signal.signal(signal.SIGINT, _stop)
    signal.signal(signal.SIGTERM, _stop)
    # Imports make many objects and little garbage: the usual threshold scans them over and over.
    gc.set_threshold(500_000)
    from leastcost.cli.app import run

    try:
        status = run(sys.argv[1:])
    except RuntimeError as error:
        # A signal that lands within one of threading's own locks comes out as this.
        if isinstance(error.__context__, SystemExit):
            raise error.__context__ from None
        raise
    gc.freeze()  # Spares the collections at exit.
    return status


def _stop(number: int, frame: FrameType | None) -> None:
    """Unwind, which removes partial files, but do not wait for a thread that is compiling."""
    deadline = threading.Timer(_SECONDS_TO_TIDY_UP, os._exit, [128 + number])
    deadline.daemon = True
    deadline.start()
    raise SystemExit(128 + number)
