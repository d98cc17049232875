import numpy as np
import pandas as pd
import pytest

import leastcost as lc
from leastcost.policies.preparing.columns import is_identifier
from leastcost.tables.column import column_of

RNG = np.random.default_rng(0)
COUNTER = np.arange(1000)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", COUNTER),
        ("a", np.arange(1, 15)),
        ("a", RNG.permutation(COUNTER)[:400] + 10**9),
        ("a", np.r_[COUNTER[:500], COUNTER[:500] + 10**6]),
        ("a", [f"{row:05}" for row in COUNTER]),
        ("a", [f"C-{row % 950}" for row in COUNTER]),
        ("a", [f"C-{row}" for row in range(12)]),
        ("customerID", RNG.integers(10**8, size=1000)),
        ("Unnamed: 0", COUNTER[::50]),
    ],
)
def test_identifiers(name, values):
    assert is_identifier(column_of(values, name))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", np.sort(RNG.lognormal(5, 1, 1000).round(2))),
        ("paid", np.unique(RNG.integers(10**5, size=1000))),
        ("a", COUNTER * 10),
        ("a", COUNTER / 2),
        ("a", RNG.integers(1000, size=1000)),
        ("age", [23, 31, 25, 40, 38, 29, 27, 35, 33, 44, 21, 36]),
        ("a", [1, 2, 3, 4, 5]),
        ("a", list("abc")),
        ("shop_id", COUNTER % 40),
        ("a", COUNTER.astype("datetime64[D]")),
    ],
)
def test_not_identifiers(name, values):
    assert not is_identifier(column_of(values, name))


def test_a_row_number_in_a_sorted_file_is_left_out_and_carried_to_the_output(quick, payments):
    X, y = payments(300)
    order = np.argsort(y.to_numpy())
    X, y = X.iloc[order].assign(line=range(300)), y.iloc[order]
    with pytest.warns(lc.Notice, match="Left out 'line'"):
        model = quick().fit(X, y)
    assert model.summary_.left_out == {"line": "an identifier"}
    assert model.decide(X).iloc[:, 0].equals(X["line"])
    assert model.decide(X.drop(columns="line")).columns[0] == "decision"
    with pytest.warns(lc.Notice, match="almost from 'line' alone"):
        assert quick(keep=["line"]).fit(X, y).summary_.suspects == ["line"]


def test_a_target_left_in_the_table_is_no_feature(quick, payments):
    X, y = payments(100)
    table = X.assign(outcome=y)
    assert quick().fit(table, table["outcome"]).summary_.left_out == {"outcome": "the target"}


def test_an_array_has_its_identifier_left_out_and_its_columns_named_by_position(quick, payments):
    X, y = payments(100)
    array = np.c_[np.arange(100), X[["score", "amount", "noise"]]]
    costs = lc.Costs(do={"pass": {"legit": 0, "fraud": "x2"}, "check": 5})
    model = quick(costs, ignore=[3]).fit(array, y)
    assert model.schema_.names == ["x1", "x2"]
    assert model.decide(array, reasons=True).columns[:2] == ["x0", "decision"]
    with pytest.raises(lc.InputError, match="X has 2 features"):
        model.predict(array[:, 1:3])


def test_an_ignored_column_is_needed_only_by_a_formula(quick, payments, costs):
    X, y = payments(100)
    model = quick(costs, ignore=["amount", "no*"]).fit(X.assign(notes=[[1]] * 100), y)
    assert model.schema_.names == ["score", "channel"]
    assert len(model.predict(X.drop(columns="noise"))) == 100
    with pytest.raises(lc.InputError, match="no column 'amount', which the costs use"):
        model.predict(X.drop(columns="amount"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ignore": ["nois"]}, "Did you mean 'noise'"),
        ({"ignore": "*"}, "No column is left"),
        ({"ignore": "noise", "keep": "noise"}, "both kept and ignored"),
        ({"realised": "amount", "known": "amount"}, "both realised"),
    ],
)
def test_unusable_settings_are_refused(quick, payments, settings, message):
    with pytest.raises(lc.InputError, match=message):
        quick(**settings).fit(*payments(50))


def test_the_training_table_is_recognised_in_any_order_and_format(model, payments, tmp_path):
    X, y = payments(3000)
    X.assign(y=y).sample(frac=1, random_state=0).to_csv(tmp_path / "rows.csv", float_format="%.15g")
    saved = lc.read_table(tmp_path / "rows.csv")
    assert model.training_share(saved, saved["y"]) == 1
    assert model.training_share(X.astype({"score": "float32"}), y) == 1
    new, outcomes = payments(3000, seed=1)
    assert model.training_share(new, outcomes) == 0
    mixed = model.training_share(pd.concat([X, new]), pd.concat([y, outcomes]))
    assert mixed == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("n_columns", [3, 11, 14])
def test_fresh_rows_that_repeat_by_chance_are_not_training_rows(quick, n_columns):
    rows = np.random.default_rng(0).integers(2, size=(4000, n_columns + 1))
    model = quick().fit(rows[:2000, 1:], rows[:2000, 0])
    assert model.training_share(rows[2000:, 1:], rows[2000:, 0]) == 0
    assert model.training_share(rows[:2000, 1:], rows[:2000, 0]) == 1
