"""What if the costs are other than stated: which decisions change, and does the verdict hold?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from leastcost import progress
from leastcost.costs import Costs
from leastcost.decisions.result import Decisions
from leastcost.evaluation.estimates import Difference, Interval, Verdict
from leastcost.evaluation.inputs import Cases, action_codes
from leastcost.evaluation.intervals import coded_difference, coded_interval
from leastcost.tables.labels import UNMATCHED, match_labels

# A verdict that survives a cost this many times the dearest is said to hold without bound.
_FAR = 1e4
_PRECISION = 1e-3


@dataclass(frozen=True)
class Change:
    """What deciding under new costs changes. Costs are the new ones, as means per case.

    `moves` counts the rows for each (old action, new action) that differ. `keeping` is the cost of
    the old decisions, and `difference` is that less `cost`. Both are None if the new costs lack
    an action that was taken.
    """

    changed: int
    moves: dict[tuple[Any, Any], int]
    cost: Interval
    keeping: Interval | None
    difference: Difference | None


@dataclass(frozen=True)
class CostRange:
    """How wrong one cost could be, with the others right, before the verdict changed.

    For a number, `stated`, `low` and `high` are amounts. For a `formula` they are multiples of
    it, so `stated` is 1. An end is infinite if the verdict holds however far the cost goes.
    """

    action: Any
    outcome: Any
    formula: str | None
    stated: float
    low: float
    high: float


def what_if(
    y: Any,
    old: Decisions,
    new: Decisions,
    *,
    data: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    level: float = 0.95,
) -> Change:
    """Compare a model's `decisions` under its own costs with those under new ones."""
    cases = Cases.of(y, new.costs, data, sample_weight, groups)
    options: dict[str, Any] = cases.sampling | {"level": level}
    kept = match_labels(old.costs.actions, new.costs.actions)[old.actions]
    differ = kept != new.actions
    counts = np.zeros((len(old.costs.actions), len(new.costs.actions)), dtype=np.int64)
    np.add.at(counts, (old.actions[differ], new.actions[differ]), 1)
    moves = {
        (old.costs.actions[before], new.costs.actions[after]): int(counts[before, after])
        for before, after in np.argwhere(counts)
    }
    known = (cases.costs, cases.outcomes)
    can_keep = UNMATCHED not in kept
    return Change(
        int(differ.sum()),
        moves,
        coded_interval(*known, new.actions, **options),
        coded_interval(*known, kept, **options) if can_keep else None,
        coded_difference(*known, kept, new.actions, **options) if can_keep else None,
    )


def cost_ranges(
    y: Any,
    actions: Any,
    baseline: Any,
    costs: Costs,
    *,
    data: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    level: float = 0.95,
) -> list[CostRange]:
    """For each cost, the range over which the verdict on `actions` against `baseline` holds.

    The decisions stay as they are: this asks what happens if they were made on a wrong figure.
    The arguments are those of `cost_difference`.
    """
    cases = Cases.of(y, costs, data, sample_weight, groups)
    rules = [action_codes(taken, costs, len(cases)) for taken in (actions, baseline)]
    options: dict[str, Any] = cases.sampling | {"level": level}

    def difference(array: np.ndarray) -> Difference:
        return coded_difference(array, cases.outcomes, *rules, **options)

    cells = list(np.ndindex(len(costs.actions), len(costs.outcomes)))
    as_stated, ranges = difference(cases.costs), []
    with progress.task("Varying each cost", len(cells)) as advance:
        for action, outcome in cells:
            ranges.append(_range(costs, outcome, action, cases.costs, difference, as_stated))
            advance(1)
    return ranges


def _range(
    costs: Costs,
    outcome: int,
    action: int,
    array: np.ndarray,
    difference: Callable[[np.ndarray], Difference],
    as_stated: Difference,
) -> CostRange:
    cell, varied = costs.cells[outcome][action], array.copy()
    stated = cell if isinstance(cell, float) else 1.0
    unit = 1.0 if isinstance(cell, float) else array[:, outcome, action]

    def difference_at(value: float) -> Difference:
        varied[:, outcome, action] = value * unit
        return difference(varied)

    labels = (costs.actions[action], costs.outcomes[outcome])
    if not isinstance(cell, float):
        low, high = verdict_range(difference_at, as_stated, stated, 0.0, _FAR)
        return CostRange(*labels, str(cell), stated, max(low, 0.0), high)
    reach = _FAR * float(np.nanmax(np.abs(array)) or 1)
    low, high = verdict_range(difference_at, as_stated, stated, stated - reach, stated + reach)
    return CostRange(*labels, None, stated, low, high)


def verdict_range(
    difference_at: Callable[[float], Difference],
    as_stated: Difference,
    stated: float,
    lowest: float,
    highest: float,
) -> tuple[float, float]:
    """The values around `stated` that keep the verdict. An end is infinite if its limit does."""

    @cache
    def slack(value: float) -> float:
        return _slack(as_stated if value == stated else difference_at(value), as_stated.verdict)

    return _end(slack, stated, lowest), _end(slack, stated, highest)


def _slack(difference: Difference, verdict: Verdict) -> float:
    """How far an interval is from losing its verdict. It is negative once it has."""
    if verdict == "cannot tell":
        return min(difference.high, -difference.low)
    return -difference.high if verdict == "cheaper" else difference.low


def _end(slack: Callable[[float], float], stated: float, farthest: float) -> float:
    """Where the slack runs out between the stated value and the farthest one."""
    from scipy.optimize import brentq

    if slack(farthest) >= 0:
        return float(np.copysign(np.inf, farthest - stated))
    finest = _PRECISION * (abs(stated) / 10 or abs(farthest) / _FAR**2)
    return float(brentq(slack, stated, farthest, xtol=finest, rtol=_PRECISION))
