"""A saving split by period or by segment, to show whether it holds throughout."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from leastcost.tables.column import Column
from leastcost.tables.typing import typed

_SHARES = np.arange(6) / 6  # Where periods and bands start.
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
        codes, names = _split(column)
        codes, names = np.where(column.gaps, len(names), codes), [*names, "(blank)"]
        weights = np.ones(len(codes)) if self.weights is None else self.weights
        rows, mass, model, baseline = (
            np.bincount(codes, amounts, len(names))
            for amounts in (None, weights, weights * self.model, weights * self.baseline)
        )
        present = np.flatnonzero(mass)
        means = np.array([model, baseline, baseline - model])[:, present] / mass[present]
        return [
            Part(names[k], int(rows[k]), *figures)
            for k, figures in zip(present, means.T.tolist(), strict=True)
        ]


def _split(column: Column) -> tuple[np.ndarray, list[str]]:
    if column.kind == "text" or column.gaps.all():
        return _categories(column.as_text())
    if column.kind == "date":
        return _periods(column.values)
    is_few = len(np.unique(column.values)) <= _MOST_SEGMENTS
    return _categories(column.as_text()) if is_few else _bands(column.values)


def _categories(column: Column) -> tuple[np.ndarray, list[str]]:
    counts = column.level_counts()
    commonest = np.argsort(-counts, kind="stable")[:_MOST_SEGMENTS]
    named = np.sort(commonest[counts[commonest] >= _FEWEST_ROWS])
    places = np.full(len(counts), len(named))
    places[named] = np.arange(len(named))
    return column.recoded(places, 0), [*(column.levels[level] for level in named), "(others)"]


def _periods(days: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Runs of whole days, or within a single day, of whole hours."""
    first, last = np.floor([np.nanmin(days), np.nanmax(days)])
    per_day, unit = (1, "D") if last > first else (24, "h")
    ticks = np.floor(np.round(days * per_day, 6))
    starts = np.unique(np.nanquantile(ticks, _SHARES, method="higher"))
    ends = np.append(starts[1:] - 1, np.nanmax(ticks))
    spans = np.column_stack([starts, ends]).astype(np.int64).astype(f"datetime64[{unit}]")
    names = [" to ".join(dict.fromkeys(map(str, span))) for span in spans]
    return np.searchsorted(starts, ticks, side="right") - 1, names


def _bands(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Bands between round numbers, so that no name gives away a row's own value."""
    marks = np.unique(np.nanquantile(values, [*_SHARES, 1], method="higher"))
    step = 10 ** np.floor(np.log10(np.diff(marks).min()))
    edges = np.unique(np.round(marks[1 : max(len(marks) - 1, 2)] / step)) * step
    texts = [f"{edge:.12g}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    names = [f"under {texts[0]}", *between, f"{texts[-1]} and over"]
    return np.searchsorted(np.array(texts, dtype=float), values, side="right"), names
