"""The learners that scikit-learn fits, and that predict from plain arrays."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.datasets import make_circles, make_classification
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import leastcost as lc
from leastcost.learners import LogisticRegression, NeuralNetwork, SupportVectorMachine
from leastcost.learners.classics.layers import Layers
from leastcost.learners.classics.svm import SupportVectors
from leastcost.learners.scores import class_probabilities


def blobs(n_classes):
    X, y = make_classification(300, 6, n_informative=4, n_classes=n_classes, random_state=0)
    return scale(X), y


@pytest.mark.parametrize("n_classes", [2, 4])
class TestSameAsScikitLearn:
    def test_logistic_regression(self, n_classes):
        X, y = blobs(n_classes)
        theirs = linear_model.LogisticRegression(C=0.5, tol=1e-9).fit(X, y)
        ours = LogisticRegression(0.5).fit(X * 1000 + 7, y)
        assert_allclose(ours.predict_proba(X * 1000 + 7), theirs.predict_proba(X), atol=2e-3)

    def test_the_forward_pass(self, n_classes):
        X, y = blobs(n_classes)
        theirs = MLPClassifier([8, 5], random_state=0).partial_fit(X, y, classes=range(n_classes))
        scores = Layers.of(theirs.coefs_, theirs.intercepts_).scores(X)
        assert_allclose(class_probabilities(scores.T, n_classes), theirs.predict_proba(X))

    def test_the_margins(self, n_classes):
        X, y = blobs(n_classes)
        theirs = SVC(gamma=0.2, decision_function_shape="ovo").fit(X, y)
        first, second = np.triu_indices(n_classes, 1) if n_classes > 2 else (1, 0)
        margins = SupportVectors.of(theirs).margins(X)[:, first, second]
        assert_allclose(margins, theirs.decision_function(X), atol=1e-9)


def test_coefficients_are_named():
    X = pd.DataFrame({"age": [20, 30, None, 50, 60, 70], "plan": list("ababab")})
    effects = LogisticRegression().fit(X, [0, 0, 0, 1, 1, 1]).coefficients()
    assert list(effects) == ["age", "plan = a", "plan = b", "age is missing"]
    assert effects["age"] > 0 > effects["age is missing"]


@pytest.mark.parametrize("model", [NeuralNetwork([16, 8]), SupportVectorMachine()])
def test_a_ring_is_learned_with_sound_probabilities(model):
    X, y = make_circles(2000, noise=0.25, factor=0.4, random_state=0)
    p = model.fit(X[:800], y[:800]).predict_proba(X[800:])[:, 1]
    assert np.mean((p > 0.5) == y[800:]) > 0.85
    assert np.maximum(p, 1 - p).mean() == pytest.approx(np.mean((p > 0.5) == y[800:]), abs=0.04)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_linear_machine_saves_and_loads(n_classes, tmp_path):
    X, y = blobs(n_classes)
    model = SupportVectorMachine("linear").fit(X, y)
    model.save(tmp_path / "svm.model")
    assert_array_equal(lc.load(tmp_path / "svm.model").predict_proba(X), model.predict_proba(X))
    assert model.score(X, y) > LogisticRegression().fit(X, y).score(X, y) - 0.03


def test_the_radial_kernel_refuses_a_large_table():
    with pytest.raises(lc.InputError, match="kernel='linear'"):
        SupportVectorMachine().fit(np.zeros((50_001, 1)), np.arange(50_001) % 2)


@pytest.mark.filterwarnings("ignore:Training interrupted")
def test_an_interruption_that_scikit_learn_swallows_still_stops_the_network(monkeypatch):
    def interrupt(*arguments, **settings):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network._multilayer_perceptron.gen_batches", interrupt)
    with pytest.raises(KeyboardInterrupt):
        NeuralNetwork().fit(*blobs(2))


def test_logistic_regression_on_many_levels_reaches_the_exact_optimum():
    rng = np.random.default_rng(0)
    levels, amounts = rng.integers(90, size=2000), rng.normal(size=2000)
    X = {"shop": [f"shop {level}" for level in levels], "amount": amounts}
    y = rng.normal(size=90)[levels] + amounts + rng.logistic(size=2000) > 0
    matrix = np.c_[(amounts - amounts.mean()) / amounts.std(), np.eye(90)[levels]]
    exact = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(matrix, y)
    found = LogisticRegression().fit(X, y).predict_proba(X)
    assert np.abs(found - exact.predict_proba(matrix)).max() < 0.005
