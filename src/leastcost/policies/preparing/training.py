"""The checked rows that a policy trains on."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from leastcost.costs.arrays import under_outcomes
from leastcost.errors import InputError, notify
from leastcost.evaluation.folds import Folds
from leastcost.learners.adapter import new_member, parts_of, seeded
from leastcost.learners.base import Learner, Model
from leastcost.tables.column import column_of, is_instance
from leastcost.tables.keys import is_reordered
from leastcost.tables.schema import Features
from leastcost.tables.table import Table


class Population(Protocol):
    """A large table, of which the rows given to `fit` are this `share`."""

    share: float

    def member(self, model: Any, training: "Training") -> tuple[Learner, np.ndarray] | None:
        """A learner fitted on the other rows, and its probabilities for the training rows."""


@dataclass(frozen=True)
class Training:
    """What `Policy._train` is given.

    `y` holds int32 positions in `classes`. `weights` make the outcomes occur at their true rates,
    if those were given; `sample_weights` are the caller's own. `costs` and `foreseen` are
    (rows or 1, classes, actions), with actions in the order of `Policy.costs_`. They differ only
    with realised columns: `costs` then has each row's real costs under its own outcome, and
    `foreseen` has only what could have been expected when deciding. Without `summarise`, nobody
    reads what `_train` returns.
    """

    features: Features
    y: np.ndarray
    classes: np.ndarray
    weights: np.ndarray
    sample_weights: np.ndarray
    costs: np.ndarray
    foreseen: np.ndarray
    folds: Folds
    groups: np.ndarray | None
    rng: np.random.Generator
    n_jobs: int | None
    summarise: bool
    population: Population | None = None
    tie_order: np.ndarray | None = None

    @property
    def incurred(self) -> np.ndarray:
        """What each action would have cost in each row, as (rows, actions)."""
        return under_outcomes(self.costs, self.y)

    def learner(self, estimator: Any) -> Learner:
        """An unfitted copy of any classifier, with the policy's threads and a seed from it."""
        return prepared(new_member(estimator, Learner), self.rng, self.n_jobs)


def prepared(model: Any, rng: np.random.Generator, n_jobs: int | None) -> Any:
    """Set each unset `random_state` in place, and `n_jobs` in this package's own models."""
    for part in parts_of(model):
        if isinstance(part, Model) and part.get_params(deep=False).get("n_jobs", 1) is None:
            part.set_params(n_jobs=n_jobs)
    return seeded(model, rng)


def copies_of(y: Any, table: Table) -> list[str]:
    """The table's column of the same name and values as the series `y`, if it was left in."""
    name = getattr(y, "name", None)
    if not (isinstance(name, str) and name in table.names):
        return []
    own, given = table.column(name).as_text(), column_of(y, name).as_text()
    return [name] if own.levels == given.levels and np.array_equal(own.values, given.values) else []


def values_or_column(given: Any, table: Table, role: str, reserved: dict[str, str]) -> Any:
    """`given`, or the column that it names, which is then noted in `reserved`."""
    if not isinstance(given, str):
        _check_order(given, table, role)
        return given
    name = table.require(given, f"named as {role}")
    if not table.named:
        raise InputError(f"An array has no column names. Give the values for {role}.")
    reserved[name] = role
    return table.select([name]).native()[name]


def _check_order(values: Any, table: Table, role: str) -> None:
    if table.index is None or not is_instance(values, "pandas", "Series"):
        return
    if is_reordered(values.index, table.index):
        notify(
            f"The table and {role} have the same index in different orders. Rows are matched by "
            "position; if they should match by index, give values.loc[X.index]."
        )
