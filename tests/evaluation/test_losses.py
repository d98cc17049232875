import math

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve

from leastcost import Costs, InputError, Notice, decide
from leastcost import evaluation as ev

ONE_ROW = ["a"], {"a": [0.7], "b": [0.2], "c": [0.1]}


def test_probability_losses():
    assert ev.quadratic_loss(*ONE_ROW) == pytest.approx(0.14)
    assert ev.information_loss(*ONE_ROW) == pytest.approx(0.5146, abs=5e-5)
    assert ev.quadratic_loss(["a"], [[0.1, 0.2, 0.7]], labels=list("cba")) == pytest.approx(0.14)


def test_the_output_of_decide_serves_as_probabilities():
    decided = decide(pd.DataFrame(ONE_ROW[1]), Costs.unit_errors(["a", "b", "c"]))
    assert ev.quadratic_loss(["a"], decided) == pytest.approx(0.14)


def test_information_loss_is_infinite_at_zero_unless_floored():
    sure = ["a", "b"], {"a": [1.0, 1.0], "b": [0.0, 0.0]}
    assert ev.information_loss(*sure) == math.inf
    assert ev.information_loss(*sure, floor=0.25) == 1
    assert ev.information_loss(*sure, sample_weight=[1, 0]) == 0


def test_description_length_adds_the_model_to_its_errors():
    found = ev.description_length(10, ["a", "b"], {"a": [0.5, 0.75], "b": [0.5, 0.25]})
    assert (found.model, found.errors, found.total) == (10, 3, 13)


def test_wilson_intervals():
    found = ev.wilson_interval(750, 1000, level=0.8)
    assert (found.low, found.high) == pytest.approx((0.7321, 0.7671), abs=5e-5)
    found = ev.error_rate(list("ababababab"), list("ABABABABAB"))
    assert (found.estimate, found.low, found.high) == pytest.approx((0, 0, 0.2775), abs=5e-5)


def test_error_rate_with_weights():
    assert ev.error_rate([0, 1, 1], ["0", "0", "1"], sample_weight=[1, 2, 5]).estimate == 0.25


@pytest.mark.parametrize("strategy", ["quantile", "uniform"])
def test_reliability_equals_scikit_learns(rng, strategy):
    chances = rng.beta(1, 6, 500)
    y = rng.random(500) < chances
    found = ev.reliability_table(y, chances, strategy=strategy)
    expected = calibration_curve(y, chances, n_bins=10, strategy=strategy)
    np.testing.assert_allclose([found.observed, found.predicted], expected)
    first = ev.wilson_interval(round(found.observed[0] * found.rows[0]), found.rows[0])
    assert (found.low[0], found.high[0]) == pytest.approx((first.low, first.high))
    assert found.rows.sum() == 500


def test_numeric_errors():
    found = ev.numeric_errors([1, 2, 3, 6], [2, 2, 4, 5])
    assert (found.mean_squared, found.mean_absolute, found.relative_absolute) == (0.75, 0.75, 0.5)
    assert (found.relative_squared, found.correlation) == pytest.approx((0.2143, 0.9258), abs=5e-5)
    assert found.root_relative_squared == pytest.approx(math.sqrt(3 / 14))
    assert ev.numeric_errors([1, 2, 3, 6], [2, 2, 4, 5], reference=0).relative_absolute == 0.25


def test_a_constant_target_gives_nan_and_a_notice():
    with pytest.warns(Notice, match="does not vary"):
        found = ev.numeric_errors([0.1] * 3, [1, 2, 3])
    assert np.isnan([found.relative_squared, found.relative_absolute, found.correlation]).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ev.quadratic_loss([], {"a": [], "b": []}), "no rows"),
        (lambda: ev.quadratic_loss(["a", "b"], ONE_ROW[1]), "2 values for 1 rows"),
        (lambda: ev.quadratic_loss(["a"], [[0.5, 0.5]]), "labels="),
        (lambda: ev.quadratic_loss(["a"], [[0.5, 0.5]], labels=["a"]), "column for each"),
        (lambda: ev.information_loss(["a"], {"a": [0.5], "b": [0.7]}), "sum to"),
        (lambda: ev.reliability_table([0, 1], [0.5, 2]), "row 2"),
        (lambda: ev.error_rate(["a", "b"], [0, 1]), "same labels"),
        (lambda: ev.wilson_interval(11, 10), "from 0 to 10"),
        (lambda: ev.numeric_errors([], []), "no rows"),
        (lambda: ev.numeric_errors([1, 2], [1]), "1 values for 2 rows"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
