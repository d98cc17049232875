"""ID3, C4.5 and CART against worked numbers, exhaustive search and scikit-learn."""

import gc
import weakref
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import leastcost as lc
from leastcost.learners import C45, CART, ID3, PET, CARTRegressor
from leastcost.learners.trees import grower, ranking
from leastcost.learners.trees.drawing import as_text
from leastcost.tables.schema import Features

IMPURITIES = {
    "minimum": lambda p: 1 - p.max(),
    "gini": lambda p: 1 - (p**2).sum(),
    "entropy": lambda p: -(p[p > 0] * np.log2(p[p > 0])).sum(),
    "dkm": lambda p: np.sqrt(p * (1 - p)).sum(),
}


def conditions(model):
    return [line.condition for line in model.outline()[1:]]


def assert_root_gains(model, X, y, gain, weights=None, within=6e-5):
    """The root splits if `min_gain` is just under `gain`, and not if it is just over."""
    assert model.set_params(min_gain=max(gain - within, 0)).fit(X, y, weights).get_n_leaves() > 1
    assert model.set_params(min_gain=gain + within).fit(X, y, weights).get_n_leaves() == 1


def mixed_table(seed, n_rows=300):
    rng = np.random.default_rng(seed)
    level, number = rng.integers(5, size=n_rows), rng.normal(size=n_rows)
    y = (level % 2 + (number > 0) + (rng.random(n_rows) < 0.2)) % 3
    X = pd.DataFrame({"level": pd.Categorical(level), "number": number, "echo": number.round()})
    return X.mask(rng.random(X.shape) < 0.1), y


@pytest.mark.parametrize(
    ("criterion", "impurity"),
    [("minimum", 0.3571), ("gini", 0.4592), ("entropy", 0.9403), ("dkm", 0.9583)],
)
def test_a_perfect_split_of_9_and_5_gains_their_impurity(weather, criterion, impurity):
    y = weather[1]
    assert_root_gains(ID3(criterion=criterion), y.to_frame("copy"), y, impurity)


@pytest.mark.parametrize(
    ("column", "gain"),
    [("outlook", 0.2467), ("temperature", 0.0292), ("humidity", 0.1518), ("windy", 0.0481)],
)
def test_the_gains_on_the_weather(weather, column, gain):
    assert_root_gains(ID3(), weather[0][[column]], weather[1], gain)


def test_the_gain_ratio_of_outlook(weather, monkeypatch):
    scores, grow = [], grower.growing.grow

    def recording(*arguments):
        grow(*arguments)
        scores.append(arguments[6]["score"][0])

    monkeypatch.setattr(grower.growing, "grow", recording)
    C45(max_depth=1).fit(*weather)
    assert scores == [pytest.approx(0.1564, abs=5e-5)]


def test_id3_on_the_weather(weather):
    model = ID3().fit(*weather)
    assert (model.get_n_leaves(), model.get_n_nodes()) == (5, 8)
    tested = [condition.split()[0] for condition in conditions(model)]
    assert tested == ["outlook"] * 2 + ["windy"] * 2 + ["outlook"] + ["humidity"] * 2


def test_id3_refuses_numbers(numeric_weather):
    with pytest.raises(lc.InputError, match=r"'temperature', 'humidity'.*C45"):
        ID3().fit(*numeric_weather)


def test_pre_pruning_can_miss_xor():
    X = pd.DataFrame({"a": list("xxyy"), "b": list("xyxy")})
    assert ID3().fit(X, [0, 1, 1, 0]).score(X, [0, 1, 1, 0]) == 1
    assert ID3(min_gain=0.01).fit(X, [0, 1, 1, 0]).get_n_leaves() == 1


def test_an_empty_branch_predicts_as_its_parent():
    X = pd.DataFrame({"a": pd.Categorical(list("xxxy"), list("xyz"))})
    model = ID3().fit(X, [0, 0, 0, 1])
    assert model.get_n_leaves() == 3
    assert_allclose(model.predict_proba(pd.DataFrame({"a": ["z"]})), [[0.75, 0.25]])


def test_c45_lowers_a_threshold_to_a_value_in_the_table(numeric_weather):
    assert "humidity <= 75" in conditions(C45().fit(*numeric_weather))


def test_a_row_with_a_gap_goes_down_every_branch():
    X = pd.DataFrame({"a": ["x"] * 6 + ["y"] * 3 + [None]})
    model = C45().fit(X, [0] * 6 + [1] * 4)
    assert_allclose([line.counts for line in model.outline()[1:]], [[6, 2 / 3], [0, 10 / 3]])
    assert_allclose(model.predict_proba(X[-1:]), [[0.6, 0.4]])


@pytest.mark.parametrize("scale", [1e-9, 1e9])
@pytest.mark.parametrize("model", [C45(), CART()])
def test_units_do_not_matter(model, scale):
    X, y = mixed_table(0)
    scaled = X.assign(number=X["number"] * scale)
    assert_allclose(model.fit(scaled, y).predict_proba(scaled), model.fit(X, y).predict_proba(X))


@pytest.mark.parametrize("model", [C45(), PET(), CART(ccp_alpha=0.002)])
def test_weights_count_as_rows(model):
    X, y = mixed_table(1)
    counts = np.random.default_rng(0).integers(4, size=len(y))
    rows = np.arange(len(y)).repeat(counts)
    repeated = model.fit(X.iloc[rows], y[rows]).predict_proba(X)
    assert_allclose(model.fit(X, y, counts).predict_proba(X), repeated, atol=1e-12)


def test_weights_that_sum_to_one_still_grow_a_tree():
    X, y = mixed_table(2, 256)
    shares = C45().fit(X, y, np.full(256, 1 / 256))
    assert as_text(shares) == as_text(C45().fit(X, y))


@given(st.integers(0, 10**6), st.sampled_from(list(IMPURITIES)), st.integers(2, 4), st.booleans())
def test_the_best_split_is_that_of_exhaustive_search(seed, criterion, n_classes, nominal):
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(12, 200)
    values = np.append([0.0, 1.0], rng.integers(6 if nominal else rng.integers(2, 99), size=n_rows))
    values[2:][rng.random(n_rows) < 0.15] = np.nan
    y, weights = np.append([0, 1], rng.integers(n_classes, size=n_rows)), 1 + rng.random(n_rows + 2)
    known, distinct = ~np.isnan(values), np.unique(values[~np.isnan(values)])

    def impurity(rows):
        counts = np.bincount(y[rows], weights[rows])
        return counts.sum() * IMPURITIES[criterion](counts / counts.sum())

    sizes = range(1, len(distinct))
    sets = [s for n in sizes for s in (combinations(distinct, n) if nominal else [distinct[:n]])]
    lefts = [np.isin(values, subset) for subset in sets]
    gain = impurity(known) - min(impurity(left) + impurity(known & ~left) for left in lefts)
    X = pd.DataFrame({"x": pd.Categorical(values) if nominal else values})
    model = CART(criterion=criterion, pruning="none", max_depth=1)
    assert_root_gains(model, X, y, gain / weights.sum(), weights, within=1e-7)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_cart_grows_scikit_learns_tree(criterion):
    X, target = make_friedman1(5000, 5, noise=2, random_state=0)
    X, y = X.astype(np.float32), np.digitize(target, [11, 17])
    weights, limits = 1 + np.random.default_rng(0).random(len(y)), {"max_depth": 4}
    ours = CART(criterion=criterion, pruning="none", **limits).fit(X, y, weights)
    theirs = DecisionTreeClassifier(criterion=criterion, **limits).fit(X, y, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("alpha", [0, 0.003, 0.05, 1, 100])
def test_a_regression_tree_is_scikit_learns_at_any_price_per_leaf(alpha):
    X, y = make_friedman1(500, 5, noise=1, random_state=0)
    X = X.astype(np.float32)
    ours = CARTRegressor(ccp_alpha=alpha, min_samples_leaf=3).fit(X, y)
    theirs = DecisionTreeRegressor(ccp_alpha=alpha, min_samples_leaf=3).fit(X, y)
    assert ours.get_n_leaves() == theirs.get_n_leaves()
    assert_allclose(ours.predict(X), theirs.predict(X))


def test_a_regression_tree_sees_small_changes_in_a_large_target():
    x = np.arange(100.0)[:, None]
    model = CARTRegressor().fit(x, 1e9 + 1e-3 * (x[:, 0] > 40))
    assert conditions(model) == ["x0 <= 40.5", "x0 > 40.5"]


@pytest.mark.parametrize("as_category", [False, True])
def test_a_surrogate_stands_in_for_a_gap(as_category):
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    mirror = np.round(-2 * x + rng.normal(0, 0.7, 400)).clip(-3, 3)
    X = pd.DataFrame({"x": x, "mirror": pd.Categorical(mirror) if as_category else mirror})
    X.loc[:9, "x"] = np.nan
    asked = X.assign(x=np.nan)
    assert CART(max_depth=1).fit(X, x > 0).score(asked, x > 0) > 0.8
    assert CART(max_depth=1, n_surrogates=0).fit(X, x > 0).score(asked, x > 0) < 0.6


def test_a_multivariate_split_finds_a_diagonal():
    X = np.random.default_rng(0).normal(size=(1500, 3)) * [1, 1000, 1] + 50
    y = X[:, 0] + X[:, 1] / 1000 > 50.05
    X[::40, 2] = np.nan
    oblique = CART(multivariate=True, max_depth=1).fit(X[:1000], y[:1000])
    assert oblique.score(X[1000:], y[1000:]) > 0.96
    assert CART(max_depth=1).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) < 0.8
    printed = eval(conditions(oblique)[0], dict(zip(["x0", "x1", "x2"], X[1:40].T, strict=True)))
    assert_array_equal(printed, ~oblique.predict(X[1:40]))


def test_a_multivariate_split_must_beat_every_single_feature():
    X = np.random.default_rng(0).normal(size=(200, 2))
    assert conditions(CART(multivariate=True).fit(X, X[:, 1] > 0))[0].startswith("x1 <=")


def test_a_multivariate_tree_predicts_its_training_rows_as_it_sorted_them():
    X, y = make_friedman1(300, 5, random_state=0)
    model = CARTRegressor(multivariate=True, pruning="none").fit(X, y)
    assert len(model.tree_.directions) > 5
    assert_allclose(model.predict(X), y)


@pytest.mark.parametrize("model", [C45(), CART(pruning="mdl")])
def test_a_tree_may_be_deeper_than_pythons_stack(model, tmp_path):
    x = np.arange(36_000)[:, None] * 1.0
    y = x[:, 0] // 30 % 2
    model.fit(x, y).save(tmp_path / "deep.model")
    assert max(line.depth for line in model.outline()) > 1000
    assert lc.load(tmp_path / "deep.model").score(x, y) == 1
    assert max(map(len, as_text(model))) < 300


@pytest.mark.parametrize("model", [ID3(), C45(), CART(pruning="none")])
def test_thousands_of_levels_make_no_more_nodes_than_the_rows_need(model):
    rng = np.random.default_rng(0)
    levels = rng.integers(1500, size=(8000, 2))
    X = pd.DataFrame(np.where(rng.random(levels.shape) < 0.03, np.nan, levels)).astype("category")
    y = levels[:, 0] % 3
    assert model.fit(X, y).score(X, y) > 0.9
    assert len(model.tree_.nodes) < 2 * len(y)


@pytest.mark.parametrize("model", [C45(), CART()])
def test_stopping_for_ctrl_c_or_for_room_changes_nothing(model, monkeypatch):
    X, y = mixed_table(3)
    expected = as_text(model.fit(X, y))
    monkeypatch.setattr(grower, "_CELLS_AT_ONCE", 5)
    monkeypatch.setattr(grower, "_FIRST_CAPACITY", 1)
    assert as_text(model.fit(X, y)) == expected


def test_a_table_is_sorted_once_and_its_ranks_go_with_it():
    features = Features.numeric(np.eye(3))
    ranks = weakref.ref(ranking.ranked(features).ranks)
    assert ranking.ranked(features) is ranking.ranked(features)
    del features
    gc.collect()
    assert ranks() is None


@pytest.mark.parametrize(
    "model",
    [
        C45(criterion="gain"),
        C45(pruning="cost-complexity"),
        C45(confidence=0.9),
        C45(min_samples_leaf=0),
        C45(max_depth=-1),
        C45(max_features="half"),
        C45(smoothing="Laplace"),
        C45(collapse="no"),
        CART(cv=1),
        CART(ccp_alpha=-1),
        CARTRegressor(pruning="mdl"),
    ],
    ids=repr,
)
def test_a_bad_setting_is_named(model):
    with pytest.raises(lc.InputError, match=repr(model).split("(")[1].split("=")[0]):
        model.fit(*mixed_table(0))
