"""The pages in real Chromium. The `visit` fixture fails a test on any console message."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from leastcost import Costs, workflows
from leastcost.decisions import Sequences

READ = """() => ({
    figures: Object.fromEntries([...document.querySelectorAll('[data-figure]')].map(
        (element) => [element.dataset.figure, element.textContent])),
    cells: [...document.querySelectorAll('.cell[data-outcome][data-action]')].map(
        ({dataset: {outcome, action}, children: [count, money]}) =>
            [+outcome, +action, count.textContent, money.textContent]),
})"""
MOVE = """(notches) => {
    const inputs = document.querySelectorAll('input[type=range]');
    for (const [lever, notch] of notches) {
        inputs[lever].value = notch;
        inputs[lever].dispatchEvent(new Event('input', {bubbles: true}));
    }
}"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def number(text):
    return float(text.split()[0].replace(",", ""))


def moved(page, report, job, multiples):
    """Set every slider, and give Python's result under the same costs."""
    data = report.summary["slider_data"]
    order = sorted(range(len(data["levers"])), key=lambda lever: lever in multiples)
    page.evaluate(
        MOVE, [[lever, data["notches"].index(multiples.get(lever, 1))] for lever in order]
    )
    cells = {i: tuple(data["levers"][i].values()) for i in multiples}
    return job.with_multiples({cells[lever]: multiple for lever, multiple in multiples.items()})


def assert_shows(page, truth, share, *, with_cells=True):
    shown, slack = page.evaluate(READ), share * abs(truth.baseline_cost)
    figures = shown["figures"]
    assert figures["baseline-name"] == truth.baseline_name
    total = pytest.approx(truth.saving * truth.cases, abs=slack * truth.cases + 0.5)
    assert number(figures["total"]) == total
    for name, mean in [
        ("cost", truth.cost),
        ("baseline", truth.baseline_cost),
        ("saving", truth.saving),
    ]:
        rounding = 0.501 * 10.0 ** -len(figures[name].split()[0].partition(".")[2])
        assert number(figures[name]) == pytest.approx(mean, abs=slack + rounding)
    for outcome, action, *texts in shown["cells"] if with_cells else ():
        count, money = (
            list(list(grid.values())[action].values())[outcome]
            for grid in (truth.counts, truth.money)
        )
        assert number(texts[0]) == pytest.approx(count, abs=0.51)
        assert number(texts[1]) == pytest.approx(money, abs=slack * truth.cases + 0.5)


def assert_drawn(page, report):
    assert page.locator(".chart svg").count() == len(report.charts)
    assert page.evaluate(OVERFLOW) == 0


@pytest.mark.parametrize(
    "name", ["payments", "small", "weighted", "limited", "realised", "two", "three", "ten"]
)
def test_the_sliders_match_python(visit, jobs, name):
    job = jobs[name]
    result = job.evaluate()
    report = result.report()
    page = visit(report.html)
    assert_drawn(page, report)
    assert_shows(page, result, 0)
    for multiples in [{0: 5}, {1: 0.2}]:
        assert_shows(page, moved(page, report, job, multiples), 0.001)
    if name in ("small", "realised", "two"):
        assert_shows(page, moved(page, report, job, {0: 3, 1: 0.5}), 0.001)
    if name in ("payments", "weighted", "three", "ten"):
        for multiples in [{0: 3, 1: 0.5, 2: 0.5}, {0: 0.4, 1: 2, 2: 0.2}]:
            assert_shows(page, moved(page, report, job, multiples), 0.01, with_cells=False)
            assert "approximate" in page.inner_text("#ledger caption")


def test_under_limits_one_slider_moves_at_a_time(visit, jobs):
    page = visit(jobs["limited"].evaluate().report().html)
    page.evaluate(MOVE, [[0, 20], [1, 3]])
    assert [s.input_value() for s in page.get_by_role("slider").all()] == ["12", "3", "12"]


@pytest.mark.parametrize("method", ["selective-bayes", "threshold:estimator=logistic"])
def test_a_cost_trained_model_is_only_charged_again(visit, make_job, method):
    costs = Costs.binary(positive="bad", negative="good", fp=1, fn=5)
    result = make_job(["good", "bad"], costs, 500, method).evaluate()
    page = visit(result.report().html)
    assert "new prices on the same decisions" in page.inner_text("#sliders")
    page.get_by_label("Choosing 'good' if 'bad'").press("End")
    cost = (50 * result.counts["good"]["bad"] + result.counts["bad"]["good"]) / 500
    assert number(page.inner_text("[data-figure=cost]")) == pytest.approx(cost, abs=0.005)


def test_costs_of_switching_stay_in_the_figures(visit, jobs):
    rows = jobs["two"].rows[:1_200].with_columns(t=np.arange(1_200))
    rows = rows.with_columns(rule=pl.col("outcome").shift(fill_value="bad"))
    model = workflows.fit(
        rows[:600], target="outcome", method="logistic", time="t", ignore=["rule"]
    ).model
    result = workflows.evaluate(
        model, rows[600:], baseline="rule", sequences=Sequences(switching=0.2)
    )
    assert result.switching_cost > 0.02
    assert_shows(visit(result.report().html), result, 0)


def test_the_keyboard_moves_and_resets_a_slider(visit, jobs):
    page = visit(jobs["small"].evaluate().report().html)
    stated, slider = page.evaluate(READ), page.get_by_label("Choosing 'review'")
    for _ in range(10):
        if slider.evaluate("(element) => element !== document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert slider.get_attribute("aria-valuetext") == "4.4 EUR"
    assert page.evaluate(READ) != stated
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("text=at the stated costs")
    assert page.evaluate(READ) == stated


def test_the_first_screen_fits_a_laptop(visit, jobs):
    box = visit(jobs["payments"].evaluate().report().html).locator(".costs").bounding_box()
    assert box["y"] + box["height"] < 720


@pytest.mark.parametrize("name", ["payments", "ten"])
def test_a_page_fits_a_phone_and_prints(visit, jobs, name):
    report = jobs[name].evaluate().report()
    page = visit(report.html, width=360)
    assert_drawn(page, report)
    page.set_viewport_size({"width": 690, "height": 1000})  # A4, within the margins.
    page.emulate_media(media="print")
    assert_drawn(page, report)
    hidden = "(boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).length"
    assert page.locator(".scrolling").evaluate_all(hidden) == 0


def test_a_large_grid_lists_its_dearest_cells(visit, make_job):
    job = make_job(range(20), Costs.unit_errors(range(20)), 2_000)
    report = job.evaluate().report()
    page = visit(report.html)
    assert page.locator("#ledger tbody tr").count() == 10
    assert "every error costs 1" in page.inner_text(".costs")
    assert_shows(page, moved(page, report, job, {0: 4}), 0.001)


def test_labels_and_names_stay_text(visit, make_job):
    labels = ["</script><img src=x onerror=alert(1)>", "__proto__", "{{ 7*7 }} \\\" + alert(2) + '"]
    unit, column = '\\"<b>&amp;', "<i>datum.x</i>" + "y" * 300
    job = make_job(
        labels, Costs.matrix(1 - np.eye(3), labels=labels, rows="outcome", unit=unit), 600
    )
    segments = np.resize([*labels, "constructor", "toString"], 600)
    job = replace(job, rows=job.rows.with_columns(pl.Series(column, segments)))
    report = job.evaluate(segment=column, limits={labels[0]: 50}).report()
    page = visit(report.html, width=360)
    page.evaluate(MOVE, [[0, 20]])
    assert_drawn(page, report)
    assert page.locator("img, b, i").count() == 0
    for text in [*labels, unit]:
        assert text in page.inner_text("#ledger")
    assert column in page.inner_text("main")
    bars = page.get_by_role("img", name="The saving by").locator(".mark-rect path")
    assert bars.count() == 5


def test_the_page_may_fetch_nothing(visit, jobs):
    page = visit(jobs["small"].evaluate().report().html)
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    assert "default-src 'none'" in visit.complaints[0]
    visit.complaints.clear()


def test_comparisons_draw(visit, jobs):
    rows, methods = jobs["two"].rows[:600], ["logistic", "one-r", "naive-bayes"]
    for found in [
        workflows.compare(rows, methods, target="outcome"),
        workflows.compare(rows, methods[:1], target="outcome"),
        workflows.compare(
            rows.drop("outcome"),
            {"a": LinearRegression(), "b": DummyRegressor()},
            target="column_0",
        ),
        workflows.compare_many([rows[:300], rows[300:]], methods, target="outcome"),
    ]:
        report = found.report()
        assert_drawn(visit(report.html, width=360), report)


def test_a_notebook_shows_the_result_and_a_chart_alone(visit, jobs):
    result = jobs["small"].evaluate()
    report = result.report()
    page = visit(result._repr_html_() + report.charts["roc"]._repr_html_())
    whole, alone = page.frames[1:]
    assert whole.locator(".chart svg").count() == len(report.charts)
    assert "False alarms" in alone.locator(".chart svg").text_content()
