"""Keeping probabilities at the training rates when the folds go forward in time.

A calibrator then learns the change in rates from each fold's past to its future, and would add
that change once more to a model that has seen all the rows.
"""

import numpy as np

from leastcost.decisions.base_rates import observed_rates, ratios, reweighted, shifted
from leastcost.learners.base import Learner
from leastcost.policies.preparing.training import Training

_MOST_OF_A_CLASS = 3_000
_ROUNDS = 50


def learned_rates(learner: Learner, training: Training) -> np.ndarray:
    """The rates that a calibrated learner's probabilities carry.

    Its mean on the training rows tells, but overfitting can mislead there. So the result departs
    from the training rates no further than the change between the folds could explain.
    """
    y, weights, n_classes = training.y, training.sample_weights, len(training.classes)
    rates = observed_rates(y, weights, n_classes)
    folds = [(a, b) for a, b in training.folds.splits if weights[a].any() and weights[b].any()]
    if not folds or sum(len(test) for _, test in training.folds.splits) == len(y):
        return rates
    tested = np.concatenate([test for _, test in folds])
    future = observed_rates(y[tested], weights[tested], n_classes)
    pasts = [observed_rates(y[train], weights[train], n_classes) for train, _ in folds]
    past = np.average(pasts, axis=0, weights=[weights[test].sum() for _, test in folds])
    explained = np.array([rates, future, shifted(rates[None], past, future)[0]])
    found = _carried_rates(learner, training, rates)
    bounded = np.clip(found, explained.min(axis=0), explained.max(axis=0))
    bounded = np.where(bounded > 0, bounded, rates)
    return bounded / bounded.sum()


def _carried_rates(learner: Learner, training: Training, rates: np.ndarray) -> np.ndarray:
    """The rates from which a shift to `rates` makes the mean probabilities equal `rates`."""
    weights = training.sample_weights
    by_class = [np.flatnonzero((training.y == k) & (weights > 0)) for k in range(len(rates))]
    rows = np.concatenate([own[:: len(own) // _MOST_OF_A_CLASS + 1] for own in by_class])
    weights = reweighted(training.y[rows], weights[rows], rates)
    probabilities, carried = learner.predict_proba(training.features.take(rows)), rates
    for _ in range(_ROUNDS):
        means = np.average(shifted(probabilities, carried, rates), axis=0, weights=weights)
        carried = carried * ratios(means, rates)
        carried /= carried.sum()
    return carried
