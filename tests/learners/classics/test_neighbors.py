import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsClassifier

import leastcost as lc
from leastcost.learners import NearestNeighbors


def slow_probabilities(X, y, weights, queries, k, by_distance=False):
    squared = np.zeros((len(queries), len(X)))
    for name in X:
        a, b = queries[name].to_numpy()[:, None], X[name].to_numpy()
        if X[name].dtype != float:
            squared += (a != b) | pd.isna(a) | pd.isna(b)
            continue
        low, span = X[name].min(), X[name].max() - X[name].min()
        a, b = ((v - low) / span if span > 0 else v * 0 for v in (a, b))
        farthest = np.fmax(np.maximum(a, 1 - a), np.maximum(b, 1 - b))
        squared += np.nan_to_num(np.where(np.isnan(a - b), farthest, a - b), nan=1) ** 2
    reach = np.sort(squared)[:, [min(k, len(X)) - 1]] * (1 + 1e-9)
    votes = (squared <= reach) * weights / weights.mean()
    if by_distance:
        votes /= np.sqrt(squared / X.shape[1]) + 0.001
    votes = votes @ (y[:, None] == np.unique(y)) + 1 / len(X)
    return votes / votes.sum(axis=1, keepdims=True)


def mixed(rng, n_rows, gaps, spread=1):
    X = pd.DataFrame(
        {
            "few": rng.choice(list("abc"), n_rows),
            "smooth": rng.lognormal(0, 3, size=n_rows) * spread,
            "many": rng.choice([f"level {i}" for i in range(80)], n_rows),
            "steps": rng.integers(4, size=n_rows) * 0.1 * spread,
            "constant": 5.0 * spread,
        }
    )
    return X.mask((rng.random(X.shape) < gaps) & (np.arange(n_rows) > 0)[:, None])


@given(
    seed=st.integers(0, 1000),
    n_rows=st.sampled_from([1, 7, 400]),
    k=st.sampled_from([1, 3, 20]),
    gaps=st.tuples(*[st.sampled_from([0, 0.3])] * 2),
    by_distance=st.booleans(),
)
def test_mixed_columns_match_a_slow_search(seed, n_rows, k, gaps, by_distance):
    rng = np.random.default_rng(seed)
    X, queries = mixed(rng, n_rows, gaps[0]), mixed(rng, 30, gaps[1], spread=2)
    y, weights = rng.integers(3, size=n_rows), rng.random(n_rows) + 0.1
    model = NearestNeighbors(k, weights="distance" if by_distance else "uniform")
    expected = slow_probabilities(X, y, weights, queries, k, by_distance)
    assert_allclose(model.fit(X, y, weights).predict_proba(queries), expected, rtol=1e-6)


@pytest.mark.parametrize("grid", [4, 60, 10**9])
def test_the_tree_finds_every_tie_whatever_the_batch(grid):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(grid, size=(4000, 2)), dtype=float)
    queries = pd.DataFrame(rng.integers(2 * grid, size=(80, 2)) / 2).mask(np.eye(80, 2) > 0)
    y, weights = rng.integers(2, size=4000), rng.random(4000)
    model = NearestNeighbors(5).fit(X, y, weights)
    found = model.predict_proba(queries)
    assert_allclose(found, slow_probabilities(X, y, weights, queries, 5))
    assert_array_equal(
        np.vstack([model.predict_proba(queries[i : i + 1]) for i in range(9)]), found[:9]
    )


def test_one_outlier_does_not_blur_the_other_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 20)))
    X.iloc[0] = 1e7
    y, queries = rng.integers(2, size=600), pd.DataFrame(rng.normal(size=(40, 20)))
    found = NearestNeighbors(3).fit(X, y).predict_proba(queries)
    assert_allclose(found, slow_probabilities(X, y, np.ones(600), queries, 3))


def test_numbers_give_scikit_learns_labels():
    rng = np.random.default_rng(0)
    X = np.vstack([np.zeros(30), np.ones(30), rng.random((500, 30))])
    y, queries = rng.integers(2, size=502), rng.random((200, 30))
    expected = KNeighborsClassifier(7).fit(X, y).predict(queries)
    assert_array_equal(NearestNeighbors(7).fit(X, y).predict(queries), expected)


@pytest.mark.parametrize(
    "damage",
    [
        {"labels": np.array([0, 2], np.int32)},
        {"n_numbers": 9},
        {"rows": np.array([[0], [1e300]])},
        {"copies": np.ones(1, int)},
    ],
)
def test_a_damaged_file_never_reaches_the_kernel(tmp_path, damage):
    model = NearestNeighbors().fit([[0.0], [1.0]], [0, 1])
    vars(model.cases_).update(damage)
    model.save(tmp_path / "damaged.model")
    with pytest.raises(lc.InputError, match="model file"):
        lc.load(tmp_path / "damaged.model")
