"""Each way of pruning, against worked numbers and a recursion over the nodes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm

from leastcost.engine.trees.pessimistic import estimated_errors
from leastcost.learners import C45, CART, ID3, PET, CARTRegressor
from leastcost.learners.trees import pruning
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table


def noisy(seed, n_rows=200, gaps=0.0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.normal(size=n_rows), "b": rng.integers(6, size=n_rows)})
    y = ((X["a"] > 0) ^ (rng.random(n_rows) < 0.2)).to_numpy(np.int32)
    return X.mask(rng.random(X.shape) < gaps).astype({"b": "category"}), y


def best_pruning(tree, as_leaf, as_split, index=0):
    """The least cost below a node, and the leaves of the smallest tree that has it."""
    first, n = tree.nodes[["first_child", "n_children"]][index]
    below = [best_pruning(tree, as_leaf, as_split, child) for child in range(first, first + n)]
    cost = as_split[index] + sum(cost for cost, _ in below)
    if not below or as_leaf[index] <= cost + 1e-11:
        return as_leaf[index], 1
    return cost, sum(leaves for _, leaves in below)


@pytest.mark.parametrize(
    ("weight", "errors", "expected"),
    [(6, 0, 1.2378), (1, 0, 0.75), (16, 1, 2.4757), (14, 5, 6.7611), (3, 2.6, 3), (1, 0.5, 0.875)],
)
def test_pessimistic_estimates(weight, errors, expected):
    found = estimated_errors.py_func(weight, errors, 0.25, norm.ppf(0.75))
    assert found == pytest.approx(expected, abs=5e-5)


def test_a_lower_confidence_prunes_more():
    X, y = noisy(0, 1000)
    models = C45(pruning="none"), C45(confidence=0.5), C45(confidence=0.01)
    unpruned, mild, hard = (m.set_params(criterion="entropy").fit(X, y) for m in models)
    assert unpruned.get_n_leaves() > mild.get_n_leaves() > hard.get_n_leaves() == 2


def test_collapsing_drops_splits_that_save_no_error():
    X, y = pd.DataFrame({"a": list("xxxxyyyy")}), [0, 0, 0, 0, 0, 0, 0, 1]
    assert C45(pruning="none", collapse=False).fit(X, y).get_n_leaves() == 2
    assert C45(pruning="none").fit(X, y).get_n_leaves() == 1


@given(st.integers(0, 10**6))
def test_after_raising_each_leaf_holds_the_rows_that_reach_it(seed):
    X, y = noisy(seed, gaps=0.1)
    model = C45(criterion="entropy", confidence=0.45).fit(X, y)
    tree, reached = model.tree_, np.zeros_like(model.tree_.stats)
    for visits in tree.visits(model.schema_.encode(Table(X)).columns):
        np.add.at(reached, (visits["node"], y[visits["row"]]), visits["share"])
    assert_allclose(reached, tree.stats, atol=1e-9)


def test_the_weathers_root_as_a_leaf_takes_16_874_bits(weather):
    assert pruning.leaf_bits(np.array(14), np.array(5), 2) == pytest.approx(16.874, abs=5e-4)
    # Three tests of 1 + log2(4) bits and five leaves of 2.
    assert ID3().fit(*weather).description_bits() == 19
    assert C45(pruning="mdl").fit(*weather).get_n_leaves() == 1


@pytest.mark.parametrize(
    "model",
    [C45(pruning="mdl"), CART(pruning="mdl"), CART(one_se=True), CARTRegressor(one_se=True)],
    ids=repr,
)
def test_pruning_leaves_the_one_real_split(model):
    assert model.fit(*noisy(1, 1000)).get_n_leaves() == 2


@given(st.integers(0, 10**6), st.sampled_from([PET(), CART(pruning="none")]))
def test_reduced_error_pruning_has_the_least_held_out_loss(seed, model):
    X, y = noisy(seed)
    tree, columns = model.fit(X[:120], y[:120]).tree_, model.schema_.encode(Table(X)).columns
    held_out = pruning.HeldOut(np.arange(120, 200), columns, np.ones(200), model._loss(y))
    pruned = pruning.by_reduced_error(tree, held_out)
    loss, n_leaves = best_pruning(tree, *held_out.losses(tree))
    assert pruned.is_leaf.sum() == n_leaves
    assert (pruned.predict(columns).argmax(axis=1) != y)[120:].sum() == loss


def test_reduced_error_pruning_drops_subtrees_that_no_row_reaches():
    X, y = np.arange(40.0)[:, None], np.repeat(np.int32([0, 1, 0, 1]), [20, 8, 4, 8])
    features, split = Schema.learn(Table(X)), (np.arange(40), np.arange(20))
    model = CART().fit_pruned(
        features, y, np.ones(40), np.arange(2), split, lambda rows, p: 1 - p[:, 0]
    )
    assert model.get_n_leaves() == 2
    assert C45(pruning="reduced-error").fit(*noisy(2, 900)).score(*noisy(3, 900)) > 0.75


@given(st.integers(0, 10**6))
def test_each_price_on_the_path_gives_the_best_subtree_and_its_held_out_loss(seed):
    X, y = noisy(seed, 120)
    model = CART(pruning="none").fit(X[:80], y[:80])
    tree, columns = model.tree_, model.schema_.encode(Table(X)).columns
    errors = pruning.misclassified(tree)
    path = pruning.Path.of(tree, errors)
    alphas = path.candidates()
    held_out = pruning.HeldOut(np.arange(80, 120), columns, np.ones(120), model._loss(y))
    sizes = []
    for alpha, loss in zip(alphas, path.mean_losses(alphas, held_out), strict=True):
        subtree = path.at(alpha)
        sizes.append(subtree.is_leaf.sum())
        assert sizes[-1] == best_pruning(tree, errors / 80 + alpha, 0 * errors)[1]
        assert loss == pytest.approx(np.mean(subtree.predict(columns).argmax(1)[80:] != y[80:]))
    assert sizes == sorted(set(sizes), reverse=True)
