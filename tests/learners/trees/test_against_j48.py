"""Weka 3.9.7's recorded trees on twelve public tables."""

import pytest
from numpy.testing import assert_allclose

from leastcost.learners import C45, PET


@pytest.mark.parametrize(("key", "model"), [("J48", C45()), ("J48_UAO", PET())])
def test_leaves_labels_and_probabilities_are_j48s(weka_tables, key, model):
    assert len(weka_tables) == 12
    for name, (X, y, queries, record) in weka_tables.items():
        result = record["results"][key]
        model.fit(X, y)
        assert (model.get_n_leaves(), model.get_n_nodes()) == (result["leaves"], result["size"]), (
            name
        )
        labels = [record["classes"][int(c, 36)] for c in result.get("pred_argmax", result["pred"])]
        assert model.predict(queries).tolist() == labels, name
        # Weka also gives probability to a class that is declared and never occurs.
        if "proba" in result and len(model.classes_) == len(record["classes"]):
            as_declared = model.predict_proba(queries)[:, model.tie_order_]
            assert_allclose(as_declared, result["proba"], atol=1e-4, err_msg=name)


def test_raising_a_subtree_changes_some_of_those_trees(weka_tables):
    X, y, _, record = weka_tables["credit-g"]
    without = C45(subtree_raising=False).fit(X, y)
    assert without.get_n_leaves() != record["results"]["J48"]["leaves"]
