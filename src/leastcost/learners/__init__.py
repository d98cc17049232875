"""Learners know no costs and give probabilities."""

from leastcost.learners.blend import Blend as Blend
from leastcost.learners.boosting import GradientBoosting as GradientBoosting
from leastcost.learners.boosting import GradientBoostingRegressor as GradientBoostingRegressor
from leastcost.learners.forest import Forest as Forest
