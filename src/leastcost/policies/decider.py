"""The main policy: calibrated probabilities, then the action of least expected cost."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from leastcost import deadline
from leastcost.costs import Costs
from leastcost.decisions.base_rates import asks_for_estimate, reported_estimate, shifted
from leastcost.decisions.bayes import bayes_decisions
from leastcost.decisions.result import Decisions
from leastcost.decisions.rule import expected_costs
from leastcost.decisions.sequences import Chain
from leastcost.errors import InputError, require_choice
from leastcost.learners.adapter import check_members
from leastcost.learners.combiners.calibration import METHODS, Calibrated
from leastcost.learners.default.blend import Blend
from leastcost.modelfile import check_array, stored
from leastcost.policies.base import Policy
from leastcost.policies.level import learned_rates
from leastcost.policies.preparing.training import Training
from leastcost.tables.schema import Features
from leastcost.tables.table import Table


@stored("decider")
@dataclass(eq=False, repr=False)
class Decider(Policy):
    """Learns calibrated probabilities, and takes the action of least expected cost in each row.

    Without `costs`, every error costs 1. New costs, limits and base rates need no refit.

    `estimator` is a learner or any scikit-learn classifier; the default pools several.
    `calibration` is "auto", "none", or a method of `Calibrated`. `base_rates` are the outcomes'
    true rates, for rows that were sampled by outcome.

    Columns in `ignore` are not features, and nor are identifiers unless they are in `keep`. A
    cost column that gives the outcome away must be in `realised`, if it is known only afterwards
    and is to be forecast, or else in `known`.

    With a `time_budget` in seconds, the default learner stops early and leaves out members.
    """

    takes_new_costs = True

    estimator: Any = None
    _: KW_ONLY
    calibration: str = "auto"
    time_budget: float | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        **options: Any,
    ) -> Self:
        """`Policy.fit`, within the time budget."""
        if self.time_budget is not None and not isinstance(self._unfitted_learner(), Blend):
            raise InputError(
                "Only the default method keeps to a time budget. Leave out one or the other."
            )
        with deadline.budget(self.time_budget):
            return super().fit(X, y, sample_weight, groups, time, **options)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities at the true base rates, free of costs, in the order of `classes_`."""
        features = self._encoded(self._table(X))
        return self._probabilities(features)

    def rate_evidence(self, X: Any) -> np.ndarray:
        """What each row says of the base rates. Batches of it can be joined end to end."""
        table = self._table(X)
        return self._rate_evidence(table, self._encoded(table))

    def estimated_rates(self, evidence: np.ndarray, costs: Costs | None = None) -> dict[Any, float]:
        """The base rates among the rows that gave this `rate_evidence`, with a notice of them."""
        costs = self._costs(costs)
        usual = self._by_outcome(self.rates_, costs)
        return reported_estimate(self._by_outcome(evidence, costs, axis=1), costs.outcomes, usual)

    def _rate_evidence(self, table: Table, features: Features) -> np.ndarray:
        if self.profile_ is not None:
            features = self.profile_.backdated(self._completed(table), features)
        return self._probabilities(features)

    def _train(self, training: Training) -> np.ndarray | None:
        self.learner_ = learner = training.learner(self._unfitted_learner())
        learner.tie_order_ = training.tie_order
        self.learned_rates_ = self.trained_rates_
        rows = (training.features, training.y, training.sample_weights, training.classes)
        # A learner with its own way of holding rows out may need the folds in order to fit.
        if not training.summarise and not learner.holds_rows_out:
            learner.fit_encoded(*rows)
            return None
        fit: Any = learner.fit_held_out
        if isinstance(learner, Blend) and training.population:
            member = training.population.member(self, training)
            fit = partial(learner.fit_held_out_beside, *member) if member else fit
        held_out = fit(*rows, training.folds)
        if isinstance(learner, Blend | Calibrated):
            self.learned_rates_ = learned_rates(learner, training)
        at_true_rates = self._at_true_rates(held_out, self.trained_rates_)
        expected = expected_costs(at_true_rates, training.foreseen)
        expected[np.isnan(held_out[:, 0])] = np.nan
        return expected

    def _unfitted_learner(self) -> Any:
        require_choice("calibration", self.calibration, ["none", *METHODS])
        estimator = Blend() if self.estimator is None else self.estimator
        is_calibrated = isinstance(estimator, Blend | Calibrated)
        if self.calibration == "none" or (self.calibration == "auto" and is_calibrated):
            return estimator
        return Calibrated(estimator, self.calibration, random_state=None)

    def _probabilities(self, features: Features) -> np.ndarray:
        return self._at_true_rates(self.learner_.predict_proba(features), self.learned_rates_)

    def _at_true_rates(self, probabilities: np.ndarray, carried: np.ndarray) -> np.ndarray:
        true = self.rates_
        return probabilities if (carried == true).all() else shifted(probabilities, carried, true)

    def _decided(
        self,
        table: Table,
        features: Features,
        costs: Costs,
        base_rates: Any = None,
        chain: Chain | None = None,
    ) -> Decisions:
        foreseen = self.forecasts_.foreseen(costs, self._outcomes(costs), table, features)
        rates = self._by_outcome(self.rates_, costs)
        if asks_for_estimate(base_rates) and chain is None:
            base_rates = self.estimated_rates(self._rate_evidence(table, features), costs)
        decisions = bayes_decisions(
            self._by_outcome(self._probabilities(features), costs, axis=1),
            self._by_outcome(foreseen, costs, axis=1),
            costs,
            self._action_labels(costs),
            rates,
            base_rates,
            chain,
        )
        return replace(decisions, base_rates=self.base_rates_) if base_rates is None else decisions

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_members([self.learner_], self)
        check_array(self.learned_rates_, np.float64, self.classes_.shape, within=(0, 1))
