"""ROC curves, their convex hulls, cost curves, and the cheapest threshold."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from leastcost.costs import Costs
from leastcost.errors import InputError, listing, require_choice, require_number
from leastcost.evaluation.inputs import Cases, positive_rows, two_sided_weights
from leastcost.tables.targets import numbers_of


class CostCurve(NamedTuple):
    """The corners of a cost curve (Drummond and Holte 2006), from x = 0 to 1.

    `x` is the positives' share of all that could be lost, and `y` the least normalised cost.
    """

    x: np.ndarray
    y: np.ndarray


class Threshold(NamedTuple):
    """Take the action `above` for scores over `threshold`, at a mean cost of `cost`."""

    threshold: float
    cost: float
    above: Any
    below: Any


@dataclass(frozen=True)
class Roc:
    """False and true positive rates, from (0, 0) to (1, 1).

    At each point, the rows flagged are those that score at least its threshold. On a curve traced
    by refitting, `thresholds` holds the ratio of each fit instead.
    """

    fpr: np.ndarray
    tpr: np.ndarray
    thresholds: np.ndarray

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.tpr, self.fpr))

    def hull(self) -> "Roc":
        """The corners of the upper convex hull: the only points that can ever be cheapest."""
        from scipy.optimize import isotonic_regression

        # The hull's slopes are the decreasing regression of the curve's own. Points that fall
        # short of an earlier one, as refitted ones may, cannot be on it.
        travelled = np.where(self.tpr < np.maximum.accumulate(self.tpr), 0, self.fpr + self.tpr)
        moved = _tie_starts(np.maximum.accumulate(travelled))
        lengths = np.diff(travelled[moved])
        fit = isotonic_regression(
            np.diff(self.tpr[moved]) / lengths, weights=lengths, increasing=False
        )
        bends = np.flatnonzero(np.diff(fit.x) < -1e-12) + 1
        corners = moved[np.concatenate([[0], bends, [-1]])]
        return Roc(self.fpr[corners], self.tpr[corners], self.thresholds[corners])

    def cost_curve(self) -> CostCurve:
        """The lower envelope of the lines `(1 - tpr) * x + fpr * (1 - x)`."""
        hull = self.hull()
        run, rise = np.diff(hull.fpr), np.diff(hull.tpr)
        x = run / (run + rise)
        y = (1 - hull.tpr[1:]) * x + hull.fpr[1:] * (1 - x)
        inner = (x > 0) & (x < 1)
        return CostCurve(np.concatenate([[0], x[inner], [1]]), np.pad(y[inner], 1))


def roc_curve(y: Any, scores: Any, *, positive: Any = None, sample_weight: Any = None) -> Roc:
    """A point for each distinct score, where high scores stand for the outcome `positive`."""
    is_positive = positive_rows(y, positive)
    values = numbers_of(scores, "scores", len(is_positive))
    if sample_weight is None:
        # Sorting values is several times quicker than sorting their positions.
        ordered, positives = np.sort(values), np.sort(values[is_positive])
        starts = _tie_starts(ordered)
        distinct = ordered[starts]
        tied = np.bincount(np.searchsorted(distinct, positives), minlength=len(distinct))
        thresholds, hits = distinct[::-1], np.cumsum(tied[::-1])
        false_alarms = len(values) - starts[::-1] - hits
    else:
        weights = two_sided_weights(sample_weight, is_positive)
        sides = np.array([weights * is_positive, weights * ~is_positive])
        thresholds, (hits, false_alarms) = sweep(values, sides)
    fpr, tpr = (np.append(0, flagged / flagged[-1]) for flagged in (false_alarms, hits))
    return Roc(fpr, tpr, np.append(np.inf, thresholds))


def sweep(scores: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct scores, falling, and `amounts[..., row]` summed over the rows down to each."""
    order = np.argsort(scores)[::-1]
    ordered = scores[order]
    ends = np.append(_tie_starts(ordered)[1:], len(order)) - 1
    return ordered[ends], np.cumsum(amounts.take(order, axis=-1), axis=-1).take(ends, axis=-1)


def cheapest_cut(scores: np.ndarray, extra_costs: np.ndarray) -> tuple[float, float]:
    """The threshold above which flagging adds least, and what it adds, given each row's extra.

    It lies midway between two distinct scores, or is infinite. Of equals, it flags the fewest.
    """
    distinct, added = sweep(scores, extra_costs)
    added = np.append(0, added)
    best = int(added.argmin())
    if best in (0, len(distinct)):
        return (np.inf if best == 0 else -np.inf), float(added[best])
    return float(cut_between(distinct[best], distinct[best - 1])), float(added[best])


def cut_between(below: Any, above: Any) -> np.ndarray:
    """Midway between two scores, or the lower one if no float lies between them."""
    middle = below / 2 + above / 2
    return np.where((below <= middle) & (middle < above), middle, below)


def cheapest_threshold(
    y: Any,
    scores: Any,
    costs: Costs,
    *,
    positive: Any = None,
    data: Any = None,
    sample_weight: Any = None,
) -> Threshold:
    """The cut on `scores` with the least cost on these rows, for costs with two actions.

    The cost is optimistic, since the cut was chosen on the same rows.
    """
    cases = Cases.of(y, costs, data, sample_weight)
    if len(costs.actions) != 2:
        raise InputError(
            f"A threshold chooses between two actions, and the costs have {listing(costs.actions)}"
            ". Use decide on probabilities instead."
        )
    is_positive = positive_rows(y, positive)
    weights = cases.row_weights
    incurred = cases.incurred * (weights / weights.sum())[:, None]
    extra = incurred[:, 1] - incurred[:, 0]
    # High scores get the action that the positives favour more than the others do.
    above = int(extra[is_positive].mean() < extra[~is_positive].mean())
    values = numbers_of(scores, "scores", len(cases))
    threshold, added = cheapest_cut(values, extra if above else -extra)
    cost = float(incurred[:, 1 - above].sum()) + added
    return Threshold(threshold, cost, costs.actions[above], costs.actions[1 - above])


def refitted_roc(
    estimator: Any,
    train: tuple[Any, Any],
    test: tuple[Any, Any],
    *,
    positive: Any = None,
    ratios: Iterable[float] = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
    by: Literal["weights", "costs"] = "weights",
) -> Roc:
    """The curve of a model that gives only decisions, with a point for each fit to `train`.

    `train` and `test` are each (X, y). A ratio says how much worse a miss is than a false alarm.
    It goes into the positives' `sample_weight`, or with `by="costs"` into a policy's costs.
    """
    from sklearn.base import clone

    require_choice("by", by, ["weights", "costs"])
    targets, truth = (positive_rows(y, positive) for _, y in (train, test))
    points = [(0.0, 0.0, 0.0), (1.0, 1.0, np.inf)]
    for ratio in ratios:
        require_number("A ratio", ratio, 1e-12, 1e12)
        model = clone(estimator)
        if by == "costs":
            model.set_params(costs=Costs.binary(positive=True, negative=False, fp=1, fn=ratio))
            model.fit(train[0], targets)
        else:
            model.fit(train[0], targets, sample_weight=np.where(targets, float(ratio), 1.0))
        flagged = numbers_of(np.asarray(model.predict(test[0]), float), "predictions", len(truth))
        points.append((flagged[~truth].mean(), flagged[truth].mean(), ratio))
    return Roc(*np.array(sorted(points)).T)


def _tie_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
