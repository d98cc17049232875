"""How far the figures in a page are from Python's once sliders have moved. Needs Chromium.

Each trial moves one slider, two, or all of them to random notches. The error is that of the total
saving, as a share of the baseline's total cost. The tables are generated.
"""

import shutil
import tempfile
import warnings
from pathlib import Path

import numpy as np
from harness import print_header, print_row
from playwright.sync_api import sync_playwright
from report_speed import graded_jobs, payment_jobs

from leastcost.evaluation.inputs import Cases
from leastcost.workflows import evaluate

SIZES, TRIALS = (1_000, 10_000, 100_000), 40
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
MOVE = """(notches) => {
    const inputs = document.querySelectorAll('input[type=range]');
    notches.forEach((notch, lever) => { inputs[lever].value = notch; });
    inputs[0].dispatchEvent(new Event('input', {bubbles: true}));
    return document.querySelector('[data-figure=total]').textContent;
}"""


def true_totals(trial, factors):
    """The totals of the model and of the best constant action, under multiplied costs."""
    cases = trial.cases
    scaled = Cases(cases.costs * factors, cases.outcomes, None, None)
    actions = (trial.decisions.probabilities[:, :, None] * scaled.costs).sum(axis=1).argmin(axis=1)
    incurred = scaled.incurred
    return incurred[np.arange(len(actions)), actions].sum(), incurred.sum(axis=0).min()


def errors(page, result, data, n_moved, rng):
    n_levers, n_notches = len(data["levers"]), len(data["notches"])
    for _ in range(TRIALS):
        notches = rng.choice([n for n in range(n_notches) if n != n_notches // 2], n_levers)
        notches[rng.permutation(n_levers)[n_moved:]] = n_notches // 2
        factors = np.ones(result.trial.cases.costs.shape[1:])
        for lever, notch in zip(data["levers"], notches, strict=True):
            factors[lever["outcomes"], lever["action"]] = data["notches"][notch]
        cost, baseline = true_totals(result.trial, factors)
        shown = float(page.evaluate(MOVE, notches.tolist()).split()[0].replace(",", ""))
        yield abs(shown - (baseline - cost)) / baseline


def measure(page, path, name, model, rows):
    result = evaluate(model, rows)
    report, rng = result.report(), np.random.default_rng(0)
    report.save(path)
    page.goto(path.as_uri())
    data = report.summary["slider_data"]
    one, two, every = (
        list(errors(page, result, data, n, rng)) for n in (1, 2, len(data["levers"]))
    )
    figures = (max(one), max(two), np.median(every), max(every))
    print_row(name, f"{len(rows):,}", *(f"{share:.2%}" for share in figures))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("table", "rows", "one, worst", "two, worst", "all, median", "all, worst")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page()
        for jobs in (payment_jobs, graded_jobs):
            name, model, rows, _ = next(jobs(max(SIZES)))
            for size in SIZES:
                measure(page, Path(folder, "page.html"), name, model, rows[:size])
