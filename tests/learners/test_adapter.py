import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

import leastcost as lc
from leastcost.errors import InputError
from leastcost.learners import OneR, as_learner
from leastcost.tables.column import rows_placed
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table


class Recorder(ClassifierMixin, BaseEstimator):
    """Takes no weights, predicts the class shares, and keeps what it was given."""

    def fit(self, X, y):
        self.classes_, self.counts_ = np.unique(y, return_counts=True)
        self.trained_on_ = X
        return self

    def predict_proba(self, X):
        self.asked_ = X
        return np.tile(self.counts_ / self.counts_.sum(), (len(X), 1))


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"plan": rng.choice(["Basic", "Gold"], 200), "age": rng.integers(20, 70, 200)})
    X["owner"] = rng.random(200) < 0.5
    return X, np.where((X["plan"] == "Gold") ^ (rng.random(200) < 0.1), "good", "bad")


def pipeline():
    encoder = make_column_transformer((OneHotEncoder(), ["plan", "owner"]), remainder="passthrough")
    return make_pipeline(encoder, LogisticRegression())


def test_our_own_learner_is_not_wrapped():
    learner = OneR()
    assert as_learner(learner) is learner


@pytest.mark.parametrize(("given", "hint"), [(SVC, r"SVC\(\)"), ("svm", "scikit-learn estimator")])
def test_what_is_no_estimator_is_refused(given, hint):
    with pytest.raises(lc.InputError, match=hint):
        as_learner(given)


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        SVC(),
        RidgeClassifier(),
        MultinomialNB(),
        VotingClassifier([("linear", LogisticRegression()), ("ridge", RidgeClassifier())]),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_bare_estimator_takes_text_and_gaps(loans, estimator):
    X, y = loans
    X = X.assign(age=X["age"].mask(X.index < 9))
    model = as_learner(estimator).fit(X, y)
    assert model.score(X, y) > 0.8
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert not hasattr(estimator, "classes_")


def test_a_pipeline_gives_what_it_would_alone(loans):
    X, y = loans
    weights = np.linspace(0.5, 2, 200)
    alone = pipeline().fit(X, y, logisticregression__sample_weight=weights)
    assert_allclose(
        as_learner(pipeline()).fit(X, y, weights).predict_proba(X), alone.predict_proba(X)
    )


def test_weights_reach_a_pipeline_while_metadata_routing_is_on(loans):
    weights = np.linspace(0.5, 2, 200)
    expected = as_learner(pipeline()).fit(*loans, weights).predict_proba(loans[0])
    with config_context(enable_metadata_routing=True):
        found = as_learner(pipeline()).fit(*loans, weights).predict_proba(loans[0])
    assert_allclose(found, expected)


@pytest.mark.parametrize("trained_on", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("asked_with", [pd.DataFrame, pl.from_pandas])
def test_a_pipeline_sees_its_training_form_however_rows_come(loans, trained_on, asked_with):
    X, y = loans
    search = GridSearchCV(pipeline(), {"logisticregression__C": [1]}, cv=2)
    model = as_learner(search).fit(trained_on(X), y)
    messy = pd.DataFrame(
        {
            "extra": 1,
            "owner": X["owner"],
            "AGE": X["age"].astype(str),
            "plan": X["plan"].str.upper(),
        }
    )
    expected = model.predict_proba(trained_on(X))
    assert_allclose(model.predict_proba(asked_with(messy)), expected)
    assert_allclose(model.predict_proba(X.to_numpy()), expected)


def test_categories_keep_their_dtype_when_they_are_rebuilt():
    X = pd.DataFrame(
        {"grade": pd.Categorical([3, 1, 3, None]), "plan": pd.Categorical(list("abab"))}
    )
    model = as_learner(make_pipeline(Recorder())).fit(X, [0, 1, 0, 1])
    model.predict(pl.DataFrame({"plan": list("ABAB"), "grade": [3, 1, 3, None]}))
    pd.testing.assert_frame_equal(model.estimator_[-1].asked_, X)


def test_new_free_text_reaches_a_pipeline():
    X = pd.DataFrame({"note": ["late again", "paid early", "very late", "early bird"]})
    reader = make_pipeline(make_column_transformer((CountVectorizer(), "note")), MultinomialNB())
    model = as_learner(reader).fit(X, [1, 0, 1, 0])
    assert list(model.predict(pd.DataFrame({"note": ["so late", "so early"]}))) == [1, 0]


def test_settings_name_the_callers_labels_and_columns_follow_the_classes(loans):
    X, y = loans
    declared = pd.Series(pd.Categorical(y, ["good", "bad"]))
    model = as_learner(LogisticRegression(class_weight={"bad": 1000})).fit(X, declared)
    assert list(model.classes_) == ["bad", "good"]
    assert model.predict_proba(X)[:, 0].min() > 0.9


@pytest.mark.parametrize(("codes", "absent"), [([0, 2] * 100, [1]), ([1] * 200, [0, 2])])
def test_classes_missing_from_a_fold_get_zero(loans, codes, absent):
    features = Schema.learn(Table(loans[0]))
    model = as_learner(SVC()).fit_encoded(features, np.int32(codes), np.ones(200), np.arange(3))
    probabilities = model.predict_proba(features)
    assert not probabilities[:, absent].any()
    assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(("heavy", "light"), [(3, 1), (0.75, 0.25), (3e6, 1e6)])
def test_without_sample_weight_rows_are_resampled(heavy, light):
    y = np.arange(2000) % 2
    model = as_learner(Recorder()).fit(y[:, None], y, np.where(y, heavy, light))
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(0.75, abs=0.02)


def test_resampling_loses_no_class():
    model = as_learner(Recorder()).fit([[0], [1], [2]], [0, 0, 1], [1, 1, 1e-9])
    assert list(model.estimator_.classes_) == [0, 1]


def test_an_unseeded_estimator_is_repeatable(loans):
    first, second = (as_learner(RandomForestClassifier(3)).fit(*loans) for _ in range(2))
    assert_array_equal(first.predict_proba(loans[0]), second.predict_proba(loans[0]))


def test_a_regressor(loans):
    X = loans[0]
    y = 2.0 * X["age"] + 5 * (X["plan"] == "Gold")
    assert_allclose(as_learner(LinearRegression()).fit(X, y).predict(X), y)


def test_unusable_probabilities_in_a_batch_name_the_row_of_the_file():
    class Lost(LogisticRegression):
        def predict_proba(self, X):
            return np.where(X > 0, np.nan, [0.5, 0.5])

    model = as_learner(Lost()).fit([[0], [1]], [0, 1])
    with rows_placed(lambda row: row + 100), pytest.raises(InputError, match="for row 102"):
        model.predict_proba([[0], [1]])
