import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

import leastcost as lc
from leastcost.learners import NaiveBayes
from leastcost.learners.base import Learner
from leastcost.policies import Resampled, Weighted
from leastcost.policies.trained.weights import least_found


class Witness(Learner):
    """Keeps the weights that it was given, and predicts their shares."""

    def _fit(self, features, y, weights):
        self.weights_, self.totals_ = weights, np.bincount(y, weights, len(self.classes_))

    def _predict_proba(self, features):
        return np.tile(self.totals_ / self.totals_.sum(), (len(features), 1))


def weights_given(policy, y, X=None):
    X = np.random.default_rng(0).normal(size=(len(y), 1)) if X is None else X
    members = policy.set_params(estimator=Witness()).fit(X, y).estimators_
    return np.array([member.weights_ for member in members])


def square(values):
    return lc.Costs.matrix(values, labels=list(range(len(values))), rows="outcome")


def test_class_frequency_weights_ignore_the_costs(binary):
    y = np.repeat([0, 1], [90, 10])
    (weights,) = weights_given(Weighted(binary(7, 1), weights="frequency"), y)
    assert_allclose(weights[[0, -1]], [0.5556, 5], atol=1e-4)


def test_cost_weights_are_the_normal_forms_row_sums_and_total_n():
    y = np.array([0, 1, 2] * 4)
    (weights,) = weights_given(Weighted(square([[1, 2, 3], [4, 0, 5], [9, 9, 3]])), y)
    assert_allclose(weights, np.array([3, 9, 12])[y] / 8)


def test_a_row_in_which_one_action_is_always_cheapest_has_no_weight_and_gets_that_action():
    X = {"amount": np.tile([2.0, 9.0, 25.0], 4)}
    y, costs = np.repeat([0, 1], 6), lc.Costs(do={"pass": {0: 0, 1: "amount"}, "check": 5})
    policy = Weighted(costs)
    (weights,) = weights_given(policy, y, X)
    assert_allclose(weights[3:9] / weights[1] * 5, [0, 5, 5, 0, 4, 20])
    assert policy.predict(X)[:3].tolist() == ["pass", "check", "check"]


def test_outcomes_that_call_for_one_action_are_not_counted_twice():
    costs = lc.Costs(do={"keep": {0: 0, 1: 0, 2: 3}, "drop": {0: 1, 1: 1, 2: 0}})
    (weights,) = weights_given(Weighted(costs), np.array([0, 1, 2] * 2))
    assert_allclose(weights[:3] / weights[0], [1, 1, 3])


def test_weighting_is_scikit_learns_with_no_second_threshold(overlapping, binary):
    X, y, _ = overlapping(300)
    exact = LogisticRegression(C=1e6, tol=1e-8)
    ours = Weighted(binary(1, 5), exact).fit(X, y).predict(X)
    assert_array_equal(ours, exact.fit(X, y, np.where(y, 5, 1)).predict(X))


def test_pairwise_weights_are_one_set_when_the_ratios_agree():
    y = np.array([0, 1, 2] * 2)
    (weights,) = weights_given(
        Weighted(square([[0, 1, 2], [2, 0, 3], [8, 6, 0]]), weights="pairwise"), y
    )
    assert_allclose(weights[:3] / weights[0], [1, 2, 4])
    pairs = weights_given(
        Weighted(square([[0, 1, 2], [2, 0, 3], [8, 1, 0]]), weights="pairwise"), y
    )
    assert_allclose(pairs[:, :3] / 3, [[1 / 3, 2 / 3, 0], [0.2, 0, 0.8], [0, 0.75, 0.25]])


def test_the_search_corrects_a_learner_that_overstates_the_evidence(overlapping, binary):
    X, y, _ = overlapping(1500)
    copies = X[:, [0, 0, 0]]  # Naive Bayes counts each one, so the best ratio is about 4 ** 3.
    searched = Weighted(binary(1, 4), NaiveBayes(), weights="searched").fit(copies, y)
    plain = Weighted(binary(1, 4), NaiveBayes()).fit(copies, y)
    assert plain.class_weights_[1] / plain.class_weights_[0] == pytest.approx(4)
    assert searched.class_weights_[1] / searched.class_weights_[0] > 12
    assert searched.score(copies, y) > plain.score(copies, y)


@pytest.mark.parametrize("best", [[2.0], [2.0, -3.0]])
def test_the_search_climbs_down_steps_within_its_trials(best):
    calls = []

    def steps(point):
        calls.append(point)
        return np.floor(np.abs(point - best)).sum()

    found = least_found(steps, [np.zeros(len(best)), np.full(len(best), 0.5)], 25)
    assert len(calls) <= 25
    assert steps(found) == 0


def test_rows_are_drawn_in_proportion_to_their_costs(binary):
    counts = weights_given(Resampled(binary(1, 4), n_estimators=40), np.repeat([0, 1], 100))
    assert (counts.sum(axis=1) == 200).all()
    assert (counts % 1 == 0).all()
    assert counts[:, 100:].sum() / counts.sum() == pytest.approx(0.8, abs=0.02)


def test_costing_keeps_a_row_at_most_once(binary):
    kept = weights_given(Resampled(binary(1, 4), sampling="costing"), np.repeat([0, 1], 200))
    assert np.isin(kept, [0, 1]).all()
    assert kept[:, 200:].all()
    assert kept[:, :200].mean() == pytest.approx(0.25, abs=0.03)


def test_costing_copes_with_samples_of_one_row():
    X = {"x": np.arange(40.0) % 7, "amount": np.r_[np.linspace(2, 3, 39), 1e12]}
    costs = lc.Costs.binary(positive=1, negative=0, fp=1, fn="amount")
    for estimator in (None, LogisticRegression()):
        model = Resampled(costs, estimator, sampling="costing", n_estimators=2)
        assert model.fit(X, np.arange(40) % 2).predict(X).all()
