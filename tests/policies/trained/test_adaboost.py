import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier

from leastcost.errors import InputError, Notice
from leastcost.learners import AdaBoost
from leastcost.learners.adaboost.committee import Committee
from leastcost.learners.adapter import as_learner
from leastcost.policies import CostAdaBoost
from leastcost.policies.trained.adaboost import rule_of

EQUAL, ONLY_LAST_WRONG = np.full(4, 0.25), np.array([1.0, 1, 1, -1])
STAKES = np.array([1.0, 1, 3, 3])


@pytest.mark.parametrize(
    ("name", "stakes", "expected"),
    [
        ("plain", STAKES, [0.1667, 0.1667, 0.1667, 0.5]),
        ("csb0", STAKES, [0.1667, 0.1667, 0.1667, 0.5]),
        ("csb1", STAKES, [0.0397, 0.0397, 0.0397, 0.8808]),
        ("csb2", 50 * STAKES, [0.0833, 0.0833, 0.0833, 0.75]),
        ("adacost", STAKES, [0.1894, 0.1894, 0.2274, 0.3939]),
        ("sstboost", STAKES / 2, [0.1120, 0.1120, 0.1940, 0.5820]),
    ],
)
def test_the_worked_weights(name, stakes, expected):
    weights = rule_of(name, stakes).reweighted(EQUAL, ONLY_LAST_WRONG, np.log(3) / 2)
    assert_allclose(weights, expected, atol=5e-5)


@pytest.mark.parametrize(
    ("name", "stakes", "r"),
    [
        ("adacost", STAKES, 0.5),
        ("adacost-original", STAKES, -0.0833),
        ("sstboost", STAKES / 2, 0.25),
    ],
)
def test_what_alpha_comes_from(name, stakes, r):
    rule = rule_of(name, stakes)
    alpha = rule.alpha(EQUAL, ONLY_LAST_WRONG, rule.edge(EQUAL, ONLY_LAST_WRONG))
    assert np.tanh(alpha) == pytest.approx(r, abs=5e-5)


@pytest.mark.parametrize("rule", ["csb2", "sstboost", "plain"])
def test_with_equal_costs_these_are_adaboost(rule, overlapping, binary):
    X, y, _ = overlapping(200)
    same = {"n_estimators": 15, "max_depth": 1, "confidence_rated": False}
    ours = CostAdaBoost(binary(7, 7), rule=rule, trim=False, **same).fit(X, y)
    plain = AdaBoost(**same).fit(X, y)
    assert_allclose(ours.committee_.alphas, plain.committee_.alphas)
    assert_array_equal(ours.predict(X), plain.predict(X))


def test_a_weighted_start_is_adaboost_on_cost_weights(overlapping, binary):
    X, y, _ = overlapping(200)
    same = {"n_estimators": 15, "max_depth": 1, "confidence_rated": False}
    ours = CostAdaBoost(binary(1, 3), rule="plain", trim=False, **same).fit(X, y)
    assert_allclose(ours.committee_.alphas, AdaBoost(**same).fit(X, y, 1 + 2 * y).committee_.alphas)


def test_sstboost_takes_omega_from_the_costs(overlapping, binary):
    X, y, _ = overlapping(200, shift=0.5)
    same = {"max_depth": 1, "confidence_rated": False}
    model = CostAdaBoost(
        binary(1, 3), rule="sstboost", n_estimators=2, weighted_start=False, trim=False, **same
    )
    wrong = AdaBoost(n_estimators=1, **same).fit(X, y).predict(X) != y
    error = np.average(wrong, weights=np.where(y, 1.5, 0.5))
    assert model.fit(X, y).committee_.alphas[0] == pytest.approx(np.log((1 - error) / error) / 2)


@pytest.mark.parametrize(
    ("alphas", "miss", "action"), [([3.0, 1], 5, 1), ([3.0, 1], 2, 0), ([1.0, -2], 5, 0)]
)
def test_the_least_cost_vote_reads_the_mass_for_each_class(
    alphas, miss, action, overlapping, binary
):
    X, y, _ = overlapping(20)
    model = CostAdaBoost(binary(1, miss), rule="plain", least_cost_vote=True).fit(X, y)
    members = [
        as_learner(DummyClassifier(strategy="constant", constant=k)).fit(X, y) for k in (0, 1)
    ]
    model.committee_ = Committee(members, np.array(alphas), confident=False)
    assert (model.predict(X) == action).all()


def test_trimming_keeps_the_cheapest_rounds_and_stops_csb_from_flagging_all(overlapping, binary):
    X, y, _ = overlapping(400, shift=-1.5)

    def fitted(**settings):
        return CostAdaBoost(binary(1, 4), rule="csb2", max_depth=1, **settings).fit(
            X, y, summarise=False
        )

    best = max(fitted(n_estimators=n, trim=False).score(X, y) for n in range(1, 13))
    assert fitted(n_estimators=12).score(X, y) == pytest.approx(best)
    assert fitted(trim=False).predict(X).mean() > 0.9 > 0.7 > fitted().predict(X).mean()


@pytest.mark.parametrize(("positive", "target"), [(1, 0.9), (0, 0.9), (1, 0.5)])
def test_sstboost_reaches_a_target_sensitivity(positive, target, overlapping):
    (X, y, _), (new, outcomes, _) = overlapping(600), overlapping(3000, seed=1)
    model = CostAdaBoost(rule="sstboost", n_estimators=5, sensitivity=target, positive=positive)
    assert model.fit(X, y).search_["reached"]
    found = np.mean(model.predict(new)[outcomes == positive] == positive)
    assert found == pytest.approx(target, abs=0.1)


def test_an_unreachable_target_is_reported(overlapping, binary):
    X, y, _ = overlapping(200)
    model = CostAdaBoost(
        binary(1, 2), rule="sstboost", n_estimators=3, sensitivity=0.95, specificity=0.95
    )
    with pytest.warns(Notice, match="cannot reach its target"):
        model.fit(X, y)
    assert model.search_["sensitivity"] >= 0.95 > model.search_["specificity"]
    with pytest.raises(InputError, match="whose sensitivity"):
        model.set_params(costs=None).fit(X, y)
