"""A model's objects as JSON and a list of arrays, and back."""

import math
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.modelfile.checks import DamagedModel
from leastcost.modelfile.registry import CLASSES, NAMES


def to_state(value: Any, arrays: list[np.ndarray]) -> Any:
    """`value` as JSON data. Its arrays are appended to `arrays` and referred to by position."""
    if isinstance(value, np.generic):
        value = value.item()
    match value:
        case float() if not math.isfinite(value):
            return {"float": repr(value)}
        case None | bool() | int() | float() | str():
            return value
        case _ if type(value) in NAMES:
            attributes = {name: to_state(item, arrays) for name, item in vars(value).items()}
            return {"object": NAMES[type(value)], "attributes": attributes}
        case list():
            return [to_state(item, arrays) for item in value]
        case tuple():
            return {"tuple": to_state(list(value), arrays)}
        case dict():
            return {"dict": to_state([list(pair) for pair in value.items()], arrays)}
        case np.ndarray() if value.dtype == object:
            return {"labels": to_state(value.tolist(), arrays)}
        case np.ndarray():
            arrays.append(np.ascontiguousarray(value))
            return {"array": len(arrays) - 1}
    raise InputError(f"A model file cannot hold a {type(value).__name__}.")


def from_state(state: Any, arrays: list[np.ndarray]) -> Any:
    """The inverse of `to_state`. No constructor runs; each object checks itself afterwards."""
    match state:
        case None | bool() | int() | float() | str():
            return state
        case list():
            return [from_state(item, arrays) for item in state]
        case {"float": str(text)}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(from_state(items, arrays))
        case {"dict": list(pairs)}:
            return dict(from_state(pairs, arrays))
        case {"labels": list(items)}:
            return np.array(from_state(items, arrays), dtype=object)
        case {"array": int(position)}:
            return arrays[position]
        case {"object": str(name), "attributes": dict(attributes)} if name in CLASSES:
            instance: Any = object.__new__(CLASSES[name])
            vars(instance).update(
                {key: from_state(item, arrays) for key, item in attributes.items()}
            )
            if hasattr(instance, "check_loaded"):
                instance.check_loaded()
            return instance
    raise DamagedModel("it holds an entry of an unknown kind")
