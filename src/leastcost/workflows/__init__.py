"""Whole jobs. Each takes frames or paths and returns plain data, which a command then prints."""

from typing import TYPE_CHECKING

from leastcost.exports import on_first_use

if TYPE_CHECKING:
    from leastcost.workflows.comparing import compare as compare
    from leastcost.workflows.comparing import compare_many as compare_many
    from leastcost.workflows.deciding import decide as decide
    from leastcost.workflows.demonstrating import demo as demo
    from leastcost.workflows.demonstrating import write_demo_files as write_demo_files
    from leastcost.workflows.evaluating.evaluation import evaluate as evaluate
    from leastcost.workflows.fitting import fit as fit
    from leastcost.workflows.loading import load as load
    from leastcost.workflows.methods import build_model as build_model
    from leastcost.workflows.showing import show_costs as show_costs
    from leastcost.workflows.showing import show_model as show_model
    from leastcost.workflows.starting import init as init

__getattr__, __dir__, __all__ = on_first_use(
    __name__,
    {
        "comparing": ["compare", "compare_many"],
        "deciding": ["decide"],
        "demonstrating": ["demo", "write_demo_files"],
        "evaluating.evaluation": ["evaluate"],
        "fitting": ["fit"],
        "loading": ["load"],
        "methods": ["build_model"],
        "showing": ["show_costs", "show_model"],
        "starting": ["init"],
    },
)
