"""Whether what `fit` and `compare` report holds on fresh data. The problems are generated.

Usage: python benchmarks/evaluation_of_fits.py [fit|compare] [RUNS]
"""

import sys
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from harness import print_header, print_row
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from leastcost import Costs, Decider, Notice
from leastcost.workflows import compare

FRESH_ROWS = 10_000


@dataclass(frozen=True)
class Problem:
    """The columns x0 and x1 say equally much about the outcome, and x4 and x5 nothing."""

    name: str
    rows: int
    intercept: float
    signal: float
    miss: float | str

    @property
    def costs(self):
        return Costs.binary(positive=1, negative=0, fp=1, fn=self.miss)

    def draw(self, rows, rng):
        """A table, its outcomes, and their true chances."""
        x = rng.normal(size=(rows, 6))
        chances = expit(self.intercept + self.signal * (x[:, 0] + x[:, 1] + x[:, 2] * x[:, 3] / 2))
        table = pd.DataFrame(x).add_prefix("x").assign(amount=rng.lognormal(2, 1, rows))
        return table, (rng.random(rows) < chances).astype(int), chances


PROBLEMS = [
    Problem("300 rows, a third positive", 300, -1, 1, 3),
    Problem("300 rows of noise", 300, -1, 0, 3),
    Problem("1,000 rows, 2% positive", 1000, -5, 1, 50),
    Problem("1,000 rows, log-normal costs", 1000, -3, 1, "amount"),
]


def fit_run(problem, rng):
    """Whether the intervals on cost and saving hold the fresh figures, and the two costs."""
    table, y, _ = problem.draw(problem.rows, rng)
    model = Decider(problem.costs, n_jobs=1).fit(table, y)
    fresh, _, chances = problem.draw(FRESH_ROWS, rng)
    expected = (np.c_[1 - chances, chances][:, :, None] * problem.costs.array(fresh)).sum(axis=1)
    cost = expected[np.arange(FRESH_ROWS), model.predict(fresh)].mean()
    told = model.summary_
    saving = expected[:, told.baseline].mean() - cost
    return (
        told.cost.low <= cost <= told.cost.high,
        told.saving.low - 1e-12 <= saving <= told.saving.high + 1e-12,
        told.cost.estimate,
        cost,
    )


def fit_intervals(runs=30):
    print(f"\nThe intervals that fit prints, in {runs} runs each. Target: cost covered in 90%.")
    print_header("Problem", "Cost covered", "Saving covered", "Printed cost over fresh cost")
    for problem in PROBLEMS:
        found = [fit_run(problem, np.random.default_rng(run)) for run in range(runs)]
        cost, saving, printed, fresh = np.mean(found, axis=0)
        print_row(problem.name, f"{cost:.1%}", f"{saving:.1%}", f"{printed / fresh:.3f}")


def compare_run(problem, rng):
    """Whether the default and the plain test find a difference between mirror images."""
    table, y, _ = problem.draw(problem.rows, rng)
    twins = [Decider(None, GaussianNB(), calibration="none", ignore=[x]) for x in ("x0", "x1")]
    found = compare(table.assign(y=y), twins, target="y", costs=problem.costs, n_jobs=1)
    [plain] = found.judge.pairs(found.methods, corrected=False)
    return found.pairs[0].verdict != "cannot tell", plain.verdict != "cannot tell"


def false_verdicts(runs=100):
    print(f"\nVerdicts between equally good methods, in {runs} runs each. Target: at most 6%.")
    print_header("Problem", "Default", "Plain t-test")
    for problem in PROBLEMS:
        found = [compare_run(problem, np.random.default_rng(run)) for run in range(runs)]
        print_row(problem.name, *(f"{rate:.1%}" for rate in np.mean(found, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore", Notice)
    parts = {"fit": fit_intervals, "compare": false_verdicts}
    for part in sys.argv[1:2] or parts:
        parts[part](*map(int, sys.argv[2:]))
