"""What every cost-trained method promises, under the names that the command line gives them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import leastcost as lc
from leastcost.errors import InputError
from leastcost.policies import CostBoosting, MetaCost, Weighted
from leastcost.workflows.methods import build_model

QUICK_BOOSTING = "n_estimators=20,learning_rate=0.4,max_depth=2"
METHODS = {
    "weighted": "weighted:estimator=naive-bayes",
    "searched": "weighted:estimator=naive-bayes,weights=searched,max_trials=4",
    "pairwise": "weighted:estimator=naive-bayes,weights=pairwise",
    "resampled": "resampled:estimator=pet,estimator__max_depth=3,n_estimators=3",
    "costing": "costing:estimator=pet,estimator__max_depth=3,n_estimators=3",
    "metacost": "metacost:n_estimators=4,estimator=pet,estimator__max_depth=3",
    "threshold": "threshold:estimator=naive-bayes",
    "vote": "vote:estimator=bagged-pets,estimator__n_estimators=5,estimator__max_depth=3",
    "adacost": "adacost:n_estimators=10",
    "csb0": "csb0:n_estimators=10",
    "csb1": "csb1:n_estimators=10",
    "csb2": "csb2:n_estimators=10",
    "sstboost": "sstboost:n_estimators=10",
    "least-cost-vote": "adacost:rule=plain,least_cost_vote=true,n_estimators=10",
    "cost-boosting": f"cost-boosting:{QUICK_BOOSTING}",
    "cost-logitboost": f"cost-logitboost:{QUICK_BOOSTING}",
    "cost-net": "cost-net:hidden=4,alpha=0.3,max_iterations=25",
    "cost-linear": "cost-linear:alpha=0.3,max_iterations=25",
}
TWO_CLASSES = {"threshold", "sstboost", "cost-logitboost"}
ANY_ACTIONS = {
    "metacost",
    "threshold",
    "vote",
    "least-cost-vote",
    "cost-boosting",
    "cost-logitboost",
    "cost-linear",
}
NEW_COSTS = {"threshold", "vote", "least-cost-vote"}
# The rest differ from one of these by a rule alone.
CHECKED = [
    "weighted",
    "resampled",
    "metacost",
    "threshold",
    "vote",
    "adacost",
    "sstboost",
    "cost-boosting",
    "cost-logitboost",
    "cost-net",
    "cost-linear",
]
WEIGHTS_ARE_NOT_REPEATS = {
    "cost-net",
    "cost-linear",
    "resampled",
    "metacost",
    "threshold",
    "vote",
    "cost-boosting",
    "cost-logitboost",
}
DEFAULTS = [
    "weighted",
    "resampled",
    "metacost",
    "threshold",
    "vote",
    "adacost",
    "csb2",
    "sstboost",
    "cost-boosting",
    "cost-net",
]

every_method = pytest.mark.parametrize("name", METHODS)


def build(name, costs=None, **settings):
    return build_model(METHODS[name], costs, **{"n_jobs": 1, **settings})


@pytest.mark.parametrize("name", CHECKED)
def test_scikit_learn_checks(name):
    excused = {
        "check_sample_weight_equivalence_on_dense_data": "Samples, folds and scales go by rows."
    }
    check_estimator(
        build(name),
        expected_failed_checks=excused if name in WEIGHTS_ARE_NOT_REPEATS else None,
        on_skip=None,
    )


@pytest.mark.parametrize(
    "method",
    [
        *DEFAULTS,
        *(METHODS[name] for name in METHODS if name not in DEFAULTS),
        *(f"cost-net:alpha=1,variant={v}" for v in ("learning-rate", "output", "decision")),
        "adacost:confidence_rated=false,trim=false",
        "csb2:estimator=naive-bayes,n_estimators=3",
    ],
)
def test_opposite_costs_give_clearly_different_decisions(method, overlapping, binary):
    (X, y, _), (new, _, _) = overlapping(300), overlapping(300, seed=1)
    eager, wary = (
        build_model(method, costs, n_jobs=1).fit(X, y, summarise=False).predict(new).mean()
        for costs in (binary(1, 100), binary(100, 1))
    )
    assert eager > 0.7
    assert wary < 0.3


@every_method
def test_row_costs_save_money_and_survive_a_model_file(name, payments, tmp_path):
    costs = lc.Costs(do={"pay": {"legit": 0, "fraud": "amount"}, "stop": {"legit": 20, "fraud": 2}})
    (X, y), (new, outcomes) = payments(800), payments(2000, seed=1)
    if name == "sstboost":
        with pytest.raises(InputError, match=r"differ by row.*Use adacost"):
            build(name, costs).fit(X, y)
        return
    model = build(name, costs).fit(X, y)
    constant = costs.incurred(costs.outcome_codes(outcomes), new).mean(axis=0).min()
    assert -model.score(new, outcomes) < 0.95 * constant
    model.save(tmp_path / "m")
    pd.testing.assert_frame_equal(lc.load(tmp_path / "m").decide(new), model.decide(new))
    assert (model.decide(new, limits={"stop": 7})["decision"] == "stop").sum() <= 7


@every_method
def test_the_layout_unit_and_offset_of_the_costs_and_the_threads_change_nothing(name, overlapping):
    X, y, _ = overlapping(150)
    plain = lc.Costs.matrix([[0, 1], [3, 0]], labels=[0, 1], rows="outcome")
    other = lc.Costs(do={1: {1: -64, 0: 40}, 0: {1: 32, 0: 8}})
    decided = [build(name, c, n_jobs=n).fit(X, y).predict(X) for c, n in ((plain, 1), (other, 2))]
    assert_array_equal(*decided)


@every_method
def test_three_classes_lean_to_the_dear_one_or_are_refused(name, three_classes):
    X, y = three_classes
    costs = lc.Costs.matrix([[0, 1, 1], [1, 0, 1], [9, 9, 0]], labels=[0, 1, 2], rows="outcome")
    if name in TWO_CLASSES:
        with pytest.raises(InputError, match=r"3 outcomes.*Use "):
            build(name, costs).fit(X, y)
    else:
        shares = [(build(name, c).fit(X, y).predict(X) == 2).mean() for c in (None, costs)]
        assert shares[1] > shares[0] + 0.1


@every_method
def test_an_extra_action_is_used_or_refused(name, overlapping):
    X, y, _ = overlapping(600)
    costs = lc.Costs(do={"pass": {0: 0, 1: 10}, "review": 2.5, "block": {0: 10, 1: 0}})
    if name in ANY_ACTIONS:
        decided = build(name, costs).fit(X, y).predict(np.array([[-1.5, 0], [0, 0], [1.5, 0]]))
        assert decided.tolist() == ["pass", "review", "block"]
    else:
        with pytest.raises(InputError, match=r"more actions.*Use cost-boosting"):
            build(name, costs).fit(X, y)


@every_method
def test_new_costs_equal_a_refit_or_are_refused(name, overlapping, binary):
    X, y, _ = overlapping(150)
    model = build(name, binary(1, 4)).fit(X, y)
    if name in NEW_COSTS:
        refitted = build(name, binary(3, 1)).fit(X, y).predict(X)
        assert_array_equal(model.decisions(X, costs=binary(3, 1)).labels, refitted)
        assert (refitted != model.predict(X)).any()
    else:
        with pytest.raises(InputError, match="need a refit"):
            model.decide(X, costs=binary(3, 1))


@every_method
def test_true_base_rates_count_as_costs_do(name, overlapping, binary):
    X, y, _ = overlapping(300)
    usual, rare = (build(name, binary(1, 1), base_rates=r).fit(X, y) for r in (None, {1: 0.1}))
    assert rare.predict(X).mean() < usual.predict(X).mean() - 0.15


@every_method
def test_awkward_costs_and_rows_still_give_decisions(name, overlapping, binary):
    X, y, _ = overlapping(60)
    assert (build(name, binary(0, 5)).fit(X, y).predict(X) == 1).all()
    assert len(build(name, binary(0, 0)).fit(X, y).predict(X)) == 60
    assert build(name, binary(1e-9, 1e9)).fit(X, y).predict(X).mean() > 0.45
    lonely = np.arange(60) == X[:, 0].argmax()
    model = build(name, binary(1, 5)).set_params(cross_validate=True).fit(X, 1 * lonely)
    assert model.predict(X).mean() < 0.2
    assert len(model.predict(X[:0])) == 0


@every_method
def test_cross_validation_respects_time_and_groups(name, overlapping, binary):
    X, y, _ = overlapping(120)
    model = build(name, binary(1, 2)).set_params(cross_validate=True)
    model.fit(X, y, groups=np.arange(120) // 3, time=np.arange(120))
    assert 60 < model.summary_.cost.rows <= 80


def test_cross_validation_sees_through_a_memoriser(binary):
    rng = np.random.default_rng(0)
    X, y, twins = rng.normal(size=(150, 2)), rng.integers(2, size=150), np.tile(np.arange(150), 2)
    model = Weighted(binary(1, 1), KNeighborsClassifier(1))
    assert model.fit(X, y).summary_.cost is None
    model.set_params(cross_validate=True).fit(X[twins], y[twins], groups=twins)
    assert model.summary_.cost.estimate > 0.35


def test_a_realised_column_is_not_read_when_deciding(payments):
    X, y = payments(600)
    X = X.assign(loss=np.where(y == "fraud", X["amount"], 0))
    costs = lc.Costs(do={"pay": {"legit": 0, "fraud": "loss"}, "stop": 10})
    for name in ("weighted", "cost-boosting"):
        model = build(name, costs, realised=["loss"]).fit(X, y)
        assert 0.05 < (model.predict(X.drop(columns="loss")) == "stop").mean() < 0.6


def test_costs_are_never_applied_twice(overlapping, binary):
    X, y, _ = overlapping(40)
    inner = CostBoosting(binary(1, 5))
    for outer in (lc.Decider, Weighted, MetaCost):
        with pytest.raises(InputError, match="would apply them again"):
            outer(binary(1, 5), make_pipeline(inner)).fit(X, y)


@pytest.mark.parametrize(
    "method",
    [
        "weighted:weights=cost",
        "weighted:max_trials=1",
        "resampled:sampling=over",
        "metacost:combine=sum",
        "threshold:n_folds=1",
        "vote:estimator=c45",
        "adacost:rule=csb3",
        "adacost:max_depth=0",
        "adacost:sensitivity=0.9",
        "sstboost:specificity=0.9",
        "sstboost:sensitivity=0.9,positive=7",
        "cost-boosting:loss=hinge",
        "cost-net:variant=4",
        "cost-net:cross_validate=maybe",
    ],
)
def test_bad_settings_are_refused(method, overlapping, binary):
    with pytest.raises(InputError):
        build_model(method, binary(1, 5)).fit(*overlapping(40)[:2])
