"""The costs that get a slider, and how wrong each can be before the verdict changes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from leastcost.costs.costs import Cell
from leastcost.evaluation.estimates import Difference
from leastcost.evaluation.intervals import coded_difference
from leastcost.policies.explaining.other_costs import verdict_range
from leastcost.report.evidence import Evidence

# The multiples of a stated cost at which its slider stops.
NOTCHES = (
    *(0.1, 0.125, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    *(1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 6, 8, 10),
)
# A range takes about ten intervals. Past this many rows, they are scaled and not worked out anew.
_MOST_EXACT_ROWS = 30_000


@dataclass(frozen=True)
class Lever:
    """The cost of an action under one outcome, or under them all if it is the same."""

    action: int
    outcomes: tuple[int, ...]
    cell: Cell

    def share_of(self, evidence: Evidence) -> np.ndarray:
        """This cost's part of the action's expected cost, in each row."""
        chances, foreseen = evidence.decisions.probabilities, evidence.foreseen
        assert chances is not None
        assert foreseen is not None
        return reduce(np.add, (chances[:, k] * foreseen[:, k, self.action] for k in self.outcomes))


def levers_of(evidence: Evidence) -> list[Lever]:
    """A lever for every cost but the zeros, from the one with most money on it to the least."""
    levers, values = [], evidence.cases.costs
    for action, cells in enumerate(zip(*evidence.costs.cells, strict=True)):
        everywhere = tuple(range(len(cells)))
        spans = [everywhere] if len(set(cells)) == 1 else [(k,) for k in everywhere]
        levers += [
            Lever(action, span, cells[span[0]])
            for span in spans
            if values[:, span[0], action].any()
        ]
    # The baseline's money only breaks ties: a constant rule puts all of it on one action.
    own, rival = np.abs(evidence.of_model.money), np.abs(evidence.of_baseline.money)
    return sorted(levers, key=lambda v: [-m[v.outcomes, v.action].sum() for m in (own, rival)])


def safe_range(evidence: Evidence, lever: Lever, as_stated: Difference) -> tuple[float, float]:
    """The multiples of a cost between which the verdict on the same decisions holds.

    An end is infinite if the verdict still holds at zero, or at the slider's far end.
    """
    is_plain = len(evidence.cases) <= _MOST_EXACT_ROWS and evidence.decisions.switching is None
    at = exact_difference(evidence, lever) if is_plain else scaled(evidence, lever, as_stated)
    return verdict_range(at, as_stated, 1.0, 0.0, NOTCHES[-1])


def exact_difference(evidence: Evidence, lever: Lever) -> Callable[[float], Difference]:
    """The model's cost less the baseline's, as a function of the lever's multiple."""
    cases = evidence.cases

    def at(multiple: float) -> Difference:
        factors = np.ones(evidence.shape)
        factors[lever.outcomes, lever.action] = multiple
        rules = (evidence.decisions.actions, evidence.baseline)
        options: dict[str, Any] = cases.sampling | {"level": evidence.level}
        return coded_difference(cases.costs * factors, cases.outcomes, *rules, **options)

    return at


def scaled(
    evidence: Evidence, lever: Lever, as_stated: Difference
) -> Callable[[float], Difference]:
    """`exact_difference`, with the stated interval's margins scaled by the standard error."""
    cases, weights = evidence.cases, evidence.weights
    sides = (evidence.decisions.actions == lever.action) * 1.0 - (evidence.baseline == lever.action)
    is_charged = np.isin(np.arange(evidence.shape[0]), lever.outcomes)[cases.outcomes]
    terms = np.array([-evidence.savings, sides * is_charged * evidence.stakes[lever.action]])
    means = terms.sum(axis=1) / weights.sum()
    terms -= means[:, None] * weights
    if cases.groups is not None:
        terms = np.array([np.bincount(cases.groups, term) for term in terms])
    squares = np.einsum("ir,jr->ij", terms, terms)

    def at(multiple: float) -> Difference:
        mix = np.array([1, multiple - 1])
        stretch = math.sqrt(max(mix @ squares @ mix, 0) / squares[0, 0]) if squares[0, 0] else 1
        estimate = as_stated.estimate + (multiple - 1) * means[1]
        low, high = (
            estimate + stretch * (end - as_stated.estimate)
            for end in (as_stated.low, as_stated.high)
        )
        return replace(as_stated, estimate=estimate, low=low, high=high)

    return at
