import warnings

import numpy as np
import pytest

import leastcost as lc


def has_moved(model, X, **options):
    with warnings.catch_warnings(record=True, action="always") as notices:
        model.decisions(X, **options)
    return any("moved far" in str(notice.message) for notice in notices)


@pytest.mark.parametrize("n_trained", [60, 3000])
def test_unshifted_batches_raise_no_alarm(quick, payments, costs, n_trained):
    model, X = quick(costs).fit(*payments(n_trained)), payments(20_000, seed=1)[0]
    sizes = [3, 10, 30, 100, 1000, 20_000] * 20
    batches = (X.sample(size, random_state=seed) for seed, size in enumerate(sizes))
    assert sum(has_moved(model, batch) for batch in batches) <= 1


@pytest.mark.parametrize(("n_rows", "factor"), [(10, 100), (10, 0.01), (50, 12), (70, 2.2)])
def test_another_unit_is_noticed(model, payments, n_rows, factor):
    X, _ = payments(n_rows, seed=1)
    with pytest.warns(lc.Notice, match="moved far from the training data: 'amount' is"):
        model.decide(X.assign(amount=X["amount"] * factor))


def test_another_unit_is_noticed_in_an_ignored_cost_column_of_mostly_zeros(quick, payments, costs):
    X, y = payments(2000)
    X["amount"] *= X.index % 20 == 0
    model = quick(costs, ignore="amount").fit(X[:1000], y[:1000])
    assert not has_moved(model, X[1000:])
    assert has_moved(model, X[1000:].assign(amount=X["amount"] * 100))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"channel": "phone"}, "'channel' is 'phone' in 100% of rows, against 9"),
        ({"score": np.nan}, "'score' is missing in 100% of rows, against 0%"),
    ],
)
def test_the_notice_says_what_moved(model, payments, change, message):
    with pytest.warns(lc.Notice, match=message):
        model.decide(payments(100, seed=1)[0].assign(**change))


def test_what_is_expected_to_differ_is_not_drift(quick, payments):
    X, y = payments(4000)
    X = X.assign(day=np.arange(4000).astype("datetime64[D]"), tenth=(X.index % 3 + 1) / 10)
    kept = ((y == "fraud") | (X.index % 10 == 0)) & (X.index < 3000)
    model, new = quick().fit(X[kept], y[kept]), X[3000:].astype({"tenth": "float32"})
    assert has_moved(model, new)
    assert not has_moved(model, new, base_rates={"fraud": (y == "fraud").mean()})


@pytest.mark.parametrize("kind", ["number", "text", "gap"])
def test_a_feature_that_predicts_almost_alone_is_pointed_out(quick, payments, model, kind):
    X, y = payments(1000)
    refunded = (y == "fraud") ^ (X.index % 50 == 0)
    leaks = {
        "number": refunded * 9 + X["noise"],
        "text": refunded.map({True: "refund", False: "kept"}),
        "gap": X["noise"].where(refunded),
    }
    with pytest.warns(lc.Notice, match="almost from 'later' alone"):
        quick().fit(X.assign(later=leaks[kind]), y)
    assert model.summary_.suspects == []


def test_rows_held_out_from_a_sample_by_outcome_have_not_moved(quick, payments):
    X, y = payments(8000)
    kept = (y == "fraud") | (X.index % 10 == 0)
    past, held_out = kept & (X.index < 4000), kept & (X.index >= 4000)
    model = quick(base_rates={"fraud": (y == "fraud").mean()}).fit(X[past], y[past])
    assert not has_moved(model, X[held_out])
    assert not has_moved(model, X[4000:])
    assert has_moved(model, X[held_out].assign(amount=X["amount"] * 100))


def test_a_column_that_never_varied_may_be_absent_unless_the_costs_read_it(quick, payments, costs):
    X, y = payments(300)
    full = X.assign(fee=2.5, zero=0, land="DE", gap=np.nan, day=np.datetime64("2026-01-01"))
    model = quick(costs).fit(full, y)
    assert model.decide(X, reasons=6).equals(model.decide(full, reasons=6))
    assert has_moved(model, X.assign(land="FR"))
    with pytest.raises(lc.InputError, match="no column 'noise'"):
        model.decide(X.drop(columns="noise"))
    with pytest.raises(lc.InputError, match="no column 'fee'"):
        model.decide(X, costs=lc.Costs.binary(positive="fraud", negative="legit", fp="fee", fn=9))
