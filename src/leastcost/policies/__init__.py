"""Policies take costs and give actions."""

from leastcost.policies.base import Policy
from leastcost.policies.decider import Decider
from leastcost.policies.other_costs import cost_ranges, what_if
from leastcost.policies.pruned import CostPrunedTree
from leastcost.policies.selective_bayes import SelectiveBayes

__all__ = ["CostPrunedTree", "Decider", "Policy", "SelectiveBayes", "cost_ranges", "what_if"]
