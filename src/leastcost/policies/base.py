"""What every policy shares: safe columns, costs by label, limits, scoring and saving."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin

from leastcost.costs import Costs
from leastcost.costs.words import pointless
from leastcost.decisions.base_rates import observed_rates, rates_of, reweighted
from leastcost.decisions.probabilities import require_costs
from leastcost.decisions.result import Decisions, action_labels
from leastcost.errors import InputError, notify
from leastcost.evaluation.folds import Folds, group_codes, time_codes
from leastcost.learners.adapter import parts_of
from leastcost.learners.base import Model
from leastcost.modelfile import check, check_array
from leastcost.policies.columns import Roles, assign_roles
from leastcost.policies.fingerprint import Fingerprint
from leastcost.policies.leaks import refuse_giveaway
from leastcost.policies.outcomes import classes_under, outcome_positions
from leastcost.policies.realised import Forecasts
from leastcost.policies.summary import TrainingSummary, best_constant, held_out_cost
from leastcost.policies.training import Training, prepared, values_or_column
from leastcost.tables.schema import Features, Schema
from leastcost.tables.table import Table
from leastcost.tables.targets import row_weights


class Policy(ClassifierMixin, Model):
    """A model that takes costs and gives actions.

    A subclass fills in `_train` and `_scores`, repeats this constructor's parameters beside its
    own, and extends `_check_fitted_state`.
    """

    takes_new_costs: ClassVar[bool] = False
    gives_probabilities: ClassVar[bool] = False

    classes_: np.ndarray
    costs_: Costs
    outcomes_: np.ndarray
    trained_rates_: np.ndarray
    base_rates_: dict[Any, float] | None
    forecasts_: Forecasts
    summary_: TrainingSummary

    def __init__(
        self,
        costs: Costs | None = None,
        *,
        ignore: Sequence[str] = (),
        keep: Sequence[str] = (),
        realised: Sequence[str] = (),
        known: Sequence[str] = (),
        base_rates: Mapping[Any, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.costs = costs
        self.ignore = ignore
        self.keep = keep
        self.realised = realised
        self.known = known
        self.base_rates = base_rates
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _train(self, training: Training) -> np.ndarray | None:
        """Fit. Return held-out codes of actions, with `summary.UNTESTED` for gaps, or None."""
        raise NotImplementedError

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        """How good each action is, as (rows, actions), or else just each row's action's code.

        `costs` is (rows or 1, classes, actions). Limits need scores, to rank the rows.
        """
        raise NotImplementedError

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        """Learn from a pandas, polars or NumPy table, with text and gaps as they come.

        Rows of one group, such as a customer, stay in one fold. With `time`, folds go forward.
        Each of these has a value for each row, or names a column of `X` that is then no feature.
        """
        self.__dict__.pop("schema_", None)
        self._refuse_inner_policies()
        table, reserved = self._training_table(X), dict[str, str]()
        given = {"target": y, "weight": sample_weight, "group": groups, "time": time}
        y, *of_rows = (values_or_column(v, table, f"the {k}", reserved) for k, v in given.items())
        codes = self._learn_classes(y, len(table))
        roles = self._assign_roles(table, codes, reserved)
        training = self._training(table, roles, codes, *of_rows)
        self.schema_ = training.features.schema
        try:
            self._summarise(training, roles, self._train(training))
        except BaseException:
            del self.schema_  # A half-fitted model must not decide.
            raise
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's action. One that is an outcome's name is typed as that was in `y`."""
        return self.decisions(X).labels

    def decide(
        self,
        X: Any,
        costs: Costs | None = None,
        limits: Mapping[Any, Any] | None = None,
        per: Any = None,
        base_rates: Mapping[Any, Any] | str | None = None,
    ) -> Any:
        """The decisions and the figures behind them, in the caller's kind of frame.

        The arguments are those of `decisions`. Identifier columns are carried over.
        """
        table = Table.of(X)
        return self.frame(table, self.decisions(table, costs, limits, per, base_rates))

    def decisions(
        self,
        X: Any,
        costs: Costs | None = None,
        limits: Mapping[Any, Any] | None = None,
        per: Any = None,
        base_rates: Mapping[Any, Any] | str | None = None,
    ) -> Decisions:
        """The decisions as arrays.

        `costs` replaces the model's own. `limits` maps an action to a number of rows or a share
        such as "5%", counted in each group of `per`. `base_rates` are the outcomes' true rates
        among these rows, or "estimate".
        """
        table, costs = self._table(X), self._costs(costs)
        decisions = self._decided(table, self._encoded(table), costs, base_rates)
        return decisions.limited(limits, per, table)

    def frame(self, X: Any, decisions: Decisions) -> Any:
        """The frame that `decide` returns, for decisions on these rows."""
        table, columns = Table.of(X), decisions.columns()
        found = [table.find(name) for name in self.summary_.identifiers]
        return table.frame_like(columns, [name for name in found if name and name not in columns])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Minus the mean cost per case, so that a search for the highest score finds the least."""
        table = self._table(X)
        y = values_or_column(y, table, "the target", {})
        weights = self.case_weights(y, values_or_column(sample_weight, table, "the weight", {}))
        actions = self._decided(table, self._encoded(table), self.costs_, None).actions
        incurred = self.costs_.incurred(self.costs_.outcome_codes(y, len(table)), table)
        return 0 - float(np.average(incurred[np.arange(len(table)), actions], weights=weights))

    def case_weights(
        self, y: Any, sample_weight: Any = None, base_rates: Mapping[Any, Any] | None = None
    ) -> np.ndarray | None:
        """Weights for evaluating, under which outcomes occur at the given or saved true rates."""
        self._require_fitted()
        weights = None if sample_weight is None else row_weights(sample_weight, len(y))
        if base_rates is None and self.base_rates_ is None:
            return weights
        outcomes, usual = self.costs_.outcome_codes(y), self._by_outcome(self.rates_, self.costs_)
        rates = usual if base_rates is None else rates_of(base_rates, self.costs_.outcomes, usual)
        return reweighted(outcomes, row_weights(weights, len(outcomes)), rates)

    def training_share(self, X: Any, y: Any) -> float:
        """1 for the training table, or else about what share of these rows it was trained on."""
        table = self._table(X)
        classes = np.full(len(self.costs_.outcomes), len(self.classes_))
        classes[self.outcomes_] = np.arange(len(self.classes_))
        codes = classes[self.costs_.outcome_codes(y, len(table))]
        return self.fingerprint_.share_in(self._encoded(table), codes)

    def columns_read(self, costs: Costs | None = None) -> list[str]:
        """The columns that deciding needs: the features, and those in the costs' formulas."""
        costs = self._costs(costs)
        realised = self.forecasts_.used_in(costs)
        in_formulas = [name for name in costs.columns if name not in realised]
        return list(dict.fromkeys([*self.schema_.names, *in_formulas]))

    @property
    def rates_(self) -> np.ndarray:
        """Each class's rate among new cases, as far as the model knows."""
        given = self.base_rates_
        return self.trained_rates_ if given is None else np.array(list(given.values()))

    def _refuse_inner_policies(self) -> None:
        inner = [part for part in parts_of(self) if isinstance(part, Policy) and part is not self]
        if inner:
            raise InputError(
                f"The estimator holds a {type(inner[0]).__name__}, which applies costs, and "
                f"{type(self).__name__} would apply them again. Use that policy alone, with any "
                "pipeline inside it, or give a classifier that knows no costs."
            )

    def _learn_classes(self, y: Any, n_rows: int) -> np.ndarray:
        given = None if self.costs is None else require_costs(self.costs)
        self.classes_, codes = classes_under(given, y, n_rows)
        self.costs_ = Costs.unit_errors(self.classes_.tolist()) if given is None else given
        self.outcomes_ = outcome_positions(self.classes_, self.costs_)
        return codes

    def _assign_roles(self, table: Table, y: np.ndarray, reserved: dict[str, str]) -> Roles:
        in_costs = [table.require(name, "which the costs use") for name in self.costs_.columns]
        roles = assign_roles(table, self.get_params(deep=False), in_costs, reserved)
        for name in in_costs:
            if name not in roles.realised + roles.known:
                refuse_giveaway(table.column(name), y, self.classes_)
        return roles

    def _training(
        self, table: Table, roles: Roles, y: np.ndarray, weight: Any, groups: Any, time: Any
    ) -> Training:
        rng, given = self._rng(), row_weights(weight, len(y))
        weights = self._learn_rates(y, given)
        groups = group_codes(groups, len(y))
        folds = Folds.make(y, rng, groups=groups, time=time_codes(time, len(y)))
        outcomes = self.outcomes_
        incurred = self.costs_.incurred(outcomes[y], table)
        for sentence in pointless(self.costs_, None if roles.realised else table):
            notify(sentence)
        features = Schema.learn(table.select(roles.features))
        realised = [table.column(name) for name in roles.realised]
        prepare = partial(prepared, rng=rng, n_jobs=self.n_jobs)
        self.forecasts_, held_out = Forecasts.learn(realised, features, y, given, folds, prepare)
        costs = foreseen = self.forecasts_.foreseen(
            self.costs_, outcomes, table, features, held_out
        )
        if self.forecasts_.used_in(self.costs_):
            costs = foreseen.copy()
            costs[np.arange(len(y)), y] = incurred
        rows = (features, y, self.classes_, weights, given)
        return Training(*rows, costs, foreseen, folds, groups, rng, self.n_jobs)

    def _learn_rates(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Record the outcomes' rates, and give row weights under which they are the true ones."""
        self.trained_rates_ = observed_rates(y, weights, len(self.classes_))
        self.base_rates_ = None
        if np.count_nonzero(self.trained_rates_) < 2:
            raise InputError("Only one class has any weight. Give weight to at least two.")
        if self.base_rates is None:
            return weights
        usual = self._by_outcome(self.trained_rates_, self.costs_)
        rates = rates_of(self.base_rates, self.costs_.outcomes, usual)
        rates = rates[self.outcomes_]
        self.base_rates_ = dict(zip(self.classes_.tolist(), rates.tolist(), strict=True))
        return reweighted(y, weights, rates)

    def _summarise(self, training: Training, roles: Roles, held_out: np.ndarray | None) -> None:
        baseline, baseline_cost = best_constant(training)
        self.fingerprint_ = Fingerprint.of(training.features, training.y)
        self.summary_ = TrainingSummary(
            len(training.y),
            dict(zip(self.classes_.tolist(), np.bincount(training.y).tolist(), strict=True)),
            roles.left_out,
            roles.identifiers,
            self.costs_.actions[baseline],
            baseline_cost,
            *held_out_cost(training, held_out, baseline),
        )

    def _table(self, X: Any) -> Table:
        """The caller's rows. An array's columns get the names that they had in training."""
        self._require_fitted()
        table = Table.of(X)
        if table.named:
            return table
        if len(table.names) != self.n_features_in_:
            raise InputError(
                f"X has {len(table.names)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        names = zip(getattr(self, "feature_names_in_", ()), table.names, strict=False)
        renamed = {name: replace(table.column(own), name=name) for name, own in names}
        return table.with_columns(renamed) if renamed else table

    def _encoded(self, table: Table) -> Features:
        return self.schema_.encode(table if table.named else table.select(self.schema_.names))

    def _costs(self, costs: Costs | None) -> Costs:
        self._require_fitted()
        if costs is None or require_costs(costs) == self.costs_:
            return self.costs_
        if not self.takes_new_costs:
            raise self._needs_refit("costs")
        return costs

    def _needs_refit(self, what: str) -> InputError:
        return InputError(
            f"{type(self).__name__} was trained on its {what}, so new ones need a refit. Fit it "
            "again with them, or use the default method, which takes them when deciding."
        )

    def _by_outcome(self, by_class: np.ndarray, costs: Costs) -> np.ndarray:
        """Values with classes on the last axis, for the costs' outcomes: 0 for one never seen."""
        values = np.zeros((*by_class.shape[:-1], len(costs.outcomes)))
        values[..., self._outcomes(costs)] = by_class
        return values

    def _outcomes(self, costs: Costs) -> np.ndarray:
        """Each class's position in the costs."""
        return self.outcomes_ if costs is self.costs_ else outcome_positions(self.classes_, costs)

    def _action_labels(self, costs: Costs) -> np.ndarray:
        outcomes = self._outcomes(costs).tolist()
        return action_labels(costs, dict(zip(outcomes, self.classes_, strict=True)))

    def _decided(
        self, table: Table, features: Features, costs: Costs, base_rates: Any
    ) -> Decisions:
        if base_rates is not None:
            raise self._needs_refit("base rates")
        foreseen = self.forecasts_.foreseen(costs, self._outcomes(costs), table, features)
        scores = self._scores(features, foreseen)
        if scores.ndim == 1:
            return Decisions(costs, self._action_labels(costs), scores)
        return Decisions(costs, self._action_labels(costs), scores.argmax(axis=1), scores=scores)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        n_classes = len(self.classes_)
        check(isinstance(self.costs_, Costs), "a policy has no costs")
        check(isinstance(self.summary_, TrainingSummary), "a policy has no summary")
        check(isinstance(self.fingerprint_, Fingerprint), "a policy has no fingerprint")
        check(
            self.classes_.ndim == 1 and len(self.forecasts_.by_class) == n_classes >= 2,
            "bad classes",
        )
        check_array(
            self.outcomes_, np.int32, (n_classes,), within=(0, len(self.costs_.outcomes) - 1)
        )
        for rates in (self.trained_rates_, self.rates_):
            check_array(rates, np.float64, (n_classes,), within=(0, 1))
