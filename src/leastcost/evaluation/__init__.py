"""What decisions cost, and whether one way of deciding is really cheaper."""

from typing import TYPE_CHECKING

from leastcost.exports import on_first_use

if TYPE_CHECKING:
    from leastcost.evaluation.areas import auc as auc
    from leastcost.evaluation.areas import delong_test as delong_test
    from leastcost.evaluation.areas import hand_till as hand_till
    from leastcost.evaluation.confusion import Confusion as Confusion
    from leastcost.evaluation.confusion import Savings as Savings
    from leastcost.evaluation.confusion import confusion_table as confusion_table
    from leastcost.evaluation.confusion import savings as savings
    from leastcost.evaluation.estimates import Difference as Difference
    from leastcost.evaluation.estimates import Interval as Interval
    from leastcost.evaluation.intervals import bcost as bcost
    from leastcost.evaluation.intervals import bdeltacost as bdeltacost
    from leastcost.evaluation.intervals import cost_difference as cost_difference
    from leastcost.evaluation.intervals import cost_interval as cost_interval
    from leastcost.evaluation.losses import description_length as description_length
    from leastcost.evaluation.losses import error_rate as error_rate
    from leastcost.evaluation.losses import information_loss as information_loss
    from leastcost.evaluation.losses import quadratic_loss as quadratic_loss
    from leastcost.evaluation.losses import reliability_table as reliability_table
    from leastcost.evaluation.losses import wilson_interval as wilson_interval
    from leastcost.evaluation.numeric import numeric_errors as numeric_errors
    from leastcost.evaluation.protocols import Protocol as Protocol
    from leastcost.evaluation.roc import Roc as Roc
    from leastcost.evaluation.roc import cheapest_threshold as cheapest_threshold
    from leastcost.evaluation.roc import refitted_roc as refitted_roc
    from leastcost.evaluation.roc import roc_curve as roc_curve
    from leastcost.evaluation.significance import WinTieLoss as WinTieLoss
    from leastcost.evaluation.significance import corrected_t_test as corrected_t_test
    from leastcost.evaluation.significance import holm as holm
    from leastcost.evaluation.significance import plain_t_test as plain_t_test
    from leastcost.evaluation.significance import sign_test as sign_test
    from leastcost.evaluation.uncertain import average_cost as average_cost
    from leastcost.evaluation.uncertain import random_costs as random_costs

__getattr__, __dir__, __all__ = on_first_use(
    __name__,
    {
        "confusion": ["Confusion", "Savings", "confusion_table", "savings"],
        "estimates": ["Difference", "Interval"],
        "intervals": ["bcost", "bdeltacost", "cost_difference", "cost_interval"],
        "losses": [
            "description_length",
            "error_rate",
            "information_loss",
            "quadratic_loss",
            "reliability_table",
            "wilson_interval",
        ],
        "numeric": ["numeric_errors"],
        "protocols": ["Protocol"],
        "areas": ["auc", "delong_test", "hand_till"],
        "roc": ["Roc", "cheapest_threshold", "refitted_roc", "roc_curve"],
        "significance": ["WinTieLoss", "corrected_t_test", "holm", "plain_t_test", "sign_test"],
        "uncertain": ["average_cost", "random_costs"],
    },
)
