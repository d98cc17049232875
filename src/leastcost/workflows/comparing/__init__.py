"""Which method is really cheapest: on one table, or over several tables and cost matrices."""

from leastcost.workflows.comparing.comparison import compare
from leastcost.workflows.comparing.results import Comparison, Tally
from leastcost.workflows.comparing.tally import compare_many

__all__ = ["Comparison", "Tally", "compare", "compare_many"]
