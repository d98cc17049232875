import re
from pathlib import Path

import pytest

import leastcost as lc
from leastcost.policies import Policy
from leastcost.workflows import build_model
from leastcost.workflows.methods import METHODS

COSTS = lc.Costs.binary(positive="bad", negative="good", fp=1, fn=5)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_builds_and_is_documented(name):
    method = METHODS[name]
    if method.for_outcomes:
        model = build_model(name, COSTS, ignore=["id"], random_state=3)
        assert isinstance(model, Policy)
        assert (model.costs, model.ignore, model.random_state) == (COSTS, ["id"], 3)
    if method.for_numbers:
        assert build_model(name, numeric=True).__sklearn_tags__().estimator_type == "regressor"
    assert method.manual()
    pages = Path(__file__).parents[2].glob("docs/*.md")
    assert any(re.search(f"`{name}[`:]", page.read_text("utf-8")) for page in pages)


def test_parameters_take_their_types_from_their_spelling():
    forest = build_model("Forest: n-estimators=7, max_features=5e-1").estimator
    assert (forest.n_estimators, forest.max_features) == (7, 0.5)
    assert build_model("c45:pruning=none").estimator.pruning is None
    assert build_model("forest:bootstrap=False").estimator.bootstrap is False


def test_learners_within_learners_are_named_as_methods():
    bagging = build_model("bagging:estimator__n_neighbors=3,estimator=knn", n_jobs=1).estimator
    assert (bagging.estimator.n_neighbors, bagging.n_jobs) == (3, 1)
    stacked = build_model("stacking:estimators=c45+naive-bayes").estimator.estimators
    assert [type(learner).__name__ for learner in stacked] == ["C45", "NaiveBayes"]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("j48x", "no method 'j48x'"),
        ("forest:n_estimators", "NAME=VALUE"),
        ("forest:n_estimators=1,n_estimators=2", "once"),
        ("forest:n_estimator=3", "Did you mean 'n_estimators'"),
        ("forest:random_state=3", "--seed"),
        ("bagging:estimator=7", "no method '7'"),
    ],
)
def test_a_mistake_is_named(written, message):
    with pytest.raises(lc.InputError, match=message):
        build_model(written)
