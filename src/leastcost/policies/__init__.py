"""Policies take costs and give actions."""

from leastcost.policies.base import Policy
from leastcost.policies.decider import Decider
from leastcost.policies.explaining.other_costs import cost_ranges, what_if
from leastcost.policies.trained.adaboost import CostAdaBoost
from leastcost.policies.trained.boosting import CostBoosting
from leastcost.policies.trained.metacost import MetaCost
from leastcost.policies.trained.network import CostNetwork
from leastcost.policies.trained.pruned import CostPrunedTree
from leastcost.policies.trained.reweighting import Resampled, Weighted
from leastcost.policies.trained.selective_bayes import SelectiveBayes
from leastcost.policies.trained.threshold import TunedThreshold
from leastcost.policies.trained.vote import DecisionVote

__all__ = [
    "CostAdaBoost",
    "CostBoosting",
    "CostNetwork",
    "CostPrunedTree",
    "Decider",
    "DecisionVote",
    "MetaCost",
    "Policy",
    "Resampled",
    "SelectiveBayes",
    "TunedThreshold",
    "Weighted",
    "cost_ranges",
    "what_if",
]
