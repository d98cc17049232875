"""Costs as the methods that name a class see them.

Such a method takes the action that is cheapest if its class is right. So a mistake costs what
that action adds to the one that the true class calls for. For a square matrix whose diagonal is
cheapest, this is the normal form.
"""

import numpy as np

from leastcost.costs.costs import normal_form
from leastcost.decisions.rule import expected_costs
from leastcost.policies.preparing.training import Training

# How far from even odds the costs alone may push a first guess, as a ratio.
_LONGEST_ODDS = 1e6


def suited_actions(costs: np.ndarray) -> np.ndarray:
    """The cheapest action under each class, as (rows or 1, classes).

    Of equals it is the one that costs least under the other classes.
    """
    is_cheapest = costs == costs.min(axis=2, keepdims=True)
    return np.where(is_cheapest, costs.sum(axis=1, keepdims=True), np.inf).argmin(axis=2)


def mistake_costs(training: Training) -> np.ndarray:
    """What taking each row for each class adds to its cost, as (rows, classes).

    Classes that call for the same action share that action's cost between them.
    """
    suited, y = suited_actions(training.foreseen), training.y
    sharers = (suited[:, :, None] == suited[:, None, :]).sum(axis=2)
    taken = np.take_along_axis(training.incurred, suited, axis=1)
    return np.maximum(taken - taken[np.arange(len(y)), y, None], 0) / sharers


def row_stakes(training: Training) -> np.ndarray:
    """Each row's cost of mistakes, summed over the other classes. With nothing at stake, 1."""
    stakes = mistake_costs(training).sum(axis=1)
    return stakes if (stakes * training.weights).any() else np.ones(len(stakes))


def class_means(training: Training, values: np.ndarray) -> np.ndarray:
    """Each class's weighted mean of the rows' values, or 0 for a class without rows."""
    y, n_classes = training.y, len(training.classes)
    totals = np.bincount(y, training.weights, n_classes)
    return np.bincount(y, training.weights * values, n_classes) / np.where(totals > 0, totals, 1)


def action_scores(class_scores: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Each action's share of the scores (rows, classes), through the classes that call for it."""
    suited, rows = suited_actions(costs), np.arange(len(class_scores))
    scores = np.zeros((len(rows), costs.shape[2]))
    for k in range(costs.shape[1]):
        scores[rows, suited[:, k]] += class_scores[:, k]
    return shares_of(scores)


def shares_of(masses: np.ndarray) -> np.ndarray:
    """Non-negative masses (rows, columns) scaled so that each row sums to 1."""
    masses = masses + 1e-300
    return masses / masses.sum(axis=1, keepdims=True)


def scaled_regrets(training: Training) -> np.ndarray:
    """What each action adds to the row's cheapest, as (rows, actions), in no particular unit."""
    regrets = normal_form(training.incurred)
    return regrets / (np.average(regrets.mean(axis=1), weights=training.weights) or 1)


def first_scores(costs: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Log-odds for the actions before any feature is seen, as (rows or 1, actions).

    They favour the action that is cheapest at the classes' rates. A model that adds to them has
    only to learn what the features say, and each row's own costs still count when deciding.
    """
    regrets = shares_of(expected_costs(np.tile(rates, (len(costs), 1)), normal_form(costs)))
    scores = -np.log(np.maximum(regrets, 1 / _LONGEST_ODDS))
    return scores - scores.mean(axis=1, keepdims=True)
