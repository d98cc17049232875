import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import leastcost as lc
from leastcost.learners import C45, CART, NaiveBayes
from leastcost.policies import CostPrunedTree


def cases(n_rows=3000):
    """Fraud is never the likelier outcome: 30% of web orders, and 2% of the others."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"channel": rng.choice(["web", "shop"], n_rows), "amount": 10.0})
    return X, np.where(
        rng.random(n_rows) < np.where(X["channel"] == "web", 0.3, 0.02), "fraud", "ok"
    )


def costs(fp, fn):
    return lc.Costs.binary(positive="fraud", negative="ok", fp=fp, fn=fn)


@pytest.mark.parametrize("estimator", [None, CART()])
def test_a_split_stays_only_if_it_saves_money(estimator):
    X, y = cases()
    assert C45(pruning="reduced-error").fit(X, y).get_n_leaves() == 1
    model = CostPrunedTree(costs(1, 10), estimator).fit(X, y)
    assert_array_equal(model.predict(X) == "fraud", X["channel"] == "web")
    for fp, fn, action in [(100, 1, "ok"), (1, 200, "fraud")]:
        model = CostPrunedTree(costs(fp, fn), estimator).fit(X, y)
        assert model.learner_.get_n_leaves() == 1
        assert set(model.predict(X)) == {action}


def test_each_row_has_its_own_costs(tmp_path):
    X, y = cases()
    X["amount"] = np.resize([1.0, 10.0], len(X))
    CostPrunedTree(costs(1, "amount"), ignore=["amount"]).fit(X, y).save(tmp_path / "tree.model")
    flagged = lc.load(tmp_path / "tree.model").predict(X) == "fraud"
    assert_array_equal(flagged, (X["channel"] == "web") & (X["amount"] == 10))


def test_with_a_time_it_prunes_on_the_latest_rows():
    X, y = cases()
    y[2000:] = np.resize(["ok"] * 199 + ["fraud"], 1000)
    model = CostPrunedTree(costs(1, 5)).fit(X, y, time=np.arange(3000))
    assert model.learner_.get_n_leaves() == 1


def test_only_a_tree_can_be_pruned():
    with pytest.raises(lc.InputError, match="NaiveBayes is not one tree"):
        CostPrunedTree(costs(1, 5), NaiveBayes()).fit(*cases())
