"""Gradient boosting on losses that are derived from the costs."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from leastcost.costs.costs import normal_form
from leastcost.decisions.rule import expected_costs
from leastcost.engine.boosting.losses import EXPECTED_COST, LOGISTIC, SOFTENED_COST
from leastcost.errors import require_choice, require_number
from leastcost.evaluation.folds import Folds
from leastcost.learners.default.boosted_trees import Problem
from leastcost.learners.default.boosting import Booster
from leastcost.learners.default.level_means import class_targets
from leastcost.learners.scores import softmax
from leastcost.modelfile import check, stored
from leastcost.policies.explaining.summary import UNTESTED
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained.base import TrainedPolicy
from leastcost.policies.trained.mistakes import (
    class_means,
    first_scores,
    row_stakes,
    scaled_regrets,
)
from leastcost.tables.schema import Features

_LONGEST_LOG_ODDS = 14.0
_LEAST_SOFTNESS = 1e-6  # The costs are divided by it, in float32.


@stored("cost-boosting")
@dataclass(eq=False, repr=False)
class CostBoosting(TrainedPolicy, Booster):
    """Boosted trees whose loss is least where the decisions are cheapest.

    Parameters
    ----------
    loss : "expected-cost" minimises the mean cost of a soft choice among any number of actions
        (after Hoeppner and others 2022). "logit" is cost-sensitive LogitBoost (Masnadi-Shirazi
        and Vasconcelos 2011), for two outcomes.
    softness : a reward for the entropy of the soft choice, as a share of the mean regret. It
        leaves the best decisions the same. With 0, as published, an action that is seldom best
        loses its gradient early on and is never taken.
    cross_validate : whether to repeat the fit on each fold, for a stricter estimate of the cost.

    The other parameters are those of `GradientBoosting`.
    """

    _: KW_ONLY
    loss: str = "expected-cost"
    softness: float = 0.7
    n_estimators: int = 3000
    learning_rate: float | None = None
    max_depth: int = 6
    early_stopping: bool = True
    l2_regularization: float = 0.2
    subsample: float | None = None
    max_features: float = 0.6
    max_bins: int | None = None
    split_noise: float = 3.0

    def _check(self, training: Training) -> None:
        require_choice("loss", self.loss, ["expected-cost", "logit"])
        require_number("softness", self.softness, 0, 100)
        require_choice("early_stopping", self.early_stopping, [True, False])
        if self.loss == "logit":
            self._refuse_several_classes("LogitBoost", "cost-boosting with its default loss")

    def _learn(self, training: Training) -> np.ndarray:
        learn = self._learn_logit if self.loss == "logit" else self._learn_expected_cost
        scores = learn(training, training.folds if self.early_stopping else Folds([]))
        return np.where(np.isnan(scores[:, 0]), UNTESTED, scores.argmax(axis=1))

    def _learn_logit(self, training: Training, folds: Folds) -> np.ndarray:
        """The paper's log-odds are 2(gamma F + eta). The trees sum to 2 gamma F, from 0.

        Newton steps do not depend on gamma. Where costs differ by row, eta is that of the mean
        costs, and each row's own move its F afterwards.
        """
        y = training.y
        false_alarm, miss = np.log(class_means(training, row_stakes(training)) + 1e-300)
        self.start_ = float(np.clip(false_alarm - miss, -_LONGEST_LOG_ODDS, _LONGEST_LOG_ODDS))
        problem = Problem(y[None], training.weights, np.array([[self.start_]]))
        log_odds = self._boost(training.features, LOGISTIC, problem, class_targets(y, 2), folds)
        return _logit_scores(log_odds, training.foreseen)

    def _learn_expected_cost(self, training: Training, folds: Folds) -> np.ndarray:
        regrets, start = scaled_regrets(training), first_scores(training.foreseen, self.rates_)
        # Trees follow a random mixture of the outputs, which must not depend on the costs' layout.
        order = np.argsort(training.weights @ regrets, kind="stable")
        is_soft = self.softness > _LEAST_SOFTNESS
        loss, unit = (SOFTENED_COST, self.softness) if is_soft else (EXPECTED_COST, 1)
        problem = Problem(regrets.T[order] / unit, training.weights, start.T[order])
        level_targets = class_targets(training.y, len(training.classes))
        scores = self._boost(training.features, loss, problem, level_targets, folds)
        back = np.argsort(order)
        self.trees_ = replace(self.trees_, values=np.ascontiguousarray(self.trees_.values[:, back]))
        return scores[:, back]

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        sums = self.trees_.scores(features, self.n_jobs).T
        if self.loss == "logit":
            return _logit_scores(self.start_ + sums, costs)
        return softmax(first_scores(costs, self.rates_) + sums)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        is_logit = self.loss == "logit"
        check(not is_logit or (len(self.classes_) == 2 and np.isfinite(self.start_)), "bad start")
        self.trees_.check_against(
            self.schema_.n_levels, 1 if is_logit else len(self.costs_.actions)
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.loss != "logit"
        return tags


def _logit_scores(log_odds: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Minus each action's expected regret. Of two, the log of their ratio is 2 gamma F."""
    return 0 - expected_costs(softmax(log_odds * [-0.5, 0.5]), normal_form(costs))
