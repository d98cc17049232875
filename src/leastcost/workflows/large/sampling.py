"""Drawing a sample of a large table: by whole groups, and with more of the rare outcomes.

One pass counts the rows, and a second draws them. A row's place in the table plays no part, so
the table may be sorted by date or by outcome.
"""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
import polars as pl

from leastcost.decisions.base_rates import ratios
from leastcost.errors import InputError, notices_held
from leastcost.tables.categories import tidy_categories
from leastcost.tables.column import Column, rows_placed
from leastcost.tables.files.joining import KindCounts, kind_counts
from leastcost.tables.labels import UNMATCHED, match_labels
from leastcost.tables.table import Table
from leastcost.tables.targets import MAX_CLASSES, some_row_weights
from leastcost.tables.typing import typed
from leastcost.workflows.inputs import Rows
from leastcost.workflows.large.batches import Batches

SAMPLE_ROWS = 80_000

# The sample takes at most this share of the rows, of a rare outcome's rows, or of few groups.
_MOST_TAKEN = 1 / 3
_RARE_ROWS = 0.2  # of the sample's size, to share among the outcomes
_ALWAYS_TAKEN = 20  # An outcome with so few rows is of more use in the sample.
_ENOUGH_GROUPS = 100
_MOST_LEVELS = 200_000
_NEAR_UNIQUE = 0.99


@dataclass(frozen=True)
class Keys:
    """The names of the columns that have a role, and the seed of every draw."""

    target: str
    weight: str | None
    group: str | None
    seed: int

    def labels(self, rows: Rows) -> Column:
        return rows.required(self.target, "the target").as_text()

    def weights(self, rows: Rows) -> np.ndarray:
        column = rows.column(self.weight, "which holds the weights")
        return (
            np.ones(len(rows.table))
            if column is None
            else some_row_weights(column, len(rows.table))
        )

    def lots(self, rows: Rows) -> np.ndarray | None:
        """For each row a random number below 1, which is its group's in whichever batch it is."""
        if (column := rows.column(self.group, "which groups the rows")) is None:
            return None
        names = rows.frame[column.name].cast(pl.String).str.strip_suffix(".0")
        return (names.hash(self.seed).to_numpy() >> 11) / 2**53

    def rng(self, stage: int, batch: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stage, batch])


class Census(NamedTuple):
    """The rows and the weight of each label, and the least of the groups' lots."""

    counts: Counter[str]
    weights: Counter[str]
    kinds: KindCounts
    least_lots: np.ndarray

    @classmethod
    def of(cls, keys: Keys, rows: Rows) -> "Census":
        labels, lots = keys.labels(rows), keys.lots(rows)
        counts, weights = (
            Counter(dict(zip(labels.levels, sums.tolist(), strict=False)))
            for sums in (np.bincount(labels.values), np.bincount(labels.values, keys.weights(rows)))
        )
        return cls(counts, weights, kind_counts(rows.frame), _least([] if lots is None else lots))

    def joined(self, other: "Census") -> "Census":
        lots = _least(np.r_[self.least_lots, other.least_lots])
        counters = (
            self.counts + other.counts,
            self.weights + other.weights,
            self.kinds + other.kinds,
        )
        return Census(*counters, lots)


@dataclass(frozen=True)
class Draw:
    """Each label's chance of being drawn, from among the groups with a lot up to `least_groups`.

    Labels with a greater chance than that come from that many more groups.
    """

    keys: Keys
    chances: dict[str, float]
    least_groups: float

    @classmethod
    def of(cls, keys: Keys, census: Census) -> "Draw":
        usual = SAMPLE_ROWS / census.counts.total()
        rare_rows = _RARE_ROWS * SAMPLE_ROWS / len(census.counts)
        chances = {
            label: max(usual, min(rare_rows / n, _MOST_TAKEN), min(_ALWAYS_TAKEN / n, 1))
            for label, n in census.counts.items()
        }
        lots = census.least_lots
        return cls(keys, chances, float(lots[int(len(lots) * _MOST_TAKEN)]) if len(lots) else 1.0)

    def drawn(self, rows: Rows, batch: int) -> np.ndarray:
        """Which of a batch's rows are in the sample."""
        labels, lots = self.keys.labels(rows), self.keys.lots(rows)
        chances = np.array([self.chances.get(label, 0) for label in labels.levels])[labels.values]
        luck = self.keys.rng(0, batch).random(len(chances))
        if lots is None:
            return luck < chances
        groups = np.maximum(chances, self.least_groups)
        return (lots <= groups) & (luck * groups < chances)


@dataclass(frozen=True)
class Sample:
    """Some of a table's rows, at these `positions`, with `weights` that stand for all of them.

    Their text columns have the whole table's categories. `seconds` is what one pass took.
    """

    rows: Rows
    positions: np.ndarray
    weights: np.ndarray
    counts: Counter[str]
    draw: Draw
    seconds: float

    def placed(self) -> AbstractContextManager[None]:
        """Within this block, messages name the sample's rows by their places in the table."""
        return rows_placed(self.positions.item)


def sample_of(batches: Batches, keys: Keys) -> Sample | None:
    """A sample, or None if the table has too few rows to need one or cannot be sampled."""
    census = _census(batches, keys)
    if census is not None and batches.settle(census.kinds):
        census = _census(batches, keys)
    if census is None or _MOST_TAKEN * census.counts.total() < SAMPLE_ROWS:
        return None
    draw, start, n_rows = Draw.of(keys, census), time.perf_counter(), 0
    parts, positions, levels = [], [], dict[str, pl.DataFrame]()
    for part, drawn, found in batches.map(partial(_drawn, draw), "Sampling", count()):
        parts.append(part)
        positions.append(n_rows + np.flatnonzero(drawn))
        n_rows += len(drawn)
        levels |= {name: _tallied([own, levels.get(name)]) for name, own in found.items()}
    rows, seconds = Rows.joined(parts), time.perf_counter() - start
    weights = _restored_weights(rows, keys, census)
    if weights is None:
        return None
    roles = {rows.table.find(name) for name in (keys.target, keys.weight, keys.group) if name}
    wider = (_with_levels(rows.table, name, levels[name]) for name in levels if name not in roles)
    table = rows.table.with_columns({column.name: column for column in wider if column})
    return Sample(Rows(table), np.concatenate(positions), weights, census.counts, draw, seconds)


def _census(batches: Batches, keys: Keys) -> Census | None:
    """None as soon as the labels are too many to be outcomes."""
    whole = None
    for part in batches.map(partial(Census.of, keys), "Counting the rows", quiet=True):
        whole = part.joined(whole) if whole else part
        if len(whole.counts) > MAX_CLASSES:
            return None
    return whole


def _drawn(draw: Draw, rows: Rows, batch: int) -> tuple[Rows, np.ndarray, dict[str, pl.DataFrame]]:
    """A batch's share of the sample, which rows those are, and the counts of its categories."""
    frame, drawn = rows.frame, draw.drawn(rows, batch)
    texts = (column for column in frame if column.dtype in (pl.String, pl.Categorical))
    counts = {c.name: c.cast(pl.String).alias("level").drop_nulls().value_counts() for c in texts}
    levels = {name: own for name, own in counts.items() if len(own) < _NEAR_UNIQUE * len(frame)}
    # A filtered text column would keep all of the batch's text alive.
    part = pl.DataFrame.deserialize(frame.filter(drawn).serialize())
    return Rows(Table(part, rows.table.spelling)), drawn, levels


def _tallied(counts: Iterable[pl.DataFrame | None]) -> pl.DataFrame:
    """The commonest levels, with their summed counts."""
    summed = pl.concat(own for own in counts if own is not None).group_by("level").sum()
    return summed.sort("count", "level", descending=True).head(_MOST_LEVELS)


def _with_levels(table: Table, name: str, counts: pl.DataFrame) -> Column | None:
    """A column of categories with those that only other rows have, if there are any."""
    names = tuple(counts["level"])
    if (column := table.column(name)).kind != "text" or set(names) <= set(column.levels):
        return None
    with suppress(InputError):  # Fitting reports it, unless the column is left out.
        if (column := typed(column)).kind == "text":
            with notices_held():
                every = tidy_categories(Column(name, "text", np.arange(len(names)), names)).levels
            places = match_labels(every, column.levels)
            new = tuple(level for level, at in zip(every, places, strict=True) if at == UNMATCHED)
            return replace(column, levels=column.levels + new, declared=True)
    return None


def _restored_weights(rows: Rows, keys: Keys, census: Census) -> np.ndarray | None:
    """Weights under which each label weighs what it does in the table, if none was missed."""
    labels, weights = keys.labels(rows), keys.weights(rows)
    wanted = np.array([census.weights[label] for label in labels.levels])
    found = np.bincount(labels.values, weights, len(wanted))
    if np.count_nonzero(found) < len(+census.weights):
        return None
    return weights * ratios(wanted, found)[labels.values]


def _least(lots: np.ndarray | list[float]) -> np.ndarray:
    return np.unique(lots)[: round(_ENOUGH_GROUPS / _MOST_TAKEN)]
