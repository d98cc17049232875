"""Keeping what was worked out from an object, without it being saved or pickled with the object."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

Owner = TypeVar("Owner")
Result = TypeVar("Result")


def once_per_object(function: Callable[[Owner], Result]) -> Callable[[Owner], Result]:
    """Cache by identity, for as long as the argument lives. The result must not refer to it."""
    results: dict[int, Result] = {}

    @wraps(function)
    def remembered(owner: Owner) -> Result:
        key = id(owner)
        if key not in results:
            results[key] = function(owner)
            weakref.finalize(owner, results.pop, key, None)
        return results[key]

    return remembered
