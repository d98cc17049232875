"""The one way in which this package compiles a function, with a cache that cannot go stale."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = Path(__file__).parent
_ENGINE_IMPORT = re.compile(r"^from leastcost\.engine\.([\w.]+) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    return _cached(function)


def leaf_kernel(function: Function) -> Function:
    """A `kernel` that works in its caller's arrays, so it skips the counting of references."""
    return _cached(function, _nrt=False)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. With no Python wrapper it compiles faster."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def leaf_helper(function: Function) -> Function:
    """A `helper` that creates and returns no array, so it skips the counting of references."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)


def inline_helper(function: Function) -> Function:
    """A `leaf_helper` for hot calls with many arrays, each of which takes seven words to pass."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, forceinline=True, **_OPTIONS)(function)


def vector_helper(function: Function) -> Function:
    """A `leaf_helper` whose sums may be reordered into SIMD lanes. It must meet no NaN."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, fastmath=True, **_OPTIONS)(function)


def _cached(function: Function, **options: Any) -> Function:
    folder = _cache_folder(Path(function.__code__.co_filename))
    if folder is None:
        return numba.njit(**_OPTIONS, **options)(function)
    # Numba reads this setting once, while decorating, so other packages' caches stay put.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _cache_folder(source: Path) -> Path | None:
    """A writable folder named after `source` and all that it imports from the engine.

    Numba alone would miss a change to a helper that lives in another file.
    """
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_sources(source))))
    root = Path(numba.config.CACHE_DIR or user_cache_path()) / "leastcost"
    folder = root / f"{source.stem}-{digest.hexdigest()[:16]}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


def _sources(source: Path) -> set[Path]:
    imported = _ENGINE_IMPORT.findall(source.read_text(encoding="utf-8"))
    return {source}.union(
        *(_sources(_ENGINE / f"{name.replace('.', '/')}.py") for name in imported)
    )
