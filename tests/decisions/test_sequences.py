from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leastcost as lc
from leastcost.decisions import Sequences, learn_transitions
from leastcost.decisions.decoding import cheapest_path, state_probabilities, viterbi_path

COSTS = lc.Costs.binary(positive=1, negative=0, fp=1, fn=3)
STEPS = {0: {0: 0.7, 1: 0.3}, 1: {0: 0.4, 1: 0.6}}
WORKED = np.array([[0.5, 0.1], [0.4, 0.3], [0.1, 0.6]])


def decode(likelihoods, data=None, limits=None, **settings):
    """Through a classifier's probabilities at uneven rates, which must be divided out."""
    posteriors = likelihoods * [0.8, 0.2]
    probabilities = pd.DataFrame(posteriors / posteriors.sum(axis=1, keepdims=True))
    sequences = Sequences(**{"transitions": STEPS, "initial": {0: 0.6}, **settings})
    return lc.decide(
        probabilities, COSTS, data, limits, trained_rates={1: 0.2}, sequences=sequences
    )


def enumerated(likelihoods, initial, transitions):
    paths = np.array(list(product(range(len(initial)), repeat=len(likelihoods))))
    chances = initial[paths[:, 0]] * transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    chances *= likelihoods[np.arange(len(likelihoods)), paths].prod(axis=1)
    marginals = [np.bincount(states, chances) / chances.sum() for states in paths.T]
    return np.array(marginals), paths[chances.argmax()]


def test_worked_numbers():
    result = decode(WORKED)
    assert list(result["state"]) == [0, 0, 1]
    assert list(result["p_1"]) == pytest.approx([0.1235, 0.3771, 0.7879], abs=5e-5)
    assert list(result["decision"]) == [0, 1, 1]


@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 5), st.booleans())
def test_decoding_matches_enumeration(seed, n_states, length, some_impossible):
    rng = np.random.default_rng(seed)
    likelihoods, starts = rng.random((length + 2, n_states)), np.array([0, 2, length + 2])
    transitions = rng.random((n_states, n_states))
    transitions = np.triu(transitions) if some_impossible else transitions
    chain = rng.dirichlet(np.ones(n_states)), transitions / transitions.sum(axis=1, keepdims=True)
    own = likelihoods[2:]
    marginals, path = enumerated(own, *chain)
    assert state_probabilities(likelihoods, starts, *chain)[2:] == pytest.approx(marginals)
    assert list(viterbi_path(likelihoods, starts, *chain)[2:]) == list(path)
    so_far = [enumerated(own[: row + 1], *chain) for row in range(length)]
    filtered = np.array([marginals[-1] for marginals, _ in so_far])
    assert state_probabilities(likelihoods, starts, *chain, True)[2:] == pytest.approx(filtered)
    assert list(viterbi_path(likelihoods, starts, *chain, True)[2:]) == [p[-1] for _, p in so_far]


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_switching_matches_enumeration(seed, length):
    rng = np.random.default_rng(seed)
    expected, switching = rng.normal(size=(length, 3)), rng.random((3, 3)) * (1 - np.eye(3))
    switching[2, 0] = np.inf

    def cost(path):
        return expected[range(length), path].sum() + sum(switching[step] for step in pairwise(path))

    found = cheapest_path(expected, np.array([0, length]), switching)
    assert cost(found) == pytest.approx(min(map(cost, product(range(3), repeat=length))))


def test_looking_only_at_the_past_ignores_later_rows_and_still_switches():
    likelihoods = np.repeat([[0.9, 0.1], [0.2, 0.8]], 30, axis=0)
    whole = decode(likelihoods, switching=5, past_only=True)
    for length in (1, 31, 35):
        pd.testing.assert_frame_equal(
            decode(likelihoods[:length], switching=5, past_only=True), whole[:length]
        )
    assert list(whole["decision"].iloc[[30, -1]]) == [0, 1]
    assert whole["switching_cost"].sum() == 5


def test_a_state_too_unlikely_for_a_float_can_still_win():
    likelihoods = np.repeat([[1e-9, 1], [1, 1e-9]], [50, 60], axis=0)
    result = decode(likelihoods, transitions={0: {0: 0.9, 1: 0.1}, 1: {1: 1}})
    assert result["p_0"].min() == pytest.approx(1)


def test_rows_are_put_in_order_and_given_back_in_the_callers():
    data = pd.DataFrame({"machine": list("aaabbb"), "hour": [1, 2, 10] * 2})
    shuffled = [4, 2, 0, 5, 1, 3]
    likelihoods, data = np.r_[WORKED, WORKED][shuffled], data.iloc[shuffled].reset_index()
    result = decode(likelihoods, data, by="machine", order="hour")
    assert list(result["p_1"]) == pytest.approx(np.tile(decode(WORKED)["p_1"], 2)[shuffled])


def test_transitions_are_counted_within_sequences():
    learned = learn_transitions([0, 0, 1] * 1000, by=np.arange(3000) // 3)
    assert learned.matrix[0] == pytest.approx([0.5, 0.5], abs=1e-3)
    assert learned.matrix[1] == pytest.approx([2 / 3, 1 / 3])  # Nothing ever followed a 1.
    assert learned.initial == pytest.approx([1, 0], abs=0.01)


@pytest.mark.parametrize(
    "text",
    ["chance,to 1,to 0\nfrom 0,0.3,0.7\nfrom 1,0.6,0.4", ",from 0,from 1\nto 0,.7,.4\nto 1,.3,.6"],
)
def test_a_file_of_steps_reads_either_way_round(tmp_path, text):
    (tmp_path / "steps.csv").write_text(text)
    pd.testing.assert_frame_equal(
        decode(WORKED, transitions=tmp_path / "steps.csv"), decode(WORKED)
    )


def test_a_file_can_forbid_a_switch(tmp_path):
    (tmp_path / "switch.csv").write_text("cost,to 0,to 1\nfrom 0,0,never\nfrom 1,0,0")
    assert list(decode(WORKED, switching=tmp_path / "switch.csv")["decision"]) == [1, 1, 1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"transitions": None}, "no transition probabilities"),
        ({"transitions": [[0.7, 0.3], [0.4, 0.6]]}, "which way a step goes"),
        ({"transitions": {0: {0: 0.7, 1: 0.4}, 1: {0: 0.3, 1: 0.6}}}, "from '0' sum to 1.1"),
        ({"transitions": {0: {0: 1}, 1: {1: 1}}}, "Row 2 is impossible"),
        ({"transitions": {0: {2: 1}}}, "no outcome"),
        ({"switching": -1}, "0 or more"),
        ({"switching": {0: {0: 1}}}, "keeping an action"),
        ({"switching": 1, "limits": {1: 1}}, "cannot be combined"),
        ({"order": [3, 3]}, "Row 2 has the same time"),
        ({"by": "machine"}, "no table"),
    ],
)
def test_unusable_sequences_are_refused(settings, message):
    with pytest.raises(lc.InputError, match=message):
        decode(np.eye(2), **settings)
