"""Checking a caller's outcomes, actions and probabilities, once, and turning them into codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.errors import InputError
from leastcost.evaluation.folds import group_codes
from leastcost.tables.targets import row_weights


@dataclass(frozen=True)
class Cases:
    """Rows with known outcomes, and their costs as (rows or 1, outcomes, actions)."""

    costs: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray | None
    groups: np.ndarray | None

    @classmethod
    def of(
        cls, y: Any, costs: Costs, data: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> "Cases":
        if not isinstance(costs, Costs):
            raise InputError(
                f"costs is a {type(costs).__name__}. Give a Costs, such as "
                "Costs.matrix(values, labels=[...], rows='outcome')."
            )
        outcomes = costs.outcome_codes(y)
        n_rows = require_rows(len(outcomes))
        values = costs.array(data)
        if costs.columns and len(values) != n_rows:
            raise InputError(
                f"y has {n_rows:,} values for {len(values):,} rows of data. Give one for each row."
            )
        weights = None if sample_weight is None else row_weights(sample_weight, n_rows)
        return cls(values, outcomes, weights, group_codes(groups, n_rows))

    def __len__(self) -> int:
        return len(self.outcomes)


def require_rows(n_rows: int) -> int:
    if not n_rows:
        raise InputError("There are no rows to evaluate. Give at least one case with its outcome.")
    return n_rows


def action_codes(actions: Any, costs: Costs, n_rows: int) -> np.ndarray | int:
    """A code for each row, or a single code if `actions` is the one label of a constant rule."""
    if np.isscalar(actions):
        return int(costs.action_codes([actions])[0])
    return costs.action_codes(actions, n_rows)
