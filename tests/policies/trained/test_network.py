import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime

import leastcost as lc
from leastcost.errors import InputError
from leastcost.policies import CostNetwork
from leastcost.policies.trained.backpropagation import Network, expected_cost, squared_error


@pytest.mark.parametrize("widths", [[3], [4, 3]])
@pytest.mark.parametrize("kind", ["squared", "expected"])
def test_backpropagation_gives_the_numerical_gradient(widths, kind):
    rng = np.random.default_rng(0)
    amounts, weights = rng.exponential(size=(12, 3)), rng.random(12)
    losses = {
        "squared": squared_error(np.eye(3)[np.arange(12) % 3], amounts, rng.random(3)),
        "expected": expected_cost(amounts, rng.normal(size=(12, 3)), 0.4),
    }
    network = Network(rng.normal(size=(12, 2)), widths, losses[kind])
    point = rng.normal(size=network.size)
    numerical = approx_fprime(point, lambda p: network.value_and_gradient(p, weights, 0.3)[0])
    assert_allclose(network.value_and_gradient(point, weights, 0.3)[1], numerical, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "threshold"),
    [
        ({"variant": "criterion"}, 1 / 4),
        ({"variant": "criterion", "squared": True}, 1 / 10),
        ({"variant": "learning-rate"}, 1 / 4),
        ({"variant": "decision"}, 1 / 4),
        ({"variant": "output"}, 1 / 3),
        ({"variant": "expected-cost"}, 1 / 4),
    ],
)
def test_each_variant_switches_where_its_loss_says(settings, threshold, binary):
    chances = np.array([0.07, 0.13, 0.22, 0.28, 0.31, 0.4])
    levels = np.array([*"abcdef"])
    y = 1 * (np.arange(100) < np.rint(100 * chances)[:, None]).ravel()
    model = CostNetwork(binary(1, 3), hidden=0, alpha=1e-3, **settings)
    model.fit({"level": np.repeat(levels, 100)}, y)
    assert model.predict({"level": levels}).tolist() == (chances > threshold).tolist()


def test_the_criterion_weighs_each_output_by_its_own_mistake():
    matrix = np.array([[0, 1, 8], [2, 0, 1], [5, 3, 0]])
    costs, rates = (
        lc.Costs.matrix(matrix, labels=[0, 1, 2], rows="outcome"),
        np.array([0.5, 0.3, 0.2]),
    )
    Q = (matrix + np.diag(matrix @ rates / (1 - rates))) ** 2
    outputs = rates * Q.diagonal() / (rates @ Q)
    model = CostNetwork(costs, hidden=0, squared=True, alpha=0)
    model.fit(np.zeros((100, 1)), np.repeat([0, 1, 2], [50, 30, 20]))
    assert_allclose(model.decisions(np.zeros((1, 1))).scores[0], outputs / outputs.sum(), atol=2e-3)


def test_the_hidden_layer_bends_and_the_ridge_suits_the_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    clean = CostNetwork(n_jobs=1).fit(X, X[:, 0] * X[:, 1] > 0)
    noisy = CostNetwork(n_jobs=1).fit(X, rng.integers(2, size=300))
    assert clean.score(X, X[:, 0] * X[:, 1] > 0) > -0.05
    assert clean.alpha_ < noisy.alpha_


def test_scaled_outputs_refuse_costs_that_differ_by_row(payments):
    costs = lc.Costs.binary(positive="fraud", negative="legit", fp=5, fn="amount")
    with pytest.raises(InputError, match="Use the variant 'criterion'"):
        CostNetwork(costs, variant="output").fit(*payments(100))
