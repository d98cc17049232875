"""The rule that a model is judged against."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.result import Decisions
from leastcost.decisions.sequences import Chain
from leastcost.errors import InputError, listing, suggestion
from leastcost.evaluation.inputs import Cases
from leastcost.tables.labels import UNMATCHED, label_text, match_labels
from leastcost.tables.table import Table
from leastcost.workflows.inputs import Rows, is_path
from leastcost.workflows.loading import as_policy
from leastcost.workflows.verdicts import BaselineKind

_ROWS_TO_SEEM_CONSTANT = 30


@dataclass(frozen=True)
class Baseline:
    """`actions` is a code for each row, or the one code of a constant rule.

    A model was trained on `training_share` of the rows. In sequences, `switching`
    is what each row pays for a change of action.
    """

    name: str
    kind: BaselineKind
    actions: np.ndarray | int
    training_share: float = 0.0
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


def baseline_model(given: Any, table: Table, costs: Costs, trust: bool) -> Any:
    """The model that a baseline is or names, or None if it is a column or an action."""
    if given is None:
        return None
    if isinstance(given, str):
        if table.find(given) is not None or match_labels([given], costs.actions)[0] != UNMATCHED:
            return None
        if not Path(given).is_file():
            raise InputError(
                f"The baseline {given!r} is not a column, an action or a model file. "
                f"{suggestion(given, [*map(label_text, costs.actions), *table.names])}"
            )
    model = as_policy(given, trust)
    if UNMATCHED in match_labels(model.costs_.actions, costs.actions):
        raise InputError(
            f"The baseline model has the actions {listing(model.costs_.actions)}; the costs have "
            f"{listing(costs.actions)}. Give costs that cover them (--costs)."
        )
    return model


def named_baseline(given: str, rows: Rows, costs: Costs) -> Baseline:
    """A column of decisions, or else an action to take always."""
    if rows.table.find(given) is not None:
        column = rows.required(given, "which holds the baseline's decisions")
        codes = costs.action_codes(column)
        # A rule that is known never to vary gets a tighter interval.
        is_constant = len(codes) >= _ROWS_TO_SEEM_CONSTANT and codes.min() == codes.max()
        return Baseline(column.name, "column", int(codes[0]) if is_constant else codes)
    code = int(match_labels([given], costs.actions)[0])
    return Baseline(label_text(costs.actions[code]), "constant", code)


def model_baseline(given: Any, own: Decisions, costs: Costs, training_share: float) -> Baseline:
    """A model decides by its own costs, as it does in production, and under the same limits."""
    codes = match_labels(own.costs.actions, costs.actions)
    name = str(given) if is_path(given) else "baseline"
    return Baseline(name, "model", codes[own.actions], training_share)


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
