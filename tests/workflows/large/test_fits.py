"""Fitting a table in batches: a sample for the usual members, and shards for the other rows."""

import numpy as np
import polars as pl
import pytest

import leastcost as lc
from leastcost import deadline, workflows
from leastcost.cli.app import run
from leastcost.errors import InputError, Notice
from leastcost.learners import Blend, GradientBoosting
from leastcost.learners.default import shards
from leastcost.workflows.large.batches import Batches
from leastcost.workflows.large.sampling import Keys, sample_of

pytestmark = pytest.mark.usefixtures("small_samples")

N = 20_000


@pytest.fixture(scope="module")
def past(make_payments):
    return make_payments(N, seed=3)


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.write_csv(tmp_path / "past.csv")
        return tmp_path / "past.csv"

    return save


def log_loss(model, rows):
    chances = model.predict_proba(rows)[:, list(model.classes_).index("fraud")]
    return -np.log(np.where(rows["outcome"] == "fraud", chances, 1 - chances)).mean()


def test_a_table_sorted_by_outcome_is_learned_from_in_full(
    past, saved, make_payments, payment_costs, tmp_path
):
    path = saved(past.sort("outcome").with_row_index("n"))
    options = {"target": "outcome", "costs": payment_costs, "ignore": ["day"]}
    fitted = workflows.fit(path, tmp_path / "m.model", **options)
    model, new = lc.load(tmp_path / "m.model"), make_payments(N, seed=4)
    assert fitted.outcomes == dict(past["outcome"].value_counts().rows())
    assert model.summary_.identifiers == ["n", "payment"]
    assert model.trained_rates_[0] == pytest.approx((past["outcome"] == "fraud").mean())
    sample_alone = workflows.fit(past.head(900), **options).model
    whole = GradientBoosting(random_state=0).fit(past[model.schema_.names], past["outcome"])
    assert log_loss(model, new) < min(1.04 * log_loss(whole, new), log_loss(sample_alone, new))
    assert fitted.held_out.cost_low < -model.score(new, "outcome") < fitted.held_out.cost_high
    assert workflows.evaluate(model, path).training_share == 1
    assert workflows.evaluate(model, new).training_share == 0


def test_categories_that_the_sample_lacks_are_learned(saved):
    rng = np.random.default_rng(0)
    shop = rng.integers(1500, size=N)
    is_fraud = rng.random(N) < np.where(shop % 2, 0.9, 0.1)
    rows = pl.DataFrame(
        {"shop": np.char.add("a shop called ", shop.astype(str)), "y": 1 * is_fraud}
    )
    model = workflows.fit(saved(rows), target="y").model
    assert len(model.schema_.columns[0].levels) == 1500
    shops = pl.DataFrame({"shop": [f"a shop called {code}" for code in range(1500)]})
    assert (model.predict(shops) == np.arange(1500) % 2).mean() > 0.97


@pytest.mark.parametrize("role", ["group", "time"])
def test_the_estimate_does_not_lean_on_the_same_group_or_day(saved, role):
    """The outcome is a coin toss for each key, which a column gives away: nothing carries over."""
    rng = np.random.default_rng(1)
    key = np.sort(rng.integers(1000, size=N))
    rows = pl.DataFrame(
        {"key": key, "mark": [f"the mark {k}" for k in key], "y": rng.integers(2, size=1000)[key]}
    ).with_columns(noise=rng.random(N))
    fitted = workflows.fit(saved(rows), target="y", **{role: "key"})
    assert fitted.rows == N
    assert fitted.held_out.cost > 0.3
    assert fitted.model.origin_.latest == (key.max() if role == "time" else None)


def test_text_periods_weights_and_three_classes(saved, monkeypatch):
    monkeypatch.setattr(shards, "_MOST_BYTES_IN_MEMORY", 0)
    rng = np.random.default_rng(2)
    x = rng.random(N)
    rows = pl.DataFrame(
        {
            "quarter": [f"{2020 + i // 4}-Q{i % 4 + 1}" for i in rng.integers(12, size=N)],
            "x": x,
            "y": np.array(["low", "mid", "top"])[np.digitize(x, [0.6, 0.98])],
            "w": np.where(x < 0.6, 3, 1),
        }
    )
    model = workflows.fit(saved(rows), target="y", time="quarter", weight="w").model
    assert list(model.predict(pl.DataFrame({"x": [0.3, 0.8, 0.995]}))) == ["low", "mid", "top"]
    assert model.trained_rates_[0] == pytest.approx(3 * (x < 0.6).sum() / rows["w"].sum())


def test_a_sample_keeps_rare_outcomes_and_whole_groups(past, saved):
    outcomes = past["outcome"].clone().scatter([7, 19_000], "rare")
    rows = past.with_columns(outcomes, customer=np.arange(N) % 4000)
    sample = sample_of(Batches(saved(rows)), Keys("outcome", None, "customer", 0))
    drawn = sample.rows.frame
    assert drawn["payment"].equals(rows["payment"].gather(sample.positions))
    assert 500 < len(drawn) < 1000
    assert drawn["customer"].n_unique() < 0.3 * len(drawn)
    totals = drawn.with_columns(w=sample.weights).group_by("outcome").agg(pl.sum("w"))
    assert dict(totals.rows()) == pytest.approx(dict(outcomes.value_counts().rows()))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("a", "oops", "Line 19002. Column 'a' holds 'oops' in row 19001"),
        ("a", "inf", "'a' is infinite in row 19001"),
        ("outcome", "", "first in row 19001"),
        ("outcome", "odd", "'odd' in row 19001 has no costs"),
    ],
)
def test_a_fault_names_its_row(past, saved, payment_costs, column, value, message):
    faulty = past.with_columns(past[column].cast(pl.String).scatter(19_000, value))
    with pytest.raises(InputError, match=message):
        workflows.fit(saved(faulty), target="outcome", costs=payment_costs)


def test_a_budget_too_short_for_every_row_says_so(past, saved):
    with pytest.warns(Notice, match="too short for all 20,000 rows"):
        fitted = workflows.fit(saved(past), target="outcome", time_budget=0.001)
    assert fitted.rows < 1000


def test_at_the_deadline_the_first_member_stops_and_the_others_never_start(past, make_payments):
    with pytest.warns(Notice, match="allowed 1 of the 8 usual members"):
        model = lc.Decider(time_budget=0.001).fit(past.head(1000), "outcome")
    [booster] = model.learner_.estimators_
    assert len(booster.trees_.values) <= 6 * 10
    assert deadline.seconds_left() == np.inf


def test_the_command_takes_a_budget(past, saved, capsys):
    path = saved(past.head(300))
    assert run(f"fit {path} --target outcome -o {path}.model --time-budget 0.001".split()) == 0
    assert "Note: The time budget allowed 1 of" in capsys.readouterr().err


def test_a_generous_budget_changes_nothing(past):
    rows = past.head(200)
    fits = [lc.Decider(None, Blend(), time_budget=t).fit(rows, "outcome") for t in (None, 3600)]
    np.testing.assert_array_equal(*(model.predict_proba(rows) for model in fits))


def test_budgets_that_cannot_be_kept_are_refused(past):
    with pytest.raises(InputError, match="time budget in seconds is -1"):
        lc.Decider(time_budget=-1).fit(past, "outcome")
    with pytest.raises(InputError, match="Only the default method"):
        lc.Decider(None, GradientBoosting(), time_budget=5).fit(past, "outcome")
    with pytest.raises(InputError, match="--time-budget is for the default method"):
        workflows.fit(past, target="outcome", method="c45", time_budget=5)


def test_averaged_boosters_give_the_mean_of_their_scores(past):
    rows = past.head(600).select("a", "b", "shop", "channel")
    settings = {"n_estimators": 10, "early_stopping": False}
    boosters = [
        GradientBoosting(random_state=seed, **settings).fit(rows, past["outcome"].slice(seed, 600))
        for seed in (0, 1)
    ]
    mean = GradientBoosting.averaged(boosters)

    def odds(model):
        return np.diff(np.log(model.predict_proba(rows)))

    np.testing.assert_allclose(odds(mean), np.mean([odds(b) for b in boosters], axis=0), atol=1e-5)
    assert list(mean.trees_.binning.sources).count(0) == 1
