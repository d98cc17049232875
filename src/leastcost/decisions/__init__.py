"""From probabilities to actions: least expected cost, limits, base rates and sequences."""

from leastcost.decisions.limits import Allocation
from leastcost.decisions.probabilities import decide
from leastcost.decisions.result import Decisions
from leastcost.decisions.sequences import Sequences, learn_transitions
from leastcost.decisions.transitions import Transitions

__all__ = ["Allocation", "Decisions", "Sequences", "Transitions", "decide", "learn_transitions"]
