"""Trees in model files: each kind of test survives, and a damaged one never reaches a kernel."""

import copy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import leastcost as lc
from leastcost.learners import CART, BaggedLazyOptionTrees

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc"))
X["level"] = pd.Categorical((X["a"] + rng.normal(size=400)).round())
y = (X["a"] + X["b"] > 0) ^ (X["level"] == 1) ^ (rng.random(400) < 0.1)
X = X.mask(rng.random(X.shape) < 0.05)


@pytest.fixture(scope="module")
def model():
    return CART(multivariate=True, ccp_alpha=0.002).fit(X, y)


def assert_refused(model, path):
    model.save(path / "damaged.model")
    with pytest.raises(lc.InputError):
        lc.load(path / "damaged.model")


def test_a_pruned_tree_with_every_kind_of_test_reloads(model, tmp_path):
    assert min(map(len, (model.tree_.levels, model.tree_.surrogates, model.tree_.directions))) > 0
    model.save(tmp_path / "tree.model")
    assert_array_equal(lc.load(tmp_path / "tree.model").predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("nodes", "first_child", 0),
        ("nodes", "first_child", 3),
        ("nodes", "n_children", 3),
        ("nodes", "n_children", 0),
        ("nodes", "feature", 999),
        ("nodes", "feature", -3),
        ("nodes", "weight", 0),
        ("nodes", "level_stop", 10**6),
        ("nodes", "surrogate_start", -1),
        ("surrogates", "feature", 4),
        ("surrogates", "flipped", 2),
        ("surrogates", "level_stop", 10**6),
        ("levels", (..., 0), 99),
        ("levels", (..., 1), 2),
    ],
)
def test_a_damaged_tree_is_refused(model, part, field, value, tmp_path):
    damaged = copy.deepcopy(model)
    getattr(damaged.tree_, part)[field][0] = value
    assert_refused(damaged, tmp_path)


@pytest.mark.parametrize(("name", "value"), [("cells_", 99), ("y_", 2), ("draws_", 0)])
def test_damaged_training_rows_are_refused(name, value, tmp_path):
    damaged = BaggedLazyOptionTrees(2).fit(X, y)
    getattr(damaged, name)[0] = value
    assert_refused(damaged, tmp_path)
