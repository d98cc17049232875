"""PETs, their bags, and option trees."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

import leastcost as lc
from leastcost.learners import PET, BaggedPETs, OptionTree

X, y = make_classification(600, 8, n_informative=4, flip_y=0.1, random_state=0)


def brier(model):
    return np.mean((model.fit(X[:300], y[:300]).predict_proba(X[300:])[:, 1] - y[300:]) ** 2)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, 0.8), ({"smoothing": 1}, 0.875), ({"smoothing": 2, "prior": "observed"}, 3.5 / 5)],
)
def test_a_leaf_of_3_and_0(settings, expected):
    table = pd.DataFrame({"a": ["x"] * 3 + ["y"] * 9})
    model = PET(**settings).fit(table, [0] * 3 + [1] * 9)
    assert model.predict_proba(table[:1])[0, 0] == pytest.approx(expected)


def test_bagged_pets_average_their_members_and_beat_one():
    bag = BaggedPETs(30)
    assert brier(bag) < 0.9 * brier(PET())
    assert_allclose(bag.predict_proba(X), bag.member_probabilities(X).mean(axis=0))


def test_drawing_features_at_each_node_makes_a_forest():
    def roots(**settings):
        bag = BaggedPETs(30, **settings).fit(X, X[:, 0] + X[:, 1] / 10 > 0)
        return {member.tree_.nodes["feature"][0] for member in bag.estimators_}

    assert roots() == {0}
    assert len(roots(max_features=2)) > 3


def test_one_option_is_a_pet():
    assert_array_equal(
        OptionTree(n_options=1).fit(X, y).predict_proba(X), PET().fit(X, y).predict_proba(X)
    )


def test_options_average_the_splits_that_score_nearly_as_well_as_the_best(weather):
    table, play = weather
    # The gains are 0.247, 0.029, 0.152 and 0.048, so half of the best admits two.
    settings = {"criterion": "entropy", "max_depth": 1}
    stumps = [PET(**settings).fit(table[[name]], play) for name in ("outlook", "humidity")]
    expected = np.mean([stump.predict_proba(table) for stump in stumps], axis=0)
    assert_allclose(OptionTree(**settings).fit(table, play).predict_proba(table), expected)


def test_options_improve_on_one_tree():
    assert brier(OptionTree()) < brier(PET())


def test_too_many_options_are_refused_before_any_work():
    with pytest.raises(lc.InputError, match="option_depth"):
        OptionTree(option_depth=12).fit(X, y)
