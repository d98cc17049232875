"""Where the money goes: the confusion table, and the saving on a baseline."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.costs.words import quoted
from leastcost.evaluation.estimates import Interval, Verdict
from leastcost.evaluation.inputs import Cases, action_codes, require_same_order
from leastcost.evaluation.intervals import coded_difference


@dataclass(frozen=True)
class Confusion:
    """The cases and the money in each cell, as (outcomes, actions). Weights count as cases.

    `best` and `worst` are the totals had each row taken its cheapest, or its dearest, action.
    """

    outcomes: tuple[Any, ...]
    actions: tuple[Any, ...]
    counts: np.ndarray
    money: np.ndarray
    best: float
    worst: float

    @property
    def total(self) -> float:
        return float(self.money.sum())

    @property
    def mean(self) -> float:
        """The expected cost of a case."""
        return self.total / float(self.counts.sum())

    @property
    def avoidable(self) -> float:
        """The mean cost above that of perfect foresight: the cost under the normal form."""
        return (self.total - self.best) / float(self.counts.sum())

    @property
    def normalised(self) -> float:
        """The cost from 0, for always right, to 1, for always wrong. NaN if these are the same."""
        span = self.worst - self.best
        return (self.total - self.best) / span if span else math.nan


@dataclass(frozen=True)
class Savings:
    """Mean costs per case, and the saving on the rule that `baseline` names."""

    baseline: str
    cost: float
    baseline_cost: float
    saving: Interval
    total: float
    verdict: Verdict
    sentence: str

    @property
    def share(self) -> float:
        """The saving over the size of the baseline's cost, so that more is better with profits."""
        return self.saving.estimate / abs(self.baseline_cost) if self.baseline_cost else math.nan


def confusion_table(
    y: Any, actions: Any, costs: Costs, *, data: Any = None, sample_weight: Any = None
) -> Confusion:
    """How many cases of each outcome got each action, and what they cost."""
    cases = Cases.of(y, costs, data, sample_weight)
    require_same_order(y=y, actions=actions, data=data)
    taken = action_codes(actions, costs, len(cases))
    weights = cases.row_weights
    incurred = cases.incurred
    shape = (len(costs.outcomes), len(costs.actions))
    cells = cases.outcomes * shape[1] + taken
    counts, money = (
        np.bincount(cells, amounts, math.prod(shape)).reshape(shape)
        for amounts in (weights, weights * incurred[np.arange(len(cases)), taken])
    )
    best, worst = (float(weights @ end.reduce(incurred.T)) for end in (np.minimum, np.maximum))
    return Confusion(costs.outcomes, costs.actions, counts, money, best, worst)


def savings(
    y: Any,
    actions: Any,
    costs: Costs,
    *,
    baseline: Any = None,
    data: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    level: float = 0.95,
) -> Savings:
    """What `actions` save on a baseline, which is one action or a column of decisions.

    By default it is the constant action that is cheapest on these rows. Hindsight favours that
    baseline, so name the rule in production if there is one.
    """
    cases = Cases.of(y, costs, data, sample_weight, groups)
    require_same_order(y=y, actions=actions, baseline=baseline, data=data)
    incurred = cases.incurred
    if baseline is None:
        baseline = costs.actions[np.average(incurred, axis=0, weights=cases.weights).argmin()]
    taken, rival = (action_codes(rule, costs, len(cases)) for rule in (actions, baseline))
    difference = coded_difference(
        cases.costs, cases.outcomes, taken, rival, level=level, **cases.sampling
    )
    cost, baseline_cost = (
        float(np.average(incurred[np.arange(len(cases)), rule], weights=cases.weights))
        for rule in (taken, rival)
    )
    name = _baseline_name(baseline)
    saving = difference.saving
    total = saving.estimate * float(cases.row_weights.sum())
    sentence = difference.sentence("this rule", name)
    return Savings(name, cost, baseline_cost, saving, total, difference.verdict, sentence)


def _baseline_name(baseline: Any) -> str:
    if np.isscalar(baseline):
        return f"always choosing {quoted(baseline)}"
    name = getattr(baseline, "name", None)
    return f"the decisions in {quoted(name)}" if name else "the baseline"
