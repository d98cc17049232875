"""A saving split by period or by segment, to show whether it holds throughout."""

from dataclasses import dataclass

import numpy as np

from leastcost.tables.column import Column, to_dates
from leastcost.tables.labels import label_text
from leastcost.tables.typing import typed

_MOST_PERIODS = 6
_MOST_SEGMENTS = 10
# A smaller segment would say nothing, and its name could be a customer's.
_FEWEST_ROWS = 20


@dataclass(frozen=True)
class Part:
    """Means per case among some of the rows."""

    name: str
    rows: int
    cost: float
    baseline_cost: float
    saving: float


@dataclass(frozen=True)
class Spending:
    """What the model and the baseline cost in each row."""

    model: np.ndarray
    baseline: np.ndarray
    weights: np.ndarray | None

    def by(self, column: Column) -> list[Part]:
        """By the commonest categories, or by bands of numbers or dates with about equal rows."""
        column = typed(column)
        codes, names = _categories(column) if column.kind == "text" else _bands(column)
        codes, names = np.where(column.gaps, len(names), codes), [*names, "(blank)"]
        weights = np.ones(len(codes)) if self.weights is None else self.weights
        rows, mass, model, baseline = (
            np.bincount(codes, amounts, len(names))
            for amounts in (None, weights, weights * self.model, weights * self.baseline)
        )
        return [
            Part(names[k], int(rows[k]), *(float(total / mass[k]) for total in totals))
            for k in np.flatnonzero(mass)
            for totals in [(model[k], baseline[k], baseline[k] - model[k])]
        ]


def _categories(column: Column) -> tuple[np.ndarray, list[str]]:
    counts = column.level_counts()
    commonest = np.argsort(-counts, kind="stable")[:_MOST_SEGMENTS]
    named = np.sort(commonest[counts[commonest] >= _FEWEST_ROWS])
    places = np.full(len(counts), len(named))
    places[named] = np.arange(len(named))
    return column.recoded(places, 0), [*(column.levels[level] for level in named), "(others)"]


def _bands(column: Column) -> tuple[np.ndarray, list[str]]:
    known = column.values[~column.gaps]
    starts = values = np.unique(known)
    if len(values) > _MOST_PERIODS:
        shares = np.arange(_MOST_PERIODS) / _MOST_PERIODS
        starts = np.unique(np.quantile(known, shares, method="higher"))
    ends = values[np.append(np.searchsorted(values, starts[1:]), len(values))[: len(starts)] - 1]
    spans = [
        dict.fromkeys(_spelt(column, end) for end in span)
        for span in zip(starts, ends, strict=True)
    ]
    return np.searchsorted(starts, column.values, side="right") - 1, [" to ".join(s) for s in spans]


def _spelt(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime_as_string(to_dates(np.array(value)), "auto"))
    return label_text(value if value.is_integer() else f"{value:.6g}")
