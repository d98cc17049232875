"""The zip that holds a model: `model.json`, its arrays as `0.npy` and so on, and `sha256`.

The digest shows that a file is as it was written. It is no signature: whoever edits a file can
work it out again, so everything read is still checked.
"""

import hashlib
import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.modelfile.checks import DamagedModel, check
from leastcost.modelfile.foreign import Untrusted
from leastcost.modelfile.migrations import format_version, migrated
from leastcost.modelfile.state import Loader, Saver
from leastcost.tables.files.atomic import replacing

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MANIFEST_BYTES = 128 * 2**20
MAX_EXPANSION = 100  # Times the file's own size, beyond the first _FREE_BYTES.

_FREE_BYTES = 32 * 2**20
_MANIFEST, _DIGEST = "model.json", "sha256"
_SAMPLE_BYTES = 2**16
_ARRAY_KINDS = "biufUMmV"


def write_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model atomically. The same model always gives the same bytes."""
    saver = Saver()
    state = saver.state(model)
    manifest = {"format": format_version(), "arrays": len(saver.arrays)}
    text = json.dumps(manifest | {"model": state}, separators=(",", ":")).encode()
    size = len(text) + sum(array.nbytes + 1024 for array in saver.arrays)
    if size > MAX_UNPACKED_BYTES or len(text) > MAX_MANIFEST_BYTES:
        raise InputError(f"The model is too large to save. {_limits()} Fit a smaller one.")
    with replacing(path) as temporary:
        for may_compress in (True, False):
            _write_members(temporary, chain([text], map(_npy, saver.arrays)), may_compress)
            if size <= _most_unpacked(temporary):
                break


def read_model(path: str | os.PathLike[str], trust: bool = False) -> Any:
    """The object in a model file. The modules that define its classes must be imported.

    No code in the file runs, unless it holds another library's estimator and `trust` is set.
    """
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            manifest, arrays = _read_members(archive, _most_unpacked(Path(file.name)))
        return Loader(arrays, trust).model(migrated(manifest, arrays))
    except (_Unreadable, Untrusted) as error:
        raise InputError(f"{path} {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # A crafted file can make any parser or check raise anything.
        if not is_model_file(path) and not isinstance(error, DamagedModel):
            raise InputError(
                f"{path} is not a model file. Give one that `leastcost fit` or `save` wrote."
            ) from error
        is_cut = isinstance(error, zipfile.BadZipFile | zlib.error | EOFError)
        fault = "it is cut short or altered" if is_cut else "its parts do not fit together"
        raise InputError(
            f"{path} is a damaged model file: {error if isinstance(error, DamagedModel) else fault}"
            ". Copy it again, or fit the model again."
        ) from error


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as a model file does, even if it is cut short."""
    try:
        with Path(path).expanduser().open("rb") as file:
            start = file.read(40)
    except OSError:
        return False
    return start.startswith(b"PK") and start[30:] == _MANIFEST.encode()


class _Unreadable(Exception):
    """A file that may be whole, but that this release does not open."""


def _limits() -> str:
    return (
        f"A model may unpack to {MAX_UNPACKED_BYTES // 2**30} GB and to {MAX_EXPANSION} times its "
        f"file's size, with {MAX_MANIFEST_BYTES // 2**20} MB of names and settings."
    )


def _most_unpacked(path: Path) -> int:
    return min(MAX_UNPACKED_BYTES, _FREE_BYTES + MAX_EXPANSION * path.stat().st_size)


def _npy(array: np.ndarray) -> bytes:
    contents = io.BytesIO()
    np.save(contents, array, allow_pickle=False)
    return contents.getvalue()


def _write_members(path: Path, members: Iterator[bytes], may_compress: bool) -> None:
    digest = hashlib.sha256()
    with zipfile.ZipFile(path, "w") as archive:
        for position, data in enumerate(members):
            digest.update(data)
            name = f"{position - 1}.npy" if position else _MANIFEST
            pays = may_compress and _halves(data)
            method = zipfile.ZIP_DEFLATED if pays else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), data, method, compresslevel=1)
        archive.writestr(zipfile.ZipInfo(_DIGEST), digest.hexdigest())


def _halves(data: bytes) -> bool:
    """Whether compression is worth the time that it adds to every load."""
    sample = data[len(data) // 4 :][:_SAMPLE_BYTES]
    return len(data) > 512 and 2 * len(zlib.compress(sample, 1)) < len(sample)


def _read_members(archive: zipfile.ZipFile, most: int) -> tuple[dict[str, Any], list[np.ndarray]]:
    size = sum(member.file_size for member in archive.infolist())
    if archive.getinfo(_MANIFEST).file_size > MAX_MANIFEST_BYTES or size > most:
        raise _Unreadable(f"is too large: it unpacks to {size / 2**20:,.0f} MB. {_limits()}")
    text = _member(archive, _MANIFEST)
    manifest = json.loads(text)
    version = manifest["format"]
    check(type(version) is int and version >= 1, "it has no format version")
    if version > format_version():
        raise _Unreadable(
            f"was written by a newer leastcost, in format {version}. This one "
            f"reads formats up to {format_version()}: upgrade it."
        )
    check(manifest["arrays"] == len(archive.infolist()) - 2, "parts were added or removed")
    digest, arrays = hashlib.sha256(text), []
    for position in range(manifest["arrays"]):
        data = _member(archive, f"{position}.npy")
        digest.update(data)
        arrays.append(_array(data))
    is_intact = _member(archive, _DIGEST) == digest.hexdigest().encode()
    check(is_intact, "it was altered after it was saved")
    return manifest, arrays


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """A member, unpacked no further than the size that it declares."""
    info = archive.getinfo(name)
    is_ours = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    check(is_ours, "it was packed again with another method")
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _array(data: bytes) -> np.ndarray:
    """An array from .npy bytes, once its header is known to describe just those bytes."""
    stream = io.BytesIO(data)
    check(np.lib.format.read_magic(stream) == (1, 0), "an array is in an unknown format")
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    is_plain = dtype.kind in _ARRAY_KINDS and dtype.isnative and not dtype.hasobject
    check(is_plain and dtype.itemsize and not is_fortran, "an array has an unknown type")
    is_whole = math.prod(shape) * dtype.itemsize == len(data) - stream.tell()
    check(is_whole and all(0 <= n < 2**31 for n in shape), "an array is not the size it claims")
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape).copy()
