import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import LinearSVC

import leastcost as lc
from leastcost.errors import InputError
from leastcost.learners import Forest, NaiveBayes
from leastcost.learners.base import Learner
from leastcost.policies import TunedThreshold


class FirstColumn(Learner):
    """Scores each row with its first feature."""

    def _fit(self, features, y, weights):
        pass

    def _predict_proba(self, features):
        return np.c_[1 - features.columns[0], features.columns[0]]


def tuned(scores, y, costs):
    X = np.array(scores, dtype=float)[:, None]
    return TunedThreshold(costs, FirstColumn()).fit(X, np.array(y), summarise=False), X


def test_the_worked_example(binary):
    model, X = tuned([0.9, 0.8, 0.6, 0.4, 0.7, 0.4, 0.3, 0.2, 0.1], [1] * 4 + [0] * 5, binary(1, 3))
    assert_allclose([model.hull_.fpr, model.hull_.tpr], [[0, 0, 0.4, 1], [0, 0.5, 1, 1]])
    assert model.threshold() == (pytest.approx(0.35), pytest.approx(2 / 9), 1, 0)
    assert_array_equal(model.predict(X), X[:, 0] > 0.35)
    assert model.threshold(binary(3, 1)).threshold == pytest.approx(0.75)


def test_no_cut_falls_inside_a_tie(binary):
    model, _ = tuned([0.5, 0.5], [1, 0], binary(1, 1))
    assert model.threshold().cost == 0.5


def test_a_tiny_threshold_is_found_exactly(binary):
    model, _ = tuned([0.0009, 0.0011, 0.0002, 0.6, 0.9], [0, 1, 0, 0, 1], binary(1, 1000))
    assert model.threshold().threshold == pytest.approx(0.001)


@given(seed=st.integers(0, 10**6), miss=st.floats(0.05, 20))
def test_no_cut_is_cheaper(seed, miss):
    rng = np.random.default_rng(seed)
    scores, y = rng.integers(9, size=30) / 8, np.r_[0, 1, rng.integers(2, size=28)]
    model, X = tuned(scores, y, lc.Costs.binary(positive=1, negative=0, fp=1, fn=miss))
    least = min(np.where(scores > cut, 1 - y, miss * y).mean() for cut in [-1, *scores])
    assert -model.score(X, y) == pytest.approx(least)
    assert model.threshold().cost == pytest.approx(least)


@pytest.mark.parametrize(
    "settings",
    [
        {"estimator": LinearSVC()},
        {"estimator": NaiveBayes(), "refit": True},
        {"estimator": Forest(30, min_samples_leaf=30)},
    ],
)
def test_any_scorer_comes_near_the_bayes_rule(settings, overlapping, binary):
    (X, y, _), (new, _, truth) = overlapping(2000), overlapping(1000, seed=1)
    model = TunedThreshold(binary(1, 4), n_jobs=1, **settings).fit(X, y)
    assert np.mean(model.predict(new) == (truth > 0.2)) > 0.9


def test_the_estimate_is_not_flattered_by_the_choice_of_cut(binary):
    rng = np.random.default_rng(0)
    estimates = []
    for _ in range(20):
        model = TunedThreshold(binary(1, 1), FirstColumn()).fit(
            rng.random((30, 1)), np.arange(30) % 2
        )
        estimates.append([model.threshold().cost, model.summary_.cost.estimate])
    chosen, held_out = np.mean(estimates, axis=0)
    assert chosen < 0.43
    assert held_out > 0.46


def test_costs_that_differ_by_row_have_no_single_threshold(payments, costs):
    with pytest.raises(InputError, match="no single threshold"):
        TunedThreshold(costs, NaiveBayes()).fit(*payments(100)).threshold()
