import os
import shutil
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_classification

from leastcost import Costs, workflows
from leastcost.workflows.demo_tables import generated_payments, payments

# Chromium would otherwise call home as it starts.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Job:
    """A model, rows that it has not seen, and how to evaluate it."""

    model: Any
    rows: pl.DataFrame
    options: dict = field(default_factory=dict)

    def evaluate(self, **changes):
        return workflows.evaluate(self.model, self.rows, **self.options | changes)

    def with_multiples(self, multiples):
        """Python's own result, with the cells of each (action, outcomes) multiplied."""
        costs = self.model.costs_
        cells = [list(row) for row in costs.cells]
        for (action, outcomes), multiple in multiples.items():
            for outcome in outcomes:
                cells[outcome][action] = f"{multiple} * ({cells[outcome][action]})"
        other = Costs.matrix(
            cells, labels=costs.outcomes, actions=costs.actions, rows="outcome", unit=costs.unit
        )
        return self.evaluate(costs=other, ranges=False)


def fitted(rows, costs, method="logistic", **options):
    return workflows.fit(rows, target="outcome", costs=costs, method=method, **options).model


def classes_job(labels, costs, n_rows=6_000, method="logistic"):
    X, y = make_classification(
        1_500 + n_rows, 8, n_informative=6, n_classes=len(labels), class_sep=1.5, random_state=0
    )
    table = pl.DataFrame(X).with_columns(outcome=np.array(labels)[y])
    return Job(fitted(table[:1_500], costs, method), table[1_500:])


@pytest.fixture(scope="session")
def make_job():
    return classes_job


@pytest.fixture(scope="session")
def jobs():
    """Every kind of evaluation that a page must serve."""
    problem, rng = payments(), np.random.default_rng(1)
    past, new = problem.past[:4_000], generated_payments(rng, 12_000)
    model = fitted(past, problem.costs, ignore=problem.ignore)
    weighted = new.with_columns(w=rng.uniform(0.2, 3, len(new)), customer=np.arange(len(new)) // 3)

    def with_loss(table):
        loss = pl.col("amount") * rng.uniform(0.3, 1, len(table))
        return table.with_columns(loss=pl.when(pl.col("outcome") == "fraud").then(loss))

    realised = Costs(do={"approve": {"legit": -0.5, "fraud": "loss"}, "review": 2})
    two = Costs.binary(positive="bad", negative="good", fp=1, fn=5)
    do = {"run": {"ok": 0, "worn": 300, "failing": 2000}, "replace": 900}
    three = Costs(do=do | {"service": {"ok": 150, "worn": 150, "failing": 1200}}, unit="GBP")
    distances = np.abs(np.arange(10)[:, None] - np.arange(10))
    ten = Costs.matrix(distances, labels=range(10), rows="outcome")
    return {
        "payments": Job(model, new, problem.judging),
        "small": Job(model, new[:300]),
        "weighted": Job(model, weighted, {"weight": "w", "group": "customer"}),
        "limited": Job(model, new, {"limits": {"review": 8, "block": "1%"}, "per": "day"}),
        "realised": Job(
            fitted(with_loss(past), realised, ignore=problem.ignore, realised=["loss"]),
            with_loss(new),
        ),
        "two": classes_job(["good", "bad"], two),
        "three": classes_job(["ok", "worn", "failing"], three),
        "ten": classes_job(range(10), ten),
    }


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        stop = pytest.fail if os.environ.get("LEASTCOST_REQUIRE_BROWSER") else pytest.skip
        stop("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open HTML from a file. A console message, an error, a dialog or a request fails the test."""
    page, complaints = browser.new_page(), []
    path = tmp_path / "page.html"
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url == path.as_uri() or complaints.append(r.url))

    def opened(html, width=1280):
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(path.as_uri())
        return page

    opened.complaints = complaints
    yield opened
    page.close()
    assert complaints == []
