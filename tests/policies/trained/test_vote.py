import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from leastcost.errors import Notice
from leastcost.learners import Forest
from leastcost.policies import DecisionVote
from leastcost.policies.trained.vote import vote_shares

THRESHOLD_OF_A_FIFTH = np.array([[[0.0, 1], [4, 0]]])


def members(*chances):
    return np.array([[[1 - chance, chance]] for chance in chances])


def test_the_vote_can_differ_from_the_average():
    shares = vote_shares(members(0.05, 0.05, 0.9), THRESHOLD_OF_A_FIFTH)
    assert_allclose(shares, [[2 / 3, 1 / 3]])


@pytest.mark.parametrize(("chances", "action"), [((0.05, 0.9), 1), ((0.05, 0.25), 0)])
def test_a_tie_goes_to_the_lower_mean_risk(chances, action):
    assert vote_shares(members(*chances), THRESHOLD_OF_A_FIFTH).argmax() == action


@given(st.integers(0, 10**6))
def test_votes_are_counted_under_each_rows_own_costs(seed):
    rng = np.random.default_rng(seed)
    chances, costs = rng.dirichlet(np.ones(3), (5, 6)), rng.normal(size=(6, 3, 4))
    counts = np.zeros((6, 4))
    for member, row in np.ndindex(5, 6):
        counts[row, (chances[member, row] @ costs[row]).argmin()] += 1
    assert_allclose(vote_shares(chances, costs), counts / 5, atol=1e-8)


def test_a_forest_votes_and_pure_leaves_are_pointed_out(overlapping, binary):
    X, y, _ = overlapping(200)
    with pytest.warns(Notice, match="hardly move"):
        DecisionVote(binary(1, 9), Forest(5)).fit(X, y)
    assert (
        DecisionVote(binary(1, 9), Forest(5, min_samples_leaf=20)).fit(X, y).predict(X).mean()
        > 0.75
    )
