"""Which method is really cheapest: on one table, or over several tables and cost matrices."""

from leastcost.workflows.comparing.comparison import Comparison, compare
from leastcost.workflows.comparing.tally import Tally, compare_many

__all__ = ["Comparison", "Tally", "compare", "compare_many"]
