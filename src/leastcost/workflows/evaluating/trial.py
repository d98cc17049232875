"""A model's decisions beside the outcomes that followed: the rows behind an evaluation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.costs.arrays import under_outcomes
from leastcost.decisions.result import Decisions
from leastcost.evaluation.inputs import Cases
from leastcost.evaluation.intervals import coded_difference, coded_interval
from leastcost.tables.column import Column
from leastcost.tables.labels import label_text
from leastcost.tables.table import Table
from leastcost.workflows.evaluating.baselines import Baseline
from leastcost.workflows.verdicts import Judgement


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
        own = under_outcomes(self.cases.costs, self.cases.outcomes, rule.actions)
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
        how: dict[str, Any] = cases.sampling | {"level": self.level}
        cost = coded_interval(costs, cases.outcomes, taken, **how)
        gap = coded_difference(costs, cases.outcomes, taken, rivals, **how)
        return Judgement.of(cost, gap, self.decisions.costs.unit, rival.name, rival.kind)
