import numpy as np
import pytest

from leastcost.engine.trees.layout import LEAF, OPTIONS
from leastcost.learners import OptionTree


def voted(tree, estimates, index, row):
    node = tree.nodes[index]
    children = range(node["first_child"], node["first_child"] + node["n_children"])
    if node["feature"] == LEAF:
        return estimates[index]
    if node["feature"] != OPTIONS and not np.isnan(value := row[node["feature"]]):
        return voted(tree, estimates, children[int(value > node["threshold"])], row)
    below = np.array([voted(tree, estimates, child, row) for child in children])
    if node["feature"] != OPTIONS:
        return np.average(below, axis=0, weights=tree.nodes["weight"][children])
    best = np.isclose(below, below.max(axis=1, keepdims=True))
    return (best / best.sum(axis=1, keepdims=True)).mean(axis=0)


def test_votes_are_those_of_a_plain_recursion():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(260, 4))
    y = np.digitize(X.sum(axis=1) + rng.normal(size=260), [-1, 1])
    X[rng.random(X.shape) < 0.1] = np.nan
    model = OptionTree(combine="vote", n_options=3, option_depth=3, gain_fraction=0.1).fit(
        X[:200], y[:200]
    )
    assert (model.tree_.nodes["feature"] == OPTIONS).sum() > 1
    expected = [voted(model.tree_, model.tree_.estimates(), 0, row) for row in X[200:]]
    assert model.predict_proba(X[200:]) == pytest.approx(np.array(expected))
