"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leastcost.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which replaces it if the block finishes."""
    target = Path(path).resolve()
    temporary = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        temporary.unlink(missing_ok=True)


def check_output(path: str | os.PathLike[str], *inputs: str | os.PathLike[str] | None) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    if str(path) == "-":
        return
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    for source in inputs:
        if source and target.exists() and Path(source).exists() and target.samefile(source):
            raise InputError(f"The output {path} is also an input. Choose another name for it.")
