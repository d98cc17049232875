"""A model's decisions beside the outcomes that followed: the rows behind an evaluation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.costs.words import percent, quoted
from leastcost.decisions.result import Decisions
from leastcost.evaluation.inputs import Cases
from leastcost.evaluation.intervals import coded_difference, coded_interval
from leastcost.policies.explaining.fingerprint import group_hashes
from leastcost.tables.column import Column
from leastcost.tables.labels import label_text
from leastcost.tables.table import Table
from leastcost.workflows.baselines import Baseline
from leastcost.workflows.inputs import clock_readings
from leastcost.workflows.loading import origin_of
from leastcost.workflows.verdicts import Judgement

_FEW_CASES = 10
_ROWS_FOR_GROUPS = 100_000


@dataclass(frozen=True)
class Trial:
    """`roles` names the columns that served as the target, weight, group and time.

    `decisions.costs` are the costs in force. `constant` is the best constant action, which is
    also the `baseline` unless another was named. Of a table that came in batches, `table` has
    only the columns that the evaluation reads, so costs that need forecasts are in `foreseen`.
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
    training_share: float
    foreseen: np.ndarray | None

    @property
    def sampling(self) -> dict[str, Any]:
        """The keyword arguments of `cost_interval` and its like, for these rows."""
        weights, groups = self.cases.weights, self.cases.groups
        return {"data": self.table, "sample_weight": weights, "groups": groups, "level": self.level}

    def labelled(self, actions: np.ndarray | int) -> Any:
        """Codes of actions as a column of their labels, or a constant rule's one label."""
        labels = tuple(map(label_text, self.decisions.costs.actions))
        return labels[actions] if isinstance(actions, int) else Column("", "text", actions, labels)

    def spent(self, rule: Decisions | Baseline) -> np.ndarray:
        """What the model's decisions or a baseline's cost in each row."""
        costs, outcomes = self.cases.costs, self.cases.outcomes
        own = costs[np.arange(len(outcomes)) if len(costs) > 1 else 0, outcomes, rule.actions]
        return own if rule.switching is None else own + rule.switching

    def judgement(self) -> Judgement:
        cases, rival, taken = self.cases, self.baseline, self.decisions.actions
        costs, rivals = cases.costs, rival.actions
        if (paid := self.decisions.switching) is not None:
            costs = costs + paid[:, None, None]
            if np.any(taken != rivals):  # Each pays for its own switches, in its own copy.
                fees = 0 * paid if rival.switching is None else rival.switching
                rivals = rivals + costs.shape[2]
                costs = np.concatenate([costs, cases.costs + fees[:, None, None]], axis=2)
        how: dict[str, Any] = {
            "weights": cases.weights,
            "groups": cases.groups,
            "level": self.level,
        }
        cost = coded_interval(costs, cases.outcomes, taken, **how)
        gap = coded_difference(costs, cases.outcomes, taken, rivals, **how)
        return Judgement.of(cost, gap, self.decisions.costs.unit, rival.name, rival.kind)


def caveats_of(trial: Trial) -> list[str]:
    """Sentences on whatever makes this trial's figures less than they seem."""
    return [*_on_roles(trial), *_on_groups(trial), *_on_baseline(trial), *_on_outcomes(trial)]


def training_caveats(share: float) -> list[str]:
    if not share:
        return []
    which = (
        "These are the rows"
        if share == 1
        else f"About {percent(round(share, 2))} of these are rows"
    )
    return [
        f"{which} that the model was trained on, so the figures flatter it. "
        "Evaluate on rows that it has not seen."
    ]


def _on_roles(trial: Trial) -> list[str]:
    origin = origin_of(trial.model)
    sentences = [
        f"The model was fitted with --{role} {quoted(name)}, a column that this table lacks, so "
        f"the rows count as {'equal' if role == 'weight' else 'independent'}."
        for role, name in origin.roles.items()
        if role in ("weight", "group") and role not in trial.roles
    ]
    if trial.decisions.states is not None and "group" not in trial.roles:
        sentences.append("The intervals treat the rows of this one sequence as independent.")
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


def _on_groups(trial: Trial) -> list[str]:
    origin, name = origin_of(trial.model), trial.roles.get("group")
    if trial.training_share or origin.groups is None or name is None:
        return []
    rows = np.arange(0, len(trial.table), len(trial.table) // _ROWS_FOR_GROUPS + 1)
    is_same_column = name == trial.table.find(origin.roles.get("group", ""))
    if not (
        is_same_column and origin.groups.share_in(group_hashes(trial.table.column(name).take(rows)))
    ):
        return []
    return [
        f"These rows share values of {quoted(name)} with the training rows, so the model may do "
        "worse on ones that it has not met."
    ]


def _on_baseline(trial: Trial) -> list[str]:
    plan, baseline, sentences = trial.decisions.allocation, trial.baseline, []
    if baseline.training_share:
        sentences.append("The baseline model was trained on some of these rows, which flatters it.")
    if plan is None or baseline.kind == "model":
        return sentences
    weights = trial.cases.weights
    cells = plan.row_groups.astype(np.intp) * plan.used.shape[1] + baseline.actions
    used = np.bincount(cells, weights, plan.used.size).reshape(plan.used.shape)
    if (used > plan.capacity + (0 if weights is None else weights.max())).any():
        sentences.append("The baseline does not keep within the limits, as the model must.")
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
