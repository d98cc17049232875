"""What a page says and holds, read without a browser."""

import html
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from leastcost import Costs, InputError, workflows
from leastcost.costs.words import money, percent


def words(report):
    """The text that a reader sees."""
    body = report.html.partition("<main>")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]*>", "", body)).split())


def test_the_first_screen_has_the_verdict_the_saving_the_options_and_the_costs(jobs):
    result = jobs["payments"].evaluate()
    text = words(result.report()).partition("What the model chose")[0]
    totals = [f"{x * result.rows:,.0f}" for x in (result.saving_low, result.saving_high)]
    for expected in [
        "Adopt the model",
        f"Saving per case {result.saving:.2f} EUR",
        f"likely {result.saving_low:.2f} to {result.saving_high:.2f}",
        f"12,000 cases {result.saving * result.rows:,.0f} EUR likely {' to '.join(totals)}",
        f"The current rule the rule in column 'old_rule' costs {result.baseline_cost:.2f} EUR",
        f"The model fitted by the method 'logistic' costs {result.cost:.2f} EUR",
        f"always choosing 'approve' costs {result.constant_cost:.2f} EUR",
        "Choosing 'review' costs 4 EUR whatever the outcome.",
    ]:
        assert expected in text


def test_the_other_verdicts(jobs):
    job = jobs["two"]
    perfect = replace(job, rows=job.rows.with_columns(rule="outcome"))
    assert "Do not adopt the model" in words(perfect.evaluate(baseline="rule").report())
    few = replace(job, rows=job.rows[:8]).evaluate().report()
    assert "Cannot tell whether to adopt" in words(few)
    assert "so little is known" in words(few)


def test_a_constant_action_that_beats_both_is_pointed_out(jobs):
    job = jobs["two"]
    noise = job.rows.with_columns(pl.col("outcome").shuffle(0))
    report = replace(job, rows=noise).evaluate(baseline="good").report()
    assert "Always choosing 'bad' costs less than both." in words(report)


def test_training_rows_get_no_figures(jobs):
    rows = jobs["two"].rows[:500]
    model = workflows.fit(rows, target="outcome", method="logistic").model
    report = workflows.evaluate(model, rows).report()
    assert "No verdict" in words(report)
    assert "per case" not in words(report)
    assert report.charts == {}


def test_the_ten_largest_cases(jobs):
    result = jobs["payments"].evaluate()
    trial = result.trial
    savings = np.sort(trial.spent(trial.baseline) - trial.spent(trial.decisions))
    share, without = percent(savings[-10:].sum() / savings.sum()), savings[:-10].mean()
    assert f"bring {share} of the saving. Without them it would be {without:.2f}" in words(
        result.report()
    )


def test_a_limit_brings_its_curve_and_the_worth_of_a_slot(jobs):
    result = jobs["limited"].evaluate()
    report = result.report()
    assert {"capacity_review", "capacity_block"} < set(report.charts)
    assert f"one more slot would save {money(result.limits[0].slot_worth, 'EUR')}" in words(report)


def test_no_identifier_and_no_lone_row_is_shown(jobs):
    job = jobs["payments"]
    n_rows = len(job.rows)
    rows = job.rows.with_columns(
        account=np.random.default_rng(0).choice(10**9, n_rows, replace=False) + 10**9,
        shop=pl.when(pl.int_range(n_rows) == 7).then(pl.lit("Ada Smith")).otherwise("shop"),
    )
    page = replace(job, rows=rows).evaluate().report()
    assert "Too small to show: 1 part" in words(page)
    assert "Ada Smith" not in page.html
    assert not re.search(r"P\d{5}", page.html)
    by_account = replace(job, rows=rows).evaluate(segment="account").report().html
    assert not set(re.findall(r"\d{10}", by_account)) & set(rows["account"].cast(str))


def test_the_largest_kind_of_page_stays_under_two_megabytes(make_job):
    """Weights and formulas lengthen the numbers. More rows than these would add none."""
    cells = [[f"{abs(k - a)} * abs(column_0) + {a}" for a in range(8)] for k in range(8)]
    job = make_job(range(8), Costs.matrix(cells, labels=range(8), rows="outcome"), 31_000)
    job.rows = job.rows.with_columns(w=np.random.default_rng(0).lognormal(0, 1, len(job.rows)))
    assert 1_200_000 < len(job.evaluate(weight="w").report().html.encode()) < 2_000_000


@pytest.mark.parametrize(
    "do",
    [
        {"wait": {"good": 0, "bad": 1}},
        {"wait": {"good": 0, "bad": 0}, "act": 0},
        {"lend": {"good": -10, "bad": 30}, "refuse": 0},
        {"pass": {"good": 0, "bad": 5, "unheard of": 9}, "stop": 1},
    ],
)
def test_unusual_costs_get_a_page(make_job, do):
    text = words(make_job(["good", "bad"], Costs(do=do), 200).evaluate().report())
    assert "How it was measured" in text
    assert not re.search(r"\b(nan|inf|undefined|unbounded|None)\b", text)


def test_rows_of_one_outcome_get_a_page_without_curves(jobs):
    job = jobs["two"]
    report = replace(job, rows=job.rows.filter(outcome="good")[:50]).evaluate().report()
    assert "roc" not in report.charts
    assert "No row has the outcome 'bad'" in words(report)


def test_a_page_carries_the_runtime_s_licence(jobs):
    page = jobs["small"].evaluate().report().html
    assert "University of Washington Interactive Data Lab" in page
    assert "Redistribution and use in source and binary forms" in page


def test_a_page_is_never_written_over_another_kind_of_file(jobs, tmp_path):
    (data := tmp_path / "cases.csv").write_text("precious")
    with pytest.raises(InputError, match=r"End its name with \.html"):
        jobs["small"].evaluate().report().save(data)
    assert data.read_text() == "precious"


def test_a_comparison_ranks_the_methods(jobs):
    job = jobs["two"]
    found = workflows.compare(
        job.rows[:900], ["one-r", "logistic"], target="outcome", costs=job.model.costs_
    )
    report, [pair] = found.report(), found.pairs
    assert "Adopt 'logistic'" in words(report)
    [gap] = report.charts["differences"].spec["layer"][0]["data"]["values"]
    assert gap["name"] == "one-r"
    assert (gap["x"], gap["low"]) == (-pair.difference, -pair.interval.high)
    bars = report.charts["wins"].spec["layer"][0]["data"]["values"]
    assert [(b["name"], b["kind"]) for b in bars] == [("logistic", "Wins"), ("one-r", "Losses")]


def test_a_tally_counts_each_record_from_both_sides(jobs):
    job = jobs["two"]
    tables = [job.rows[:900], job.rows[900:1800]]
    tally = workflows.compare_many(tables, ["one-r", "logistic"], target="outcome")
    record = tally.records[0].trials
    assert record.losses > record.wins
    text = words(tally.report())
    assert f"'logistic' won {record.losses}, tied {record.ties} and lost {record.wins}" in text
