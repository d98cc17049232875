"""How close predicted numbers are to the true ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.errors import notify, require_number
from leastcost.evaluation.inputs import require_rows
from leastcost.tables.targets import numbers_of, row_weights


@dataclass(frozen=True)
class NumericErrors:
    """The relative errors are shares of those made by always predicting the mean."""

    mean_squared: float
    root_mean_squared: float
    mean_absolute: float
    relative_squared: float
    root_relative_squared: float
    relative_absolute: float
    correlation: float


def numeric_errors(
    y: Any, predictions: Any, *, sample_weight: Any = None, reference: float | None = None
) -> NumericErrors:
    """Squared and absolute errors, their relative forms, and Pearson's correlation.

    `reference` is the constant that relative errors are measured against. It is the mean of `y`
    by default; give the mean of the training rows for Weka's figures.
    """
    actual = numbers_of(y, "y")
    predicted = numbers_of(predictions, "predictions", require_rows(len(actual)))
    weights = row_weights(sample_weight, len(actual))
    shares = weights / weights.sum()
    if reference is not None:
        require_number("reference", reference, -1e300, 1e300)
    errors = predicted - actual
    swing, predicted_swing = _centred(actual, shares), _centred(predicted, shares)
    naive = swing if reference is None else actual - reference
    squared, absolute = float(shares @ errors**2), float(shares @ np.abs(errors))
    relative_squared = _ratio(squared, shares @ naive**2)
    scale = math.sqrt(shares @ swing**2) * math.sqrt(shares @ predicted_swing**2)
    if not scale:
        constant = "The predictions do" if swing.any() else "The target does"
        notify(f"{constant} not vary, so the measures that divide by that variation are NaN.")
    return NumericErrors(
        mean_squared=squared,
        root_mean_squared=math.sqrt(squared),
        mean_absolute=absolute,
        relative_squared=relative_squared,
        root_relative_squared=math.sqrt(relative_squared),
        relative_absolute=_ratio(absolute, shares @ np.abs(naive)),
        correlation=float(np.clip(_ratio(shares @ (swing * predicted_swing), scale), -1, 1)),
    )


def _centred(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    shifted = values - values[shares.argmax()]  # Exactly zero if the values are all alike.
    return shifted - shares @ shifted


def _ratio(above: float, below: float) -> float:
    return float(above / below) if below else math.nan
