"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leastcost.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which replaces it if the block finishes."""
    check_output(path)
    target = Path(path).expanduser().resolve()
    temporary = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)  # A private file stays private.
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Any earlier file is unchanged."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_output(path: str | os.PathLike[str], *inputs: str | os.PathLike[str] | None) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    if str(path) == "-":
        return
    target = os.path.realpath(os.path.expanduser(path))
    if not os.path.isdir(os.path.dirname(target)):
        raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    if not os.path.exists(target):
        return
    if not os.path.isfile(target):
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    for source in filter(None, inputs):
        with suppress(OSError):
            status = os.fstat(0) if str(source) == "-" else os.stat(os.path.expanduser(source))
            if os.path.samestat(status, os.stat(target)):
                raise InputError(f"The output {path} is also an input. Choose another name for it.")
