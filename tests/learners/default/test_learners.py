"""The forest, the booster and the default learner, as wholes."""

import multiprocessing
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import datasets
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split

from leastcost import InputError
from leastcost.evaluation.folds import Folds
from leastcost.learners import Blend, Forest, GradientBoosting, GradientBoostingRegressor
from leastcost.learners.default.fold_models import Choice
from leastcost.learners.default.smooth import SmoothModel
from leastcost.learners.default.smooth.ridge import fit_ridge_path
from leastcost.learners.default.smooth.rows import FoldRows
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table

LEARNERS = [
    Forest(min_samples_leaf=10, random_state=0),
    GradientBoosting(random_state=0),
    Blend(random_state=0),
]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda m: type(m).__name__)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def held_out(learner, X, y, **grouping):
    folds = Folds.make(y, np.random.default_rng(0), 6, **grouping)
    features, y = Schema.learn(Table(X)), y.astype(np.int32)
    return learner.fit_held_out(features, y, np.ones(len(y)), np.arange(2), folds)[:, 1]


def brier(model, X, y):
    return np.mean((model.predict_proba(X) - np.eye(y.max() + 1)[y]) ** 2)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Forest(), RandomForestClassifier()),
        (Forest(30, max_features=None), RandomForestClassifier(30, max_features=None)),
        (Forest(splitter="random", bootstrap=False), ExtraTreesClassifier()),
        (GradientBoosting(), HistGradientBoostingClassifier(max_iter=50)),
    ],
)
def test_probabilities_are_as_good_as_scikit_learns(ours, theirs):
    table = datasets.make_classification(3000, 10, n_informative=6, n_classes=3, random_state=0)
    X, X_test, y, y_test = train_test_split(*table, test_size=0.67, random_state=0)
    ours, theirs = (model.set_params(random_state=0).fit(X, y) for model in (ours, theirs))
    assert brier(ours, X_test, y_test) < 1.06 * brier(theirs, X_test, y_test)


def test_regression_is_as_good_as_scikit_learns_at_any_scale():
    X, y = datasets.make_friedman1(2000, noise=1, random_state=0)
    X, X_test, y, y_test = train_test_split(X, 1e12 + 1e6 * y, random_state=0)
    ours = GradientBoostingRegressor(random_state=0).fit(X, y).score(X_test, y_test)
    assert ours > HistGradientBoostingRegressor().fit(X, y).score(X_test, y_test) > 0.9


@each_learner
def test_thousands_of_levels_are_learned(learner, rng):
    effects, shop = rng.normal(0, 2, 2000), rng.integers(2000, size=24_000)
    X = pd.DataFrame({"shop": np.char.add("s", shop.astype(str)), "noise": rng.random(24_000)})
    y = rng.random(24_000) < expit(effects[shop])
    scores = clone(learner).fit(X[:20_000], y[:20_000]).predict_proba(X[20_000:])[:, 1]
    best = roc_auc_score(y[20_000:], effects[shop[20_000:]])
    assert roc_auc_score(y[20_000:], scores) > best - 0.06


@each_learner
def test_held_out_scores_find_nothing_in_noise_with_many_levels(learner, rng):
    X = pd.DataFrame({f"c{n}": rng.integers(n, size=2500) for n in (15, 60, 200, 1000)})
    y = rng.integers(2, size=2500)
    assert roc_auc_score(y, held_out(clone(learner), "v" + X.astype(str), y)) < 0.54


@each_learner
def test_held_out_scores_do_not_recognise_a_customer(learner, rng):
    customer = np.repeat(np.arange(300), 5)
    X = pd.DataFrame({"age": rng.random(300), "town": rng.integers(150, size=300)}).iloc[customer]
    X, y = X.assign(town="t" + X.town.astype(str)), rng.integers(2, size=300)[customer]
    assert roc_auc_score(y, held_out(clone(learner), X, y)) > 0.65
    assert roc_auc_score(y, held_out(clone(learner), X, y, groups=customer)) < 0.6


@each_learner
def test_the_latest_rows_are_trained_on_when_folds_go_forward(learner, rng):
    X, time = rng.normal(size=(2000, 2)), np.arange(2000)
    is_new = (time >= 1850) & (time % 2 == 0)
    y = np.where(is_new, 1, X[:, 0] > 1).astype(int)
    X[is_new, 1] += 10
    learner = clone(learner)
    held_out(learner, X, y, time=time)
    assert learner.predict_proba([[-1, 10]])[0, 1] > 0.5


@each_learner
def test_a_gap_can_be_the_signal(learner, rng):
    X = rng.normal(size=(800, 1))
    y = (rng.random(800) < 0.3) | (X[:, 0] > 1)
    X[y & (X[:, 0] <= 1)] = np.nan
    assert clone(learner).fit(X, y).predict([[np.nan], [-2], [2]]).tolist() == [True, False, True]


@each_learner
@pytest.mark.parametrize("sign", [1, -1])
def test_a_gap_never_seen_follows_most_rows(learner, sign, rng):
    X = rng.normal(size=(800, 1))
    assert not clone(learner).fit(X, sign * X[:, 0] > 1).predict([[np.nan]])[0]


@each_learner
def test_a_trend_is_not_carried_past_the_training_range(learner, rng):
    X = rng.random((800, 1))
    model = clone(learner).fit(X, rng.random(800) < 0.2 + 0.3 * X[:, 0])
    np.testing.assert_allclose(model.predict_proba([[50]]), model.predict_proba([[1]]))


@each_learner
def test_weights_restore_the_true_rate(learner, rng):
    X = rng.normal(size=(20_000, 3))
    y = rng.random(20_000) < expit(X[:, 0] - 3.5)
    kept = y | (rng.random(20_000) < 0.1)
    model = clone(learner).fit(X[kept], y[kept], np.where(y[kept], 1, 10))
    fresh = rng.normal(size=(5000, 3))
    assert model.predict_proba(fresh)[:, 1].mean() == pytest.approx(y.mean(), rel=0.25)


@each_learner
def test_threads_do_not_change_a_bit(learner):
    X, y = datasets.make_classification(1200, n_informative=5, n_classes=3, random_state=0)
    one, three = (clone(learner).set_params(n_jobs=n).fit(X, y) for n in (1, 3))
    np.testing.assert_array_equal(one.predict_proba(X), three.predict_proba(X))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_predict(rng):
    X = pd.DataFrame({"a": rng.random(900), "b": rng.choice(["x", "y"], 900)})
    model = Blend(n_jobs=2).fit(X, X.a > 0.5)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=lambda: answers.put(model.predict_proba(X)), daemon=True).start()
    np.testing.assert_array_equal(answers.get(timeout=60), model.predict_proba(X))


def test_out_of_bag_accuracy_matches_fresh_rows():
    table = datasets.make_classification(6000, flip_y=0.2, random_state=0)
    X, X_test, y, y_test = train_test_split(*table, test_size=0.5, random_state=0)
    forest = Forest(oob_score=True, random_state=0).fit(X, y)
    assert forest.oob_score_ == pytest.approx(forest.score(X_test, y_test), abs=0.03)
    members = np.mean(list(forest.member_probabilities(X_test)), axis=0)
    np.testing.assert_allclose(members, forest.predict_proba(X_test))


def test_boosting_stops_early_on_noise(rng):
    X, y = rng.normal(size=(2000, 5)), rng.random(2000) < 0.3
    model = GradientBoosting(random_state=0).fit(X[:1000], y[:1000])
    assert (
        log_loss(y[1000:], model.predict_proba(X[1000:])) < log_loss(y[1000:], [0.3] * 1000) + 0.01
    )


def test_a_fold_has_no_say_in_the_setting_that_scores_it():
    choice = Choice(np.array([5.0, 5, 5]), ["a0", "b0", "c0"])
    choice.offer(np.array([1.0, 6, 6]), ["a1", "b1", "c1"])
    assert (choice.best, choice.impartial) == (["a1", "b1", "c1"], ["a0", "b1", "c1"])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_ridge_solver_agrees_with_scikit_learn(n_classes, rng):
    X, y = datasets.make_classification(
        400, 8, n_informative=5, n_classes=n_classes, random_state=0
    )
    splits = Folds.make(y, rng, 3).splits
    rows, _ = FoldRows.sampled(y, np.ones(400), n_classes, splits, 400, rng)
    coefficients = fit_ridge_path(X.T.astype(np.float32), rows, [5.0]).best
    for (train, _), ours in zip(splits, coefficients, strict=True):
        theirs = LogisticRegression(C=1 / 5, tol=1e-8).fit(X[train], y[train])
        np.testing.assert_allclose(ours[:, :-1], theirs.coef_, atol=0.02)


@pytest.mark.parametrize(
    ("kind", "odds"),
    [
        ("linear", lambda X: 2 * X[:, 0] - X[:, 1]),
        ("additive", lambda X: 2 * np.abs(X[:, 0]) - X[:, 1] ** 2),
        ("kernel", lambda X: 2 * X[:, 0] * X[:, 1]),
        ("network", lambda X: 2 * X[:, 0] * X[:, 1]),
    ],
)
def test_each_smooth_member_recovers_its_kind_of_odds(kind, odds, rng):
    X = rng.normal(size=(3000, 3))
    truth = expit(odds(X))
    model = SmoothModel(kind, random_state=0).fit(X, rng.random(3000) < truth)
    assert np.abs(model.predict_proba(X)[:, 1] - truth).mean() < 0.04


@pytest.mark.parametrize(
    "learner",
    [
        Forest(0),
        Forest(max_features="half"),
        Forest(max_features=1.5),
        Forest(min_samples_leaf=0),
        Forest(bootstrap=False, oob_score=True),
        GradientBoosting(max_depth=9),
        GradientBoosting(learning_rate=0),
        GradientBoosting(max_bins=1000),
    ],
    ids=repr,
)
def test_bad_settings_are_refused(learner):
    with pytest.raises(InputError):
        learner.fit([[0], [1]], [0, 1])
