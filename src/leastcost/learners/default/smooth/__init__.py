"""The default learner's members that are not trees: logistic models and a small network."""

from leastcost.learners.default.smooth.model import SmoothModel

__all__ = ["SmoothModel"]
