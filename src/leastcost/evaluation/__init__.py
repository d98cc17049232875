"""What decisions cost, and whether one way of deciding is really cheaper."""

from leastcost.evaluation.estimates import Difference, Interval
from leastcost.evaluation.intervals import bcost, bdeltacost, cost_difference, cost_interval

__all__ = ["Difference", "Interval", "bcost", "bdeltacost", "cost_difference", "cost_interval"]
