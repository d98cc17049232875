from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost import InputError
from leastcost.evaluation import Protocol
from leastcost.evaluation.folds import Folds
from leastcost.tables.keys import group_codes, time_codes


@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(0, 12), st.integers(0, 12))
def test_no_fold_leaks(seed, rows, n_groups, n_times):
    rng = np.random.default_rng(seed)
    groups, time = (rng.integers(n, size=rows) if n else None for n in (n_groups, n_times))
    folds = Folds.make(rng.integers(3, size=rows), rng, 5, groups, time)
    tested = [row for _, test in folds.splits for row in test]
    assert len(tested) == len(set(tested))
    assert len(folds.splits) <= 5
    assert folds.independent == (groups is None and time is None)
    if time is None and folds.splits:
        assert len(tested) == rows
    if groups is None and time is not None:
        assert bool(folds.splits) == (len(set(time)) > 1)
    for train, test in folds.splits:
        assert len(train) > 0 < len(test)
        assert groups is None or not set(groups[train]) & set(groups[test])
        assert time is None or time[train].max() < time[test].min()


@pytest.mark.parametrize("groups", [None, np.arange(1000) // 4])
def test_a_rare_class_is_spread_over_the_folds(rng, groups):
    y = (np.arange(1000) % 200 == 0).astype(int)
    splits = Folds.make(y, rng, 5, groups).splits
    assert [(len(test), y[test].sum()) for _, test in splits] == [(200, 1)] * 5


def test_customers_who_return_every_month_leave_rows_to_train_on(rng):
    groups, time = np.tile(np.arange(60), 12), np.repeat(np.arange(12), 60)
    splits = Folds.make(np.zeros(720, int), rng, 5, groups, time).splits
    assert len(splits) == 5
    assert min(len(train) for train, _ in splits) >= 120


@pytest.mark.parametrize(
    "time",
    [
        [10, 2, 10, 9.5],
        ["10", "2", "10", "9.5"],
        ["2024-10-01", "2023-12-31 23:59:59.5", "2024/10/1 0:00", "2024-9-30"],
        ["2024-Q2", "2023-Q4", "2024-Q2", "2024-Q1"],
        pl.Series([date(2024, month, 1) for month in (10, 2, 10, 9)]),
    ],
)
def test_times_are_ranked(time):
    assert time_codes(time).tolist() == [2, 0, 2, 1]


@pytest.mark.parametrize("time", [["March", "April"], ["01/02/2024", "02/01/2024"], [1, None]])
def test_times_without_a_clear_order_are_refused(time):
    with pytest.raises(InputError, match=r"row \d"):
        time_codes(time)


def test_long_account_numbers_stay_apart():
    assert group_codes(np.array([10**18, 10**18 + 1, 10**18])).tolist() == [0, 1, 0]


def test_holdouts_are_stratified_and_repeated():
    y = np.repeat([0, 1, 2], [80, 9, 1])
    splits = Protocol("holdout", repeats=4).splits(y)
    assert [(len(test), np.sum(y[test] == 1)) for _, test in splits] == [(30, 3)] * 4
    assert len({tuple(test) for _, test in splits}) == 4


def test_a_bootstrap_tests_the_rows_that_it_did_not_draw():
    splits = Protocol("bootstrap").splits(np.zeros(400, int))
    assert all(len(train) == len(set(train)) + len(test) == 400 for train, test in splits)
    assert np.mean([len(test) for _, test in splits]) == pytest.approx(0.368 * 400, rel=0.03)


@pytest.mark.parametrize("name", ["k-fold", "holdout", "leave-one-out", "bootstrap"])
def test_every_protocol_keeps_groups_whole(name):
    groups = np.arange(60) // 5
    for train, test in Protocol(name).splits(np.arange(60) % 2, groups):
        assert not set(groups[train]) & set(groups[test])


def test_a_holdout_in_time_tests_the_latest_rows():
    [(_, test)] = Protocol("holdout", test_share=0.25).splits(np.zeros(8), time=np.arange(8)[::-1])
    assert test.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Protocol("kfold"), "Choose one of"),
        (lambda: Protocol(folds=1), "from 2"),
        (lambda: Protocol("holdout", folds=5), "takes no folds"),
        (lambda: Protocol().splits(np.zeros(1, int)), "cannot be split"),
        (lambda: Protocol("holdout").splits(np.zeros(1, int)), "too few"),
        (lambda: Protocol("leave-one-out").splits(np.zeros(10**6, int)), "limit"),
        (lambda: Protocol("bootstrap").splits(np.zeros(9), time=np.arange(9)), "going forward"),
    ],
)
def test_bad_protocols(call, message):
    with pytest.raises(InputError, match=message):
        call()
