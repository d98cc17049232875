"""What `fit` found, as aggregates that are saved with the model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from leastcost.evaluation.estimates import Difference, Interval
from leastcost.evaluation.intervals import coded_difference, coded_interval
from leastcost.modelfile import check, stored
from leastcost.policies.training import Training

UNTESTED = -1

stored("interval")(Interval)
stored("difference")(Difference)


@stored("training-summary")
@dataclass(frozen=True)
class TrainingSummary:
    """Costs are means per case, at the true base rates if those were given.

    `left_out` maps each column that is no feature to the reason. `baseline` is the constant
    action that was cheapest on the training rows, at `baseline_cost`. `cost` is the policy's cost
    out of fold, and `difference` is that less the baseline's on the same rows; both are None if
    no row could be held out. `suspects` are features that predict the outcome almost alone.
    `importance` is what each column is worth per case, from the most to the least.
    """

    rows: int
    outcome_counts: dict[Any, int]
    left_out: dict[str, str]
    identifiers: list[str]
    baseline: Any
    baseline_cost: float
    cost: Interval | None
    difference: Difference | None
    suspects: list[str] = field(default_factory=list)
    importance: dict[str, float] = field(default_factory=dict)

    @property
    def saving(self) -> Interval | None:
        """The baseline's cost less the policy's, out of fold."""
        if (gap := self.difference) is None:
            return None
        return Interval(0 - gap.estimate, 0 - gap.high, 0 - gap.low, gap.level, gap.rows)

    def check_loaded(self) -> None:
        mappings = (self.outcome_counts, self.left_out, self.importance)
        check(
            all(isinstance(mapping, dict) for mapping in mappings)
            and all(isinstance(name, str) for name in [*self.identifiers, *self.suspects])
            and isinstance(self.cost, Interval | None)
            and isinstance(self.difference, Difference | None),
            "bad training summary",
        )


def best_constant(training: Training) -> tuple[int, float]:
    """The action that is cheapest to take in every training row, and its mean cost."""
    means = np.average(training.incurred, axis=0, weights=training.weights)
    best = int(np.argmax(np.isclose(means, means.min(), rtol=1e-12, atol=0)))
    return best, float(means[best])


def held_out_cost(
    training: Training, actions: np.ndarray | None, baseline: int
) -> tuple[Interval | None, Difference | None]:
    """The cost of held-out actions, and its difference from the baseline's."""
    if actions is None:
        return None, None
    weights = training.weights * (actions != UNTESTED)
    units = np.flatnonzero(weights) if training.groups is None else training.groups[weights > 0]
    if not units.size or units.min() == units.max():
        return None, None
    cases = (training.costs, training.y, actions)
    return (
        coded_interval(*cases, weights=weights, groups=training.groups),
        coded_difference(*cases, baseline, weights=weights, groups=training.groups),
    )
