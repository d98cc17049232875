"""The sums behind a page, each against the library's own slow way to the same figure."""

import math

import numpy as np
import pytest

from leastcost import Costs, evaluation, workflows
from leastcost.policies import cost_ranges
from leastcost.report.bins import bins_of
from leastcost.report.curves import curves_of
from leastcost.report.evidence import FEWEST_ROWS
from leastcost.report.levers import NOTCHES, exact_difference, levers_of, safe_range, scaled
from leastcost.report.redeciding import capacity_curve, ledgers_of
from leastcost.workflows.reporting import evidence_of


def as_grid(by_action):
    return np.array([list(row.values()) for row in by_action.values()]).T


def assert_ledgers_are_exact(job, notches):
    evidence = evidence_of(job.evaluate().trial)
    for lever in levers_of(evidence)[:3]:
        found = ledgers_of(evidence, [lever], notches)
        for counts, money, multiple in zip(*found, notches, strict=True):
            truth = job.with_multiples({(lever.action, lever.outcomes): multiple})
            money[lever.outcomes, lever.action] *= multiple
            assert counts == pytest.approx(as_grid(truth.counts), abs=1e-6)
            assert money == pytest.approx(as_grid(truth.money), abs=1e-6)


@pytest.mark.parametrize("name", ["weighted", "realised", "three", "ten"])
def test_a_slider_gives_what_evaluating_again_gives(jobs, name):
    assert_ledgers_are_exact(jobs[name], (0.1, 1.25, 10))


def test_a_slider_keeps_within_the_limits(jobs):
    assert_ledgers_are_exact(jobs["limited"], (0.25, 1, 4))


def test_a_tie_goes_to_the_earlier_action(make_job):
    """Three neighbours give chances in thirds, which tie exactly at half and at twice the cost."""
    job = make_job(["good", "bad"], Costs.unit_errors(["good", "bad"]), 500)
    job.model = workflows.fit(
        job.rows[:200],
        target="outcome",
        costs=job.model.costs_,
        method="bagging:estimator=one-r,n_estimators=3,combine=vote",
        calibrate=False,
    ).model
    job.rows = job.rows[200:]
    assert np.isclose(job.model.predict_proba(job.rows), 1 / 3).any()
    assert_ledgers_are_exact(job, (0.25, 0.5, 2, 4))


def test_one_cost_for_every_outcome_is_one_slider_and_a_zero_is_none(jobs):
    levers = levers_of(evidence_of(jobs["payments"].evaluate().trial))
    assert {(v.action, v.outcomes) for v in levers} == {(0, (1,)), (1, (0, 1)), (2, (0,))}


def test_a_formula_that_is_zero_in_every_row_has_no_slider(make_job):
    costs = Costs.binary(positive="bad", negative="good", fp=1, fn=5, tp="0 * column_0")
    assert len(levers_of(evidence_of(make_job(["good", "bad"], costs, 100).evaluate().trial))) == 2


def test_the_capacity_curve_gives_what_other_limits_give(jobs):
    job = jobs["limited"]
    curve = capacity_curve(evidence_of(job.evaluate().trial), 1)
    assert [point.slots for point in curve if point.is_stated] == [8]
    for point in curve[::2]:
        limits = job.options["limits"] | {"review": int(point.slots)}
        assert point.cost == pytest.approx(job.evaluate(limits=limits).cost)


def test_a_limit_of_nothing_still_has_a_curve(jobs):
    result = jobs["small"].evaluate(limits={"review": 0})
    first, *_, last = capacity_curve(evidence_of(result.trial), 1)
    assert first == (0, pytest.approx(result.cost), True)
    assert last.cost == pytest.approx(jobs["small"].evaluate().cost)


def test_capacities_that_leave_no_room_are_passed_over(jobs):
    result = jobs["small"].evaluate(limits={"approve": 200, "review": 80, "block": 40})
    assert capacity_curve(evidence_of(result.trial), 1)[0].slots == 60


def test_the_marks_are_the_library_s_cost_ranges(jobs):
    trial = jobs["two"].evaluate().trial
    evidence = evidence_of(trial)
    rules = [trial.labelled(rule.actions) for rule in (trial.decisions, trial.baseline)]
    ranges = cost_ranges(trial.y, *rules, evidence.costs, **trial.sampling)
    compared = 0
    for lever in levers_of(evidence):
        known = ranges[2 * lever.action + lever.outcomes[0]]
        ends = safe_range(evidence, lever, exact_difference(evidence, lever)(1))
        for end, amount in zip(ends, (known.low, known.high), strict=True):
            if 0 < amount < NOTCHES[-1] * lever.cell:
                assert end * lever.cell == pytest.approx(amount, rel=0.01)
                compared += 1
            else:
                assert math.isinf(end)
    assert compared >= 2


@pytest.mark.parametrize("name", ["payments", "weighted", "three"])
def test_scaled_intervals_are_close_to_exact_ones(jobs, name):
    evidence = evidence_of(jobs[name].evaluate().trial)
    for lever in levers_of(evidence)[:2]:
        exact = exact_difference(evidence, lever)
        for multiple in (0.3, 3):
            truth, quick = exact(multiple), scaled(evidence, lever, exact(1))(multiple)
            assert quick.estimate == pytest.approx(truth.estimate)
            slack = (truth.high - truth.low) / 5
            assert (quick.low, quick.high) == pytest.approx((truth.low, truth.high), abs=slack)


@pytest.mark.parametrize("name", ["small", "weighted", "ten"])
def test_bins_hold_several_rows_each_and_add_up(jobs, name):
    evidence = evidence_of(jobs[name].evaluate().trial)
    found = bins_of(evidence, levers_of(evidence)[:12], 500)
    assert 10 < sum(len(bins.rows) for bins in found) <= 500
    for bins in found:
        assert bins.rows.min() >= FEWEST_ROWS
        counts, money = (sums[:, bins.action] for sums in evidence.of_model)
        assert bins.counts.sum(axis=0) == pytest.approx(counts)
        assert bins.money[:, :, bins.action].sum(axis=0) == pytest.approx(money)


def test_the_curves_are_those_of_the_rarer_outcome(jobs):
    job = jobs["payments"]
    result = job.evaluate()
    [curves] = curves_of(evidence_of(result.trial))
    chances = job.model.decide(job.rows)["p_fraud"]
    area = evaluation.auc(job.rows["outcome"], chances, positive="fraud").estimate
    assert curves.outcome == "fraud"
    assert curves.area == pytest.approx(area)
    assert len(curves.roc.fpr) < 410
    assert curves.roc.area == pytest.approx(area, abs=0.002)
    passed = [
        result.counts["approve"][k] / sum(job.rows["outcome"] == k) for k in ("legit", "fraud")
    ]
    assert list(curves.points.values())[-1] == pytest.approx(1 - np.array(passed))


def test_the_stated_costs_lie_where_drummond_and_holte_put_them(jobs):
    job = jobs["two"]
    [curves] = curves_of(evidence_of(job.evaluate().trial))
    stakes = {
        "bad": 5 * sum(job.rows["outcome"] == "bad"),
        "good": sum(job.rows["outcome"] == "good"),
    }
    assert curves.stated_x == pytest.approx(stakes[curves.outcome] / sum(stakes.values()))
