import numpy as np
import pytest

import leastcost as lc
from leastcost.decisions.base_rates import rates_of, reweighted

COSTS = lc.Costs.binary(positive="bad", negative="good", fp=1, fn=5)
EVEN = {"bad": 0.5}


def shifted(bad, base_rates):
    probabilities = {"bad": bad, "good": 1 - np.array(bad)}
    return lc.decide(probabilities, COSTS, base_rates=base_rates, trained_rates=EVEN)["p_bad"]


def test_worked_numbers():
    assert list(shifted([0.5, 0.9], {"bad": "1%"})) == pytest.approx([0.01, 0.0833], abs=5e-5)
    assert list(shifted([0.8, 0, 1], {"good": 0.9})) == pytest.approx([0.3077, 0, 1], abs=5e-5)


def test_outcomes_that_are_not_named_keep_their_proportions():
    rates = rates_of({"c": 0.1}, ["a", "b", "c"], np.array([0.4, 0.2, 0.4]))
    assert rates == pytest.approx([0.6, 0.3, 0.1])


def test_rates_are_estimated_from_an_unlabelled_batch():
    rng = np.random.default_rng(0)
    is_bad = rng.random(20_000) < 0.05
    signal = rng.normal(np.where(is_bad, 1, -1))
    with pytest.warns(lc.Notice, match=r"estimated from 20,000 rows: good 9.*%\.$"):
        corrected = shifted(1 / (1 + np.exp(-2 * signal)), "estimate")
    assert corrected.mean() == pytest.approx(is_bad.mean(), abs=0.005)


def test_an_estimate_from_a_few_rows_is_called_rough_and_rules_nothing_out():
    with pytest.warns(lc.Notice, match="rough"):
        assert shifted([0.3, 0.4], "estimate").min() > 0.05


def test_reweighting_gives_the_rates():
    weights = reweighted(np.array([0, 0, 1]), np.array([1.0, 3, 4]), np.array([0.9, 0.1]))
    assert weights / weights.sum() == pytest.approx([0.225, 0.675, 0.1])


@pytest.mark.parametrize(
    ("rates", "message"),
    [
        ({"bad": 1}, "certain"),
        ({"bad": 5}, "Give a share"),
        ({"bad": float("nan")}, "Give a share"),
        ({"bad": "few"}, "Give a share"),
        ({"bad": 0.1, "good": 0.5}, "sum to 0.6"),
        ({"awful": 0.1}, "no outcome"),
        ({"bad": 0.1, "BAD": 0.1}, "twice"),
        (0.01, "by outcome"),
        (None, "both or neither"),
    ],
)
def test_unusable_rates_are_refused(rates, message):
    with pytest.raises(lc.InputError, match=message):
        shifted([0.5], rates)
