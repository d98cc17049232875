from itertools import groupby, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from leastcost.learners import OneR


def errors(model, X, y):
    return (model.fit(X, y).predict(X) != y).sum()


def conditions(model):
    return [line.condition for line in model.outline()[1:]]


def test_weather_chooses_outlook_over_the_later_humidity(weather):
    X, y = weather
    assert [errors(OneR(), X[[name]], y) for name in X] == [4, 5, 4, 5]
    model = OneR().fit(X, y)
    assert conditions(model) == ["outlook = overcast", "outlook = rainy", "outlook = sunny"]
    assert_allclose(model.predict_proba(X[:3]), [[0.6, 0.4], [0.6, 0.4], [0, 1]])


def test_numeric_weather_chooses_humidity(numeric_weather):
    model = OneR(min_bucket=3)
    assert errors(model, *numeric_weather) == 3
    assert conditions(model) == ["humidity < 82.5", "82.5 <= humidity < 95.5", "humidity >= 95.5"]
    assert list(model.predict(numeric_weather[0][:2].assign(humidity=[82.5, 95.5]))) == [
        "no",
        "yes",
    ]


def test_a_gap_is_a_value_and_an_empty_column_is_skipped():
    X = pd.DataFrame({"empty": np.nan, "x": [1, 2, 3, np.nan, np.nan]})
    model = OneR().fit(X, list("aaabb"))
    assert conditions(model) == ["x is known", "x is missing"]
    assert list(model.predict(X)) == list("aaabb")


def test_an_unseen_value_gets_the_overall_majority():
    model = OneR().fit(pd.DataFrame({"x": list("pqq")}), list("abb"))
    assert list(model.predict(pd.DataFrame({"x": ["r", None]}))) == ["b", "b"]


def test_a_cut_in_a_date_is_written_as_a_date():
    X = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=12, freq="2D")})
    assert conditions(OneR().fit(X, [0] * 6 + [1] * 6)) == ["day < 2024-01-12", "day >= 2024-01-12"]


def test_a_longer_rule_takes_more_bits(numeric_weather):
    X, y = numeric_weather
    bits = [OneR(size).fit(X[["humidity"]], y).description_bits() for size in (20, 3)]
    assert bits == pytest.approx([1, 3 + np.log2(14)])


def slow_cuts(rows, least):
    intervals = []
    for value, group in groupby(sorted(rows), key=lambda row: row[0]):
        counts = np.bincount([label for _, label in group], minlength=3)
        last = intervals[-1] if intervals else None
        if last and (last["counts"].max() < least or last["counts"].argmax() == counts.argmax()):
            last.update(counts=last["counts"] + counts, high=value)
        else:
            intervals.append({"low": value, "high": value, "counts": counts})
    return [
        (below["high"] + above["low"]) / 2
        for below, above in pairwise(intervals)
        if below["counts"].argmax() != above["counts"].argmax()
    ]


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 2)), min_size=1), st.integers(1, 4))
def test_cuts_match_a_slow_scan(rows, least):
    values, labels = np.array(rows).T
    assert OneR(least).fit(values[:, None], labels).cuts_.tolist() == slow_cuts(rows, least)
