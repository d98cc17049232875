"""A model's objects as JSON and a list of arrays, and back."""

import math
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.modelfile.checks import DamagedModel, check
from leastcost.modelfile.foreign import is_estimator, packed, unpacked
from leastcost.modelfile.objects import restored
from leastcost.modelfile.registry import CLASSES, NAMES
from leastcost.tables.schema import Schema

MAX_DEPTH = 120


@dataclass
class Saver:
    """Turns values into JSON data, in which arrays are positions in `arrays`.

    Every member of an ensemble has the same schema, so that is written once.
    """

    arrays: list[np.ndarray] = field(default_factory=list)
    schemas: list[Schema] = field(default_factory=list)

    def state(self, value: Any, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise InputError(f"The model is nested more than {MAX_DEPTH} deep, too deep to save.")
        value = value.item() if isinstance(value, np.generic) else value
        match value:
            case float() if not math.isfinite(value):
                return {"float": repr(value)}
            case None | bool() | int() | float() | str():
                return value
            case Schema() if value in self.schemas:
                return {"schema": self.schemas.index(value)}
            case _ if type(value) in NAMES:
                return self._object(value, depth + 1)
            case list():
                return [self.state(item, depth + 1) for item in value]
            case tuple():
                return {"tuple": self.state(list(value), depth)}
            case dict():
                return {"dict": self.state([list(pair) for pair in value.items()], depth)}
            case np.ndarray() if value.dtype == object:
                return {"labels": self.state(value.tolist(), depth)}
            case np.ndarray():
                self.arrays.append(np.asarray(value, order="C"))
                return {"array": len(self.arrays) - 1}
        return self._from_caller(value, depth)

    def _object(self, value: Any, depth: int) -> Any:
        if isinstance(value, Schema):
            self.schemas.append(value)
        attributes = {
            name: self.state(item, depth)
            for name, item in vars(value).items()
            if not isinstance(getattr(type(value), name, None), cached_property)
        }
        return {"object": NAMES[type(value)], "attributes": attributes}

    def _from_caller(self, value: Any, depth: int) -> Any:
        """What reaches a model only as a label or a parameter."""
        match value:
            case datetime():
                return {"datetime": value.isoformat()}
            case date():
                return {"date": value.isoformat()}
            case Decimal():
                return float(value)
            case np.random.RandomState() | np.random.Generator():
                return None  # Fitting has used it up.
            case set() | frozenset() | range():
                return self.state(sorted(value, key=str), depth)
            case _ if is_estimator(value):
                return {"skops": self.state(packed(value)), "name": type(value).__name__}
            case _ if hasattr(value, "to_list"):
                return self.state(value.to_list(), depth)
        raise InputError(
            f"A model file cannot hold the {type(value).__name__} among the model's parameters. "
            "Give a number, text, a list of those or an estimator instead."
        )


@dataclass
class Loader:
    """The inverse of `Saver`. No constructor runs; each object is checked once it is whole."""

    arrays: list[np.ndarray]
    trust: bool = False
    schemas: list[Schema] = field(default_factory=list)
    used: set[int] = field(default_factory=set)

    def model(self, state: Any, depth: int = 0) -> Any:
        check(depth <= MAX_DEPTH, f"it is nested more than {MAX_DEPTH} deep")
        match state:
            case None | bool() | int() | float() | str():
                return state
            case list():
                return [self.model(item, depth + 1) for item in state]
            case {"object": str(name), "attributes": dict(attributes)}:
                return self._object(name, attributes, depth + 1)
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"tuple": list(items)}:
                return tuple(self.model(items, depth))
            case {"dict": list(pairs)}:
                return dict(self.model(pairs, depth))
            case {"labels": list(items)}:
                check(not any(isinstance(i, dict) and "array" in i for i in items), "bad labels")
                return np.array(self.model(items, depth), dtype=object)
            case {"array": int(position)} if position >= 0 and position not in self.used:
                self.used.add(position)
                return self.arrays[position]
            case {"schema": int(position)} if position >= 0:
                return self.schemas[position]
            case {"date": str(text)}:
                return date.fromisoformat(text)
            case {"datetime": str(text)}:
                return datetime.fromisoformat(text)
            case {"skops": dict(data), "name": str(name)}:
                return unpacked(self.model(data, depth + 1), name, self.trust)
        raise DamagedModel("it holds an entry of an unknown kind")

    def _object(self, name: str, attributes: dict[str, Any], depth: int) -> Any:
        check(name in CLASSES, f"it holds a {name[:60]!r}, which this release does not know")
        values = {key: self.model(item, depth) for key, item in attributes.items()}
        instance = restored(CLASSES[name], values)
        if isinstance(instance, Schema):
            self.schemas.append(instance)
        return instance
