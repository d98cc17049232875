import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import norm
from sklearn.naive_bayes import GaussianNB

import leastcost as lc
from leastcost.engine.densities import add_log_masses
from leastcost.learners import NaiveBayes

QUERY = {"outlook": "sunny", "temperature": "cool", "humidity": "high", "windy": True}


@pytest.mark.parametrize(
    ("settings", "p_no"),
    [({"smoothing": 0}, 0.7954), ({"smooth_prior": False}, 0.7201), ({}, 0.7353)],
)
def test_the_weather_query(weather, settings, p_no):
    model = NaiveBayes(**settings).fit(*weather)
    assert model.predict_proba([QUERY])[0, 0] == pytest.approx(p_no, abs=5e-5)


def test_a_gap_is_the_same_as_not_having_the_column(numeric_weather):
    X, y = numeric_weather
    gaps = NaiveBayes().fit(X, y).predict_proba(X.assign(outlook=None, humidity=np.nan))
    assert_allclose(gaps, NaiveBayes().fit(X[["temperature", "windy"]], y).predict_proba(X))


def test_without_rounding_it_is_gaussian_naive_bayes():
    rng = np.random.default_rng(0)
    y, weights = rng.integers(3, size=300), rng.random(300)
    X = rng.normal(size=(300, 4)) * (1 + y[:, None]) + y[:, None]
    ours = NaiveBayes(smooth_prior=False, rounding=False).fit(X, y, weights)
    theirs = GaussianNB(var_smoothing=0).fit(X, y, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("density", ["normal", "kernel"])
def test_a_class_with_no_values_takes_the_density_of_all(density):
    X = np.array([[100.0], [101], [102], [np.nan], [np.nan], [np.nan]])
    model = NaiveBayes(density=density).fit(X, list("aaabbb"))
    assert_allclose(model.predict_proba([[101], [0]]), 0.5)


@pytest.mark.parametrize("deviation", [1 / 6, 2, 40, 5000])
@pytest.mark.parametrize("centres", [[3.0], [-40.0, 0, 1, 90]])
@pytest.mark.parametrize(("reach", "n_values"), [(25, 201), (2, 201), (25, 5000)])
def test_masses_match_scipy_in_both_tails(deviation, centres, reach, n_values):
    centres, shares = np.array(centres), np.full(len(centres), 1 / len(centres))
    values = np.rint(np.linspace(-reach, reach, n_values) * deviation)
    curves = np.array([0, len(centres)]), centres, shares, np.array([deviation], float)
    scores = np.zeros((1, n_values + 1))
    add_log_masses(np.append(values, np.nan), 1.0, True, *curves, scores)
    found = scores[0, :-1]
    assert scores[0, -1] == 0
    distances = np.abs(values[:, None] - centres)
    masses = norm.sf(distances - 0.5, 0, deviation) - norm.sf(distances + 0.5, 0, deviation)
    assert_allclose(found, np.log(np.maximum(masses @ shares, 1e-75)), atol=1e-5)


def test_kernel_density_matches_a_kernel_on_every_value():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    x = rng.normal(size=2000) + np.where(y, rng.choice([-3, 3], 2000), 0)
    asked = np.linspace(-4, 4, 50)
    densities = [
        norm.pdf(asked[:, None], own, np.ptp(own) / np.sqrt(len(own))).mean(axis=1)
        for own in (x[y == 0], x[y == 1])
    ]
    model = NaiveBayes(density="kernel", rounding=False).fit(x[:, None], y)
    assert_allclose(model.predict_proba(asked[:, None]), softmax(np.log(densities).T, 1), atol=1e-3)


@pytest.mark.parametrize("select", ["error", "log-loss"])
def test_selection_drops_a_duplicate(select):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    strong, weak = 2 * y + rng.normal(size=2000), y + rng.normal(size=2000)
    X = pd.DataFrame({"weak": weak, "strong": strong, "copy": strong})
    assert NaiveBayes(select=select).fit(X, y).selected_ == ["strong", "weak"]


def test_without_smoothing_a_row_that_every_class_rules_out_still_gets_probabilities():
    model = NaiveBayes(0).fit([["a", "x"], ["b", "y"]], [0, 1])
    assert_allclose(model.predict_proba([["a", "y"]]), [[0.5, 0.5]])


def test_bits_count_the_free_parameters(weather):
    assert NaiveBayes().fit(*weather).description_bits() == pytest.approx(13 * np.log2(14) / 2)


@pytest.mark.parametrize("setting", [{"density": "gauss"}, {"smoothing": -1}, {"select": True}])
def test_a_bad_setting_is_named(weather, setting):
    with pytest.raises(lc.InputError, match=next(iter(setting))):
        NaiveBayes(**setting).fit(*weather)
