"""The usual statistics of a trial, for those who ask for more than money."""

import numpy as np

from leastcost import evaluation
from leastcost.tables.column import Column
from leastcost.tables.labels import UNMATCHED, label_text, match_labels
from leastcost.workflows.evaluating.trial import Trial


def measures_of(trial: Trial, confusion: evaluation.Confusion) -> dict[str, float]:
    """Each measure that the trial allows, with `_low` and `_high` ends where it has an interval."""
    costs, cases, probabilities = trial.decisions.costs, trial.cases, trial.decisions.probabilities
    labels = tuple(map(label_text, costs.outcomes))
    y, weights = Column("y", "text", cases.outcomes, labels), cases.weights
    measures = {"avoidable_cost": confusion.avoidable, "normalised_cost": confusion.normalised}
    intervals: dict[str, evaluation.Interval] = {}
    as_outcomes = match_labels(costs.actions, labels)
    if UNMATCHED not in as_outcomes:
        guesses = Column("decision", "text", as_outcomes[trial.decisions.actions], labels)
        intervals["error_rate"] = evaluation.error_rate(
            y, guesses, sample_weight=weights, level=trial.level
        )
    if probabilities is not None:
        for loss in (evaluation.quadratic_loss, evaluation.information_loss):
            measures[loss.__name__] = loss(y, probabilities, labels=labels, sample_weight=weights)
        if np.count_nonzero(confusion.counts.sum(axis=1)) > 1:
            intervals["auc"] = evaluation.hand_till(
                y, probabilities, labels=labels, sample_weight=weights, level=trial.level
            )
    for name, interval in intervals.items():
        measures[name] = interval.estimate
        if cases.groups is None:  # These intervals take the rows to be independent.
            measures |= {f"{name}_low": interval.low, f"{name}_high": interval.high}
    return measures
