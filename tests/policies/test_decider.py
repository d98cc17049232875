import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import leastcost as lc
from leastcost.learners import Forest

LOPSIDED = lc.Costs.binary(positive=1, negative=0, fp=1, fn=5)
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Repeated rows fall into different folds, where a weighted row stays in one."
    ),
}


@parametrize_with_checks(
    [lc.Decider()],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_default_saves_money_repeats_and_survives_a_model_file(payments, costs, tmp_path):
    (X, y), (new, outcomes) = payments(1000), payments(3000, seed=1)
    model = lc.Decider(costs, n_jobs=1).fit(X, y)
    assert model.summary_.baseline == "review"
    assert model.summary_.cost.low < -model.score(new, outcomes) < model.summary_.cost.high
    assert -model.score(new, outcomes) < 0.8 * model.summary_.baseline_cost
    model.save(tmp_path / "fraud.model")
    for other in (lc.load(tmp_path / "fraud.model"), lc.Decider(costs, n_jobs=2).fit(X, y)):
        np.testing.assert_allclose(other.predict_proba(new), model.predict_proba(new), atol=1e-9)
    loaded = lc.load(tmp_path / "fraud.model")
    assert loaded.summary_ == model.summary_
    assert loaded.decide(new[:50], reasons=True).equals(model.decide(new[:50], reasons=True))


def test_new_costs_move_decisions_and_not_probabilities(model, payments):
    X, _ = payments(500, seed=1)
    other = lc.Costs(do={"allow": {"FRAUD": 50, "legit": 0}, "stop": {"legit": 1, "FRAUD": 0}})
    result = model.decide(X, costs=other)
    assert list(result["p_FRAUD"]) == list(model.decide(X)["p_fraud"])
    assert list(result["decision"] == "stop") == list(result["p_FRAUD"] > 1 / 51)
    with pytest.raises(lc.InputError, match="knows the outcomes 'fraud', 'legit'"):
        model.decide(X, costs=LOPSIDED)


def test_it_agrees_with_deciding_on_its_probabilities(model, payments, costs):
    X = payments(200, seed=1)[0].set_index(np.arange(200)[::-1])
    probabilities = pd.DataFrame(model.predict_proba(X), columns=model.classes_, index=X.index)
    limits = {"limits": {"review": "10%"}, "per": "channel"}
    pd.testing.assert_frame_equal(
        model.decide(X, **limits), lc.decide(probabilities, costs, data=X, **limits)
    )


@pytest.mark.parametrize(
    "changed",
    [
        lambda X: X[X.columns[::-1]].assign(extra=1),
        lambda X: X.assign(channel=" " + X["channel"].str.upper()),
        pl.from_pandas,
        pd.DataFrame.to_numpy,
    ],
)
def test_the_same_rows_in_another_form_get_the_same_decisions(model, payments, changed):
    X, _ = payments(200, seed=1)
    assert list(model.decide(changed(X))["decision"]) == list(model.predict(X))
    assert list(model.decide(changed(X[:1]), reasons=True)["decision"]) == [model.predict(X)[0]]


def test_a_missing_column_is_named_and_a_new_category_is_counted(model, payments):
    X, _ = payments(2, seed=1)
    with pytest.raises(lc.InputError, match="no column 'score'"):
        model.predict(X.drop(columns="score"))
    with pytest.warns(lc.Notice, match="never seen in training in 1 of 2 rows") as notices:
        model.decide(X.assign(channel=["web", "app"]), reasons=True)
    assert len(notices) == 1


def test_outcomes_in_another_order_than_their_rows_are_pointed_out(quick, payments):
    X, y = payments(50)
    with pytest.warns(lc.Notice, match="same index in different orders"):
        quick().fit(X.sort_values("amount"), y)


def test_no_rows_give_no_decisions(model, payments):
    assert model.decide(payments(5)[0][:0], limits={"review": 1}, reasons=True).empty


@pytest.mark.parametrize("labels", [[0, 1], [0.0, 1.0], [False, True], ["0", "1"]])
def test_predictions_are_typed_like_y(quick, payments, labels):
    X, y = payments(200)
    y = np.array(labels)[(y == "fraud").to_numpy(dtype=int)]
    costs = lc.Costs.binary(positive="1", negative="0", fp=1, fn=5)
    predicted = quick(costs).fit(X, y).predict(X)
    assert {type(label) for label in predicted.tolist()} == {type(labels[0])}
    assert set(predicted) == set(labels)


def test_spellings_of_one_outcome_are_one_class(quick, payments, costs):
    X, y = payments(300)
    messy = y.where(np.arange(300) % 3 == 0, y.str.title() + " ")
    with pytest.warns(lc.Notice, match="Read 'Fraud ' as 'fraud'"):
        merged = quick(costs).fit(X, messy)
    assert list(merged.classes_) == ["fraud", "legit"]
    assert merged.score(X, messy) == quick(costs).fit(X, y).score(X, y)
    with pytest.raises(lc.InputError, match="separate levels"):
        quick(costs).fit(X, messy.astype("category"))


@pytest.mark.parametrize("costs", [None, lc.Costs.unit_errors(["hid", "hId"])])
def test_classes_that_differ_only_in_case_stay_apart(quick, costs):
    X, y = np.repeat([[0.5], [1.5]], 10, axis=0), ["hid"] * 10 + ["hId"] * 10
    assert list(quick(costs).fit(X, y).predict(X)) == y


def test_outcomes_that_the_data_or_the_costs_lack(quick, payments):
    X, y = payments(200)
    three = lc.Costs.unit_errors(["legit", "mistake", "fraud"])
    with pytest.warns(lc.Notice, match="No training row has the outcome 'mistake'"):
        assert not quick(three).fit(X, y).decide(X)["p_mistake"].any()
    with pytest.raises(lc.InputError, match=r"'fraud', 'legit'; the costs have '0', '1'"):
        quick(LOPSIDED).fit(X, y)
    with pytest.raises(lc.InputError, match="one class"):
        quick(three).fit(X, ["legit"] * 200)


def test_costs_that_leave_nothing_to_decide_are_pointed_out(quick, payments):
    with pytest.warns(lc.Notice, match="'wait' is the cheapest action whatever"):
        quick(lc.Costs(do={"wait": 0, "act": {"legit": 1, "fraud": 2}})).fit(*payments(50))


def test_pure_noise_shows_no_saving():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3000, 5)), (rng.random(3000) < 0.1).astype(int)
    model = lc.Decider(LOPSIDED).fit(X[:600], y[:600])
    assert model.summary_.difference.verdict != "cheaper"
    assert -model.score(X[600:], y[600:]) == pytest.approx(5 * y[600:].mean(), rel=0.05)


def test_three_positives_give_a_usable_model_and_a_wide_interval(payments):
    X, y = payments(300)[0], (np.arange(300) < 3).astype(int)
    model = lc.Decider(LOPSIDED).fit(X, y)
    assert 0.002 < model.predict_proba(payments(300, seed=1)[0])[:, 1].mean() < 0.03
    assert model.summary_.cost.high > 2 * model.summary_.cost.estimate


def test_balanced_class_weights_are_calibrated_away(payments):
    X, y = payments(2000)
    balanced = lc.Decider(estimator=LogisticRegression(class_weight="balanced"))
    assert balanced.fit(X, y).predict_proba(X)[:, 0].mean() == pytest.approx(0.16, abs=0.03)
    balanced.set_params(calibration="none")
    assert balanced.fit(X, y).predict_proba(X)[:, 0].mean() > 0.28


@pytest.mark.parametrize("how", ["weights", "saved", "given", "estimate"])
def test_rows_sampled_by_outcome_are_put_right(quick, payments, costs, how):
    (X, y), (new, outcomes) = payments(30_000), payments(10_000, seed=1)
    kept, rates = (y == "fraud") | (X.index % 10 == 0), {"fraud": (y == "fraud").mean()}
    sample = X.assign(y=y, weight=np.where(y == "fraud", 1, 10))[kept]
    if how == "weights":
        model = quick(costs).fit(sample, "y", sample_weight="weight")
    else:
        model = quick(costs, ignore="weight", base_rates=rates if how == "saved" else None)
        model.fit(sample, "y")
    result = model.decide(new, base_rates={"given": rates, "estimate": "estimate"}.get(how))
    assert result["p_fraud"].mean() == pytest.approx((outcomes == "fraud").mean(), abs=0.02)
    if how in ("weights", "saved"):
        assert model.summary_.cost.estimate == pytest.approx(-model.score(new, outcomes), rel=0.2)
    if how == "saved":
        assert model.score(sample, "y") == pytest.approx(model.score(new, outcomes), rel=0.2)


def test_later_dates_do_not_mislead_the_estimate_of_the_rates(quick, payments):
    X, y = payments(12_000)
    X["day"] = np.r_[np.arange(6000) // 200, np.full(6000, 2000)].astype("datetime64[D]")
    decisions = quick().fit(X[:6000], y[:6000]).decisions(X[6000:], base_rates="estimate")
    assert decisions.base_rates["fraud"] == pytest.approx((y == "fraud").mean(), abs=0.03)


def test_groups_keep_a_memoriser_honest():
    rng = np.random.default_rng(0)
    customers = np.repeat(np.arange(100), 8)
    X, y = rng.normal(size=(100, 3))[customers], rng.integers(2, size=100)[customers]
    X += rng.normal(scale=0.001, size=X.shape)
    model = lc.Decider(estimator=KNeighborsClassifier(3))
    assert model.fit(X, y).summary_.cost.estimate < 0.05
    assert model.fit(X, y, groups=customers).summary_.cost.estimate > 0.35


def test_costs_by_row_stay_with_their_rows_in_searches(quick, payments):
    X, y = payments(200)
    X["amount"] = np.tile([1, 10, 100, 1000], 50)
    model = quick(lc.Costs(do={"pass": {"legit": 0, "fraud": "amount"}, "check": 5}))
    folds = KFold(4, shuffle=True, random_state=0)
    actions = cross_val_predict(model, X, y, cv=folds)
    by_hand = np.where(actions == "check", 5, X["amount"] * (y == "fraud")).sum()
    assert -50 * cross_val_score(model, X, y, cv=folds).sum() == pytest.approx(by_hand)
    search = GridSearchCV(model, {"estimator__C": [1e-9, 1]}, cv=folds).fit(X, y)
    assert -200 * search.cv_results_["mean_test_score"][1] == pytest.approx(by_hand)
    piped = make_pipeline(FunctionTransformer(), model)
    assert -50 * cross_val_score(piped, X, y, cv=folds).sum() == pytest.approx(by_hand)


def test_a_pipeline_inside_sees_the_columns_and_formulas_see_them_unscaled(payments, costs):
    X, y = payments(1000)
    columns = make_column_transformer(
        (StandardScaler(), ["score", "amount"]), (OneHotEncoder(), ["channel"])
    )
    model = lc.Decider(costs, make_pipeline(columns, LogisticRegression())).fit(X, y)
    result = model.decide(X, reasons=True)
    assert list(result["expected_cost_approve"]) == pytest.approx(
        result["p_fraud"] * (X["amount"] + 15)
    )
    assert set(result["reason_1"]) >= {"score", "amount", "channel"}
    assert model.summary_.importance["score"] > model.summary_.importance["noise"] == 0


@pytest.mark.parametrize(
    "inner",
    [
        lc.Decider(),
        make_pipeline(StandardScaler(), lc.Decider()),
        GridSearchCV(lc.Decider(), {"random_state": [0]}),
        GridSearchCV(Pipeline([("last", LogisticRegression())]), {"last": [lc.Decider()]}),
    ],
)
def test_costs_are_never_applied_twice(payments, costs, inner):
    with pytest.raises(lc.InputError, match="would apply them again"):
        lc.Decider(costs, inner).fit(*payments(50))


@pytest.mark.parametrize("calibration", ["auto", "none"])
def test_skipping_the_summary_changes_no_decision(payments, costs, calibration):
    X, y = payments(200)
    model = lc.Decider(costs, Forest(n_estimators=10), calibration=calibration)
    bare = clone(model).fit(X, y, summarise=False)
    assert bare.decide(X).equals(model.fit(X, y).decide(X))
    assert bare.summary_.cost is None


def test_a_failed_refit_leaves_no_half_fitted_model(quick, payments):
    X, y = payments(50)
    model = quick().fit(X, y)
    with pytest.raises(lc.InputError, match="calibration is 'magic'"):
        model.set_params(calibration="magic").fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_sequences_use_the_transitions_learned_in_training(quick):
    rng = np.random.default_rng(0)
    y = np.cumsum(rng.random(4000) < 0.05) % 2
    X = pd.DataFrame({"unit": np.arange(4000) // 100, "hour": np.arange(4000) % 100})
    X = X.assign(noise=rng.normal(y), y=y).sample(frac=1, random_state=0)
    past, new = X[X["unit"] < 20], X[X["unit"] >= 20]
    model = quick().fit(past, "y", groups="unit", time="hour")
    assert model.transitions_.matrix.diagonal() == pytest.approx(0.95, abs=0.02)

    def errors(**settings):
        sequences = lc.decisions.Sequences(by="unit", order="hour", **settings)
        return (model.decide(new, sequences=sequences)["decision"] != new["y"]).mean()

    assert errors() < errors(past_only=True) < 0.8 * -model.score(new, "y")
    assert quick().fit(past, "y", time="hour").transitions_ is None


@pytest.mark.parametrize("trend", [(0.1, 0.6), (0.6, 0.1), (0.3, 0.3)])
@pytest.mark.parametrize("estimator", [LogisticRegression(), None])
def test_a_trend_in_the_rates_does_not_tilt_the_probabilities(estimator, trend):
    """At x = 0.5 both outcomes are equally likely to give x, so the probability is the rate."""
    rng = np.random.default_rng(0)
    y = (rng.random(6000) < np.linspace(*trend, 6000)).astype(int)
    model = lc.Decider(estimator=estimator).fit(rng.normal(y)[:, None], y, time=np.arange(6000))
    assert model.predict_proba([[0.5]])[0, 1] == pytest.approx(y.mean(), abs=0.02)


def test_a_scaler_in_front_of_the_formulas_is_refused(quick, payments, costs):
    X, y = payments(200)
    scaler = StandardScaler().set_output(transform="pandas")
    with pytest.raises(lc.InputError, match="'amount' has mean 0 and deviation 1"):
        make_pipeline(scaler, quick(costs)).fit(X[["score", "amount"]], y)
    make_pipeline(scaler, quick(costs, known="amount")).fit(X[["score", "amount"]], y)


def test_costs_set_after_fitting_are_not_passed_over(quick, payments, costs):
    X, y = payments(200)
    model = quick().fit(X, y).set_params(costs=costs)
    with pytest.raises(lc.InputError, match="changed after fitting"):
        model.predict(X)
    assert "review" in model.fit(X, y).predict(X)


@pytest.mark.filterwarnings("error")
def test_time_may_be_an_index_with_a_zone(quick, payments):
    time = pd.date_range("2026", periods=200, tz="CET")
    assert quick().fit(*payments(200), time=time).summary_.cost.rows < 200


@pytest.mark.parametrize("levels", [["legit", "fraud"], ["fraud", "legit"]])
@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss"])
def test_scorers_are_not_misled_by_declared_levels(quick, payments, levels, scoring):
    X, y = payments(300)
    for model in (quick(), Forest(10, random_state=0)):
        plain, declared = (
            cross_val_score(model, X, labels, cv=2, scoring=scoring).tolist()
            for labels in (y, y.astype(pd.CategoricalDtype(levels)))
        )
        assert declared == plain


def test_labels_that_scikit_learn_renumbered_get_a_way_out(quick, payments, costs):
    with pytest.raises(lc.InputError, match="fit without costs"):
        cross_val_predict(quick(costs), *payments(200), cv=2, method="predict_proba")


def test_copied_rows_do_not_pass_for_a_saving(payments):
    X, y = payments(300)
    rows = np.r_[np.arange(300), np.tile(np.flatnonzero(y == "fraud"), 5)]
    noise, y = X[["amount", "noise"]].iloc[rows], y.iloc[rows]
    with pytest.warns(lc.Notice, match="rows are copies of others"):
        assert lc.Decider().fit(noise, y).summary_.difference.verdict != "cheaper"
    with pytest.warns(lc.Notice, match="rows are copies of others"):
        found = lc.compare(noise.assign(y=y.to_numpy()), ["knn"], target="y")
    assert found.methods[0].saving.low < 0


@pytest.mark.filterwarnings("error")
def test_rows_that_are_equal_by_chance_are_no_copies(quick):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(500, 5))
    assert quick().fit(X, X[:, 0] + X[:, 1] > 2).summary_.cost.high < 0.05


def test_a_column_that_was_empty_in_training_may_be_filled_later(quick, payments):
    X, y = payments(200)
    model = quick().fit(X.assign(remark=np.nan), y)
    with pytest.warns(lc.Notice, match="'remark' has a category never seen"):
        assert (model.predict(X.assign(remark="late")) == model.predict(X)).all()
