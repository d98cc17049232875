"""Whole jobs. Each takes frames or paths and returns plain data, which a command then prints."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from leastcost.workflows.comparing import compare as compare
    from leastcost.workflows.comparing import compare_many as compare_many
    from leastcost.workflows.deciding import decide as decide
    from leastcost.workflows.demonstrating import demo as demo
    from leastcost.workflows.demonstrating import write_demo_files as write_demo_files
    from leastcost.workflows.evaluating import evaluate as evaluate
    from leastcost.workflows.fitting import fit as fit
    from leastcost.workflows.loading import load as load
    from leastcost.workflows.methods import build_model as build_model
    from leastcost.workflows.showing import show_costs as show_costs
    from leastcost.workflows.showing import show_model as show_model
    from leastcost.workflows.starting import init as init

# Each job loads on first use, so that none waits for another's imports.
_HOMES = {
    "build_model": "methods",
    "compare": "comparing",
    "compare_many": "comparing",
    "decide": "deciding",
    "demo": "demonstrating",
    "evaluate": "evaluating",
    "fit": "fitting",
    "init": "starting",
    "load": "loading",
    "show_costs": "showing",
    "show_model": "showing",
    "write_demo_files": "demonstrating",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
