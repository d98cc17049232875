import numpy as np
import pandas as pd
import pytest

import leastcost as lc

TYPICAL = {"score": 0.0, "channel": "shop", "amount": 55.0, "noise": 0.0}


def rows(*changes):
    return pd.DataFrame([TYPICAL | change for change in changes])


def test_a_large_amount_is_a_reason_as_much_as_a_high_risk(model):
    X = rows({"amount": 900.5}, {"score": 1.25}, {"channel": "web"})
    result = model.decide(X, reasons=True)
    assert list(result["decision"]) == ["review"] * 3
    assert list(result["reason_1"]) == ["amount", "score", "channel"]
    assert list(result["reason_1_value"]) == ["900.5", "1.25", "web"]


def test_the_margin_and_an_effect_are_differences_of_expected_costs(model):
    result = model.decide(rows({"channel": "web"}, {}), reasons=1)
    margins = result["expected_cost_approve"] - result["expected_cost_review"]
    assert result["runner_up"][0] == "approve"
    assert result["margin"][0] == pytest.approx(margins[0])
    assert result["reason_1_effect"][0] == pytest.approx(margins[0] - margins[1])


def test_a_row_that_lost_its_slot_has_a_negative_margin(model):
    result = model.decide(rows({"channel": "web"}), limits={"review": 0}, reasons=True)
    assert result["runner_up"][0] == "review"
    assert result["margin"][0] < 0


def test_a_column_that_only_new_costs_read_can_be_a_reason(model):
    costs = lc.Costs(do={"approve": {"legit": 0, "fraud": "limit"}, "review": 4})
    X = rows({"limit": 10}, {"limit": 10}, {"limit": 5000})
    assert model.decide(X, costs=costs, reasons=True)["reason_1"][2] == "limit"


def test_a_formula_that_mixed_rows_would_break_does_not_stop_the_work(quick, payments):
    X, y = payments(200)
    X["limit"] = X["amount"] + 1
    costs = lc.Costs(do={"pass": {"legit": 0, "fraud": "9 + sqrt(limit - amount)"}, "check": 1})
    assert quick(costs).fit(X, y).decide(X, reasons=True)["margin"].min() >= 0


def test_the_first_reason_is_a_true_cause_among_many_columns(payments, costs):
    X, y = payments(5000)
    rng = np.random.default_rng(1)
    X = X.assign(**{f"noise_{number}": rng.normal(size=5000) for number in range(12)})
    model = lc.Decider(costs).fit(X[:4000], y[:4000])
    causes = {"score", "channel", "amount"}
    assert model.decide(X[4000:], reasons=True)["reason_1"].isin(causes).mean() >= 0.95
    assert set(list(model.summary_.importance)[:3]) == causes


def test_a_rare_flag_makes_the_shortlist(quick):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(4000, 12))).assign(flag=rng.random(4000) < 0.01)
    y = rng.logistic(0.3 * X.iloc[:, :12].sum(axis=1) + 7 * X["flag"] - 2) > 0
    assert (quick().fit(X, y).decide(X[X["flag"]], reasons=1)["reason_1"] == "flag").all()


def test_importance_is_what_shuffling_a_column_costs(model, payments):
    X, y = payments(50_000, seed=1)
    shuffled = X.assign(score=X["score"].to_numpy()[::-1])
    extra = model.score(X, y) - model.score(shuffled, y)
    assert model.summary_.importance["score"] == pytest.approx(extra, rel=0.3)
