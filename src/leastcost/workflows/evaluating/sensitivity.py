"""How much a trial's decisions and verdict owe to the exact costs."""

import math
from dataclasses import dataclass

from leastcost.decisions.result import Decisions
from leastcost.policies.explaining.other_costs import CostRange, cost_ranges, what_if
from leastcost.tables.labels import label_text
from leastcost.workflows.evaluating.trial import Trial


@dataclass(frozen=True)
class Move:
    before: str
    after: str
    rows: int


@dataclass(frozen=True)
class WhatIf:
    """The decisions that other costs change, with the commonest `moves` first.

    `keeping_cost` is what the old decisions cost per case under the new costs, which is `extra`
    more than the new decisions do. These are NaN if the new costs lack one of the old actions.
    """

    changed: int
    moves: list[Move]
    keeping_cost: float = math.nan
    extra: float = math.nan
    extra_low: float = math.nan
    extra_high: float = math.nan


def changes_from(old: Decisions, trial: Trial) -> WhatIf:
    """Compare the trial's decisions with those under the model's own costs."""
    change = what_if(trial.y, old, trial.decisions, **trial.sampling)
    moves = [Move(label_text(a), label_text(b), rows) for (a, b), rows in change.moves.items()]
    moves.sort(key=lambda move: -move.rows)
    if change.keeping is None or (gap := change.difference) is None:
        return WhatIf(change.changed, moves)
    return WhatIf(change.changed, moves, change.keeping.estimate, gap.estimate, gap.low, gap.high)


def ranges_of(trial: Trial) -> list[CostRange]:
    """For each cost, the range over which the trial's verdict holds."""
    taken, rival = map(trial.labelled, (trial.decisions.actions, trial.baseline.actions))
    return cost_ranges(trial.y, taken, rival, trial.decisions.costs, **trial.sampling)
