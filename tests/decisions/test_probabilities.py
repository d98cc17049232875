import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leastcost as lc

LOPSIDED = lc.Costs.matrix([[0, 1], [10, 0]], labels=["ok", "fraud"], rows="outcome")
CHECKING = lc.Costs(do={"pass": {"ok": 0, "fraud": "amount"}, "check": 5})


def chances(fraud, **options):
    return pd.DataFrame({"fraud": fraud, "ok": 1 - np.array(fraud)}, **options)


def decided(*arguments, **options):
    return list(lc.decide(*arguments, **options)["decision"])


def test_the_decision_switches_at_the_break_even_probability():
    assert decided(chances([0.08, 0.10]), LOPSIDED) == ["ok", "fraud"]


@pytest.mark.parametrize(("good", "bad"), [("a", "z"), ("z", "a"), (1, 0)])
def test_no_outcome_is_positive_by_its_sort_order(good, bad):
    costs = lc.Costs.binary(positive=bad, negative=good, fp=1, fn=10)
    assert decided({bad: [0.08, 0.1], good: [0.92, 0.9]}, costs) == [good, bad]


def test_ordered_classes_give_the_middle_one():
    distances = np.abs(np.subtract.outer(range(3), range(3)))
    costs = lc.Costs.matrix(distances, labels=["low", "mid", "high"], rows="outcome")
    result = lc.decide({"high": [0.35], "low": [0.4], "mid": [0.25]}, costs)
    assert result.row(0)[:2] == ("mid", pytest.approx(0.75))


def test_an_action_need_not_be_an_outcome():
    do = {"pass": {"ok": 0, "fraud": 10}, "review": 1, "block": {"ok": 10, "fraud": 0}}
    assert decided(chances([0.05, 0.5, 0.95]), lc.Costs(do=do)) == ["pass", "review", "block"]


def test_costs_by_row_and_the_callers_index():
    data = pd.DataFrame({"amount": [1000, 100]}, index=[7, 3])
    result = lc.decide(chances([0.02, 0.02], index=data.index), CHECKING, data=data)
    assert result.to_dict("list") == {
        "decision": ["check", "pass"],
        "expected_cost": [5, 2],
        "p_ok": [0.98, 0.98],
        "p_fraud": [0.02, 0.02],
        "expected_cost_pass": [20, 2],
        "expected_cost_check": [5, 5],
    }
    assert list(result.index) == [7, 3]


def test_polars_gives_polars_and_no_rows_give_no_rows():
    result = lc.decide(pl.from_pandas(chances([0.5])).head(0), LOPSIDED, limits={"fraud": 1})
    assert isinstance(result, pl.DataFrame)
    assert result.height == 0


@given(st.integers(1, 999), st.integers(1, 999), st.integers(-99, 99), st.booleans())
def test_a_tie_goes_to_the_action_listed_first_whatever_the_rounding(fp, fn, offset, flag_first):
    do = {
        "pass": {"ok": offset / 10, "fraud": (fn + offset) / 10},
        "flag": {"ok": (fp + offset) / 10, "fraud": offset / 10},
    }
    costs = lc.Costs(do=dict(reversed(do.items())) if flag_first else do)
    assert decided(chances([fp / (fp + fn)]), costs) == [costs.actions[0]]


def test_a_prohibitive_cost_does_not_blur_the_others():
    do = {"a": {"ok": 1.001, "fraud": 1.001}, "b": 1, "never": 1e18}
    assert decided(chances([0.5]), lc.Costs(do=do)) == ["b"]


@pytest.mark.parametrize(
    ("probabilities", "message"),
    [
        (np.array([[0.9, 0.1]]), "no column names"),
        (pd.Series([0.1]), "no column names"),
        (pd.DataFrame([[0.9, 0.1]]), "'0', '1'; the outcomes are 'ok', 'fraud'"),
        ({"fraud": [0.1]}, "one column for each outcome"),
        ({"ok": [0.9, 0.5], "fraud": [0.1, 0.4]}, "row 2 .* sum to 0.9"),
        ({"ok": [90.0], "fraud": [10.0]}, "sum to 100"),
        ({"ok": [1.2], "fraud": [-0.2]}, "from 0 to 1"),
        ({"ok": [np.nan], "fraud": [0.2]}, "'ok' is missing"),
    ],
)
def test_unusable_probabilities_are_refused(probabilities, message):
    with pytest.raises(lc.InputError, match=message):
        lc.decide(probabilities, LOPSIDED)


def test_numbered_columns_do_not_pass_for_no_and_yes():
    costs = lc.Costs.binary(positive="yes", negative="no", fp=1, fn=5)
    with pytest.raises(lc.InputError, match="only numbered"):
        lc.decide(pd.DataFrame([[0.9, 0.1]]), costs)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"amount": [1, 2]}, index=[1, 0]), "different indexes"),
        (pd.DataFrame({"amount": [1]}), "2 rows and 1 rows"),
        (None, "Give data="),
    ],
)
def test_data_must_hold_the_same_rows(data, message):
    with pytest.raises(lc.InputError, match=message):
        lc.decide(chances([0.1, 0.2]), CHECKING, data=data)


def test_a_bare_matrix_is_not_costs():
    with pytest.raises(lc.InputError, match=r"Costs\.matrix"):
        lc.decide(chances([0.1]), [[0, 1], [10, 0]])
