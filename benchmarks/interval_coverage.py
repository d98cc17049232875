"""How often the 95% intervals hold the true cost, in generated scenarios where it is known.

Usage: python benchmarks/interval_coverage.py [RUNS]. The targets are set for 10,000 runs.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
from harness import print_header, print_row
from scipy.special import ndtr, ndtri

from leastcost.evaluation.intervals import coded_difference, coded_interval

FALSE_ALARMS = 0.03
MISS = 100.0
FIVE_SHARES = np.array([0.5, 0.3, 0.15, 0.04, 0.01])
FIVE_COSTS = np.array([1, 2, 5, 20, 200])[:, None] * abs(np.subtract.outer(range(5), range(5)))
# The percentile bootstrap is dearer to compute, and only shown for comparison.
PERCENTILE_EVERY = 5


@dataclass(frozen=True)
class Fraud:
    """Rule a misses half of the positives. Rule b is as good, and rule c misses more of them."""

    name: str
    rows: int
    misses: float  # expected of rule a
    sigma: float = 0  # of the log-normal cost of a miss
    realised: bool = False  # the cost of a miss is recorded for the positives alone
    profit: float = 0  # on a negative that is let through
    group: int = 1  # rows in a group, which share their outcome and their decisions
    ragged: bool = False  # group sizes are geometric, around that mean
    branches: int = 0  # large groups instead, each with its own share of positives
    negative_weight: float = 1
    caught_by_c: float = 0.2

    @property
    def share(self):
        return 2 * self.misses / self.rows

    def draw(self, rng):
        units = self.rows // self.group
        share, groups = self.share, None
        if self.branches:
            groups = np.arange(units) % self.branches
            share = share * rng.gamma(4, 1 / 4, self.branches)[groups]
        y = rng.random(units) < share
        hits = (0.5, 0.5, self.caught_by_c)
        flagged = [rng.random(units) < np.where(y, hit, FALSE_ALARMS) for hit in hits]
        columns = np.array([y, *flagged], dtype=np.int32)
        if self.group > 1:
            sizes = rng.geometric(1 / self.group, units) if self.ragged else self.group
            groups = np.repeat(np.arange(units), sizes)
            columns = columns[:, groups]
        y, *rules = columns
        weights = np.where(y, 1.0, self.negative_weight) if self.negative_weight != 1 else None
        return self.costs(y, rng), y, rules, {"groups": groups, "weights": weights}

    def costs(self, y, rng):
        costs = np.array([[[-self.profit, 1], [MISS, 0]]])
        if self.sigma:
            costs = np.repeat(costs, len(y), axis=0)
            costs[:, 1, 0] *= rng.lognormal(-(self.sigma**2) / 2, self.sigma, len(y))
            costs[(y == 0) & self.realised, 1, 0] = np.nan
        return costs

    def truths(self):
        share = self.share / (self.share + (1 - self.share) * self.negative_weight)
        negatives = (1 - share) * (FALSE_ALARMS - (1 - FALSE_ALARMS) * self.profit)
        return negatives + share * MISS * 0.5, negatives + share * MISS * (1 - self.caught_by_c)


@dataclass(frozen=True)
class Careful:
    """Rules that flag a row when its noisy score times its stake is high, as fitted ones do.

    Rules a and b see the outcome equally well, and rule c less well.
    """

    name: str
    rows: int
    share: float
    sigma: float
    dearer: float = 1  # how much larger the positives' stakes are

    def draw(self, rng):
        y = (rng.random(self.rows) < self.share).astype(np.int32)
        stakes = self.stake(rng.normal(size=self.rows), y)
        costs = np.zeros((self.rows, 2, 2))
        costs[:, 0, 1], costs[:, 1, 0] = 1, stakes
        scores = [rng.normal(y * skill) for skill in (2, 2, 1)]
        return costs, y, [(score > self.cut(stakes)).astype(np.int32) for score in scores], {}

    def stake(self, normal, y):
        return 3 * np.exp(self.sigma * normal) * self.dearer**y

    def cut(self, stakes):
        return 1 - np.log(stakes * self.share) / 2

    def truths(self):
        normal = ndtri((np.arange(100_000) + 0.5) / 100_000)
        alarms = (1 - self.share) * ndtr(-self.cut(self.stake(normal, 0))).mean()
        stakes = self.stake(normal, 1)
        misses = [(stakes * ndtr(self.cut(stakes) - skill)).mean() for skill in (2, 1)]
        return alarms + self.share * np.array(misses)


@dataclass(frozen=True)
class FiveClasses:
    """Rules a and b guess on 10% of the rows, and rule c on 20%. The rare class is the dearest."""

    name: str
    rows: int

    def draw(self, rng):
        y = rng.choice(5, self.rows, p=FIVE_SHARES)
        rules = [
            np.where(rng.random(self.rows) < guessed, rng.integers(5, size=self.rows), y)
            for guessed in (0.1, 0.1, 0.2)
        ]
        return FIVE_COSTS[None].astype(float), y, rules, {}

    def truths(self):
        guessing = FIVE_SHARES @ FIVE_COSTS.mean(axis=1)
        return 0.1 * guessing, 0.2 * guessing


SCENARIOS = [
    Fraud("Matrix, 0.3 misses expected", 300, 0.3),
    Fraud("Matrix, 1 miss", 500, 1),
    Fraud("Matrix, 3 misses", 1000, 3),
    Fraud("Matrix, 10 misses", 1000, 10),
    Fraud("Matrix, 50 misses", 1000, 50),
    Fraud("Matrix, 500 misses", 4000, 500),
    Fraud("Matrix with profits, 5 misses", 1000, 5, profit=2),
    Fraud("Negatives weighted 10, 20 misses", 1000, 20, negative_weight=10),
    Fraud("Log-normal (sigma 1), 1 miss", 500, 1, sigma=1),
    Fraud("Log-normal (sigma 1), 20 misses", 1000, 20, sigma=1),
    Fraud("Log-normal (sigma 1.5), 5 misses", 1000, 5, sigma=1.5),
    Fraud("Log-normal (sigma 1.5), 50 misses", 1000, 50, sigma=1.5),
    Fraud("Log-normal (sigma 1.5), 500 misses", 2000, 500, sigma=1.5),
    Fraud("The same, paired with a rule that catches none", 2000, 500, sigma=1.5, caught_by_c=0),
    Fraud("Log-normal (sigma 2), 100 misses", 2000, 100, sigma=2),
    Fraud("Log-normal (sigma 1) on positives only, 20 misses", 1000, 20, sigma=1, realised=True),
    Careful("Rules that guard large stakes (sigma 1.5), 100 positives", 2000, 0.05, 1.5),
    Careful("The same, positives' stakes 3 times larger, 200 positives", 2000, 0.1, 1.5, dearer=3),
    Fraud("200 groups of 5, 10 misses", 1000, 10, group=5),
    Fraud("200 uneven groups, log-normal, 100 misses", 1000, 100, sigma=1, group=5, ragged=True),
    Fraud("8 branches, 200 misses", 2000, 200, branches=8),
    FiveClasses("Five classes, 300 rows", 300),
    FiveClasses("Five classes, 5,000 rows", 5000),
]


def one_run(scenario, truths, rng, method):
    """Whether each interval covers, whether equals get a verdict, and the two widths."""
    costs, y, (a, b, c), options = scenario.draw(rng)
    cost_a, cost_c = truths
    options["random_state"] = rng  # One seed for all runs would repeat one resampling error.
    single = coded_interval(costs, y, a, method=method, **options)
    paired = coded_difference(costs, y, a, c, method=method, **options)
    equals = coded_difference(costs, y, a, b, method=method, **options)
    return (
        single.low <= cost_a <= single.high,
        paired.low <= cost_a - cost_c <= paired.high,
        equals.verdict != "cannot tell",
        single.high - single.low,
        paired.high - paired.low,
    )


def simulate(scenario, runs, method):
    truths, generators = scenario.truths(), map(np.random.default_rng, range(runs))
    return np.array([one_run(scenario, truths, rng, method) for rng in generators])


def width_ratios(ours, textbook):
    """The mean widths, single and paired, over the runs that both methods made."""
    ratios = ours[: len(textbook), 3:].mean(axis=0) / textbook[:, 3:].mean(axis=0)
    return [f"{ratio:.2f}" for ratio in ratios]


def coverage(runs):
    print(f"{runs:,} runs a scenario; in brackets, the percentile bootstrap on a fifth of them.")
    print("Targets: coverage at least 94%, false verdicts at most 6%.")
    print_header("Scenario", "Single", "Paired", "False verdicts", "Width, single", "Width, paired")
    for scenario in SCENARIOS:
        ours = simulate(scenario, runs, "bayesian")
        textbook = simulate(scenario, runs // PERCENTILE_EVERY, "percentile")
        rates = [f"{ours[:, i].mean():.1%} ({textbook[:, i].mean():.1%})" for i in range(3)]
        print_row(scenario.name, *rates, *width_ratios(ours, textbook))


def widths(runs):
    print(f"\nWidth over the percentile interval's, with a miss in 20 rows; {runs} runs each.")
    print("Targets: at most 1.15 with a matrix and 2 with heavy tails, shrinking toward 1.")
    print_header("Costs", "Rows", "Single", "Paired")
    for name, sigma in [
        ("Matrix", 0),
        ("Log-normal (sigma 1)", 1),
        ("Log-normal (sigma 1.5)", 1.5),
    ]:
        for rows in (2_000, 10_000, 50_000):
            scenario = replace(Fraud(name, rows, rows / 20), sigma=sigma)
            both = [simulate(scenario, runs, method) for method in ("bayesian", "percentile")]
            print_row(name, f"{rows:,}", *width_ratios(*both))


if __name__ == "__main__":
    n_runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000
    coverage(n_runs)
    widths(max(5, n_runs // 250))
