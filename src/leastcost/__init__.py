"""Cost-sensitive learning: a table and its costs in, the cheapest decisions out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from leastcost.costs import Costs as Costs
    from leastcost.errors import InputError as InputError
    from leastcost.errors import Notice as Notice

# Names load on first use: scikit-learn and Numba take seconds to import.
_HOMES = {
    "Costs": "costs",
    "Decider": "policies",
    "InputError": "errors",
    "Notice": "errors",
    "Sequences": "decisions",
    "compare": "workflows.comparing",
    "compare_many": "workflows.comparing",
    "cost_difference": "evaluation",
    "cost_interval": "evaluation",
    "decide": "decisions",
    "load": "workflows.loading",
    "read_table": "tables.reading",
}
_SUBPACKAGES = ("decisions", "evaluation", "learners", "policies", "report", "workflows")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"leastcost.{name}")
    if name in _HOMES:
        return getattr(import_module(f"leastcost.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'leastcost' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_SUBPACKAGES]
