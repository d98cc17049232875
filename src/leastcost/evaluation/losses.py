"""How good probabilities and plain predictions are, whatever the costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.errors import InputError, listing, require_choice, require_number
from leastcost.evaluation.estimates import Interval, normal_score
from leastcost.evaluation.inputs import labelled_probabilities, positive_rows, require_rows
from leastcost.tables.labels import UNMATCHED, match_labels
from leastcost.tables.targets import complete_column, numbers_of, row_weights

# An outcome that was called impossible takes about 20 bits to state, not infinitely many.
_LEAST_CODED = 1e-6


@dataclass(frozen=True)
class Reliability:
    """For each band of probability: its rows, their mean probability, and what came about.

    `low` and `high` are Wilson's interval on the observed rate.
    """

    rows: np.ndarray
    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class DescriptionLength:
    """The bits that state a model, and those that state the training outcomes given the model."""

    model: float
    errors: float

    @property
    def total(self) -> float:
        return self.model + self.errors


def quadratic_loss(
    y: Any, probabilities: Any, *, labels: Sequence[Any] | None = None, sample_weight: Any = None
) -> float:
    """The mean squared distance from the truth: with two outcomes, twice the Brier score.

    `probabilities` is a frame with a column for each outcome, or an array with `labels`.
    """
    _, codes, values = labelled_probabilities(y, probabilities, labels)
    losses = np.einsum("rk,rk->r", values, values) - 2 * values[np.arange(len(codes)), codes] + 1
    return float(np.average(losses, weights=row_weights(sample_weight, len(codes))))


def information_loss(
    y: Any,
    probabilities: Any,
    *,
    labels: Sequence[Any] | None = None,
    sample_weight: Any = None,
    floor: float = 0.0,
) -> float:
    """The mean of -log2 of the true outcome's probability, which is first raised to `floor`."""
    require_number("floor", floor, 0, 1)
    _, codes, values = labelled_probabilities(y, probabilities, labels)
    weights = row_weights(sample_weight, len(codes))
    rows = np.flatnonzero(weights)
    with np.errstate(divide="ignore"):
        bits = 0 - np.log2(np.maximum(values[rows, codes[rows]], floor))
    return float(np.average(bits, weights=weights[rows]))


def description_length(
    model_bits: float, y: Any, probabilities: Any, *, labels: Sequence[Any] | None = None
) -> DescriptionLength:
    """The minimum description length score, from a model's probabilities on its training rows.

    Learners give their `model_bits` by `description_bits()`.
    """
    require_number("model_bits", model_bits, 0)
    loss = information_loss(y, probabilities, labels=labels, floor=_LEAST_CODED)
    return DescriptionLength(float(model_bits), loss * len(y))


def reliability_table(
    y: Any,
    probabilities: Any,
    *,
    positive: Any = None,
    bins: int = 10,
    strategy: str = "quantile",
    sample_weight: Any = None,
    level: float = 0.95,
) -> Reliability:
    """The rate of the outcome `positive` against its predicted probability, in bands.

    Bands hold about equal numbers of rows, or with `strategy="uniform"` are of equal width.
    Equal probabilities stay together, and empty bands are left out.
    """
    require_number("bins", bins, 1, 10_000, whole=True)
    require_choice("strategy", strategy, ["quantile", "uniform"])
    happened = positive_rows(y, positive)
    chances = numbers_of(probabilities, "probabilities", len(happened))
    if (outside := (chances < 0) | (chances > 1)).any():
        row = outside.argmax()
        raise InputError(f"The probability in row {row + 1} is {chances[row]:g}. Give 0 to 1.")
    weights = row_weights(sample_weight, len(happened))
    shares = np.arange(1, bins) / bins
    band = np.searchsorted(
        np.quantile(chances, shares) if strategy == "quantile" else shares, chances
    )
    sums = np.array([np.bincount(band, weights * of) for of in (1, chances, happened, weights)])
    total, predicted, observed, squares = sums[:, sums[0] > 0]
    low, high = _wilson(observed / total, total**2 / squares, normal_score(level))
    rows = np.bincount(band)[sums[0] > 0]
    return Reliability(rows, predicted / total, observed / total, low, high)


def error_rate(
    y: Any, predictions: Any, *, sample_weight: Any = None, level: float = 0.95
) -> Interval:
    """The share of rows whose predicted label is not the true one, with Wilson's interval."""
    truth = complete_column(y, "y").as_text()
    n_rows = require_rows(len(truth.values))
    predicted = complete_column(predictions, "predictions", n_rows).as_text()
    matches = match_labels(predicted.levels, truth.levels)
    if len(truth.levels) > 1 and (matches == UNMATCHED).all():
        raise InputError(
            f"The predictions are {listing(predicted.levels)}, but the outcomes are "
            f"{listing(truth.levels)}. Give them in the same labels."
        )
    weights = row_weights(sample_weight, n_rows)
    rate = float(np.average(matches[predicted.values] != truth.values, weights=weights))
    low, high = _wilson(rate, weights.sum() ** 2 / (weights @ weights), normal_score(level))
    return Interval(rate, float(low), float(high), level, n_rows)


def wilson_interval(count: int, rows: int, *, level: float = 0.95) -> Interval:
    """Wilson's (1927) interval on a rate that was seen `count` times in `rows`."""
    require_number("rows", rows, 1, whole=True)
    require_number("count", count, 0, rows, whole=True)
    low, high = _wilson(count / rows, rows, normal_score(level))
    return Interval(count / rows, float(low), float(high), level, rows)


def _wilson(rate: Any, size: Any, z: float) -> tuple[Any, Any]:
    pull = z**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - margin, 0, rate), np.clip(centre + margin, rate, 1)
