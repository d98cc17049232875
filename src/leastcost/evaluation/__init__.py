"""What decisions cost, and whether one way of deciding is really cheaper."""

from leastcost.evaluation.confusion import Confusion, Savings, confusion_table, savings
from leastcost.evaluation.estimates import Difference, Interval
from leastcost.evaluation.intervals import bcost, bdeltacost, cost_difference, cost_interval
from leastcost.evaluation.losses import (
    description_length,
    error_rate,
    information_loss,
    quadratic_loss,
    reliability_table,
    wilson_interval,
)
from leastcost.evaluation.numeric import numeric_errors
from leastcost.evaluation.protocols import Protocol
from leastcost.evaluation.ranking import auc, delong_test, hand_till
from leastcost.evaluation.roc import Roc, cheapest_threshold, refitted_roc, roc_curve
from leastcost.evaluation.significance import (
    WinTieLoss,
    corrected_t_test,
    holm,
    plain_t_test,
    sign_test,
)
from leastcost.evaluation.uncertain import average_cost, random_costs

__all__ = [
    "Confusion",
    "Difference",
    "Interval",
    "Protocol",
    "Roc",
    "Savings",
    "WinTieLoss",
    "auc",
    "average_cost",
    "bcost",
    "bdeltacost",
    "cheapest_threshold",
    "confusion_table",
    "corrected_t_test",
    "cost_difference",
    "cost_interval",
    "delong_test",
    "description_length",
    "error_rate",
    "hand_till",
    "holm",
    "information_loss",
    "numeric_errors",
    "plain_t_test",
    "quadratic_loss",
    "random_costs",
    "refitted_roc",
    "reliability_table",
    "roc_curve",
    "savings",
    "sign_test",
    "wilson_interval",
]
