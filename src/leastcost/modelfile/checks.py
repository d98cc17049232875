"""Checks on what a model file held, for classes to run before a kernel sees it."""

from typing import Any

import numpy as np


class DamagedModel(Exception):
    """A model file holds something that no release could have written."""


def check(condition: Any, what: str) -> None:
    if not condition:
        raise DamagedModel(what)


def check_array(
    array: Any,
    dtype: Any,
    shape: tuple[int | None, ...],
    *,
    within: tuple[float, float] | None = None,
) -> None:
    """Require a dtype, a shape (None for any length) and values from low to high, inclusive."""
    check(isinstance(array, np.ndarray) and array.dtype == dtype, "an array has the wrong type")
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    check(fits, "an array has the wrong shape")
    if within is not None and array.size:
        check(within[0] <= array.min() and array.max() <= within[1], "an array is out of range")
