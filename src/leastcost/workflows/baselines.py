"""The rule that a model is judged against."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from leastcost.decisions.result import Decisions
from leastcost.decisions.sequences import Chain
from leastcost.errors import InputError, listing, suggestion
from leastcost.evaluation.inputs import Cases
from leastcost.tables.labels import UNMATCHED, label_text, match_labels
from leastcost.tables.table import Table
from leastcost.workflows.inputs import Rows, is_path
from leastcost.workflows.loading import as_policy
from leastcost.workflows.verdicts import BaselineKind


@dataclass(frozen=True)
class Baseline:
    """`actions` is a code for each row, or the one code of a constant rule.

    In sequences, `switching` is what each row pays for a change of action.
    """

    name: str
    kind: BaselineKind
    actions: np.ndarray | int
    model: Any = None
    switching: np.ndarray | None = None


@dataclass(frozen=True)
class Capacity:
    """The limits of an evaluation, which count the cases that its rows stand for."""

    limits: Any
    per: Any
    table: Table
    weights: np.ndarray | None

    def applied_to(self, decisions: Decisions) -> Decisions:
        return decisions.limited(self.limits, self.per, self.table, self.weights)

    def shared_with(self, rival: Decisions) -> Decisions:
        """For decisions under other costs, which may lack some of the limited actions."""
        actions = list(self.limits or ())
        places = match_labels(actions, rival.costs.actions)
        own = {a: self.limits[a] for a, at in zip(actions, places, strict=True) if at != UNMATCHED}
        return replace(self, limits=own).applied_to(rival) if own else rival


def best_constant(model: Any, decisions: Decisions, cases: Cases, as_trained: bool) -> Baseline:
    """The constant action that was cheapest on the training rows.

    Under other costs or base rates, or if it has a limit, that one would be too easy to beat or
    not allowed. The cheapest allowed one on these rows then takes its place.
    """
    actions, plan = decisions.costs.actions, decisions.allocation
    allowed = np.ones(len(actions), dtype=bool) if plan is None else plan.unconstrained
    if as_trained and allowed[code := int(match_labels([model.summary_.baseline], actions)[0])]:
        return Baseline(label_text(actions[code]), "constant", code)
    means = np.average(cases.incurred, axis=0, weights=cases.weights)
    code = int(np.argmin(np.where(allowed | ~allowed.any(), means, np.inf)))
    return Baseline(label_text(actions[code]), "constant", code)


def named_baseline(
    given: Any, rows: Rows, decisions: Decisions, capacity: Capacity, trust: bool
) -> Baseline:
    """A column of decisions, or else an action to take always, or else a model or its file.

    A model decides by its own costs, as it does in production, and under the same limits.
    """
    costs, table = decisions.costs, rows.table
    if isinstance(given, str):
        if table.find(given) is not None:
            column = rows.required(given, "which holds the baseline's decisions")
            return Baseline(column.name, "column", costs.action_codes(column))
        if (code := int(match_labels([given], costs.actions)[0])) != UNMATCHED:
            return Baseline(label_text(costs.actions[code]), "constant", code)
        if not Path(given).is_file():
            raise InputError(
                f"The baseline {given!r} is not a column, an action or a model file. "
                f"{suggestion(given, [*map(label_text, costs.actions), *table.names])}"
            )
    model = as_policy(given, trust)
    name = str(given) if is_path(given) else "baseline"
    codes = match_labels(model.costs_.actions, costs.actions)
    if UNMATCHED in codes:
        raise InputError(
            f"The baseline model has the actions {listing(model.costs_.actions)}; the costs have "
            f"{listing(costs.actions)}. Give costs that cover them (--costs)."
        )
    return Baseline(
        name, "model", codes[capacity.shared_with(model.decisions(table)).actions], model
    )


def with_switching(baseline: Baseline, chain: Chain, actions: tuple[Any, ...]) -> Baseline:
    """The baseline, charged for its changes of action as the model is."""
    if isinstance(baseline.actions, int):
        return baseline
    paid = chain.paid(baseline.actions, actions)
    if np.isinf(paid).any():
        raise InputError(
            f"In row {np.isinf(paid).argmax() + 1} the baseline makes a switch that is forbidden. "
            "Give that switch a cost, or choose another baseline."
        )
    return replace(baseline, switching=paid)
