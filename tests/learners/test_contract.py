"""What every model exported by `leastcost.learners` promises. New ones are found automatically."""

import pickle
import warnings
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import leastcost as lc
from leastcost import learners
from leastcost.learners.base import Learner, Regressor
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table

MODELS = {
    name: value
    for name, value in sorted(vars(learners).items())
    if isinstance(value, type) and issubclass(value, Learner | Regressor)
}
CLASSIFIERS = [name for name, model in MODELS.items() if issubclass(model, Learner)]
# These refuse numbers, which are all that scikit-learn's checks offer.
CATEGORIES_ONLY = {"ID3"}

# Any model that has one of these settings gets this value, to keep the tests quick.
SMALL = {
    "n_estimators": 4,
    "n_folds": 2,
    "max_epochs": 8,
    "hidden": 16,
    "n_jobs": 1,
    "random_state": 0,
}
SMALL_BY_MODEL = {
    "AdaBoost": {"n_estimators": 10},
    "GradientBoosting": {"n_estimators": 10, "learning_rate": 0.5},
    "GradientBoostingRegressor": {"n_estimators": 10, "learning_rate": 0.5},
}

# The one check of scikit-learn's that some models fail: a weight of 2 must equal two rows.
WEIGHTS_AS_REPEATS = "check_sample_weight_equivalence_on_dense_data"
WHY_WEIGHTS_ARE_NOT_REPEATS = {
    "a bootstrap sample draws rows, however heavy": [
        "BaggedLazyOptionTrees",
        "BaggedPETs",
        "Bagging",
        "BaggingRegressor",
        "Forest",
    ],
    "copies of a row can fall in different folds": [
        "Blend",
        "CART",
        "CARTRegressor",
        "Calibrated",
        "GradientBoosting",
        "GradientBoostingRegressor",
        "NeuralNetwork",
        "Stacking",
        "SupportVectorMachine",
    ],
    "a heavy row is one neighbour with a heavy vote": ["NearestNeighbors"],
}


def small(name):
    model = MODELS[name]()
    settings = {key: value for key, value in SMALL.items() if key in model.get_params()}
    return model.set_params(**settings | SMALL_BY_MODEL.get(name, {}))


def table(name, n_rows=240, seed=0):
    """Mixed columns with gaps, and a target that the colour mostly settles."""
    rng = np.random.default_rng(seed)
    colour = rng.choice(["red", "green", "blue"], n_rows)
    size = rng.normal(size=n_rows)
    signal = 3.0 * (colour == "red") - 3.0 * (colour == "blue") + size / 2
    X = pd.DataFrame(
        {
            "size": np.where(rng.random(n_rows) < 0.1, np.nan, size),
            "colour": np.where(rng.random(n_rows) < 0.05, None, colour),
            "count": rng.integers(5, size=n_rows),
            "flag": rng.random(n_rows) < 0.5,
            "constant": 1.0,
            "empty": np.nan,
        }
    )
    if name in CATEGORIES_ONLY:
        X = X[["colour", "flag"]]
    if name not in CLASSIFIERS:
        return X, signal
    return X, np.array(["low", "middle", "high"])[np.digitize(signal, [-1.5, 1.5])]


@cache
def fitted(name):
    return small(name).fit(*table(name))


def queries(name):
    return table(name, 60, seed=1)[0]


def output(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


def assert_probabilities(probabilities, shape):
    assert probabilities.shape == shape
    assert probabilities.dtype == np.float64
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1, atol=1e-9)


@pytest.mark.parametrize("name", [name for name in MODELS if name not in CATEGORIES_ONLY])
def test_scikit_learns_checks(name):
    reasons = [reason for reason, names in WHY_WEIGHTS_ARE_NOT_REPEATS.items() if name in names]
    expected = {WEIGHTS_AS_REPEATS: reasons[0]} if reasons else {}
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(small(name), expected_failed_checks=expected, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("name", MODELS)
class TestEveryModel:
    def test_learns_from_mixed_columns_with_gaps(self, name):
        assert fitted(name).score(*table(name, seed=1)) > 0.75

    def test_pandas_polars_and_numpy_give_the_same_model(self, name):
        (X, y), asked = table(name), queries(name)
        expected = output(fitted(name), asked)
        for convert in (pl.from_pandas, pd.DataFrame.to_numpy):
            assert_array_equal(output(fitted(name), convert(asked)), expected)
            assert_array_equal(output(small(name).fit(convert(X), y), convert(asked)), expected)

    def test_columns_are_found_by_name(self, name):
        model, asked = fitted(name), queries(name)
        shuffled = asked[asked.columns[::-1]].assign(extra=7)
        assert_array_equal(output(model, shuffled), output(model, asked))
        with pytest.raises(lc.InputError, match="colour"):
            model.predict(asked.drop(columns="colour"))

    def test_categories_match_in_any_case_and_an_unseen_one_is_a_gap(self, name):
        model, asked = fitted(name), queries(name)
        respelled = asked.assign(colour=" " + asked["colour"].str.upper())
        assert_array_equal(output(model, respelled), output(model, asked))
        with pytest.warns(lc.Notice, match="mauve"):
            unseen = output(model, asked.assign(colour="mauve"))
        assert_array_equal(unseen, output(model, asked.assign(colour=None)))

    def test_a_row_does_not_depend_on_its_batch(self, name):
        model, asked = fitted(name), queries(name)
        alone = np.concatenate([output(model, asked[row : row + 1]) for row in range(8)])
        assert_allclose(alone, output(model, asked)[:8], rtol=1e-5, atol=1e-7)
        assert len(model.predict(asked[:0])) == 0

    def test_saving_and_pickling_change_nothing(self, name, tmp_path):
        model, asked = fitted(name), queries(name)
        model.save(tmp_path / "saved.model")
        for copy in (lc.load(tmp_path / "saved.model"), pickle.loads(pickle.dumps(model))):
            assert repr(copy) == repr(model)
            assert_array_equal(output(copy, asked), output(model, asked))
            assert_array_equal(copy.predict(asked), model.predict(asked))

    def test_threads_change_nothing(self, name):
        model = small(name)
        model.set_params(**{key: 2 for key in model.get_params() if key.endswith("n_jobs")})
        asked = queries(name)
        assert_allclose(output(model.fit(*table(name)), asked), output(fitted(name), asked), 1e-9)

    def test_labels_of_weightless_rows_teach_nothing(self, name):
        X, y = table(name, 600)
        weights = np.arange(len(y)) % 3 == 0
        wrong = np.where(weights, y, y[0])
        assert small(name).fit(X, wrong, weights * 1.0).score(*table(name, seed=1)) > 0.7

    def test_heavier_rows_count_for_more(self, name):
        alike, y = table(name)[0].iloc[[0] * 200], np.arange(200) % 2
        model = small(name).fit(alike, y, np.where(y == 1, 9.0, 1.0))
        assert np.ravel(output(model, alike[:1]))[-1] > 0.7

    def test_small_equal_weights_are_as_none(self, name):
        X, y = table(name)
        model = small(name).fit(X, y, np.full(len(y), 1 / 256))
        assert_allclose(output(model, X), output(fitted(name), X), atol=1e-6)

    def test_extreme_numbers_give_finite_output(self, name):
        if name in CATEGORIES_ONLY:
            pytest.skip("It reads no numbers.")
        X, y = table(name)
        wild = X.assign(size=np.resize([1e308, -1e308, 1e-320, 0, 1], len(X)))
        assert np.isfinite(output(fitted(name), wild)).all()
        assert np.isfinite(output(small(name).fit(wild, y), pd.concat([X, wild]))).all()

    def test_an_unfitted_model_says_so(self, name):
        with pytest.raises(NotFittedError):
            clone(fitted(name)).predict(queries(name))


@pytest.mark.parametrize("name", CLASSIFIERS)
class TestEveryClassifier:
    def test_gives_probabilities(self, name):
        assert_probabilities(fitted(name).predict_proba(queries(name)), (60, 3))

    def test_a_class_with_no_rows_keeps_its_column(self, name):
        X, y = table(name)
        features, classes = Schema.learn(Table(X)), np.array(["absent", "high", "other"])
        codes = np.where(y == "high", 1, 2).astype(np.int32)
        model = small(name).fit_encoded(features, codes, np.ones(len(y)), classes)
        probabilities = model.predict_proba(features)
        assert_probabilities(probabilities, (len(y), 3))
        assert np.mean(probabilities.argmax(axis=1) == codes) > 0.8

    @pytest.mark.parametrize("labels", [["a"], ["a"] * 5, ["a", "b"], ["a"] * 11 + ["b"]])
    def test_tiny_tables_and_single_classes(self, name, labels):
        model = small(name).fit(table(name, seed=2)[0][: len(labels)], labels)
        assert_probabilities(model.predict_proba(queries(name)), (60, len(set(labels))))
