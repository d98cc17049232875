"""The classes that a model file may hold, under names that outlive any renaming of the code."""

from collections.abc import Callable
from typing import TypeVar

from leastcost.tables.schema import ColumnType, Schema
from leastcost.tables.spelling import Spelling

Class = TypeVar("Class", bound=type)

CLASSES: dict[str, type] = {}
NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[Class], Class]:
    """Let a class's instances go into model files, as their attributes.

    Attributes may be None, numbers, text, arrays, other stored objects, and lists, tuples and
    dicts of those. On loading, those that the class annotates must be there with their types,
    and then the object's `check_loaded()` runs if it has one. It must verify every shape and index
    that a kernel relies on, since a file is untrusted.
    """

    def register(cls: Class) -> Class:
        known = CLASSES.get(name, cls)
        if (known.__module__, known.__qualname__) != (cls.__module__, cls.__qualname__):
            raise TypeError(f"{name!r} is already the stored name of {known.__qualname__}")
        CLASSES[name], NAMES[cls] = cls, name
        return cls

    return register


stored("schema")(Schema)
stored("column-type")(ColumnType)
stored("spelling")(Spelling)
