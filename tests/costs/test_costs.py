import numpy as np
import pandas as pd
import pytest

from leastcost.costs import Costs
from leastcost.errors import InputError
from leastcost.tables.table import Table


def cheapest(costs, probabilities, data=None):
    expected = np.array([probabilities[o] for o in costs.outcomes]) @ costs.array(data)
    return [costs.actions[action] for action in expected.argmin(axis=1)]


@pytest.mark.parametrize(
    "costs",
    [
        Costs.matrix([[0, 1], [10, 0]], labels=[0, 1], rows="outcome"),
        Costs.matrix([[0, 10], [1, 0]], labels=[0, 1], rows="action"),
        Costs.matrix([[0, 10], [1, 0]], labels=[1, 0], rows="outcome"),
        Costs.binary(positive=1, negative=0, fp=1, fn=10),
        Costs(do={1: {1: 0, 0: 1}, 0: {0: 0, 1: 10}}),
    ],
)
def test_every_way_of_writing_lopsided_costs_switches_at_one_in_eleven(costs):
    assert cheapest(costs, {0: 0.92, 1: 0.08}) == [0]
    assert cheapest(costs, {0: 0.90, 1: 0.10}) == [1]


def test_the_orientation_has_no_default():
    with pytest.raises(TypeError):
        Costs.matrix([[0, 1], [5, 0]], labels=["a", "b"])
    with pytest.raises(InputError, match="frame"):
        Costs.matrix(pd.DataFrame([[0, 1], [5, 0]]), labels=[1, 0], rows="outcome")


def test_costs_that_depend_on_the_row():
    costs = Costs(do={"pass": {"ok": 0, "fraud": "amount"}, "check": 5})
    data = pd.DataFrame({"amount": [1000, 100]})
    assert cheapest(costs, {"ok": 0.98, "fraud": 0.02}, data) == ["check", "pass"]


@pytest.mark.parametrize(
    "cell", [None, "", np.nan, np.inf, "nan", "-inf", "1/0", [1], 10**400], ids=lambda c: str(c)[:9]
)
def test_an_unusable_cost_names_its_cell(cell):
    with pytest.raises(InputError, match="'do pass' 'if fraud'"):
        Costs(do={"pass": {"ok": 0, "fraud": cell}})


@pytest.mark.parametrize("last", [0, np.nan])
def test_an_undefined_formula_names_its_cell_and_the_callers_row(last):
    costs = Costs(do={"pass": {"ok": 0, "fraud": "min(1 / x, 5)"}})
    part = Table(pd.DataFrame({"x": [1, 2, 3, last]})).take(np.array([0, 3]))
    with pytest.raises(InputError, match=r"'do pass' 'if fraud'.*first in row 4"):
        costs.array(part)


def test_a_cost_may_be_undefined_under_an_outcome_that_did_not_happen():
    costs = Costs(do={"lend": {"good": -1, "bad": "loss"}, "refuse": 0})
    data, outcomes = pd.DataFrame({"loss": [None, 40]}), np.array([0, 1])
    assert costs.incurred(outcomes, data).tolist() == [[-1, 0], [40, 0]]
    np.testing.assert_array_equal(costs.array(data, outcomes)[:, 1, 0], [np.nan, 40])
    for method in (
        lambda codes: costs.incurred(codes, data),
        lambda codes: costs.array(data, codes),
    ):
        with pytest.raises(InputError, match="first in row 1"):
            method(outcomes[::-1])


def test_labels_match_however_they_are_typed():
    costs = Costs(do={"a": {"0": 0, "1": 1}})
    for labels in ([1, 0], [1.0, 0.0], ["1", "0"], [True, False]):
        assert costs.outcome_codes(labels).tolist() == [1, 0]
    with pytest.raises(InputError, match="data has the outcomes '1', '2'; the costs have '0', '1'"):
        costs.outcome_codes([1, 2])


def test_the_normal_form_keeps_each_difference_between_actions():
    costs = Costs(do={"a": {"x": -3, "y": "n + 1"}, "b": {"x": 2, "y": 4}})
    data = pd.DataFrame({"n": [1, 9]})
    assert costs.normal_form().array(data).tolist() == [[[0, 5], [0, 2]], [[0, 5], [6, 0]]]
