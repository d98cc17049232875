"""From probabilities to actions: least expected cost, limits, base rates and sequences."""

from leastcost.decisions.limits import Allocation
from leastcost.decisions.probabilities import decide
from leastcost.decisions.result import Decisions

__all__ = ["Allocation", "Decisions", "decide"]
