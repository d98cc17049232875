"""What `fit` found, as aggregates that are saved with the model."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.evaluation.estimates import Difference, Interval
from leastcost.evaluation.intervals import coded_difference, coded_interval
from leastcost.modelfile import stored
from leastcost.policies.explaining.influence import Trial, measure_columns
from leastcost.policies.explaining.profile import Profile, formula_features
from leastcost.policies.explaining.suspects import report_suspects, strengths
from leastcost.policies.preparing.columns import Roles
from leastcost.policies.preparing.training import Training

UNTESTED = -1

# Of a wider table, only the columns that are strongest alone are measured for importance.
_MOST_MEASURED = 64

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
    cost: Interval | None = None
    difference: Difference | None = None
    suspects: list[str] = field(default_factory=list)
    importance: dict[str, float] = field(default_factory=dict)

    @property
    def saving(self) -> Interval | None:
        """The baseline's cost less the policy's, out of fold."""
        return None if self.difference is None else self.difference.saving


def bare_summary(training: Training, roles: Roles, costs: Costs) -> TrainingSummary:
    """What is known without measuring the model."""
    baseline, baseline_cost = _best_constant(training)
    counts = dict(zip(training.classes.tolist(), np.bincount(training.y).tolist(), strict=True))
    return TrainingSummary(
        len(training.y),
        counts,
        roles.left_out,
        roles.identifiers,
        costs.actions[baseline],
        baseline_cost,
    )


def full_summary(
    bare: TrainingSummary,
    training: Training,
    held_out: np.ndarray | None,
    trial: Trial,
    columns_read: list[str],
) -> tuple[TrainingSummary, Profile]:
    """The summary with all that is measured, given what `Policy._train` returned."""
    actions, losses = held_out, training.incurred
    if held_out is not None and held_out.ndim == 2:
        actions = np.where(np.isnan(held_out[:, 0]), UNTESTED, held_out.argmin(axis=1))
        losses = held_out if (training.weights * (actions != UNTESTED)).any() else losses
    cost, difference = _held_out_cost(training, actions)

    parts = [
        trial.features,
        *formula_features(trial.table, columns_read, trial.features.schema.names),
    ]
    profile = Profile.learn(parts, training.y, training.sample_weights)
    values = profile.values(trial.table, trial.features)
    is_text = [column.type.kind == "text" for column in profile.columns]
    strength = strengths(values, is_text, training.y, training.rng)
    suspects = report_suspects([column.name for column in profile.columns], strength)
    in_formulas = np.arange(len(values)) >= len(trial.features.schema.columns)
    measured = np.argsort(-strength - 2 * in_formulas, kind="stable")[:_MOST_MEASURED].tolist()
    profile, importance = measure_columns(
        trial, profile, measured, losses, training.weights, training.rng
    )
    bare = replace(bare, cost=cost, difference=difference)
    return replace(bare, suspects=suspects, importance=importance), profile


def _best_constant(training: Training) -> tuple[int, float]:
    """The action that is cheapest to take in every training row, and its mean cost."""
    means = np.average(training.incurred, axis=0, weights=training.weights)
    best = int(np.argmax(np.isclose(means, means.min(), rtol=1e-12, atol=0)))
    return best, float(means[best])


def _held_out_cost(
    training: Training, actions: np.ndarray | None
) -> tuple[Interval | None, Difference | None]:
    """The cost of held-out actions, and its difference from the best constant action's."""
    if actions is None:
        return None, None
    weights = training.weights * (actions != UNTESTED)
    units = np.flatnonzero(weights) if training.groups is None else training.groups[weights > 0]
    if not units.size or units.min() == units.max():
        return None, None
    cases, baseline = (training.costs, training.y, actions), _best_constant(training)[0]
    return (
        coded_interval(*cases, weights=weights, groups=training.groups),
        coded_difference(*cases, baseline, weights=weights, groups=training.groups),
    )
