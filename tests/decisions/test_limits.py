import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linear_sum_assignment, linprog

import leastcost as lc
from leastcost.decisions import assignment
from leastcost.decisions.assignment import cheapest_assignment
from leastcost.decisions.limits import allocate

REVIEWING = lc.Costs(do={"approve": {"ok": 0, "fraud": "amount"}, "review": 1})


def least_total(expected, capacity):
    """By giving every slot a column of its own."""
    slots = expected[:, np.repeat(np.arange(len(capacity)), capacity)]
    return slots[linear_sum_assignment(slots)].sum()


def total(expected, chosen):
    return expected[np.arange(len(chosen)), chosen].sum()


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows, n_actions = draw(st.integers(1, 60)), draw(st.integers(2, 5))
    expected = rng.normal(size=(n_rows, n_actions)) + rng.normal(size=n_actions)
    if draw(st.booleans()):
        expected = expected.round()
    groups = rng.integers(draw(st.integers(1, 3)), size=n_rows)
    capacity = [rng.multinomial(n, rng.dirichlet(np.ones(n_actions))) for n in np.bincount(groups)]
    return expected, capacity + rng.integers(draw(st.integers(1, 4)), size=n_actions), groups


@pytest.mark.parametrize("large_group", [0, 20, 4096])
@given(problems())
def test_the_assignment_is_optimal_and_a_slot_is_worth_solving_again(large_group, problem):
    expected, capacity, groups = problem
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assignment, "_LARGE_GROUP", large_group)
        chosen, worth = cheapest_assignment(expected, capacity, groups)
    for group, room in enumerate(capacity):
        own, taken = expected[groups == group], chosen[groups == group]
        assert (np.bincount(taken, minlength=len(room)) <= room).all()
        assert total(own, taken) == pytest.approx(least_total(own, room))
        again = [least_total(own, room + more) for more in np.eye(len(room), dtype=int)]
        assert worth[group] == pytest.approx(total(own, taken) - np.array(again), abs=1e-9)


def test_close_substitutes_match_a_linear_program():
    rng = np.random.default_rng(0)
    n, capacity = 5_000, np.array([5_000, 300, 200, 50])
    expected = np.c_[rng.lognormal(size=n), rng.normal(0, 1e-3, (n, 3))]
    chosen, _ = cheapest_assignment(expected, capacity[None])
    once, room = sparse.kron(sparse.eye(n), np.ones(4)), sparse.kron(np.ones(n), sparse.eye(4))
    best = linprog(expected.ravel(), room, capacity, once, np.ones(n), method="highs-ipm")
    assert total(expected, chosen) == pytest.approx(best.fun, rel=1e-9)


@pytest.mark.parametrize("n_rows", [10, 10_000])
def test_earlier_rows_win_a_tie_for_a_slot(n_rows):
    chosen, _ = cheapest_assignment(np.tile([2.0, 1.0], (n_rows, 1)), np.array([[n_rows, 3]]))
    assert list(np.flatnonzero(chosen)) == [0, 1, 2]


def review(fraud, amount, limits, per=None, **columns):
    data = pd.DataFrame({"amount": amount, **columns}, index=range(len(fraud)))
    probabilities = pd.DataFrame({"fraud": fraud, "ok": 1 - np.array(fraud)})
    return lc.decide(probabilities, REVIEWING, data=data, limits=limits, per=per)


def test_slots_go_where_review_gains_most_not_to_the_riskiest():
    result = review([0.9, 0.1, 0.5], [10, 1000, 40], {"review": 1})
    assert list(result["decision"]) == ["approve", "review", "approve"]
    assert list(result["slot_worth_review"]) == [19] * 3


def test_a_slot_that_would_lose_money_stays_empty():
    result = review([0.9, 0.01], [10, 10], {"review": 2})
    assert list(result["decision"]) == ["review", "approve"]
    assert not result["slot_worth_review"].any()


@pytest.mark.parametrize(("share", "rows"), [("29%", 29), ("0.9 %", 0), ("100%", 100), (7.0, 7)])
def test_a_share_is_rounded_down_exactly(share, rows):
    assert (review([0.5] * 100, 10, {"review": share})["decision"] == "review").sum() == rows


@pytest.mark.parametrize("per", ["day", ["day", "shop"], [5, 6, 5, 6]])
def test_limits_are_counted_in_each_group(per):
    days = ["Mon", "Tue", "mon ", "Tue"]
    result = review([0.5] * 4, [10, 20, 30, 8], {"review": 1}, per, day=days, shop=1)
    assert list(result["decision"]) == ["approve", "review", "review", "approve"]
    assert list(result["slot_worth_review"]) == [4, 3, 4, 3]


@pytest.mark.parametrize(
    ("limits", "per", "message"),
    [
        ({"review": 0, "approve": 1}, None, "leave 1 slots for the 2 rows"),
        ({"review": "50%", "approve": "50%"}, "day", "rows of 'a'"),
        ({"review": 0.05}, None, "written '5%'"),
        ({"review": -1}, None, "whole number"),
        ({"review": True}, None, "whole number"),
        ({"review": "101%"}, None, "at most 100%"),
        ({"call": 1}, None, "no action"),
        (200, None, "by action"),
        (None, "day", "there are none"),
        ({"review": 1}, "week", "no column 'week'"),
        ({"review": 1}, "gappy", "missing"),
    ],
)
def test_unusable_limits_are_refused(limits, per, message):
    with pytest.raises(lc.InputError, match=message):
        review([0.5, 0.5], 10, limits, per, day=["a", "b"], gappy=["a", None])


@pytest.mark.parametrize(("limit", "cases"), [("10%", 550), (300, 300)])
def test_with_weights_limits_count_the_cases_that_rows_stand_for(limit, cases):
    weights, gains = np.tile([1.0, 10], 500), np.random.default_rng(0).random(1000)
    gains[weights == 1] += 0.5
    chosen, plan = allocate(
        np.c_[gains, gains * 0], ["pass", "check"], {"check": limit}, None, weights
    )
    assert weights[chosen == 1].sum() == pytest.approx(cases, abs=5)
    assert gains[chosen == 1].min() > gains[chosen == 0].max()
    assert plan.used.tolist() == [[5500 - cases, cases]]
    assert list(plan.unconstrained) == [True, False]
