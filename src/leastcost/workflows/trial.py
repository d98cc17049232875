"""A model's decisions beside the outcomes that followed: the rows behind an evaluation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.costs.words import percent, quoted
from leastcost.decisions.result import Decisions
from leastcost.evaluation.estimates import Difference, Interval
from leastcost.evaluation.inputs import Cases
from leastcost.evaluation.intervals import coded_difference, coded_interval
from leastcost.tables.table import Table
from leastcost.workflows.baselines import Baseline
from leastcost.workflows.inputs import clock_readings
from leastcost.workflows.loading import origin_of

_FEW_CASES = 10


@dataclass(frozen=True)
class Trial:
    """`roles` names the columns that served as the target, weight, group and time.

    `decisions.costs` are the costs in force. `constant` is the best constant action, which is
    also the `baseline` unless another was named.
    """

    model: Any
    table: Table
    roles: dict[str, str]
    y: Any
    cases: Cases
    decisions: Decisions
    baseline: Baseline
    constant: Baseline
    level: float

    def spent(self, actions: np.ndarray | int) -> np.ndarray:
        """What these actions cost in each row."""
        cases = self.cases
        return cases.costs[
            np.arange(len(cases)) if len(cases.costs) > 1 else 0, cases.outcomes, actions
        ]

    def mean_cost(self, actions: np.ndarray | int) -> float:
        return float(np.average(self.spent(actions), weights=self.cases.weights))

    def cost(self) -> Interval:
        """The model's cost per case."""
        cases = self.cases
        return coded_interval(cases.costs, cases.outcomes, self.decisions.actions, **self._sampling)

    def against(self, rival: np.ndarray | int) -> Difference:
        """The model's cost per case less that of other actions."""
        cases, taken = self.cases, self.decisions.actions
        return coded_difference(cases.costs, cases.outcomes, taken, rival, **self._sampling)

    @property
    def _sampling(self) -> dict[str, Any]:
        return {"weights": self.cases.weights, "groups": self.cases.groups, "level": self.level}


def caveats_of(trial: Trial) -> list[str]:
    """Sentences on whatever makes this trial's figures less than they seem."""
    return [*_on_roles(trial), *_on_baseline(trial), *_on_outcomes(trial)]


def training_caveats(share: float) -> list[str]:
    if not share:
        return []
    which = (
        "These are the rows"
        if share == 1
        else f"About {percent(round(share, 2))} of these are rows"
    )
    return [
        f"{which} that the model was trained on, so the figures flatter it and there is no "
        "verdict. Evaluate on rows that it has not seen."
    ]


def _on_roles(trial: Trial) -> list[str]:
    origin = origin_of(trial.model)
    sentences = [
        f"The model was fitted with --{role} {quoted(name)}, a column that this table lacks, so "
        f"the rows count as {'equal' if role == 'weight' else 'independent'}."
        for role, name in origin.roles.items()
        if role in ("weight", "group") and role not in trial.roles
    ]
    times = clock_readings(trial.table, trial.roles.get("time"))
    same_clock = trial.table.find(origin.roles.get("time", "")) == trial.roles.get("time")
    if times is not None and origin.latest is not None and same_clock:
        earlier = np.count_nonzero(times < origin.latest)
        if earlier:
            sentences.append(
                f"{earlier:,} of the rows are older than the newest training row, so this is no "
                "test of how the model does on the future."
            )
    return sentences


def _on_baseline(trial: Trial) -> list[str]:
    plan, baseline, sentences = trial.decisions.allocation, trial.baseline, []
    if baseline.model is not None and baseline.model.training_share(trial.table, trial.y):
        sentences.append("The baseline model was trained on some of these rows, which flatters it.")
    if plan is None:
        return sentences
    cells = plan.row_groups.astype(np.intp) * plan.used.shape[1] + baseline.actions
    used = np.bincount(cells, minlength=plan.used.size).reshape(plan.used.shape)
    if (used > plan.capacity).any():
        sentences.append("The baseline does not keep within the limits, as the model must.")
    if trial.cases.weights is not None:
        sentences.append("Limits count the table's rows, whatever their weights or base rates.")
    return sentences


def _on_outcomes(trial: Trial) -> list[str]:
    outcomes = trial.decisions.costs.outcomes
    counts = np.bincount(trial.cases.outcomes, minlength=len(outcomes))
    if counts[rarest := counts.argmin()] >= _FEW_CASES:
        return []
    have = {0: "No row has", 1: "Only 1 row has"}.get(
        counts[rarest], f"Only {counts[rarest]} rows have"
    )
    return [f"{have} the outcome {quoted(outcomes[rarest])}, so little is known of what it costs."]
