import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import entropy

from leastcost.engine.bins import Binned
from leastcost.engine.weak_trees import Grower, add_leaf_votes


def impurity(y, weights, by_entropy):
    """Times the rows' weight."""
    if not weights.any():
        return 0
    shares = np.bincount(y, weights) / weights.sum()
    return weights.sum() * (entropy(shares) if by_entropy else 1 - shares @ shares)


def branches(bins, low, high):
    return np.where(bins == 0, 2, (bins < low) | (bins > high))


def left_over(branch, y, weights, by_entropy):
    return sum(impurity(y[branch == b], weights[branch == b], by_entropy) for b in range(3))


@given(seed=st.integers(0, 10**6), n_classes=st.integers(2, 4), by_entropy=st.booleans())
def test_every_node_asks_the_best_question(seed, n_classes, by_entropy):
    rng = np.random.default_rng(seed)
    n_bins, is_category = np.array([9, 4, 30]), np.array([False, True, False])
    cells = rng.integers([[0], [0], [1]], n_bins[:, None], (3, 60)).astype(np.uint8)
    y, weights = rng.integers(n_classes, size=60), rng.exponential(size=60) ** 3
    grower = Grower(Binned(cells, n_bins, is_category), y, n_classes, 3, by_entropy)
    nodes, shares, leaves = grower.grow(weights)

    def verify(node, rows, depth):
        own = y[rows], weights[rows], by_entropy
        assert_allclose(shares[node], np.bincount(*own[:2], n_classes) / weights[rows].sum())
        least = min(
            left_over(branches(cells[c, rows], high if is_category[c] else 1, high), *own)
            for c in range(3)
            for high in range(1, n_bins[c])
        )
        child, column, low, high = nodes[node]
        if not child:
            assert (leaves[rows] == node).all()
            assert depth == 3 or least == pytest.approx(impurity(*own), abs=1e-8)
            return
        branch = branches(cells[column, rows], low, high)
        assert left_over(branch, *own) == pytest.approx(least, abs=1e-8)
        for b in range(3):
            if (branch == b).any():
                verify(child + b, rows[branch == b], depth + 1)
            else:
                assert_allclose(shares[child + b], shares[node])

    verify(0, np.arange(60), 0)
    votes = np.zeros((60, n_classes))
    add_leaf_votes(nodes, np.zeros(1, np.int64), shares, cells, votes)
    assert_allclose(votes, shares[leaves])


def test_a_cut_lies_midway_between_the_bins_that_have_rows():
    binned = Binned(np.array([[1, 2, 9, 10]], np.uint8), np.array([11]), np.array([False]))
    nodes, _, _ = Grower(binned, np.array([0, 0, 1, 1]), 2, 1, True).grow(np.ones(4))
    assert nodes[0].tolist() == [1, 0, 1, 5]
