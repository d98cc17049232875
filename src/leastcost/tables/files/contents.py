"""A file's bytes, unpacked and decoded."""

import codecs
import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from leastcost.errors import InputError

GZIP_START = b"\x1f\x8b"

_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Tables seldom pack to less than a twentieth, and gzip can reach a thousandth.
_FREE_BYTES = 256 * 2**20
_MOST_PACKING = 100


class Unpacked(gzip.GzipFile):
    """A gzipped file of `size` bytes, which is refused once it grows far more than tables do."""

    def __init__(self, packed: BinaryIO, size: int) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._limit = _FREE_BYTES + _MOST_PACKING * size

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size >= 0:
            return self._within_limit(super().read, size)
        whole = io.BytesIO()
        shutil.copyfileobj(self, whole, 2**20)
        return whole.getvalue()

    def readline(self, size: int | None = -1) -> bytes:
        is_open_ended = size is None or size < 0
        return self._within_limit(super().readline, self._limit + 1 if is_open_ended else size)

    def _within_limit(self, read: Callable[[int | None], bytes], size: int | None) -> bytes:
        data = read(size)
        if self.tell() > self._limit:
            raise InputError(
                f"The gzipped file unpacks to more than {_MOST_PACKING} times its size, which is "
                "the limit. If it really is a table, unpack it first."
            )
        return data


@contextmanager
def faults_named(path: str | os.PathLike[str]) -> Iterator[None]:
    """Start the message of any bad input with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{'Standard input' if str(path) == '-' else path}: {error}") from None


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """The bytes of a file, or of standard input for "-", unpacked if they are gzipped."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give the path of a file, not a {type(path).__name__}.")
    with reading_faults():
        is_piped = str(path) == "-"
        data = sys.stdin.buffer.read() if is_piped else Path(path).expanduser().read_bytes()
        return Unpacked(io.BytesIO(data), len(data)).read() if data.startswith(GZIP_START) else data


@contextmanager
def reading_faults() -> Iterator[None]:
    """Turn a failure to read or unpack a file into bad input."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("The gzipped file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read the file: {error.strerror}. Check the path.") from None


def as_utf8(data: bytes, encoding: str | None = None) -> bytes:
    """Text as UTF-8 without a byte-order mark."""
    if encoding is None:
        data = data.removeprefix(codecs.BOM_UTF8)
    if encoding is not None or not data.isascii():
        try:
            data = (_decoded(data) if encoding is None else data.decode(encoding)).encode()
        except LookupError:
            raise InputError(f"There is no encoding {encoding!r}. Give one like cp1250.") from None
        except UnicodeError as error:
            raise InputError(f"The file is not in {encoding}: {error}. Give another.") from None
    if data[:1000].count(0) * 5 > len(data[:1000]):
        raise _not_text()
    return data.removeprefix(codecs.BOM_UTF8)


def _decoded(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Tables look nothing like prose, so the library's scores are set aside for a fixed order.
    matches = from_bytes(
        data, cp_isolation=_USUAL_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    if not matches:
        raise _not_text()
    return str(min(matches, key=lambda match: _USUAL_ENCODINGS.index(match.encoding)))


def _not_text() -> InputError:
    return InputError(
        "The file is not CSV, Excel, Parquet or ARFF, or its text is not in UTF-8, UTF-16 or "
        "cp1252. For another encoding give --encoding, such as cp1250 or utf-16-le."
    )
