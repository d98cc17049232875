"""The tables, their splits, and what each suite counts as a row's avoidable cost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from generated import PROBLEMS
from harness import COST_TABLES, COST_TABLES_SET_ASIDE, public_frame, uci_tables
from sklearn.model_selection import StratifiedShuffleSplit

COST_COLUMNS = ["cost_tn", "cost_fp", "cost_fn", "cost_tp"]
_GENERATED_TEST_ROWS = 10_000


@dataclass
class Task:
    """A table with labels 0 to K - 1. Subclasses say what decisions cost."""

    name: str
    set_aside: bool

    def split(self, repeat):
        """Training and test rows: 60/40, stratified except for classes of one row."""
        y = self.data[1]
        strata = np.where(np.bincount(y)[y] > 1, y, np.bincount(y).argmax())
        return next(StratifiedShuffleSplit(1, test_size=0.4, random_state=repeat).split(y, strata))

    def row_costs(self, rows):
        """The costs that a method may train on, as (rows, outcome, action), if there are any."""


class PublishedCosts(Task):
    @cached_property
    def data(self):
        frame = public_frame(f"costs/{self.name}")
        costs = frame[COST_COLUMNS].to_numpy(float).reshape(-1, 2, 2)
        return frame.drop(columns=["y", *COST_COLUMNS]), frame["y"].to_numpy(int), costs

    def row_costs(self, rows):
        return self.data[2][rows]

    def avoidable(self, rows, predictions):
        """Each row's cost above perfect foresight, given probabilities or actions."""
        costs = self.row_costs(rows)
        if predictions.ndim == 2:
            predictions = np.einsum("rk,rka->ra", predictions, costs).argmin(axis=1)
        incurred = costs[np.arange(len(rows)), self.data[1][rows]]
        return incurred[np.arange(len(rows)), predictions] - incurred.min(axis=1)


class RandomCosts(Task):
    @cached_property
    def data(self):
        frame = public_frame(f"uci/{self.name}")
        return frame.drop(columns="y"), frame["y"].astype(str).factorize(sort=True)[0]

    @cached_property
    def matrices(self):
        from leastcost.evaluation import random_costs

        models = ("uniform", "rare")
        return [c.array()[0] for m in models for c in random_costs(self.data[1], 20, model=m)]

    def avoidable(self, rows, predictions):
        """Each row's cost over the best constant action's, averaged over the matrices.

        A thousandth is added, so that a table which several methods get right has a ratio.
        """
        y = self.data[1]
        return 0.001 + np.mean(
            [
                costs[y[rows], (predictions @ costs).argmin(axis=1)] / costs[y].mean(axis=0).min()
                for costs in self.matrices
            ],
            axis=0,
        )


@dataclass
class KnownProbabilities(Task):
    problem: object
    n_rows: int

    @cached_property
    def data(self):
        X, y, truth = self.problem(2 * self.n_rows + _GENERATED_TEST_ROWS, seed=self.n_rows)
        return pd.DataFrame(X).rename(columns=str), y, truth

    def split(self, repeat):
        pool = np.random.default_rng(repeat).permutation(2 * self.n_rows)
        return pool[: self.n_rows], len(pool) + np.arange(_GENERATED_TEST_ROWS)

    def avoidable(self, rows, predictions):
        """Each row's regret: expected cost above the optimal decision, over ten cost ratios."""
        thresholds, truth = 1 / (1 + np.geomspace(1, 20, 10)[:, None]), self.data[2][rows]
        is_wrong = (predictions[:, 1] > thresholds) != (truth > thresholds)
        return np.mean(np.abs(truth - thresholds) * is_wrong, axis=0)


def published():
    names = COST_TABLES + COST_TABLES_SET_ASIDE
    return [PublishedCosts(name, name in COST_TABLES_SET_ASIDE) for name in names]


def uci():
    return [RandomCosts(name, set_aside) for name, set_aside in uci_tables().items()]


def generated():
    return [
        KnownProbabilities(f"{problem.__name__}-{n_rows}", False, problem, n_rows)
        for problem in PROBLEMS
        for n_rows in (500, 5_000, 50_000)
    ]


SUITES = {"published": published, "uci": uci, "generated": generated}
