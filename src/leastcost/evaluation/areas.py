"""The area under the ROC curve, from ranks: its interval, DeLong's test and Hand and Till's M."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np

from leastcost.errors import InputError, listing, notify, require_choice
from leastcost.evaluation.estimates import Interval, normal_score
from leastcost.evaluation.inputs import labelled_probabilities, positive_rows, two_sided_weights
from leastcost.tables.targets import numbers_of, row_weights

ErrorFormula = Literal["delong", "hand-till", "hanley-mcneil"]


@dataclass(frozen=True)
class Auc(Interval):
    """An area with its standard error, which is NaN if an outcome has a single row.

    `absent` names the outcomes that Hand and Till's measure left out for want of rows.
    """

    standard_error: float
    absent: tuple[Any, ...] = ()


@dataclass(frozen=True)
class AucDifference(Interval):
    """The first area less the second, and the two-sided p-value of their being equal."""

    standard_error: float
    p_value: float


class _Side(NamedTuple):
    """One outcome's rows: the share of the other outcome's that each is rightly ranked against."""

    placements: np.ndarray
    weights: np.ndarray | None

    @property
    def mean(self) -> float:
        return float(np.average(self.placements, weights=self.weights))

    @property
    def size(self) -> float:
        """The effective number of rows."""
        weights = self.weights
        return len(self.placements) if weights is None else weights.sum() ** 2 / (weights @ weights)

    @property
    def variance(self) -> float:
        """That of the mean."""
        if self.size <= 1:
            return math.nan
        deviations = self.placements - self.mean
        deviations *= 1 / self.size if self.weights is None else self.weights / self.weights.sum()
        return float(deviations @ deviations) * self.size / (self.size - 1)


def auc(
    y: Any,
    scores: Any,
    *,
    positive: Any = None,
    sample_weight: Any = None,
    level: float = 0.95,
    formula: ErrorFormula = "delong",
) -> Auc:
    """The chance that a `positive` row outscores another, with ties counting half.

    `formula` chooses the standard error. The interval is symmetric in the log-odds of the area.
    """
    require_choice("formula", formula, ["delong", "hand-till", "hanley-mcneil"])
    is_positive = positive_rows(y, positive)
    values = numbers_of(scores, "scores", len(is_positive))
    if sample_weight is None:  # Sorting values is quicker, and nothing needs the rows' order.
        high, low = np.sort(values[is_positive]), np.sort(values[~is_positive])
        sides = _Side(_beaten(high, low), None), _Side(1 - _beaten(low, high), None)
    else:
        sides = _sides(values, is_positive, two_sided_weights(sample_weight, is_positive))
    return _area(sides[0].mean, _variance(*sides, formula), sides, level, len(values))


def delong_test(
    y: Any,
    scores_a: Any,
    scores_b: Any,
    *,
    positive: Any = None,
    sample_weight: Any = None,
    level: float = 0.95,
) -> AucDifference:
    """Whether two scores of the same rows differ in area (DeLong et al. 1988)."""
    is_positive = positive_rows(y, positive)
    weights = None if sample_weight is None else two_sided_weights(sample_weight, is_positive)
    first, second = (
        _sides(numbers_of(scores, name, len(is_positive)), is_positive, weights)
        for name, scores in (("scores_a", scores_a), ("scores_b", scores_b))
    )
    gaps = [
        _Side(a.placements - b.placements, a.weights) for a, b in zip(first, second, strict=True)
    ]
    gap, error = gaps[0].mean, math.sqrt(gaps[0].variance + gaps[1].variance)
    if math.isnan(error):
        raise InputError("DeLong's test needs at least two rows of each outcome. Give more rows.")
    p_value = math.erfc(abs(gap) / error / math.sqrt(2)) if error else float(gap == 0)
    margin = normal_score(level) * error
    low, high = max(gap - margin, -1.0), min(gap + margin, 1.0)
    return AucDifference(gap, low, high, level, len(is_positive), error, p_value)


def hand_till(
    y: Any,
    probabilities: Any,
    *,
    labels: Sequence[Any] | None = None,
    sample_weight: Any = None,
    level: float = 0.95,
) -> Auc:
    """The mean area over ordered pairs of outcomes (Hand and Till 2001).

    `probabilities` is a frame with a column for each outcome, or an array with `labels`. The
    standard error is DeLong's, carried over to several outcomes; a bootstrap within each outcome
    tends to the same figure.
    """
    outcomes, codes, values = labelled_probabilities(y, probabilities, labels)
    weights = row_weights(sample_weight, len(codes))
    totals = np.bincount(codes, weights, len(outcomes))
    rows = {k: np.flatnonzero(codes == k) for k in np.flatnonzero(totals)}
    absent = tuple(outcomes[k] for k in np.flatnonzero(totals == 0))
    if len(rows) < 2:
        raise InputError("y holds only one outcome. A ranking is judged on two or more.")
    if absent:
        notify(f"No row has the outcome {listing(absent)}, so the area is over the other pairs.")
    summed = np.zeros(len(codes))
    for i, j in combinations(rows, 2):
        pair = np.concatenate([rows[i], rows[j]])
        for own, other in ((i, j), (j, i)):
            high, low = _sides(values[pair, own], codes[pair] == own, weights[pair])
            summed[rows[own]] += high.placements
            summed[rows[other]] += low.placements
    n_pairs = len(rows) * (len(rows) - 1)
    sides = [_Side(summed[own] / n_pairs, weights[own]) for own in rows.values()]
    estimate = sum(side.mean for side in sides) / 2  # Each pair's area is in two sides.
    variance = sum(side.variance for side in sides)
    return _area(estimate, variance, sides, level, len(codes), absent)


def _beaten(scores: np.ndarray, others: np.ndarray, weights: np.ndarray | None = None) -> Any:
    """The share of `others` that each score exceeds, with ties counting half. Both are sorted."""
    below = np.searchsorted(others, scores)
    reached = below.copy()
    tied = np.flatnonzero(others.take(below, mode="clip") == scores)
    reached[tied] = np.searchsorted(others, scores[tied], side="right")
    if weights is None:
        return (below + reached) / (2 * len(others))
    running = np.append(0, np.cumsum(weights))
    return (running[below] + running[reached]) / (2 * running[-1])


def _sides(
    scores: np.ndarray, is_positive: np.ndarray, weights: np.ndarray | None
) -> tuple[_Side, _Side]:
    """The positives and the others, each in the order of their rows."""
    masks = (is_positive, ~is_positive)
    values = [scores[mask] for mask in masks]
    masses = [None if weights is None else weights[mask] for mask in masks]
    orders = [np.argsort(side) for side in values]
    ordered = [side[order] for side, order in zip(values, orders, strict=True)]
    beaten = [np.empty(len(side)) for side in values]
    for own, other in ((0, 1), (1, 0)):
        rivals = None if (mass := masses[other]) is None else mass[orders[other]]
        beaten[own][orders[own]] = _beaten(ordered[own], ordered[other], rivals)
    return _Side(beaten[0], masses[0]), _Side(1 - beaten[1], masses[1])


def _variance(positives: _Side, negatives: _Side, formula: ErrorFormula) -> float:
    if formula == "delong":
        return positives.variance + negatives.variance
    area = positives.mean
    if formula == "hanley-mcneil":
        two_positives, two_negatives = area / (2 - area), 2 * area**2 / (1 + area)
    else:
        two_positives, two_negatives = (
            np.average(side.placements**2, weights=side.weights) for side in (negatives, positives)
        )
    spread = (positives.size - 1) * (two_positives - area**2)
    spread += (negatives.size - 1) * (two_negatives - area**2)
    return max(area * (1 - area) + spread, 0) / (positives.size * negatives.size)


def _area(
    estimate: float,
    variance: float,
    sides: Sequence[_Side],
    level: float,
    rows: int,
    absent: tuple[Any, ...] = (),
) -> Auc:
    z, error = normal_score(level), math.sqrt(variance)
    estimate = min(max(estimate, 0.0), 1.0)
    if math.isnan(error):
        low, high = 0.0, 1.0
    elif min(estimate, 1 - estimate) < 1e-12:
        # Under an area A, n disjoint pairs are all ranked rightly with chance A ** n.
        bound = ((1 - level) / 2) ** (1 / min(side.size for side in sides))
        low, high = (bound, 1.0) if estimate > 0.5 else (0.0, 1 - bound)
    else:
        shrink = math.exp(-z * error / (estimate * (1 - estimate)))
        low = estimate * shrink / (estimate * shrink + 1 - estimate)
        high = estimate / (estimate + (1 - estimate) * shrink)
    return Auc(estimate, float(low), float(high), level, rows, error, absent)
