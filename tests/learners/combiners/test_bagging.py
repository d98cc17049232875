import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_classification, make_friedman1
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier

import leastcost as lc
from leastcost.evaluation.folds import Folds
from leastcost.learners import Bagging, BaggingRegressor, Calibrated, NaiveBayes, NearestNeighbors
from leastcost.learners.combiners.bagging import bootstrap_counts
from leastcost.tables.schema import Features


def test_a_sample_draws_once_for_each_row_that_has_weight():
    weights = np.resize([0.0, 0.1, 5], 30_000)
    counts = bootstrap_counts(weights, np.random.default_rng(0))
    assert counts.sum() == 20_000
    assert not counts[weights == 0].any()
    assert np.mean(counts[weights > 0] == 0) == pytest.approx(1 / np.e, abs=0.01)


def test_members_are_averaged_or_vote():
    X, y = make_classification(100, random_state=0)
    averaged = Bagging(NaiveBayes(), 7).fit(X, y)
    members = averaged.member_probabilities(X)
    assert_allclose(averaged.predict_proba(X), members.mean(axis=0))
    votes = Bagging(NaiveBayes(), 7, combine="vote").fit(X, y).predict_proba(X)
    assert_allclose(votes[:, 1], members.argmax(axis=2).mean(axis=0))
    assert len(np.unique(members[:, 0, 0])) == 7


def test_columns_stay_aligned_when_a_sample_lacks_a_class():
    X, y = np.arange(21.0)[:, None], ["b"] * 10 + ["c"] * 10 + ["a"]
    found = Bagging(KNeighborsClassifier(1), 20).fit(X, y).predict_proba([[0], [13], [20]])
    assert_allclose(found[:2], [[0, 1, 0], [0, 0, 1]], atol=0.11)
    assert 0.3 < found[2, 0] < 0.95


def test_out_of_bag_rows_are_not_memorised():
    rng = np.random.default_rng(0)
    X, y = rng.random((400, 3)), rng.integers(2, size=400)
    model = Bagging(NearestNeighbors(1), 30, oob_score=True).fit(X, y)
    assert model.score(X, y) > 0.95
    assert model.oob_score_ == pytest.approx(0.5, abs=0.08)


def test_grouped_rows_are_held_out_by_fold_and_not_out_of_bag():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 4)
    features, y = Features.numeric(rng.random((100, 2))[groups]), np.int32(rng.random(100) < 0.5)
    y, folds = y[groups], Folds.make(y[groups], rng, 2, groups=groups)
    model = Bagging(NearestNeighbors(1), 30)
    held_out = model.fit_held_out(features, y, np.ones(400), np.arange(2), folds)
    assert np.mean(held_out.argmax(axis=1) == y) < 0.7


def test_bagged_regression_trees_beat_one_and_know_their_score():
    X, y = make_friedman1(1000, noise=1, random_state=0)
    one, many = (BaggingRegressor(None, n, oob_score=True).fit(X[:500], y[:500]) for n in (1, 30))
    assert many.score(X[500:], y[500:]) > one.score(X[500:], y[500:]) + 0.1
    assert many.oob_score_ == pytest.approx(many.score(X[500:], y[500:]), abs=0.07)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Bagging(Ridge()), "Ridge predicts numbers"),
        (BaggingRegressor(NaiveBayes()), "NaiveBayes predicts classes"),
        (Bagging(combine="mean"), "combine is 'mean'"),
        (Bagging(n_estimators=0), "n_estimators is 0"),
    ],
)
def test_a_bad_setting_is_named(model, message):
    with pytest.raises(lc.InputError, match=message):
        model.fit([[0], [1]], [0, 1])


def test_a_failure_within_a_calibrated_bag_is_reported_as_it_was():
    bag = Bagging(NearestNeighbors(n_neighbors=0))
    with pytest.raises(lc.InputError, match="n_neighbors"):
        Calibrated(bag).fit(np.arange(40.0)[:, None], np.arange(40) % 2)
