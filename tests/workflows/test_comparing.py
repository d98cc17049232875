import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from leastcost import Costs, Decider, InputError, Notice
from leastcost.evaluation import Protocol, corrected_t_test, holm, plain_t_test, random_costs
from leastcost.learners.base import Learner
from leastcost.workflows.comparing import compare, compare_many

COSTS = Costs.binary(positive="bad", negative="good", fp=1, fn=5)
THREE = Protocol(folds=3)
METHODS = {"blind": DummyClassifier(), "bayes": GaussianNB()}


class Cut(Learner):
    """Sure of the first class wherever the first column is above `cut`."""

    fits = 0

    def __init__(self, cut=1.0, bits=1.0):
        self.cut = cut
        self.bits = bits

    def _fit(self, features, y, weights):
        Cut.fits += 1

    def _predict_proba(self, features):
        above = features.source.column(features.schema.names[0]).values > self.cut
        return np.c_[above, ~above].astype(float)

    def description_bits(self):
        return self.bits


def loans(rows=300, seed=0, signal=2.0):
    rng = np.random.default_rng(seed)
    bad = rng.random(rows) < 0.3
    columns = {"x": rng.normal(bad * signal), "amount": rng.lognormal(1, 1, rows)}
    return pd.DataFrame({**columns, "y": np.where(bad, "bad", "good")})


def run(data, methods=METHODS, **settings):
    defaults = {"target": "y", "costs": COSTS, "calibrate": False, "protocol": THREE, "n_jobs": 1}
    return compare(data, methods, **defaults | settings)


def test_costs_by_split_are_those_of_cross_validation_by_hand():
    data, splitter = loans(), KFold(4, shuffle=True, random_state=0)
    costs = Costs.binary(positive="bad", negative="good", fp=1, fn="amount")
    found = run(data, costs=costs, protocol=splitter)
    model = Decider(costs, GaussianNB(), calibration="none")
    expected = -cross_val_score(model, data[["x", "amount"]], data.y, cv=splitter)
    assert found.best.name == "bayes"
    assert found.best.by_split == pytest.approx(expected)
    assert found.best.cost == pytest.approx(found.best.interval.estimate)
    assert found.best.saving.estimate == pytest.approx(found.baseline_cost - found.best.cost)


def test_tests_are_corrected_and_allow_for_the_number_of_pairs():
    methods = {"good": Cut(1), "near": Cut(1.05), "useless": Cut(9)}
    found = run(loans(600), methods, protocol=Protocol(folds=5))
    by_split = {result.name: np.array(result.by_split) for result in found.methods}
    gaps = [by_split[pair.first] - by_split[pair.second] for pair in found.pairs]
    expected = [corrected_t_test(gap, 1 / 4).p_value for gap in gaps]
    assert [pair.p_value for pair in found.pairs] == pytest.approx(expected)
    assert [pair.adjusted_p_value for pair in found.pairs] == pytest.approx(holm(expected))
    assert sorted(found.contenders) == ["good", "near"]
    plain = run(loans(600), methods, protocol=Protocol(folds=5), test="plain")
    assert plain.pairs[0].p_value == pytest.approx(plain_t_test(gaps[0]).p_value)


def test_a_steady_small_gain_is_no_verdict_while_one_rare_error_could_undo_it():
    data = pd.DataFrame({"x": np.random.default_rng(0).random(1000), "y": "good"})
    data.loc[data.x.nsmallest(5).index, "y"] = "bad"
    costs = Costs.binary(positive="bad", negative="good", fp=1, fn=100)
    [pair] = run(data, [Cut(2), Cut(0.9)], costs=costs, protocol="k-fold").pairs
    assert (pair.first, pair.second, pair.verdict) == ("Cut", "Cut 2", "cannot tell")
    assert pair.p_value < 0.001


def test_noise_shows_no_saving():
    assert run(loans(signal=0)).conclusions[-1] == "No method shows a saving on it."
    assert "No method shows a saving on it." not in run(loans()).conclusions


def test_threads_change_nothing():
    one, two = (run(loans(), calibrate=True, n_jobs=n) for n in (1, 2))
    assert [r.by_split for r in one.methods] == [r.by_split for r in two.methods]


def test_leave_one_out_gives_a_majority_vote_on_balanced_rows_every_one_wrong():
    data = pd.DataFrame({"x": np.arange(12) / 7, "y": ["a", "b"] * 6})
    assert run(data, [DummyClassifier()], costs=None, protocol="leave-one-out").best.cost == 1


def test_the_632_bootstrap_flatters_a_memoriser():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.random(1500), "y": rng.integers(2, size=1500)})
    bootstrap = Protocol("bootstrap", repeats=3)
    found = run(data, [KNeighborsClassifier(1)], costs=None, protocol=bootstrap).best
    assert found.cost == pytest.approx(0.316, abs=0.025)
    assert found.interval.low < 0.5 < found.interval.high


def test_groups_stop_a_method_from_recognising_its_customers():
    data = loans(60, signal=0).loc[np.repeat(np.arange(60), 5)].reset_index(names="customer")
    data["x"] += np.linspace(0, 1e-4, len(data))
    nearest = [KNeighborsClassifier(1)]
    assert run(data, nearest, ignore=["customer"]).best.cost < 0.1
    assert run(data, nearest, group="customer").best.cost > 0.7


def test_repeats_do_not_narrow_the_interval():
    once, again = (
        run(loans(), [Cut()], protocol=Protocol(folds=2, repeats=n)).best for n in (1, 4)
    )
    assert again.interval.high == pytest.approx(once.interval.high, rel=0.02)


def test_time_goes_forward_even_if_the_earliest_rows_have_one_outcome():
    data = loans().assign(day=np.arange(300) // 10)
    data.loc[data.day < 12, "y"] = "good"
    found = run(data, time="day")
    assert all(train.max() < test.min() for train, test in found.judge.splits)
    assert {COSTS.actions[code] for code in found.best.held_out[0]} == {"good"}


def test_a_single_holdout_is_tested_on_its_rows():
    found = run(loans(900), protocol=Protocol("holdout", repeats=1))
    assert (found.splits, found.pairs[0].verdict) == (1, "cheaper")


def test_true_base_rates_weight_the_costs():
    found = run(loans(), [DummyClassifier()], base_rates={"bad": 0.01})
    assert (found.best.cost, found.baseline_cost) == pytest.approx((0.05, 0.05))


def test_a_policy_with_its_own_costs_is_charged_by_the_comparisons():
    blind = Decider(Costs.unit_errors(["bad", "good"]), DummyClassifier(), calibration="none")
    data = loans()
    assert run(data, [blind]).best.cost == pytest.approx(5 * np.mean(data.y == "bad"))
    assert run(data, [blind], costs=None).best.cost == pytest.approx(np.mean(data.y == "bad"))


def test_a_notice_comes_once():
    data = loans().assign(ref=[f"r{i}" for i in range(300)])
    with pytest.warns(Notice) as caught:
        run(data, n_jobs=2)
    assert ["Left out 'ref'" in str(notice.message) for notice in caught] == [True]


def test_a_class_with_fewer_rows_than_folds_gets_a_notice():
    data = loans(30).assign(y=["bad"] + ["good"] * 29)
    with pytest.warns(Notice, match="fewer rows of 'bad' than the 3 folds"):
        run(data, [Cut()])


def test_the_simplest_is_chosen_among_the_unbeaten():
    methods = {"long": Cut(1, bits=900), "short": Cut(1, bits=10), "beaten": Cut(9, bits=0)}
    found = run(loans(600), methods, simplest=True, protocol=Protocol(folds=6))
    bits = {result.name: result.bits for result in found.methods}
    assert found.simplest == "short"
    assert (bits["long"] - bits["short"], bits["beaten"]) == (pytest.approx(890), None)


def test_numeric_targets():
    data = loans().assign(y=lambda frame: 3 * frame.x + frame.amount)
    found = run(data, [DummyRegressor(), LinearRegression()], costs=None, protocol="k-fold")
    assert (found.measure, found.contenders) == ("squared error", ["LinearRegression"])
    assert found.best.errors.correlation == pytest.approx(1)
    assert found.methods[1].errors.relative_squared == pytest.approx(1, abs=0.03)


def many(tables, methods, **settings):
    defaults = {"target": "y", "calibrate": False, "protocol": THREE, "n_jobs": 1}
    return compare_many(tables, methods, **defaults | settings)


def test_wins_and_losses_over_tables():
    tables = [loans(600, seed, signal) for seed, signal in enumerate([4, 4, -9])]
    tally = many(tables, {"cut": Cut(2), "never": Cut(99)}, costs=COSTS, test="bdeltacost")
    [record] = tally.records
    assert (record.trials.wins, str(record.tables)) == (6, "2-0-1")
    assert record.p_value == pytest.approx(1)


def test_many_matrices_need_one_fit_and_decide_as_separate_fits_would():
    data, methods = loans(), [LogisticRegression(), Cut()]
    matrices = random_costs(data.y, 4)
    Cut.fits = 0
    tally = many([data], methods, costs=matrices)
    fits, Cut.fits = Cut.fits, 0
    alone = run(data, methods, costs=matrices[-1])
    assert fits == Cut.fits
    last = tally.comparisons["table 1"][-1]
    assert [r.by_split for r in last.methods] == [r.by_split for r in alone.methods]
    assert sum(vars(tally.records[0].trials).values()) == 4


@pytest.mark.parametrize(
    ("data", "methods", "settings", "message"),
    [
        (loans(0), METHODS, {}, "no rows"),
        (loans().assign(y="good"), METHODS, {}, "one class"),
        (loans().replace("bad", "awful"), METHODS, {}, "'awful'"),
        (loans(), [], {}, "no methods"),
        (loans(), "forest", {}, "Give a list"),
        (loans(), ["forest", "forest"], {}, "named twice"),
        (loans(), ["forrest"], {}, "Did you mean 'forest'"),
        (loans(), METHODS, {"test": "z"}, "Choose one of"),
        (loans(), METHODS, {"protocol": 5}, "Give a name"),
        (loans().assign(g=1), METHODS, {"group": "g"}, "two groups"),
        (loans().assign(g=[0, 1] * 150), METHODS, {"group": "g", "protocol": KFold()}, "both"),
        (loans(), METHODS, {"time": "x", "protocol": KFold()}, "forward"),
    ],
)
def test_bad_input(data, methods, settings, message):
    with pytest.raises(InputError, match=message):
        run(data, methods, **settings)
