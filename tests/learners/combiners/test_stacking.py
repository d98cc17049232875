import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.naive_bayes import GaussianNB

import leastcost as lc
from leastcost.evaluation.folds import Folds
from leastcost.learners import LogisticRegression, NaiveBayes, NearestNeighbors, OneR, Stacking
from leastcost.tables.schema import Features


def linear(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 8))
    return X, (X[:, :2].sum(axis=1) + rng.logistic(size=n_rows) > 0).astype(np.int32)


@pytest.mark.parametrize("holdout", [None, 0.4])
def test_a_member_that_memorises_gets_little_weight(holdout):
    model = Stacking([NearestNeighbors(1), LogisticRegression()], holdout=holdout)
    memoriser, honest = model.fit(*linear(1000)).combiner_.weights
    assert memoriser < 0.1 < 0.7 < honest
    assert model.estimators_[1].n_rows_ == 1000


@pytest.mark.parametrize("holdout", [None, 0.4])
def test_any_learner_combines_and_is_saved(holdout, tmp_path):
    model = Stacking([OneR(), NaiveBayes()], LogisticRegression(), holdout=holdout)
    X, y = linear(1000, seed=1)
    assert model.fit(*linear(1000)).score(X, y) > 0.68
    assert model.combiner_.n_rows_ == (400 if holdout else 1000)
    model.save(tmp_path / "stack.model")
    assert_array_equal(lc.load(tmp_path / "stack.model").predict_proba(X), model.predict_proba(X))


def test_a_combiner_that_memorises_does_not_flatter_the_held_out_rows():
    X, y = linear(500)
    rng = np.random.default_rng(0)
    y = rng.permutation(y)
    model = Stacking([("named, as scikit-learn has it", GaussianNB())], NearestNeighbors(1))
    rows = Features.numeric(X), y, np.ones(500), np.arange(2)
    assert np.mean(model.fit_held_out(*rows, Folds.make(y, rng)).argmax(axis=1) == y) < 0.6


@pytest.mark.parametrize("setting", [{"estimators": []}, {"holdout": 30}, {"n_folds": 1}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(lc.InputError, match=next(iter(setting))):
        Stacking(**setting).fit(*linear(20))
