"""AdaCost, CSB0, CSB1, CSB2 and SSTBoost: AdaBoost with the costs in its rule."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from leastcost import progress
from leastcost.decisions.rule import expected_costs
from leastcost.errors import InputError, listing, notify, require_choice, require_number
from leastcost.learners.adaboost.committee import BoostsMembers, Committee
from leastcost.learners.adaboost.rounds import Rule
from leastcost.modelfile import stored
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained.base import TrainedPolicy, some_rows, weighty_rows
from leastcost.policies.trained.mistakes import action_scores, class_means, row_stakes, shares_of
from leastcost.tables.labels import UNMATCHED, match_labels
from leastcost.tables.schema import Features

RULES = ("adacost", "adacost-original", "csb0", "csb1", "csb2", "sstboost", "plain")

_CSB_STEPS = {"csb0": 0.0, "csb1": 1.0, "csb2": None}
_BISECTIONS = 10


def rule_of(name: str, stakes: np.ndarray) -> Rule:
    """A named rule, for rows whose mistakes cost `stakes`. SSTBoost's must lie from 0 to 2."""
    if name in _CSB_STEPS:
        return Rule(penalty=stakes / stakes[stakes > 0].min(), step=_CSB_STEPS[name])
    if name == "sstboost":
        return Rule(beta_right=2 - stakes, beta_wrong=stakes, emphasis=stakes)
    if name == "plain":
        return Rule()
    shares = stakes / stakes.max()
    return Rule((1 - shares) / 2, (1 + shares) / 2, alpha_uses_beta=name == "adacost-original")


@stored("cost-adaboost")
@dataclass(eq=False, repr=False)
class CostAdaBoost(BoostsMembers, TrainedPolicy):
    """AdaBoost in which a row's cost decides how much weight it gains when it is missed.

    Parameters
    ----------
    estimator, n_estimators, max_depth, criterion, confidence_rated : as in `AdaBoost`, except
        that the trees for two classes have depth 2 by default.
    rule : "adacost" (Fan and others 1999), "csb0", "csb1", "csb2" (Ting 2000), "sstboost"
        (Merler and others 2003; two outcomes, one cost for each), or "plain" for AdaBoost's own.
        "adacost-original" weighs members as the paper does, which can reverse a good one's vote.
    weighted_start : whether rows start with weights in proportion to their costs. By default
        they do, unless `least_cost_vote` is set.
    least_cost_vote : whether to read the shares of the vote as probabilities and take the action
        of least expected cost. Beside any rule but "plain" this applies the costs twice, as Ting
        does. It allows extra actions.
    trim : whether to keep only the rounds up to the cheapest majority vote on the training rows.
        The papers do not, and the CSB rules then drift toward always naming the dearer class.
    sensitivity, specificity : targets for SSTBoost, which then searches by cross-validation for
        the balance that meets them, in place of the costs. `search_` holds what it found.
    positive : the outcome whose sensitivity is meant. By default, the one dearer to miss.
    cross_validate : whether to repeat all this on each fold, to estimate the cost.
    """

    _DEPTH_FOR_TWO = 2

    estimator: Any = None
    _: KW_ONLY
    rule: str = "adacost"
    n_estimators: int = 100
    max_depth: int | None = None
    criterion: str = "entropy"
    confidence_rated: bool = True
    weighted_start: bool | None = None
    least_cost_vote: bool = False
    trim: bool = True
    sensitivity: float | None = None
    specificity: float | None = None
    positive: Any = None

    @property
    def takes_new_costs(self) -> bool:  # type: ignore[override]
        return self.rule == "plain" and self.least_cost_vote and not self._starts_weighted

    @property
    def _starts_weighted(self) -> bool:
        return not self.least_cost_vote if self.weighted_start is None else self.weighted_start

    @property
    def _searches(self) -> bool:
        return self.sensitivity is not None or self.specificity is not None

    def _check(self, training: Training) -> None:
        require_choice("rule", self.rule, RULES)
        require_choice("weighted_start", self.weighted_start, [True, False, None])
        require_choice("least_cost_vote", self.least_cost_vote, [True, False])
        require_choice("trim", self.trim, [True, False])
        if not self.least_cost_vote:
            self._refuse_extra_actions("AdaBoost")
        if self.rule == "sstboost":
            self._refuse_several_classes("SSTBoost", "adacost or cost-boosting")
            self._refuse_row_costs("SSTBoost", training, "adacost or cost-boosting")
        if self._searches or self.positive is not None:
            if self.rule != "sstboost" or self.least_cost_vote or self.sensitivity is None:
                raise InputError(
                    "specificity and positive go with a target sensitivity, which is for the rule "
                    "'sstboost' without least_cost_vote. Set those, or leave the targets out."
                )
            require_number("sensitivity", self.sensitivity, 0, 1)
            require_number("specificity", self.specificity or 0, 0, 1)
            self._positive_class(training)

    def _train(self, training: Training) -> np.ndarray | None:
        held_out = super()._train(training)
        if self.search_ is not None and not self.search_["reached"]:
            notify(
                "SSTBoost cannot reach its target. The nearest has a sensitivity of "
                f"{self.search_['sensitivity']:.1%} and a specificity of "
                f"{self.search_['specificity']:.1%} in cross-validation, and is used."
            )
        return held_out

    def _learn(self, training: Training) -> None:
        training = weighty_rows(training)
        stakes, self.search_ = row_stakes(training), None
        if self._searches:
            positive = self._positive_class(training)
            self.search_ = self._search(training, positive)
            stakes = _balanced(training.y == positive, self.search_["omega"])
        elif self.rule == "sstboost":
            stakes = 2 * stakes / class_means(training, stakes).sum()
        self.committee_ = self._boosting(training)(stakes)

    def _boosting(self, training: Training) -> Callable[[np.ndarray], Committee]:
        """A function that boosts for given stakes."""
        weights = training.weights
        boost = self._booster(training.features, training.y, weights.sum(), training.rng)

        def for_stakes(stakes: np.ndarray) -> Committee:
            rule = rule_of(self.rule, stakes)
            if self.trim and not self.least_cost_vote:
                rule = replace(rule, trim_by=weights * stakes)
            if not self._starts_weighted:
                return boost(weights, rule)
            # The weights now carry the costs, so SSTBoost's error is cost-weighted as it stands.
            return boost(weights * stakes, replace(rule, emphasis=1.0))

        return for_stakes

    def _positive_class(self, training: Training) -> int:
        if self.positive is None:
            stakes = class_means(training, row_stakes(training))
            position = UNMATCHED if np.isclose(stakes[0], stakes[1], atol=0) else stakes.argmax()
        else:
            position = match_labels([self.positive], self.classes_.tolist())[0]
        if position == UNMATCHED:
            raise InputError(
                f"positive is {self.positive!r}, so it is not known whose sensitivity is meant. "
                f"Set it to one of {listing(self.classes_)}."
            )
        return int(position)

    def _search(self, training: Training, positive: int) -> dict[str, Any]:
        """Bisect for the least omega, the positives' share of 2, that is sensitive enough."""
        is_positive, weights = training.y == positive, training.weights
        folds = [
            (train, self._boosting(some_rows(training, train)), test, training.features.take(test))
            for train, test in training.folds.splits
        ]
        trials, low, high = [], 0.0, 2.0
        with progress.task("Searching", _BISECTIONS) as advance, progress.shown_by(None):
            for _ in range(_BISECTIONS):
                omega, counts = (low + high) / 2, np.zeros((2, 2))
                for train, boost, test, features in folds:
                    votes = boost(_balanced(is_positive[train], omega)).votes(features, self.n_jobs)
                    flagged = votes.argmax(axis=1) == positive
                    np.add.at(counts, (1 * is_positive[test], 1 * flagged), weights[test])
                specificity, sensitivity = shares_of(counts).diagonal().tolist()
                shortfall = max(float(self.sensitivity or 0) - sensitivity, 0)
                trials.append((shortfall, -specificity, omega, sensitivity))
                low, high = (omega, high) if shortfall else (low, omega)
                advance(1)
        shortfall, negated, omega, sensitivity = min(trials)
        reached = not shortfall and -negated >= (self.specificity or 0)
        return {
            "omega": omega,
            "sensitivity": sensitivity,
            "specificity": -negated,
            "reached": reached,
        }

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        votes = self.committee_.votes(features, self.n_jobs)
        if self.least_cost_vote:
            return 0 - expected_costs(shares_of(votes), costs)
        return action_scores(votes, costs)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        self.committee_.check_against(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.rule != "sstboost"
        return tags


def _balanced(is_positive: np.ndarray, omega: float) -> np.ndarray:
    return np.where(is_positive, omega, 2 - omega)
