"""The half of a policy that turns the caller's table into checked `Training` rows."""

from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from leastcost.costs import Costs
from leastcost.costs.costs import require_costs
from leastcost.costs.sentences import pointless
from leastcost.decisions.base_rates import observed_rates, rates_of, reweighted
from leastcost.decisions.sequences import in_order
from leastcost.decisions.transitions import Transitions
from leastcost.errors import InputError, notify
from leastcost.evaluation.folds import Folds
from leastcost.learners.adapter import parts_of
from leastcost.learners.base import Model
from leastcost.modelfile import check, check_array
from leastcost.policies.preparing.columns import TARGET, Roles, assign_roles
from leastcost.policies.preparing.leaks import (
    copied_rows,
    giveaways,
    refuse_giveaways,
    refuse_standardised,
)
from leastcost.policies.preparing.outcomes import classes_under, outcome_positions
from leastcost.policies.preparing.realised import Forecasts
from leastcost.policies.preparing.training import (
    Population,
    Training,
    copies_of,
    prepared,
    values_or_column,
)
from leastcost.tables.keys import group_codes, time_codes
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table
from leastcost.tables.targets import row_weights, sorted_classes

# An even number, so that two threads share the folds.
_N_FOLDS = 6
# Rows that share a time within their group are in no known order, so they form no sequence.
_MOST_TIED = 0.05


@dataclass(eq=False, repr=False)
class CostedModel(ClassifierMixin, Model):
    """The settings that all policies have, and what they learn whatever their method.

    `outcomes_` holds each class's position in `costs_`, and `trained_rates_` its share of the
    training rows' weight. `giveaways_` are the columns that no costs may read, even new ones.
    `transitions_` are learned if the rows were ordered in time.
    """

    costs: Costs | None = None
    _: KW_ONLY
    ignore: Any = ()
    keep: Any = ()
    realised: Any = ()
    known: Any = ()
    base_rates: Any = None
    n_jobs: int | None = None
    random_state: Any = 0

    classes_: np.ndarray = field(init=False)
    costs_: Costs = field(init=False)
    outcomes_: np.ndarray = field(init=False)
    trained_rates_: np.ndarray = field(init=False)
    base_rates_: dict[Any, float] | None = field(init=False)
    giveaways_: dict[str, int] = field(init=False)
    forecasts_: Forecasts = field(init=False)
    transitions_: Transitions | None = field(init=False)

    @property
    def rates_(self) -> np.ndarray:
        """Each class's rate among new cases, as far as the model knows."""
        given = self.base_rates_
        return self.trained_rates_ if given is None else np.array(list(given.values()))

    def _training(
        self,
        table: Table,
        y: Any,
        weight: Any,
        groups: Any,
        time: Any,
        summarise: bool,
        population: Population | None,
    ) -> tuple[Training, Roles]:
        """Check everything that can be checked before any long work starts."""
        self._refuse_inner_policies()
        reserved = dict.fromkeys(copies_of(y, table), TARGET)
        given = {TARGET: y, "the weight": weight, "the group": groups, "the time": time}
        y, weight, groups, time = (
            values_or_column(values, table, role, reserved) for role, values in given.items()
        )
        (y, tie_order), rng = self._learn_classes(y, len(table)), self._rng()
        weight = row_weights(weight, len(y))
        at_true_rates = self._learn_rates(y, weight)
        groups, time = group_codes(groups, len(y)), time_codes(time, len(y))
        self.transitions_ = self._learn_transitions(y, groups, time)
        roles = self._assign_roles(table, y, reserved, population.share if population else 1)
        incurred = self.costs_.incurred(self.outcomes_[y], table)
        for sentence in pointless(self.costs_, None if roles.realised else table):
            notify(sentence)

        features = Schema.learn(table.select(roles.features))
        if groups is None and time is None and population is None:
            groups = copied_rows(features, y)
        folds = Folds.make(y, rng, _N_FOLDS, groups, time)
        realised = [table.column(name) for name in roles.realised]
        prepare = partial(prepared, rng=rng, n_jobs=self.n_jobs)
        self.forecasts_, held_out = Forecasts.learn(realised, features, y, weight, folds, prepare)
        foreseen = self.forecasts_.foreseen(self.costs_, self.outcomes_, table, features, held_out)
        costs = foreseen
        if self.forecasts_.used_in(self.costs_):
            costs = foreseen.copy()
            costs[np.arange(len(y)), y] = incurred
        rows = (features, y, self.classes_, at_true_rates, weight, costs, foreseen)
        how = (folds, groups, rng, self.n_jobs, summarise, population, tie_order)
        return Training(*rows, *how), roles

    def _refuse_inner_policies(self) -> None:
        for part in parts_of(self):
            if isinstance(part, CostedModel) and part is not self:
                raise InputError(
                    f"The estimator holds a {type(part).__name__}, which applies costs, and "
                    f"{type(self).__name__} would apply them again. Use that policy alone, with "
                    "any pipeline inside it, or give a classifier that knows no costs."
                )

    def _learn_classes(self, y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class, and the classes in the order that `y` declares."""
        given = None if self.costs is None else require_costs(self.costs)
        classes, codes = classes_under(given, y, n_rows)
        self.costs_ = Costs.unit_errors(classes.tolist()) if given is None else given
        self.classes_, codes, tie_order = sorted_classes(classes, codes)
        self.outcomes_ = outcome_positions(self.classes_, self.costs_)
        return codes, tie_order

    def _learn_rates(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Record the outcomes' rates, and give row weights under which they are the true ones."""
        self.trained_rates_ = observed_rates(y, weights, len(self.classes_))
        self.base_rates_ = None
        if np.count_nonzero(self.trained_rates_) < 2:
            raise InputError("Only one class has any weight. Give weight to at least two.")
        if self.base_rates is None:
            return weights
        usual = self._by_outcome(self.trained_rates_, self.costs_)
        rates = rates_of(self.base_rates, self.costs_.outcomes, usual)[self.outcomes_]
        self.base_rates_ = dict(zip(self.classes_.tolist(), rates.tolist(), strict=True))
        return reweighted(y, weights, rates)

    def _learn_transitions(
        self, y: np.ndarray, groups: np.ndarray | None, time: np.ndarray | None
    ) -> Transitions | None:
        # In rows sampled by outcome, neighbours are not what really followed each other.
        if time is None or self.base_rates_ is not None:
            return None
        rows, starts, tied = in_order(groups, time, len(y))
        if len(tied) > _MOST_TIED * len(y):
            return None
        return Transitions.counted(self.classes_.tolist(), y[rows], starts)

    def _assign_roles(
        self, table: Table, y: np.ndarray, reserved: dict[str, str], share: float
    ) -> Roles:
        in_costs = [table.require(name, "which the costs use") for name in self.costs_.columns]
        roles = assign_roles(table, self.get_params(deep=False), in_costs, reserved, share)
        undeclared = [name for name in table.names if name not in roles.realised + roles.known]
        refuse_standardised(table, [name for name in in_costs if name not in roles.known])
        self.giveaways_ = giveaways(table, undeclared, y)
        refuse_giveaways(self.costs_, self.giveaways_, self.classes_)
        return roles

    def _outcomes(self, costs: Costs) -> np.ndarray:
        """Each class's position in the costs."""
        return self.outcomes_ if costs is self.costs_ else outcome_positions(self.classes_, costs)

    def _by_outcome(self, by_class: np.ndarray, costs: Costs, axis: int = 0) -> np.ndarray:
        """Values for the classes along `axis`, for the costs' outcomes: 0 for one never seen."""
        before, after = by_class.shape[:axis], by_class.shape[axis + 1 :]
        values = np.zeros((*before, len(costs.outcomes), *after))
        values[(slice(None),) * axis + (self._outcomes(costs),)] = by_class
        return values

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(self.classes_.shape == (len(self.forecasts_.by_class),), "bad classes")
        check(set(self.giveaways_.values()) <= set(range(len(self.classes_))), "bad giveaways")
        last_outcome = len(self.costs_.outcomes) - 1
        check_array(self.outcomes_, np.int32, self.classes_.shape, within=(0, last_outcome))
        for rates in (self.trained_rates_, self.rates_):
            check_array(rates, np.float64, self.classes_.shape, within=(0, 1))
