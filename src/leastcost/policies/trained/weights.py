"""Row weights that stand in for costs."""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations

import numpy as np

from leastcost import progress
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained.mistakes import class_means, mistake_costs, row_stakes

# In natural logarithms of a weight.
_FIRST_STEP = 1.5
_GRID_MARGIN = 3.0
_FARTHEST = 12.0


def rescaled(training: Training, factors: np.ndarray) -> np.ndarray:
    """The weights times `factors`, with their total kept, since learners read them as counts."""
    weights = training.weights * factors
    return weights * (training.weights.sum() / weights.sum())


def frequency_factors(training: Training) -> np.ndarray:
    """For each row, n / (classes * rows of its class)."""
    totals = np.bincount(training.y, training.weights)
    return (
        totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, np.inf)[training.y]
    )


def pairwise_factors(training: Training) -> list[np.ndarray]:
    """Zhou and Liu's (2006) factors for each row.

    There is one set if some weights match the cost ratio of every pair of classes at once, and
    otherwise a set for each pair, which is zero for the other classes.
    """
    y, mistakes = training.y, mistake_costs(training)
    present = np.flatnonzero(np.bincount(y, training.weights))
    matrix = np.transpose([class_means(training, column) for column in mistakes.T])
    square = matrix[np.ix_(present, present)] + np.eye(len(present))
    if square.all() and np.allclose(mistakes, matrix[y], atol=0):
        log_ratios = np.log(square) - np.log(square.T)
        logs = np.zeros(len(matrix))
        logs[present] = log_ratios.mean(axis=1)
        if np.allclose(log_ratios, logs[present, None] - logs[present]):
            return [np.exp(logs)[y]]
    pairs = [
        (y == i) * mistakes[:, j] + (y == j) * mistakes[:, i] for i, j in combinations(present, 2)
    ]
    return [pair for pair in pairs if (pair * training.weights).any()] or [np.ones(len(y))]


def searched_factors(
    training: Training, cost_of: Callable[[np.ndarray], float], max_trials: int
) -> np.ndarray:
    """The cheapest factors found (Margineantu 2001). Within a class, rows keep their stakes."""
    stakes, y = row_stakes(training), training.y
    by_cost = class_means(training, stakes)
    free = np.flatnonzero(by_cost)
    if len(free) < 2:
        return stakes
    by_frequency = np.log(class_means(training, frequency_factors(training))[free] / by_cost[free])

    def factors(logs: np.ndarray) -> np.ndarray:
        multipliers = np.ones(len(by_cost))
        multipliers[free[1:]] = np.exp(logs)
        return stakes * multipliers[y]

    starts = [np.zeros(len(free) - 1), by_frequency[1:] - by_frequency[0]]
    return factors(least_found(lambda logs: cost_of(factors(logs)), starts, max_trials))


class _OutOfTrials(Exception):
    pass


def least_found(
    function: Callable[[np.ndarray], float], starts: list[np.ndarray], max_trials: int
) -> np.ndarray:
    """The first of the lowest points seen on a step function, in at most `max_trials` calls.

    One dimension gets a grid around the starts. More get Powell's method, with large steps.
    """
    from scipy.optimize import minimize

    seen: dict[tuple[float, ...], float] = {}
    with progress.task("Searching weights", max_trials) as advance, suppress(_OutOfTrials):

        def tried(point: np.ndarray) -> float:
            key = tuple(np.clip(point, -_FARTHEST, _FARTHEST))
            if key not in seen:
                if len(seen) == max_trials:
                    raise _OutOfTrials
                with progress.shown_by(None):
                    seen[key] = function(np.array(key))
                advance(1)
            return seen[key]

        starts = sorted(starts, key=tried)
        if len(starts[0]) == 1:
            ends = np.min(starts) - _GRID_MARGIN, np.max(starts) + _GRID_MARGIN
            grid = np.linspace(*ends, min(max_trials - len(seen), 13))
            for point in sorted(grid, key=abs):
                tried(np.array([point]))
        else:
            # A line search that stops at the first bracket: precision is wasted on steps.
            options = {"direc": _FIRST_STEP * np.eye(len(starts[0])), "xtol": 0.1}
            for start in starts:
                minimize(tried, start, method="Powell", options=options)
    return np.array(min(seen, key=seen.__getitem__))
