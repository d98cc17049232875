"""What makes a trial's figures less than they seem."""

import numpy as np

from leastcost.costs.words import quoted
from leastcost.policies.explaining.fingerprint import group_hashes
from leastcost.workflows.evaluating.trial import Trial
from leastcost.workflows.inputs import clock_readings
from leastcost.workflows.loading import origin_of

_FEW_CASES = 10
_ROWS_FOR_GROUPS = 100_000


def caveats_of(trial: Trial) -> list[str]:
    """Sentences on whatever makes this trial's figures less than they seem."""
    return [*_on_roles(trial), *_on_groups(trial), *_on_baseline(trial), *_on_outcomes(trial)]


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
