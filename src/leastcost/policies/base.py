"""What every policy shares: safe columns, costs by label, limits, reasons, scoring and saving."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from leastcost.costs import Costs
from leastcost.costs.costs import require_costs
from leastcost.decisions.base_rates import rates_of, reweighted
from leastcost.decisions.result import Decisions, action_labels
from leastcost.decisions.sequences import Chain, Sequences
from leastcost.errors import InputError, listing, notices_held, require_number
from leastcost.modelfile import check
from leastcost.policies.explaining.drift import report_drift
from leastcost.policies.explaining.fingerprint import Fingerprint, row_hashes
from leastcost.policies.explaining.influence import (
    DEFAULT_REASONS,
    SHORTLIST,
    Trial,
    reason_columns,
)
from leastcost.policies.explaining.profile import Profile
from leastcost.policies.explaining.summary import TrainingSummary, bare_summary, full_summary
from leastcost.policies.preparing.costed import CostedModel
from leastcost.policies.preparing.leaks import refuse_giveaways
from leastcost.policies.preparing.training import Population, Training, values_or_column
from leastcost.tables.schema import Features
from leastcost.tables.table import Table
from leastcost.tables.targets import row_weights


class Policy(CostedModel):
    """A model that takes costs and gives actions.

    A subclass fills in `_train` and `_scores`, and extends `_check_fitted_state`. As a
    `@dataclass(eq=False, repr=False)` it adds its own parameters to the shared ones.
    """

    takes_new_costs: ClassVar[bool] = False

    summary_: TrainingSummary
    profile_: Profile | None
    fingerprint_: Fingerprint | None

    def _train(self, training: Training) -> np.ndarray | None:
        """Fit, and return what was decided on held-out rows, or None if none were.

        That is each row's action's code, with `summary.UNTESTED` for a row not held out, or
        expected costs as (rows, actions), with NaN for such a row.
        """
        raise NotImplementedError

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        """How good each action is, as (rows, actions), or else just each row's action's code.

        `costs` is (rows or 1, classes, actions). Limits and reasons need scores.
        """
        raise NotImplementedError

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        *,
        summarise: bool = True,
        population: Population | None = None,
    ) -> Self:
        """Learn from a pandas, polars or NumPy table, with text and gaps as they come.

        Rows of one group, such as a customer, stay in one fold. With `time`, folds go forward.
        Each of these has a value for each row, or names a column of `X` that is then no feature.
        Without `summarise` the decisions are the same, but nothing is measured: there is no
        out-of-fold cost, no search for leaks or drift, and no reasons. `workflows.fit` gives a
        `population` when the rows are a sample of a large table.
        """
        self.__dict__.pop("schema_", None)
        table = self._training_table(X)
        training, roles = self._training(
            table, y, sample_weight, groups, time, summarise, population
        )
        with self._fitting(training.features):
            held_out = self._train(training)
            self.summary_ = bare_summary(training, roles, self.costs_)
            self.profile_ = self.fingerprint_ = None
            if summarise:
                trial = self._trial(table, training.features, self.costs_, None)
                self.summary_, self.profile_ = full_summary(
                    self.summary_, training, held_out, trial, self.columns_read()
                )
                self.fingerprint_ = Fingerprint.of(training.features, training.y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's action. One that is an outcome's name is typed as that was in `y`."""
        table = self._table(X)
        return self._decided(table, self._encoded(table), self.costs_).labels

    def decide(
        self,
        X: Any,
        costs: Costs | None = None,
        limits: Mapping[Any, Any] | None = None,
        per: Any = None,
        base_rates: Mapping[Any, Any] | str | None = None,
        sequences: Sequences | None = None,
        reasons: bool | int = False,
    ) -> Any:
        """The decisions and the figures behind them, in the caller's kind of frame.

        It is the `frame` of the `decisions`, which explain the arguments.
        """
        table = Table.of(X)
        decisions = self.decisions(table, costs, limits, per, base_rates, sequences)
        return self.frame(table, decisions, reasons)

    def decisions(
        self,
        X: Any,
        costs: Costs | None = None,
        limits: Mapping[Any, Any] | None = None,
        per: Any = None,
        base_rates: Mapping[Any, Any] | str | None = None,
        sequences: Sequences | None = None,
    ) -> Decisions:
        """The decisions as arrays, with a notice if the rows have moved far from training.

        `costs` replaces the model's own. `limits` maps an action to a number of rows or a share
        such as "5%", counted in each group of `per`. `base_rates` are the outcomes' true rates
        among these rows, or "estimate". `sequences` says how rows in order follow each other.
        """
        table, costs, chain = self._table(X), self._costs(costs), None
        if sequences is not None:
            chain = Chain(sequences, table, len(table), costs.outcomes, self.transitions_)
        features = self._encoded(table)
        decisions = self._decided(table, features, costs, base_rates, chain)
        if self.profile_ is not None:
            profile = self.profile_.of_columns(self.columns_read(costs))
            report_drift(profile, table, features, self._rates_in(decisions))
        return decisions.limited(limits, per, table)

    def frame(
        self, X: Any, decisions: Decisions, reasons: bool | int = False, carried: Sequence[str] = ()
    ) -> Any:
        """Decisions on these rows as a frame, after the identifiers and any `carried` columns.

        `reasons` adds the runner-up action, the margin over it, and the three columns (or that
        many) which moved the decision most, each with its value and its effect on the margin.
        """
        table, columns = Table.of(X), decisions.columns()
        if reasons:
            count = DEFAULT_REASONS if reasons is True else reasons
            require_number("reasons", count, 1, SHORTLIST, whole=True)
            columns |= self._reasons(self._completed(self._table(table)), decisions, count)
        found = [table.find(name) for name in self.summary_.identifiers]
        asked = [table.require(name, "named to be carried") for name in carried]
        if clashing := [name for name in asked if name in columns]:
            raise InputError(f"The result has its own column {listing(clashing)}. Rename yours.")
        wanted = {*found, *asked}.difference(columns)
        kept = [name for name in table.names if name in wanted]
        return table.frame_like(columns, kept)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Minus the mean cost per case, so that a search for the highest score finds the least."""
        table = self._table(X)
        y = values_or_column(y, table, "the target", {})
        incurred = self.costs_.incurred(self.costs_.outcome_codes(y, len(table)), table)
        if not len(table):
            raise InputError("There are no rows to score. Give at least one, with its outcome.")
        weights = self.case_weights(y, values_or_column(sample_weight, table, "the weight", {}))
        actions = self._decided(table, self._encoded(table), self.costs_).actions
        return 0 - float(np.average(incurred[np.arange(len(table)), actions], weights=weights))

    def case_weights(
        self, y: Any, sample_weight: Any = None, base_rates: Mapping[Any, Any] | None = None
    ) -> np.ndarray | None:
        """Weights for evaluating, under which outcomes occur at the given or saved true rates."""
        self._require_fitted()
        outcomes = self.costs_.outcome_codes(y)
        weights = row_weights(sample_weight, len(outcomes))
        if base_rates is None and self.base_rates_ is None:
            return None if sample_weight is None else weights
        usual = self._by_outcome(self.rates_, self.costs_)
        rates = usual if base_rates is None else rates_of(base_rates, self.costs_.outcomes, usual)
        return reweighted(outcomes, weights, rates)

    def training_share(self, X: Any, y: Any) -> float:
        """1 for the training table, or else about what share of these rows it was trained on."""
        return self.training_share_of(self.row_hashes(X, y))

    def training_share_of(self, hashes: np.ndarray) -> float:
        """The `training_share` of the rows that have these `row_hashes`."""
        if self.fingerprint_ is None:
            raise _not_summarised("cannot recognise its training rows")
        return self.fingerprint_.share_in(hashes)

    def row_hashes(self, X: Any, y: Any) -> np.ndarray:
        """A number for each row, by which the model can tell whether it was trained on it."""
        table = self._table(X)
        classes = np.full(len(self.costs_.outcomes), len(self.classes_))
        classes[self.outcomes_] = np.arange(len(self.classes_))
        codes = classes[self.costs_.outcome_codes(y, len(table))]
        with notices_held():  # Deciding says the same.
            return row_hashes(self._encoded(table), codes)

    def foreseen(self, X: Any, costs: Costs | None = None) -> np.ndarray:
        """The costs that deciding uses, as (rows or 1, outcomes, actions), with any forecasts."""
        table, costs = self._table(X), self._costs(costs)
        if not self.forecasts_.used_in(costs):
            return costs.array(table)
        array = self.forecasts_.foreseen(costs, self._outcomes(costs), table, self._encoded(table))
        return self._by_outcome(array, costs, axis=1)

    def columns_read(self, costs: Costs | None = None) -> list[str]:
        """The columns that deciding needs: the features, and those in the costs' formulas."""
        costs = self._costs(costs)
        realised = self.forecasts_.used_in(costs)
        in_formulas = [name for name in costs.columns if name not in realised]
        return list(dict.fromkeys([*self.schema_.names, *in_formulas]))

    def _decided(
        self,
        table: Table,
        features: Features,
        costs: Costs,
        base_rates: Any = None,
        chain: Chain | None = None,
    ) -> Decisions:
        """The decisions before any limit. A policy with probabilities overrides this."""
        if base_rates is not None:
            raise self._needs_refit("base rates")
        if chain is not None:
            raise InputError(
                f"{type(self).__name__} gives no probabilities, which sequences need. "
                "Use a method that does, such as the default."
            )
        foreseen = self.forecasts_.foreseen(costs, self._outcomes(costs), table, features)
        scores = self._scores(features, foreseen)
        if scores.ndim == 1:
            return Decisions(costs, self._action_labels(costs), scores)
        return Decisions(costs, self._action_labels(costs), scores.argmax(axis=1), scores=scores)

    def _reasons(self, table: Table, decisions: Decisions, count: int) -> dict[str, Any]:
        if self.profile_ is None:
            raise _not_summarised("cannot give reasons")
        if decisions.states is not None:
            raise InputError(
                "In a sequence a decision rests on other rows too, so its own columns are not its "
                "reasons. Ask for reasons or for sequences."
            )
        rates = None if decisions.base_rates == self.base_rates_ else decisions.base_rates
        with notices_held():  # Deciding said the same.
            profile = self.profile_.of_columns(self.columns_read(decisions.costs), table)
            trial = self._trial(table, self._encoded(table), decisions.costs, rates)
            return reason_columns(trial, profile, self._rates_in(decisions), decisions, count)

    def _trial(self, table: Table, features: Features, costs: Costs, base_rates: Any) -> Trial:
        return Trial(table, features, partial(self._decided, costs=costs, base_rates=base_rates))

    def _rates_in(self, decisions: Decisions) -> np.ndarray:
        """Each class's rate among the rows decided on."""
        if decisions.base_rates is None or decisions.base_rates == self.base_rates_:
            return self.rates_
        return np.array(list(decisions.base_rates.values()))[self._outcomes(decisions.costs)]

    def _table(self, X: Any) -> Table:
        """The caller's rows. An array's columns get the names that they had in training."""
        self._require_fitted()
        if self.costs is not None and self.costs is not self.costs_ and self.costs != self.costs_:
            raise InputError(
                "The costs were changed after fitting, and the model still holds the old ones. "
                "Fit it again, or give the new ones when deciding: decide(X, costs=...)."
            )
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
        table = self._completed(table) if table.named else table.select(self.schema_.names)
        return self.schema_.encode(table)

    def _completed(self, table: Table) -> Table:
        """Features that never varied may be absent. Costs are worked out without this help."""
        return table if self.profile_ is None else self.profile_.completed(table)

    def _costs(self, costs: Costs | None) -> Costs:
        self._require_fitted()
        if costs is None or require_costs(costs) == self.costs_:
            return self.costs_
        if not self.takes_new_costs:
            raise self._needs_refit("costs")
        refuse_giveaways(costs, self.giveaways_, self.classes_)
        return costs

    def _needs_refit(self, what: str) -> InputError:
        return InputError(
            f"{type(self).__name__} was trained on its {what}, so new ones need a refit. Fit it "
            "again with them, or use the default method, which takes them when deciding."
        )

    def _action_labels(self, costs: Costs) -> np.ndarray:
        outcomes = self._outcomes(costs).tolist()
        return action_labels(costs, dict(zip(outcomes, self.classes_, strict=True)))

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        if self.profile_ is not None:
            check(self.profile_.class_rows.shape == self.classes_.shape, "bad profile")


def _not_summarised(consequence: str) -> InputError:
    return InputError(f"This model was fitted with summarise=False, so it {consequence}. Refit it.")
