"""Whether new rows have moved far from the training rows, by more than chance allows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri, xlogy

from leastcost.costs.words import percent
from leastcost.errors import notify
from leastcost.policies.explaining.profile import FIRST_NUMBER_BIN, ZERO_BIN, ColumnProfile, Profile
from leastcost.tables.schema import Features
from leastcost.tables.table import Table

# A column has moved if some share has changed by this much, and by more than chance allows.
_FAR = 0.1
_FALSE_ALARMS = 0.004  # For each of the two kinds of test: of single shares, and of mean ranks.
_FEWEST_ROWS = 3
_MOST_REPORTED = 5


def report_drift(profile: Profile, table: Table, features: Features, rates: np.ndarray) -> None:
    """Issue a notice if columns have moved far, given the classes' rates in these rows."""
    counts = [
        np.bincount(column.bins(values), minlength=column.shares.shape[1])
        for column, values in zip(profile.columns, profile.values(table, features), strict=True)
    ]
    notify(_Drift(profile, rates, len(table), counts))


@dataclass(frozen=True)
class _Drift:
    """How many of some new rows fall in each bin of each of a profile's columns."""

    profile: Profile
    rates: np.ndarray
    n_rows: int
    counts: list[np.ndarray]

    @property
    def subject(self) -> tuple[Any, ...]:
        """Models that decide the same rows each have their own bins."""
        return "drift", *(column.shares.tobytes() for column in self.profile.columns)

    @property
    def message(self) -> str:
        if self.n_rows < _FEWEST_ROWS:
            return ""
        changes = self._changes(self.rates)
        # Rows held out from a sample by outcome are like that sample, not like the true rates.
        as_sampled = self.profile.class_rows / self.profile.class_rows.sum()
        if any(changes) and not any(self._changes(as_sampled)):
            return ""
        moved = [words for _, words in sorted(filter(None, changes), reverse=True)]
        if not moved:
            return ""
        more = len(moved) - _MOST_REPORTED
        return (
            "These rows have moved far from the training data: "
            + "; ".join(moved[:_MOST_REPORTED] + [f"and {more:,} more columns"] * (more > 0))
            + ". Check the units and the source, or fit again on recent rows."
        )

    def _changes(self, rates: np.ndarray) -> list[tuple[float, str] | None]:
        n_trained = 1 / (rates**2 / np.maximum(self.profile.class_rows, 1)).sum()
        bar = np.log(2 * sum(map(len, self.counts)) / _FALSE_ALARMS)
        rank_bar = -ndtri(_FALSE_ALARMS / 2 / len(self.counts))
        return [
            _change(column, counts, rates @ column.shares, n_trained, bar, rank_bar)
            for column, counts in zip(self.profile.columns, self.counts, strict=True)
            if column.type.kind != "date"  # Dates always move on.
        ]

    def __add__(self, other: "_Drift") -> "_Drift":
        counts = [own + more for own, more in zip(self.counts, other.counts, strict=True)]
        return replace(self, n_rows=self.n_rows + other.n_rows, counts=counts)


def _change(
    column: ColumnProfile,
    counts: np.ndarray,
    shares: np.ndarray,
    n_trained: float,
    bar: float,
    rank_bar: float,
) -> tuple[float, str] | None:
    """The largest change that is beyond chance, with its description."""
    now, before = counts.astype(np.float64), shares * n_trained
    if column.type.kind == "text":
        tests = [(now, before, now.sum(), n_trained, bar)]
    else:
        below_now, below_before = (
            np.cumsum(now[FIRST_NUMBER_BIN:]),
            np.cumsum(before[FIRST_NUMBER_BIN:]),
        )
        has_slid = _rank_score(now[FIRST_NUMBER_BIN:], before[FIRST_NUMBER_BIN:]) > rank_bar
        totals = below_now[-1], below_before[-1]
        tests = [
            (now[:FIRST_NUMBER_BIN], before[:FIRST_NUMBER_BIN], now.sum(), n_trained, bar),
            (below_now[:-1], below_before[:-1], *totals, 0 if has_slid else bar),
        ]
    pairs = np.concatenate([_shares_if_changed(*test) for test in tests], axis=1)
    sizes = np.abs(pairs[0] - pairs[1])
    if sizes.max() < _FAR:
        return None
    return float(sizes.max()), _described(column, int(sizes.argmax()), *pairs[:, sizes.argmax()])


def _rank_score(now: np.ndarray, before: np.ndarray) -> float:
    """Mann and Whitney's z for counts in ordered bins. Ties only make it more cautious.

    Another unit moves all the values one way, which their mean rank shows before any one share.
    """
    n_now, n_before = now.sum(), before.sum()
    if not (n_now and n_before):
        return 0.0
    mean_rank = now @ (np.cumsum(before) - before / 2) / (n_now * n_before)
    return float(abs(mean_rank - 0.5) / np.sqrt((1 / n_now + 1 / n_before) / 12))


def _shares_if_changed(
    now: np.ndarray, before: np.ndarray, n_now: float, n_before: float, bar: float
) -> np.ndarray:
    """Each count's share now and before, or zeros unless the log likelihood ratio passes `bar`.

    By Chernoff's bound, chance passes it with a probability of at most 2 exp(-bar).
    """

    def fit(count: np.ndarray, total: float) -> np.ndarray:
        share = np.clip(count / total, 0, 1)
        return total * (xlogy(share, share) + xlogy(1 - share, 1 - share))

    if not (n_now and n_before):
        return np.zeros((2, len(now)))
    evidence = fit(now, n_now) + fit(before, n_before) - fit(now + before, n_now + n_before)
    return np.array([now / n_now, before / n_before]) * (evidence > bar)


def _described(column: ColumnProfile, test: int, now: float, before: float) -> str:
    among = "rows"
    if column.type.kind == "text":
        level = column.type.levels[int(column.edges[test - 1])] if test else None
        state = "missing, rare or new" if level is None else repr(level)
    elif test < FIRST_NUMBER_BIN:
        state = "zero" if test == ZERO_BIN else "missing"
    else:
        edge, is_lower = column.edges[test - FIRST_NUMBER_BIN], now > before
        sides = ("below", "at least") if test == FIRST_NUMBER_BIN else ("at most", "above")
        state = f"{sides[0] if is_lower else sides[1]} {float(f'{edge:.4g}'):,.12g}"
        now, before = (now, before) if is_lower else (1 - now, 1 - before)
        among = "its non-zero values" if column.shares[:, ZERO_BIN].any() else "its values"
    now, before = round(now, 3), round(before, 3)
    return f"{column.name!r} is {state} in {percent(now)} of {among}, against {percent(before)}"
