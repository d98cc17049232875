"""Another library's estimator in a model file, by way of skops."""

from types import ModuleType
from typing import Any

import numpy as np

from leastcost.errors import InputError

_INSTALL = "pip install 'leastcost[skops]'"


class Untrusted(Exception):
    """A file's estimator cannot be loaded here. The message follows the file's name."""


def is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def packed(estimator: Any) -> np.ndarray:
    """An estimator as bytes, which are known to load again."""
    name = type(estimator).__name__
    if (skops := _skops()) is None:
        raise InputError(f"Saving a model that holds a {name} needs skops: {_INSTALL}.")
    try:
        data = skops.dumps(estimator)
        skops.loads(data, trusted=skops.get_untrusted_types(data=data))
    except Exception as error:
        raise InputError(
            f"The {name} cannot be saved: {error}. Replace any lambda or local class in it with "
            "one that can be imported."
        ) from error
    return np.frombuffer(data, dtype=np.uint8)


def unpacked(data: np.ndarray, name: str, trust: bool) -> Any:
    if not trust:
        raise Untrusted(
            f"holds an estimator from another library, {name[:60]!r}, and loading that can run "
            "code. If you trust whoever made the file, give --trust, or load(path, trust=True)."
        )
    if (skops := _skops()) is None:
        raise Untrusted(f"holds a {name[:60]!r}, and loading that needs skops: {_INSTALL}.")
    try:
        return skops.loads(data.tobytes(), trusted=skops.get_untrusted_types(data=data.tobytes()))
    except Exception as error:
        raise Untrusted(
            f"holds a {name[:60]!r} that does not load here: {error}. Install the versions of "
            "the libraries that it was saved with, or fit it again."
        ) from error


def _skops() -> ModuleType | None:
    try:
        import skops.io
    except ImportError:
        return None
    return skops.io
