from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mutual_info_score

import leastcost as lc
from leastcost.learners import NaiveBayes, TreeAugmentedNaiveBayes


def chain(n_rows=3000):
    """Each column is a noisy copy of the one before, and some of the noise is the class."""
    rng = np.random.default_rng(0)
    y, column, columns = rng.integers(2, size=n_rows), rng.integers(3, size=n_rows), {}
    for name in "abcde":
        column = np.where(rng.random(n_rows) < 0.6, column, rng.integers(2, size=n_rows) + y)
        columns[name] = np.array(list("pqr"))[column]
    return pd.DataFrame(columns), y


def test_the_tree_is_the_one_of_greatest_conditional_information():
    X, y = chain()
    X = X[list("caebd")]
    information = {
        (a, b): sum(mutual_info_score(X[a][y == k], X[b][y == k]) for k in (0, 1))
        for a, b in combinations(sorted(X), 2)
    }
    strongest = set(sorted(information, key=information.get)[-4:])
    parents = TreeAugmentedNaiveBayes().fit(X, y).parents_
    links = {tuple(sorted(X.columns[[c, p]])) for c, p in enumerate(parents) if p >= 0}
    assert links == strongest == {("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")}


def test_probabilities_are_the_product_of_smoothed_tables():
    X, y = chain(200)
    model, query = TreeAugmentedNaiveBayes().fit(X, y), X.iloc[0]
    joint = (np.bincount(y) + 1.0) / 202
    for k in (0, 1):
        for name, parent in zip(X, model.parents_, strict=True):
            given = (y == k) & (parent < 0 or X.iloc[:, parent] == query.iloc[parent])
            joint[k] *= ((X[name][given] == query[name]).sum() + 1) / (given.sum() + 3)
    assert_allclose(model.predict_proba(X[:1])[0], joint / joint.sum())


def test_a_duplicated_column_counts_about_once():
    X, y = chain()
    once, twice = X[["e"]], X[["e"]].assign(copy=X["e"])
    expected = NaiveBayes().fit(once, y).predict_proba(X)
    found = TreeAugmentedNaiveBayes().fit(twice, y).predict_proba(twice)
    assert_allclose(found, expected, atol=0.01)
    assert np.abs(NaiveBayes().fit(twice, y).predict_proba(twice) - expected).max() > 0.05


def test_a_column_whose_parent_has_a_gap_depends_on_the_class_alone():
    X, y = chain(200)
    found = TreeAugmentedNaiveBayes().fit(X[["a", "b"]], y).predict_proba(X.assign(a=None))
    assert_allclose(found, NaiveBayes().fit(X[["b"]], y).predict_proba(X))


def test_it_learns_an_interaction_of_numbers():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    y = X[:, 0] * X[:, 1] > 0
    assert TreeAugmentedNaiveBayes(n_bins=4).fit(X, y).score(X, y) > 0.95


def test_tables_stay_small_for_thousands_of_levels():
    names = [f"name {i}" for i in range(3000)]
    model = TreeAugmentedNaiveBayes().fit({"a": names, "b": names}, np.arange(3000) % 2)
    assert max(table.size for table in model.tables_) == 65 * 65 * 2


def test_too_many_columns_are_refused():
    with pytest.raises(lc.InputError, match="at most 1,000"):
        TreeAugmentedNaiveBayes().fit(np.eye(2, 1001), [0, 1])
