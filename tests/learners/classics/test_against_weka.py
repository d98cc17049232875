"""Weka 3.9.7's recorded predictions on twelve public tables."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from leastcost.learners import NaiveBayes, NearestNeighbors, OneR


def disagreements(model, key, weka_tables):
    """For each table that has any, the test rows on which the labels differ."""
    found = {}
    for name, (X, y, queries, record) in weka_tables.items():
        result = record["results"][key]
        wekas = [record["classes"][int(c, 36)] for c in result.get("pred_fresh", result["pred"])]
        if rows := np.flatnonzero(model.fit(X, y).predict(queries) != wekas).tolist():
            found[name] = rows
    return found


def test_the_tables_hold_3180_test_rows(weka_tables):
    assert sum(len(queries) for _, _, queries, _ in weka_tables.values()) == 3180


def test_one_r_agrees_on_every_row(weka_tables):
    assert disagreements(OneR(), "OneR", weka_tables) == {}


def test_naive_bayes_differs_only_where_weka_loses_an_upper_tail(weka_tables):
    assert disagreements(NaiveBayes(), "NaiveBayes", weka_tables) == {"labor": [2]}
    # The value is 15 and 17 deviations above the classes' means, where Weka's mass is 1 - 1.
    X, y, queries, record = weka_tables["labor"]
    without_it = queries[2].with_columns(pl.lit(None, pl.Float64).alias("shift-differential"))
    wekas = record["results"]["NaiveBayes"]["proba"][2]
    assert_allclose(NaiveBayes().fit(X, y).predict_proba(without_it)[0], wekas, atol=1e-4)


@pytest.mark.parametrize("k", [1, 5])
def test_neighbours_differ_only_on_a_query_outside_the_training_range(weka_tables, k):
    found = disagreements(NearestNeighbors(k), f"IBk{k}", weka_tables)
    assert {name: len(rows) for name, rows in found.items()} == {"glass": 1}
    X, _, queries, _ = weka_tables["glass"]
    query, X = queries[found["glass"]].to_numpy(), X.to_numpy()
    assert ((query < X.min(axis=0)) | (query > X.max(axis=0))).any()


@pytest.mark.parametrize("name", ["weather.numeric", "diabetes", "vote", "soybean"])
@pytest.mark.parametrize(
    ("key", "model"),
    [("NaiveBayes", NaiveBayes()), ("IBk1", NearestNeighbors(1)), ("IBk5", NearestNeighbors(5))],
)
def test_probabilities_match_to_four_decimals(weka_tables, name, key, model):
    X, y, queries, record = weka_tables[name]
    wekas = record["results"][key]["proba"]
    assert_allclose(model.fit(X, y).predict_proba(queries)[:, model.tie_order_], wekas, atol=1e-4)
