"""Cost-sensitive learning: a table and its costs in, the cheapest decisions out."""

from typing import TYPE_CHECKING

from leastcost.exports import on_first_use
from leastcost.version import __version__ as __version__

if TYPE_CHECKING:
    from leastcost.costs import Costs as Costs
    from leastcost.decisions import Sequences as Sequences
    from leastcost.decisions import decide as decide
    from leastcost.errors import InputError as InputError
    from leastcost.errors import Notice as Notice
    from leastcost.evaluation import cost_difference as cost_difference
    from leastcost.evaluation import cost_interval as cost_interval
    from leastcost.policies import Decider as Decider
    from leastcost.tables.files.reading import read_table as read_table
    from leastcost.workflows.comparing import compare as compare
    from leastcost.workflows.comparing import compare_many as compare_many
    from leastcost.workflows.loading import load as load

__getattr__, __dir__, __all__ = on_first_use(
    __name__,
    {
        "costs": ["Costs"],
        "decisions": ["Sequences", "decide"],
        "errors": ["InputError", "Notice"],
        "evaluation": ["cost_difference", "cost_interval"],
        "policies": ["Decider"],
        "tables.files.reading": ["read_table"],
        "workflows.comparing": ["compare", "compare_many"],
        "workflows.loading": ["load"],
    },
    ["decisions", "evaluation", "learners", "policies", "report", "workflows"],
)
