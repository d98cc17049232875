"""What each action costs under each outcome."""

from leastcost.costs.costs import Costs, normal_form

__all__ = ["Costs", "normal_form"]
