import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import leastcost as lc
from leastcost.engine.boosting.losses import (
    EXPECTED_COST,
    LOGISTIC,
    SOFTENED_COST,
    fill_derivatives,
)
from leastcost.learners.default.boosted_trees import row_losses
from leastcost.policies import CostBoosting


def derivatives(loss, scores, targets):
    """The engine's gradients and curvatures."""
    results = np.empty((2, *scores.shape), np.float32)
    weights, spare = np.ones((2, scores.shape[1]), np.float32)
    _fill(loss, scores.astype(np.float32), targets.astype(np.float32), weights, *results, spare)
    return results


@numba.njit
def _fill(*arguments):
    fill_derivatives(*arguments)


@pytest.mark.parametrize("loss", [EXPECTED_COST, SOFTENED_COST])
@given(seed=st.integers(0, 10**6), n_actions=st.integers(2, 5))
def test_the_expected_cost_gradient_is_the_numerical_one(loss, seed, n_actions):
    rng = np.random.default_rng(seed)
    scores, costs = 2 * rng.normal(size=(n_actions, 7)), rng.exponential(size=(n_actions, 7))
    gradients, curvatures = derivatives(loss, scores, costs)
    for action, step in enumerate(1e-4 * np.eye(n_actions)[:, :, None]):
        low, middle, high = (row_losses(loss, scores + k * step, costs) for k in (-1, 0, 1))
        assert_allclose(gradients[action], (high - low) / 2e-4, atol=1e-4)
        assert (curvatures[action] >= np.abs(high - 2 * middle + low) / 1e-8 - 1e-4).all()


def test_logitboosts_derivatives_are_the_logistic_ones_at_shifted_scores():
    gamma, eta = (5 + 1) / 2, np.log(1 / 5) / 2
    F, y = np.linspace(-0.5, 0.5, 8)[None], np.arange(8)[None] % 2
    low, middle, high = (
        row_losses(LOGISTIC, 2 * (gamma * (F + d) + eta), y) for d in (-1e-4, 0, 1e-4)
    )
    gradients, curvatures = derivatives(LOGISTIC, 2 * (gamma * F + eta), y)
    assert_allclose(2 * gamma * gradients[0], (high - low) / 2e-4, atol=1e-3)
    assert_allclose(4 * gamma**2 * curvatures[0], (high - 2 * middle + low) / 1e-8, atol=1e-2)


def test_logitboosts_optimum_is_the_worked_one(binary):
    X, y = np.zeros((100, 1)), 1 * (np.arange(100) < 30)
    model = CostBoosting(
        binary(1, 5), loss="logit", n_estimators=40, learning_rate=0.5, early_stopping=False
    )
    passing, flagging = model.fit(X, y).decisions(X[:1]).scores[0]
    assert np.log(passing / flagging) / (5 + 1) == pytest.approx(0.1270, abs=1e-4)


@pytest.mark.parametrize("loss", ["logit", "expected-cost"])
def test_the_optimal_decisions_are_reached_where_probabilities_are_known(loss, binary):
    rng, chances = np.random.default_rng(0), np.array([0.02, 0.1, 0.25, 0.6, 0.05, 0.9])
    level = rng.integers(6, size=4000)
    model = CostBoosting(binary(1, 5), loss=loss, max_depth=3, n_jobs=1)
    model.fit(level[:, None], 1 * (rng.random(4000) < chances[level]))
    assert_array_equal(model.predict(np.arange(6)[:, None]), chances > 1 / 6)
    optimal = np.minimum(5 * chances, 1 - chances).mean()
    assert model.summary_.cost.low < optimal < model.summary_.cost.high


@pytest.mark.parametrize("loss", ["logit", "expected-cost"])
def test_a_rows_own_costs_count_even_if_they_are_no_feature(loss):
    rng = np.random.default_rng(0)
    X = {"noise": rng.normal(size=2000), "amount": rng.lognormal(4, 1, 2000)}
    costs = lc.Costs(do={"pass": {0: 0, 1: "amount"}, "check": 5})
    model = CostBoosting(costs, loss=loss, ignore=["amount"], max_depth=1, n_jobs=1)
    model.fit(X, 1 * (rng.random(2000) < 0.1))
    assert model.predict({"noise": [0.0, 0.0], "amount": [8.0, 900.0]}).tolist() == [
        "pass",
        "check",
    ]


def test_softness_keeps_a_seldom_best_action_in_play(overlapping):
    X, y, truth = overlapping(1500, shift=-1)
    matrix = np.array([[0, 1.2, 8], [10, 1.2, 0]])
    costs = lc.Costs.matrix(matrix, labels=[0, 1], actions=["a", "b", "c"], rows="outcome")
    called_for = (np.c_[1 - truth, truth] @ matrix).argmin(axis=1) == 2
    soft, published = (
        CostBoosting(costs, max_depth=2, n_jobs=1, **settings).fit(X, y).predict(X)[called_for]
        for settings in ({}, {"softness": 0})
    )
    assert np.mean(soft == "c") > 0.5 > np.mean(published == "c")


def test_the_order_of_three_actions_changes_nothing(payments, costs):
    X, y = payments(300)
    backward = lc.Costs.matrix(
        np.array(costs.cells)[:, ::-1],
        labels=costs.outcomes,
        actions=costs.actions[::-1],
        rows="outcome",
    )
    models = (CostBoosting(c, n_estimators=20, n_jobs=1).fit(X, y) for c in (costs, backward))
    assert_array_equal(*(model.predict(X) for model in models))
