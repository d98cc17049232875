"""Making an object from a file's attributes, without running its constructor."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from inspect import get_annotations
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from leastcost.modelfile.checks import check
from leastcost.modelfile.registry import NAMES
from leastcost.tables.schema import Schema

_NUMBERS = (bool, int, float)


def restored(cls: type, attributes: dict[str, Any]) -> Any:
    """An instance whose attributes are complete, have their annotated types and pass its checks."""
    what = NAMES[cls]
    for name, value in attributes.items():
        check(_may_be_stored(cls, name), f"a {what} has a forbidden attribute")
        # An estimator's parameters are whatever its user gave, and `fit` is what judges them.
        is_parameter = hasattr(cls, "get_params") and not name.endswith("_")
        annotation = Any if is_parameter else _annotations(cls).get(name, Any)
        check(conforms(value, annotation), f"a {what} has a bad {name}")
        if name.endswith("_"):
            parts = value if isinstance(value, list | tuple) else [value]
            check(not any(map(_is_unfitted, parts)), f"a {what} has a part that is not fitted")
    instance: Any = object.__new__(cls)
    vars(instance).update(attributes)
    check(attributes.keys() >= _required(instance), f"a {what} is incomplete")
    if hasattr(cls, "get_params"):
        instance.get_params(deep=False)  # Raises if one is missing.
    if isinstance(instance, Schema):
        _check_schema(instance)
    elif hasattr(cls, "check_loaded"):
        instance.check_loaded()
    return instance


def conforms(value: Any, annotation: Any) -> bool:
    """Whether a value has an annotated type. What cannot be judged, such as `Any`, passes."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Union, UnionType):
        return any(conforms(value, argument) for argument in arguments)
    if origin is Literal:
        return isinstance(value, (str, NoneType, *_NUMBERS)) and value in arguments
    if origin in _NUMBERS:
        return isinstance(value, _NUMBERS if origin is float else int)
    if origin in (dict, Mapping):
        keys, values = arguments or (Any, Any)
        return isinstance(value, dict) and all(
            conforms(key, keys) and conforms(item, values) for key, item in value.items()
        )
    if origin in (list, tuple, Sequence):
        if not isinstance(value, list | tuple):
            return False
        if origin is tuple and arguments and arguments[-1] is not Ellipsis:
            return len(value) == len(arguments) and all(map(conforms, value, arguments))
        if arguments[:1] == (str,):
            return set(map(type, value)) <= {str}
        return not arguments or all(conforms(item, arguments[0]) for item in value)
    is_checkable = isinstance(origin, type) and not getattr(origin, "_is_protocol", False)
    return origin is Any or not is_checkable or isinstance(value, origin)


def _required(instance: Any) -> set[str]:
    """A dataclass's fields, and the annotated results of a fitted model that have no default."""
    cls: type = type(instance)
    names = {field.name for field in fields(cls)} if is_dataclass(cls) else set()
    if _is_unfitted(instance):
        return names
    results = (name for name in _annotations(cls) if name.endswith("_") and name[0] != "_")
    return names | {name for name in results if not hasattr(cls, name)}


def _is_unfitted(value: Any) -> bool:
    is_model = type(value) in NAMES and hasattr(value, "__sklearn_is_fitted__")
    return is_model and not value.__sklearn_is_fitted__()


def _may_be_stored(cls: type, name: str) -> bool:
    """An attribute may hide a class's annotated default, but none of its methods or constants."""
    own = next((vars(base) for base in cls.__mro__ if name in vars(base)), None)
    hides_nothing = own is None or (name in _annotations(cls) and not hasattr(own[name], "__get__"))
    return name.isidentifier() and not name.startswith("__") and hides_nothing


@cache
def _annotations(cls: type) -> dict[str, Any]:
    bases = reversed(cls.__mro__)
    return {k: v for base in bases for k, v in get_annotations(base).items()}


def _check_schema(schema: Schema) -> None:
    check(len(set(schema.names)) == len(schema.columns), "two columns have one name")
    for column in schema.columns:
        are_distinct = len(set(column.levels)) == len(column.levels)
        check(are_distinct and (column.kind == "text" or not column.levels), "bad categories")
