"""What a report adds to `evaluate` on a million rows, and how large the page is.

The tables are generated. The default model is fitted on 8,000 rows and evaluated on a frame in
memory, so no reading of files pads the time of `evaluate`.
"""

import warnings
from functools import partial

import numpy as np
import polars as pl
from harness import best_times, print_header, print_row
from sklearn.datasets import make_classification

from leastcost import Costs, workflows
from leastcost.workflows.demo_tables import generated_payments, payments

ROWS, TRAINING_ROWS = 1_000_000, 8_000


def payment_jobs(n_rows):
    problem = payments()
    roles = {"target": problem.target, "costs": problem.costs, "ignore": problem.ignore}
    fit = partial(workflows.fit, problem.past, **roles)
    model = fit().model
    new = generated_payments(np.random.default_rng(1), n_rows).drop("payment")
    yield "payments: 3 actions, costs by row", model, new, problem.judging
    yield "the same, with a daily limit", model, new, {"limits": {"review": "3%"}, "per": "day"}
    yield (
        "payments, by a quick model (logistic)",
        fit(method="logistic").model,
        new,
        problem.judging,
    )


def graded_jobs(n_rows):
    X, y = make_classification(
        TRAINING_ROWS + n_rows, 12, n_informative=8, n_classes=10, class_sep=2, random_state=0
    )
    table = pl.DataFrame(X).with_columns(grade=y)
    distances = np.abs(np.arange(10)[:, None] - np.arange(10))
    costs = Costs.matrix(distances, labels=range(10), rows="outcome")
    model = workflows.fit(table[:TRAINING_ROWS], target="grade", costs=costs).model
    yield "grades: 10 outcomes, 10 actions", model, table[TRAINING_ROWS:], {}


def measure(name, model, rows, options):
    results, pages = [], []
    workflows.evaluate(model, rows[:2_000], **options).report().html  # noqa: B018 (warming up)
    calls = {
        "evaluate": lambda: results.append(workflows.evaluate(model, rows, **options)),
        "report": lambda: pages.append(results.pop().report().html),
    }
    seconds = best_times(calls, repeats=2)
    added, size = seconds["report"] / seconds["evaluate"], len(pages[0].encode()) / 1e6
    cells = (f"{seconds[call]:.2f}" for call in calls)
    print_row(name, *cells, f"{added:.0%}", "50%", f"{size:.2f}", "2")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("1,000,000 rows", "evaluate, s", "report, s", "adds", "target", "MB", "target")
    for jobs in (payment_jobs, graded_jobs):
        for job in jobs(ROWS):
            measure(*job)
