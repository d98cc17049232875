"""Importing scikit-learn without two libraries that it loads but seldom uses.

They would take two fifths of the time of a small `decide`. Only the command line does this, since
it owns its process.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_SELDOM_USED = ("pandas", "scipy.stats")


class _StandIn(ModuleType):
    """Satisfies an import statement, and hands any real use on to the real module."""

    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


def import_sklearn() -> None:
    """Afterwards no stand-in is left in place, so every later import is an ordinary one."""
    stand_ins = [_StandIn(n) for n in _SELDOM_USED if n not in sys.modules and find_spec(n)]
    sys.modules.update({module.__name__: module for module in stand_ins})
    try:
        import_module("sklearn.base")
    finally:
        for module in stand_ins:
            module.withdraw()
