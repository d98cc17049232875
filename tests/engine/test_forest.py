import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leastcost.engine.forest.growing import Sample, TreeRules, grow_trees
from leastcost.engine.forest.nodes import add_votes

seeds = st.integers(0, 2**31)


def unpacked(node):
    return node >> 36, node >> 16 & 0xFFFFF, node >> 8 & 0xFF, node & 0xFF


def rows_by_node(trees, cells):
    """The slow walk of the first tree: each node that is reached, with its rows and its answers."""
    pending = [(0, np.arange(cells.shape[1]))]
    while pending:
        at, rows = pending.pop()
        child, column, low, span = unpacked(int(trees.nodes[at]))
        left = (cells[column, rows] >= low) & (cells[column, rows].astype(int) <= low + span)
        yield at, rows, None if child == at else left
        if child != at:
            pending += [(child, rows[left]), (child + 1, rows[~left])]


def purity(labels, weights, left):
    sides = [np.bincount(labels[side], weights[side]) for side in (left, ~left)]
    return sum(np.sum(side**2) / side.sum() for side in sides)


def votes_of(trees, cells, seeds=()):
    n_rows = cells.shape[1]
    votes = np.zeros((n_rows, trees.mixtures.shape[1]))
    scratch = np.empty(n_rows + 8, np.int64), np.empty(n_rows, np.uint32)
    seeds = np.array(seeds, np.int64)
    add_votes(trees, np.ascontiguousarray(cells.T), seeds, 0, *scratch, votes)
    return votes


@settings(max_examples=12)
@given(seeds, st.integers(2, 5), st.integers(1, 4))
def test_every_split_is_the_best_by_gini(random_binned, every_question, seed, n_classes, min_leaf):
    rng = np.random.default_rng(seed)
    binned, labels = random_binned(rng, 50), rng.integers(n_classes, size=50)
    weights = rng.uniform(0.2, 3, 50)
    rules = TreeRules(7, min_leaf, 99, False, False)
    trees = grow_trees(
        binned, Sample.of(labels, weights, False), n_classes, rules, np.array([seed])
    )
    for _, rows, left in rows_by_node(trees, binned.cells):
        options = every_question(binned._replace(cells=binned.cells[:, rows]))
        allowed = [side for side in options if min_leaf <= side.sum() <= len(rows) - min_leaf]
        if left is None:
            assert not allowed or len(set(labels[rows])) == 1
        else:
            best = max(purity(labels[rows], weights[rows], side) for side in allowed)
            assert purity(labels[rows], weights[rows], left) == pytest.approx(best, rel=1e-5)
            assert min_leaf <= left.sum() <= len(rows) - min_leaf


@given(seeds, st.integers(1, 4), st.integers(1, 150), st.booleans())
def test_votes_are_the_class_shares_of_a_slow_walk(random_binned, seed, n_classes, n_rows, extra):
    rng = np.random.default_rng(seed)
    binned, labels = random_binned(rng, n_rows), rng.integers(n_classes, size=n_rows)
    weights = rng.uniform(0.2, 3, n_rows)
    rules = TreeRules(2, 2, 99, extra, False)
    trees = grow_trees(
        binned, Sample.of(labels, weights, False), n_classes, rules, np.array([seed])
    )
    expected = np.empty((n_rows, n_classes))
    for _, rows, left in rows_by_node(trees, binned.cells):
        if left is None:
            assert len(rows) >= min(2, n_rows)
            expected[rows] = (
                np.bincount(labels[rows], weights[rows], n_classes) / weights[rows].sum()
            )
    np.testing.assert_allclose(votes_of(trees, binned.cells), expected, atol=1e-5)


def test_a_tree_votes_out_of_bag_on_just_the_rows_that_it_never_saw(random_binned):
    rng = np.random.default_rng(0)
    binned, labels = random_binned(rng, 4000), rng.integers(2, size=4000)
    rules = TreeRules(7, 1, 99, False, True)
    trees = grow_trees(binned, Sample.of(labels, np.ones(4000), True), 2, rules, np.array([5]))
    unseen = votes_of(trees, binned.cells, [5]).any(axis=1)
    right = votes_of(trees, binned.cells).argmax(axis=1) == labels
    assert unseen.mean() == pytest.approx(np.exp(-1), abs=0.03)
    assert right[~unseen].all()
    assert right[unseen].mean() == pytest.approx(0.5, abs=0.05)
