"""Bagged PETs and bagged lazy option trees on two overlapping Gaussians, whose truth is known."""

import numpy as np
from scipy.special import expit

from leastcost.evaluation import auc
from leastcost.learners import BaggedLazyOptionTrees, BaggedPETs

SAMPLE_SIZES = [100, 400, 1600]
LEAF_SIZES = [2, 8, 32]
LEARNERS = {"bagged PETs": BaggedPETs, "bagged lazy option trees": BaggedLazyOptionTrees}

_CENTRE = np.array([0.6, 0.6])  # The classes are unit Gaussians at plus and minus this.
_TEST_ROWS = 1_000
_BINS = 10


def sample(n_rows, rng):
    y = rng.integers(2, size=n_rows)
    X = rng.normal(size=(n_rows, 2)) + np.outer(2 * y - 1, _CENTRE)
    return X, y, expit(2 * X @ _CENTRE)


def calibration_error(predicted, truth):
    """The mean gap between predicted and true probability, over tenths of the predictions."""
    bins = np.array_split(np.argsort(predicted), _BINS)
    return float(np.mean([abs(np.mean(predicted[rows] - truth[rows])) for rows in bins]))


def run_gaussians(repeat):
    rng, records = np.random.default_rng(repeat), []
    queries, outcomes, truth = sample(_TEST_ROWS, rng)
    for n_rows in SAMPLE_SIZES:
        X, y, _ = sample(n_rows, rng)
        for leaf in LEAF_SIZES:
            for name, learner in LEARNERS.items():
                model = learner(min_samples_leaf=leaf, n_jobs=1, random_state=repeat).fit(X, y)
                predicted = model.predict_proba(queries)[:, 1]
                records.append(
                    {
                        "learner": name,
                        "rows": n_rows,
                        "leaf": leaf,
                        "AUC": auc(outcomes, predicted, positive=1).estimate,
                        "calibration error": calibration_error(predicted, truth),
                    }
                )
    return records
