"""Costs that are not known exactly: random cost matrices, and the average cost over many."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from leastcost.costs import Costs
from leastcost.errors import InputError, require_choice, require_number
from leastcost.evaluation.confusion import confusion_table
from leastcost.tables.targets import encode_classes, numbers_of

CostModel = Literal["uniform", "rare", "common"]


@dataclass(frozen=True)
class AverageCost:
    """The mean cost per case over some cost matrices, its standard deviation, and each one's."""

    mean: float
    spread: float
    each: np.ndarray = field(repr=False)


def random_costs(
    y: Any,
    n_matrices: int,
    *,
    model: CostModel = "uniform",
    scale: float = 1000.0,
    diagonal: float = 0.0,
    random_state: int | np.random.Generator | None = 0,
) -> list[Costs]:
    """Cost matrices with independent uniform entries, in the manner of Margineantu's models.

    `y` is a column of outcomes, or a mapping from each outcome to its share. Taking a case of
    outcome k for outcome a costs up to `scale` in the model "uniform". In "rare" that bound is
    multiplied by share(a) / share(k), so that rare outcomes are dear to miss, and in "common" it
    is divided by it. A right answer costs up to `diagonal`.
    """
    require_choice("model", model, ["uniform", "rare", "common"])
    require_number("n_matrices", n_matrices, 1, 1_000_000, whole=True)
    require_number("scale", scale, 0, 1e100)
    require_number("diagonal", diagonal, 0, 1e100)
    labels, shares = _shares(y)
    power = {"uniform": 0, "rare": 1, "common": -1}[model]
    bounds = scale * (shares[None, :] / shares[:, None]) ** power
    np.fill_diagonal(bounds, diagonal)
    rng = np.random.default_rng(random_state)
    return [
        Costs.matrix(rng.uniform(0, bounds), labels=labels, rows="outcome")
        for _ in range(n_matrices)
    ]


def average_cost(
    y: Any,
    decide: Callable[[Costs], Any] | Any,
    matrices: Iterable[Costs],
    *,
    data: Any = None,
    sample_weight: Any = None,
) -> AverageCost:
    """The cost per case, averaged over `matrices`.

    `decide` gives the actions under each matrix, by deciding or fitting afresh. It may also be a
    fixed column of actions, whose average is merely their cost under the mean matrix.
    """
    each = [
        confusion_table(
            y,
            decide(costs) if callable(decide) else decide,
            costs,
            data=data,
            sample_weight=sample_weight,
        ).mean
        for costs in matrices
    ]
    if not each:
        raise InputError("There are no cost matrices to average over. Give at least one.")
    return AverageCost(float(np.mean(each)), float(np.std(each)), np.array(each))


def _shares(y: Any) -> tuple[list[Any], np.ndarray]:
    if isinstance(y, Mapping):
        labels, shares = list(y), numbers_of(list(y.values()), "The outcomes' shares")
    else:
        classes, codes = encode_classes(y)
        labels, shares = classes.tolist(), np.bincount(codes).astype(np.float64)
    if len(labels) < 2 or shares.min() <= 0:
        raise InputError("Random costs need at least two outcomes, each with a share above 0.")
    return labels, shares
