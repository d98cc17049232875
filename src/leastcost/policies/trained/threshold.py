"""A threshold on any scorer, chosen from the convex hull of its held-out ROC curve."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from leastcost import learners
from leastcost.costs import Costs
from leastcost.costs.arrays import of_rows
from leastcost.decisions.rule import expected_costs
from leastcost.engine.threads import parallel_map
from leastcost.errors import InputError, require_choice, require_number
from leastcost.evaluation.folds import Folds, Split
from leastcost.evaluation.roc import Threshold, cut_between, roc_curve
from leastcost.learners.adapter import check_members
from leastcost.modelfile import check, check_array, stored
from leastcost.policies.explaining.summary import UNTESTED
from leastcost.policies.preparing.training import Training
from leastcost.policies.trained.base import TrainedPolicy, fitted, some_rows
from leastcost.policies.trained.mistakes import shares_of
from leastcost.tables.schema import Features


@stored("roc-hull")
@dataclass(frozen=True)
class Hull:
    """The corners of an ROC hull. At each, the rows flagged are those above its cut."""

    fpr: np.ndarray
    tpr: np.ndarray
    cuts: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> "Hull":
        """From the scores that are not NaN. With one class among them, it is the diagonal."""
        usable = ~np.isnan(scores) & (weights > 0)
        if len(np.unique(y[usable])) < 2:
            return cls(np.array([0.0, 1.0]), np.array([0.0, 1.0]), np.array([np.inf, -np.inf]))
        curve = roc_curve(y[usable], scores[usable], positive=1, sample_weight=weights[usable])
        hull = curve.hull()
        above = hull.thresholds[1:-1]
        below = curve.thresholds[np.searchsorted(-curve.thresholds, -above, side="right")]
        return cls(hull.fpr, hull.tpr, np.r_[np.inf, cut_between(below, above), -np.inf])

    def edge_shares(self, rates: np.ndarray) -> np.ndarray:
        """The share of all rows that is on each edge and in each class, as (edges, 2)."""
        return np.diff([self.fpr, self.tpr]).T * rates

    def risks(self, scores: np.ndarray, rates: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """What each action cost on the held-out rows of each score's edge, as (rows, actions).

        Edges grow less steep, so taking the cheaper action on each one finds the cheapest corner.
        """
        # No class is quite ruled out, so an action that is never cheaper cannot win a tie.
        shares = np.maximum(shares_of(self.edge_shares(rates)), 1e-10)
        return expected_costs(shares[np.searchsorted(-self.cuts[1:-1], -scores, "right")], costs)

    def check_loaded(self) -> None:
        check_array(self.cuts, np.float64, (None,))
        check(len(self.cuts) >= 2, "a hull has no edge")
        for rates in (self.fpr, self.tpr):
            check_array(rates, np.float64, self.cuts.shape, within=(0, 1))


@stored("tuned-threshold")
@dataclass(eq=False, repr=False)
class TunedThreshold(TrainedPolicy):
    """Cuts any scorer's output where its held-out ROC curve is cheapest. For two outcomes.

    The curve's convex hull is kept in `hull_`, so new costs need no refit. Where costs differ by
    row, each row gets its own corner of the hull, and a third action gets a band of scores.

    Parameters
    ----------
    estimator : a learner or any scikit-learn classifier, with probabilities or with margins.
        By default, gradient boosting.
    n_folds : the number of folds, up to 6. Learners with out-of-bag rows or folds of their own
        use those.
    refit : whether to decide with one more fit, on all rows, rather than with the mean score of
        the folds' models.
    cross_validate : whether to repeat all this on each fold, for a stricter estimate of the cost.
    """

    takes_new_costs = True

    estimator: Any = None
    _: KW_ONLY
    n_folds: int = 2
    refit: bool = False

    def threshold(self, costs: Costs | None = None) -> Threshold:
        """The cut on the score of `classes_[1]`, its actions, and its held-out cost per case."""
        costs = self._costs(costs)
        if costs.columns or len(costs.actions) != 2:
            raise InputError(
                "There is no single threshold, since the costs differ by row or do not have two "
                "actions. Use decide."
            )
        matrix = costs.array()[0][self._outcomes(costs)]
        above = int(np.argmin(matrix[1] - matrix[0]))
        by_edge = self.hull_.edge_shares(self.rates_) @ matrix
        by_corner = np.cumsum(
            [by_edge[:, 1 - above].sum(), *(by_edge[:, above] - by_edge[:, 1 - above])]
        )
        corner = int(by_corner.argmin())
        actions = costs.actions[above], costs.actions[1 - above]
        return Threshold(float(self.hull_.cuts[corner]), float(by_corner[corner]), *actions)

    def _check(self, training: Training) -> None:
        require_number("n_folds", self.n_folds, 2, 6, whole=True)
        require_choice("refit", self.refit, [True, False])
        self._refuse_several_classes("a threshold", "the default method, vote or metacost")

    def _learn(self, training: Training) -> np.ndarray | None:
        scores, y, weights = self._fit_scorers(training)[:, 1], training.y, training.sample_weights
        self.hull_ = Hull.of(y, scores, weights)
        if not training.summarise:
            return None
        # A cut flatters the rows that it was chosen on, so each fold is judged by the others' hull.
        actions = np.full(len(y), UNTESTED)
        for _, test in training.folds.splits:
            others, rows = weights.copy(), test[~np.isnan(scores[test])]
            others[test] = 0
            hull = Hull.of(y, scores, others)
            risks = hull.risks(scores[rows], self.rates_, of_rows(training.foreseen, rows))
            actions[rows] = risks.argmin(axis=1)
        return actions

    def _fit_scorers(self, training: Training) -> np.ndarray:
        """Set `estimators_`, and give the held-out probabilities."""
        estimator = learners.GradientBoosting() if self.estimator is None else self.estimator
        whole, weights = training.learner(estimator), training.sample_weights
        self.estimators_ = [whole]
        if whole.holds_rows_out:
            rows = (training.features, training.y, weights, training.classes)
            return whole.fit_held_out(*rows, training.folds)
        splits = [s for s in training.folds.merged(self.n_folds).splits if weights[s[0]].any()]
        members = [training.learner(estimator) for _ in splits]

        def score(job: tuple[Any, Split]) -> np.ndarray:
            member, (train, test) = job
            fitted(member, some_rows(training, train), weights[train])
            return member.predict_proba(training.features.take(test))

        scores = parallel_map(
            score, zip(members, splits, strict=True), self.n_jobs, "Fitting folds"
        )
        # Going forward in time, no fold's model has seen the latest rows.
        if self.refit or sum(len(test) for _, test in splits) < len(weights):
            fitted(whole, training, weights)
        else:
            self.estimators_ = members
        return Folds(splits).gathered(scores, (len(weights), 2))

    def _scores(self, features: Features, costs: np.ndarray) -> np.ndarray:
        scores = np.mean([m.predict_proba(features)[:, 1] for m in self.estimators_], axis=0)
        return 0 - self.hull_.risks(scores, self.rates_, costs)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(isinstance(self.hull_, Hull) and len(self.classes_) == 2, "a threshold has no hull")
        check_members(self.estimators_, self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
