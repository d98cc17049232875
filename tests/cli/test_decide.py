import io
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import leastcost as lc

DECIDE = "decide m.model new.csv -o out.csv"


def test_the_file_holds_what_the_library_decides(leastcost, payments):
    summary = leastcost(f"{DECIDE} --json").json
    written, expected = pl.read_csv("out.csv"), lc.load("m.model").decide(payments)
    assert written.columns == summary["columns"] == expected.columns
    assert written["payment"].equals(payments["payment"])
    assert written["decision"].to_list() == expected["decision"].to_list()
    assert summary["counts"]["review"] == (written["decision"] == "review").sum() > 0
    assert summary["expected_cost"] == pytest.approx(written["expected_cost"].mean())


def test_identifiers_and_carried_columns_stay_as_written(leastcost, payments):
    payments.head(2).with_columns(payment=pl.Series(["007", "1e3"]), note=pl.lit("1.50")).write_csv(
        "new.csv"
    )
    leastcost(f"{DECIDE} --carry note")
    lines = Path("out.csv").read_text().splitlines()
    assert [line.split(",")[:2] for line in lines] == [
        ["payment", "note"],
        ["007", "1.50"],
        ["1e3", "1.50"],
    ]


def test_new_costs_move_decisions_but_not_probabilities(leastcost, payments):
    leastcost(DECIDE)
    Path("other.csv").write_text(Path("costs.csv").read_text().replace("4,4", "1,1"))
    leastcost("decide m.model new.csv --costs other.csv -o other.parquet")
    own, other = pl.read_csv("out.csv"), pl.read_parquet("other.parquet")
    assert (other["decision"] == "review").sum() > (own["decision"] == "review").sum()
    np.testing.assert_allclose(own["p_fraud"], other["p_fraud"])


def test_limits_per_day_and_the_worth_of_a_slot(leastcost, payments):
    def decided(limit):
        return leastcost(f"{DECIDE} --limit review={limit} --per day --json").json

    more, fewer = decided(6), decided(5)
    reviews = pl.read_csv("out.csv").filter(decision="review")["day"].value_counts()["count"]
    assert reviews.to_list() == [5] * 20
    saved = (fewer["expected_cost"] - more["expected_cost"]) * 4000
    assert fewer["limits"][0]["slot_worth"] * 20 == pytest.approx(saved)
    assert "'review' used 40 of its 40 slots" in leastcost(f"{DECIDE} --limit review=1%").out


def test_base_rates_given_or_estimated(leastcost, payments):
    usual = leastcost(f"{DECIDE} --json").json
    rarer = leastcost(f"{DECIDE} --base-rate fraud=0.001 --json").json
    assert rarer["counts"]["approve"] > usual["counts"]["approve"]
    estimated = leastcost(f"{DECIDE} --estimate-rates --json").json["base_rates"]["fraud"]
    assert estimated == pytest.approx((payments["outcome"] == "fraud").mean(), abs=0.015)


def test_reasons(leastcost, payments):
    payments.head(50).write_csv("new.csv")
    leastcost(f"{DECIDE} --reasons")
    written = pl.read_csv("out.csv")
    assert (written["runner_up"] != written["decision"]).all()
    assert set(written["reason_1"].drop_nulls()) <= set(payments.columns)


def test_standard_output_holds_only_the_rows(leastcost, payments):
    run = leastcost("decide m.model new.csv -o -")
    assert pl.read_csv(io.StringIO(run.out)).height == 4000
    assert "Decided 4,000 rows." in run.err


@pytest.fixture
def machines(leastcost):
    """Machines that stay worn or sound for long spells, seen through a noisy sensor."""
    rng = np.random.default_rng(0)
    changes = np.cumsum(rng.random((40, 50)) < 0.04, axis=1)
    worn = (changes + np.arange(40)[:, None]).ravel() % 2
    table = pl.DataFrame(
        {
            "machine": np.repeat(np.arange(40), 50),
            "hour": np.tile(np.arange(50), 40),
            "noise": worn + rng.normal(size=2000),
            "state": np.where(worn, "worn", "sound"),
        }
    )
    table[:1000].write_csv("past.csv")
    table[1000:].with_columns(
        rule=pl.when(pl.col("noise") > 0.5).then(pl.lit("worn")).otherwise(pl.lit("sound"))
    ).sample(fraction=1, shuffle=True, seed=0).write_csv("new.csv")
    leastcost(
        "fit past.csv --target state --group machine --time hour --method logistic -o m.model"
    )
    return pl.read_csv("new.csv")


def test_sequences_use_the_group_and_time_of_fit(leastcost, machines):
    def errors(options):
        leastcost(f"{DECIDE} {options}")
        share = (pl.read_csv("out.csv")["decision"] != machines["state"]).mean()
        judged = leastcost(f"evaluate m.model new.csv {options} --json").json
        assert judged["cost"] == pytest.approx(share)
        return share

    assert errors("--sequence") < errors("--past-only") < errors("")
    assert "After 'worn'" in leastcost("show m.model").out


def test_the_model_and_the_baseline_both_pay_for_switching(leastcost, machines):
    def cost_of(column):
        rows = machines.with_columns(taken=column).sort("machine", "hour")
        changes = (pl.col("taken") != pl.col("taken").shift()).over("machine").sum()
        return (rows["taken"] != rows["state"]).mean() + 2 * rows.select(changes).item() / 1000

    leastcost(f"{DECIDE} --switching 2")
    judged = leastcost("evaluate m.model new.csv --switching 2 --baseline rule --json").json
    assert judged["cost"] == pytest.approx(cost_of(pl.read_csv("out.csv")["decision"]))
    assert judged["baseline_cost"] == pytest.approx(cost_of(machines["rule"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("m.model new.csv -o new.csv", "also an input"),
        ("m.model new.csv --costs costs.csv -o costs.csv", "also an input"),
        ("m.model new.csv --switching costs.csv -o costs.csv", "also an input"),
        ("absent.model new.csv -o out.doc", ".parquet"),
        ("absent.model new.csv -o out.csv", "absent.model"),
        ("new.csv m.model -o out.csv", "new.csv is not a"),
        ("m.model costs.csv -o out.csv", "no column"),
        ("m.model new.csv -o - --json", "standard output"),
        ("m.model new.csv -o out.csv --limit review", "review=200"),
        ("m.model new.csv -o out.csv --limit review=0.5", "whole number"),
        ("m.model new.csv -o out.csv --limit review=1 --limit review=2", "twice"),
        ("m.model new.csv -o out.csv --limit reviev=1", "'review'"),
        ("m.model new.csv -o out.csv --per day", "limits"),
        ("m.model new.csv -o out.csv --carry nothing", "'nothing'"),
        ("m.model new.csv -o out.csv --group shop", "--sequence"),
        ("m.model new.csv -o out.csv --sequence", "--transitions"),
        ("m.model new.csv -o out.csv --base-rate fraud=1% --estimate-rates", "Choose one"),
    ],
)
def test_bad_input_gets_an_error_and_changes_no_file(leastcost, payments, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in leastcost(f"decide {arguments}", status=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_bare_learner_is_sent_to_a_decider(leastcost, payments):
    lc.learners.NaiveBayes().fit(payments.select("amount"), payments["outcome"]).save("m.model")
    assert "Decider(costs, estimator=NaiveBayes())" in leastcost(DECIDE, status=2).err
    assert "It reads 'amount'." in leastcost("show m.model").out
