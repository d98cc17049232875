"""Policies take costs and give actions."""

from leastcost.policies.base import Policy
from leastcost.policies.decider import Decider
from leastcost.policies.other_costs import cost_ranges, what_if

__all__ = ["Decider", "Policy", "cost_ranges", "what_if"]
