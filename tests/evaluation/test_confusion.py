import numpy as np
import pandas as pd
import pytest

from leastcost import Costs, InputError
from leastcost.evaluation import average_cost, confusion_table, random_costs, savings


def test_the_appendicitis_table(appendicitis):
    table = confusion_table(*appendicitis)
    assert table.counts.tolist() == [[36, 16], [8, 40]]
    assert table.money.tolist() == [[0, 16], [800, 40]]
    assert (table.mean, table.avoidable) == pytest.approx((8.56, 8.08))
    assert table.normalised == pytest.approx(0.1682, abs=5e-5)


def test_weights_count_as_cases():
    costs = Costs.matrix([[0, 1], [1000, 0]], labels=["a", "b"], rows="outcome")
    table = confusion_table(list("aabb"), list("abab"), costs, sample_weight=[565, 20, 54, 204])
    assert table.total == 54_020


def test_per_row_costs_and_an_action_that_is_no_outcome():
    costs = Costs(do={"pass": {"ok": 0, "fraud": "amount"}, "review": 4})
    table = confusion_table(
        ["fraud", "fraud", "ok", "fraud"],
        ["pass", "pass", "review", "review"],
        costs,
        data={"amount": [1, 10, 100, 1000]},
    )
    assert table.money.tolist() == [[0, 4], [11, 4]]
    assert (table.best, table.worst) == (9, 1018)


def test_a_loss_is_stated_in_money_with_the_baseline_named():
    costs = Costs.binary(positive="flag", negative="pass", fp=2, fn=60)
    found = savings(["flag"] + ["pass"] * 9, ["pass"] * 10, costs)
    assert found.baseline == "always choosing 'flag'"
    assert (found.cost, found.baseline_cost, found.total) == pytest.approx((6, 1.8, -42))
    assert found.verdict == "cannot tell"


def test_better_decisions_save_more_when_the_baseline_is_a_profit():
    costs = Costs(do={"lend": {"good": -10, "bad": 20}, "refuse": 0})
    y = np.repeat(["good", "bad"], [900, 100])
    fair, best = (
        savings(y, np.where(np.arange(1000) < n, "lend", "refuse"), costs) for n in (950, 900)
    )
    assert fair.baseline_cost == -7
    assert 0 < fair.share < best.share
    assert 0 < fair.saving.low < fair.saving.estimate < best.saving.estimate


def test_the_baseline_may_be_a_column_of_decisions(appendicitis):
    y, actions, costs = appendicitis
    found = savings(y, y, costs, baseline=pd.Series(actions, name="doctor"))
    assert found.saving.estimate == pytest.approx(8.08)
    assert found.sentence == "This rule is cheaper than the decisions in 'doctor'."


@pytest.mark.parametrize(("model", "ratio"), [("uniform", 1), ("rare", 9), ("common", 1 / 9)])
def test_random_cost_models(model, ratio):
    drawn = random_costs({"usual": 0.9, "odd": 0.1}, 300, model=model, scale=10, diagonal=2)
    values = np.concatenate([costs.array() for costs in drawn])
    bounds = np.array([[2, 10 / ratio], [10 * ratio, 2]])
    assert values.mean(axis=0) == pytest.approx(bounds / 2, rel=0.12)
    assert (values <= bounds).all()


def test_fixed_decisions_average_to_their_cost_under_the_mean_matrix(appendicitis):
    y, actions, _ = appendicitis
    drawn = random_costs(y, 20)
    mean = np.mean([costs.array()[0] for costs in drawn], axis=0)
    at_mean = Costs.matrix(mean, labels=drawn[0].outcomes, rows="outcome")
    found = average_cost(y, actions, drawn)
    assert found.mean == pytest.approx(confusion_table(y, actions, at_mean).mean)


def test_decisions_are_made_afresh_for_each_matrix():
    drawn = [Costs.binary(positive=1, negative=0, fp=fp, fn=fn) for fp, fn in ((2, 50), (50, 4))]
    found = average_cost([0, 1], lambda costs: int(costs.cells[1][0] == 50), drawn)
    assert (found.each.tolist(), found.mean, found.spread) == ([1, 2], 1.5, 0.5)


def test_bad_input():
    with pytest.raises(InputError, match="two outcomes"):
        random_costs(["a", "a"], 1)
    with pytest.raises(InputError, match="no cost matrices"):
        average_cost([0], [0], [])
