"""Deciding and evaluating in batches gives what the same rows give in memory."""

import warnings
from contextlib import nullcontext
from dataclasses import fields

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import leastcost as lc
from leastcost import progress, workflows
from leastcost.errors import InputError
from leastcost.workflows.large.batches import Batches

pytestmark = pytest.mark.usefixtures("small_pieces")


@pytest.fixture(scope="module")
def new(make_payments):
    return make_payments(2000, seed=2).with_columns(rule=pl.lit("review"))


@pytest.fixture
def new_csv(new, tmp_path):
    new.write_csv(tmp_path / "new.csv")
    assert not Batches(tmp_path / "new.csv").is_single
    return tmp_path / "new.csv"


def figures(result):
    return {field.name: getattr(result, field.name) for field in fields(result) if field.repr}


def notices_of(job):
    with warnings.catch_warnings(record=True, action="always") as caught:
        job()
    return sorted(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"limits": {"review": 50}},
        {"limits": {"review": "3%", "block": 2}, "per": ["day", "channel"]},
        {"limits": {"review": 50}, "reasons": True},
        {"base_rates": "estimate"},
        {"base_rates": {"fraud": 0.01}, "carry": ["rule"]},
    ],
    ids=str,
)
def test_decisions_equal_those_in_memory(payment_model, new, new_csv, options):
    streamed = workflows.decide(payment_model, new_csv, **options)
    whole = workflows.decide(payment_model, new, **options)
    assert_frame_equal(streamed.frame, whole.frame, rel_tol=1e-12, abs_tol=1e-12)
    assert (streamed.counts, streamed.base_rates) == (whole.counts, whole.base_rates)
    assert streamed.expected_cost == pytest.approx(whole.expected_cost, rel=1e-12)
    for own, other in zip(streamed.limits, whole.limits, strict=True):
        assert (own.capacity, own.used, own.full) == (other.capacity, other.used, other.full)
        assert own.full
        assert own.slot_worth == pytest.approx(other.slot_worth)


@pytest.mark.parametrize("ending", [".csv", ".tsv.gz", ".parquet", ".xlsx"])
def test_every_format_is_written_in_order(payment_model, new, tmp_path, ending):
    new.write_parquet(tmp_path / "new.parquet", row_group_size=300)
    output = tmp_path / f"out{ending}"
    decided = workflows.decide(payment_model, tmp_path / "new.parquet", output)
    assert_frame_equal(lc.read_table(output), payment_model.decide(new), check_dtypes=False)
    assert (decided.rows, decided.frame) == (len(new), None)


def test_standard_output_gets_one_header(payment_model, new, new_csv, capsysbinary):
    workflows.decide(payment_model, new_csv, "-")
    assert pl.read_csv(capsysbinary.readouterr().out)["payment"].equals(new["payment"])


@pytest.mark.parametrize("ending", [".csv", ".parquet"])
def test_a_late_fault_names_its_row_and_leaves_the_output(payment_model, new, tmp_path, ending):
    new.with_columns(new["amount"].clone().scatter(1900, None)).write_csv(tmp_path / "new.csv")
    (output := tmp_path / f"out{ending}").write_text("yesterday")
    with pytest.raises(InputError, match="first in row 1901"):
        workflows.decide(payment_model, tmp_path / "new.csv", output)
    assert output.read_text() == "yesterday"
    assert {path.name for path in tmp_path.iterdir()} == {"new.csv", output.name}


def test_no_file_of_a_folder_is_overwritten(payment_model, new_csv):
    with pytest.raises(InputError, match="also an input"):
        workflows.decide(payment_model, new_csv.parent, new_csv)


@pytest.mark.parametrize("job", [workflows.decide, workflows.evaluate])
def test_notices_come_once_with_totals(payment_model, new, tmp_path, job):
    shops = new["shop"].clone().scatter([5, 1000, 1999], ["x", "y", "x"])
    moved = new.with_columns(shops, amount=pl.col("amount") * 100).sort("a")
    moved.write_csv(tmp_path / "new.csv")
    notices = notices_of(lambda: job(payment_model, tmp_path / "new.csv", limits={"review": 9}))
    assert notices == notices_of(lambda: job(payment_model, moved, limits={"review": 9}))
    assert "in 3 of 2,000 rows, treated as unknown: 'x', 'y'" in notices[0]
    assert "'amount' is above" in notices[1]
    assert "'a'" not in notices[1]  # Each batch of the sorted file has moved, but not the whole.


def test_progress_counts_the_files_bytes(payment_model, new_csv):
    totals, steps = [], []

    def display(description, total):
        totals.append(total)
        return nullcontext(steps.append)

    with progress.shown_by(display):
        workflows.decide(payment_model, new_csv)
    assert totals == [sum(steps)] == [new_csv.stat().st_size]
    assert len(steps) > 3


@pytest.mark.parametrize(
    "options",
    [
        {"baseline": "rule", "segment": "channel", "time": "day", "group": "shop"},
        {"limits": {"review": 5}, "per": "day", "baseline": "the model"},
        {"costs": lc.Costs.binary(positive="fraud", negative="legit", fp=2, fn="amount")},
        {"base_rates": {"fraud": 0.02}, "weight": "amount"},
    ],
    ids=["columns", "limits", "other costs", "weights"],
)
def test_an_evaluation_equals_that_in_memory(payment_model, new, new_csv, options):
    if options.get("baseline") == "the model":
        options = {**options, "baseline": payment_model}
    streamed, whole = (workflows.evaluate(payment_model, d, **options) for d in (new_csv, new))
    assert streamed.measures == pytest.approx(whole.measures, nan_ok=True)
    own, other = ({**figures(r), "measures": None, "limits": None} for r in (streamed, whole))
    assert repr(own) == repr(other)
    assert "a" not in streamed.trial.table.names


def test_the_training_table_is_recognised_in_batches(payment_model, make_payments, tmp_path):
    make_payments(1500, seed=1).write_csv(tmp_path / "past.csv")
    assert workflows.evaluate(payment_model, tmp_path / "past.csv").training_share == 1


def test_a_report_with_forecast_costs_needs_no_features(new, tmp_path):
    past = new.with_columns(loss=pl.when(pl.col("outcome") == "fraud").then("amount"))
    costs = lc.Costs.binary(positive="fraud", negative="legit", fp=5, fn="loss")
    options = {"target": "outcome", "costs": costs, "method": "logistic", "realised": ["loss"]}
    model = workflows.fit(past.head(200), **options).model
    past.write_csv(tmp_path / "new.csv")
    result = workflows.evaluate(model, tmp_path / "new.csv", report=tmp_path / "r.html")
    np.testing.assert_allclose(result.trial.foreseen, model.foreseen(past))


def test_sequences_take_the_table_whole(payment_model, new, tmp_path):
    steps = new.with_row_index("step")
    steps.write_csv(tmp_path / "new.csv")
    stay = {"legit": {"legit": 0.9, "fraud": 0.1}, "fraud": {"legit": 0.5, "fraud": 0.5}}
    options = {"sequences": lc.Sequences(order="step", transitions=stay)}
    streamed = workflows.decide(payment_model, tmp_path / "new.csv", **options).frame
    assert streamed["state"].equals(
        workflows.decide(payment_model, steps, **options).frame["state"]
    )


def test_numbers_are_predicted_and_judged_in_batches(new, new_csv):
    model = workflows.fit(new.head(300), target="a", method="boosting").model
    assert_frame_equal(workflows.decide(model, new_csv).frame, workflows.decide(model, new).frame)
    assert workflows.evaluate(model, new_csv) == workflows.evaluate(model, new)
