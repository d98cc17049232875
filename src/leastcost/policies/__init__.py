"""Policies take costs and give actions."""

from leastcost.policies.base import Policy
from leastcost.policies.decider import Decider

__all__ = ["Decider", "Policy"]
