"""Boosting on more rows than memory holds as numbers.

Rows are packed into a byte for each cell, with bin edges from a sample, and dealt at random into
shards. A booster grows on each shard, and their scores are averaged. The sample rides along in
every shard without weight, so it is scored as held-out rows are.
"""

import math
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from leastcost.engine.bins import Binned
from leastcost.engine.boosting.trees import MAX_DEPTH
from leastcost.evaluation.folds import Folds
from leastcost.learners.default.binning import Binning
from leastcost.learners.default.boosting import GradientBoosting
from leastcost.learners.default.level_means import class_targets
from leastcost.tables.schema import Features, Schema

N_BLOCKS = 32
ROWS_PER_SHARD = 2_000_000

# Each shard adds its trees to the model, and so to the time that deciding takes.
_MOST_SHARDS = 32
_N_BINS = 127
_RATE = 0.15
_MOST_BYTES_IN_MEMORY = 2**28
# The last blocks are held out to stop on. In time, they must also cover enough of the sample.
_STOPPING_SHARE, _STOPPING_SHARE_IN_TIME = 0.06, 0.25
# Rare classes join every shard, as long as together they add no more than this share to it.
_SHARED_ROWS = 0.25


class Packed(NamedTuple):
    """Rows in a few bytes each. `blocks` orders them for level means, and keeps groups whole."""

    cells: np.ndarray  # uint8 (numbers, rows)
    codes: list[np.ndarray]  # for each category, 1 more than the level, or 0 for a gap
    y: np.ndarray
    weights: np.ndarray
    blocks: np.ndarray

    def take(self, rows: np.ndarray) -> "Packed":
        codes = [column[rows] for column in self.codes]
        vectors = self.y[rows], self.weights[rows], self.blocks[rows]
        return Packed(self.cells.take(rows, axis=1), codes, *vectors)


@dataclass(frozen=True)
class Sharding:
    """How rows are packed and dealt. Rows of the classes that are `shared` go to every shard."""

    schema: Schema
    classes: np.ndarray
    numbers: Binning
    n_shards: int
    shared: np.ndarray
    in_time: bool

    @classmethod
    def plan(
        cls, sample: Features, classes: np.ndarray, counts: np.ndarray, in_time: bool
    ) -> "Sharding":
        """For a table with `counts` rows of each class."""
        # Each class beyond a few takes as much memory for its scores as the cells do.
        needed = math.ceil(counts.sum() * max(len(classes) / 4, 1) / ROWS_PER_SHARD)
        n_shards = min(needed + needed % 2, _MOST_SHARDS)  # Even, so that two threads share them.
        order, shared = np.argsort(counts), np.zeros(len(classes), dtype=bool)
        shared[order] = np.cumsum(counts[order]) <= _SHARED_ROWS * counts.sum() / n_shards
        return cls(
            sample.schema, classes, Binning.of_numbers(sample, _N_BINS), n_shards, shared, in_time
        )

    def packed(
        self, features: Features, y: np.ndarray, weights: np.ndarray, blocks: np.ndarray
    ) -> Packed:
        codes = [
            np.nan_to_num(values + 1).astype(np.min_scalar_type(n_levels))
            for values, n_levels in zip(features.columns, features.n_levels, strict=True)
            if n_levels
        ]
        cells = self.numbers.cells(features, slice(0, len(y)))
        vectors = y.astype(np.uint8), weights.astype(np.float32), blocks.astype(np.uint8)
        return Packed(cells, codes, *vectors)

    def dealt(self, rows: Packed, rng: np.random.Generator) -> list[Packed]:
        """Some rows' parts for each shard. A shared row's weight is split among its copies."""
        is_shared, shard = self.shared[rows.y], rng.integers(self.n_shards, size=len(rows.y))
        rows = rows._replace(
            weights=np.where(is_shared, rows.weights / self.n_shards, rows.weights)
        )
        return [rows.take(np.flatnonzero(is_shared | (shard == k))) for k in range(self.n_shards)]

    def boosted(
        self, parts: Iterable[Packed], sample: Packed, seed: int
    ) -> tuple[GradientBoosting, np.ndarray] | None:
        """A shard's booster and its scores of the sample, or None if no rows can be held out.

        In time, the scores are from a booster of the earlier rows, and are NaN for those.
        """
        rest = [(part.y, part.weights, part.blocks, *part.codes) for part in parts]
        unweighted = sample.y, 0 * sample.weights, sample.blocks, *sample.codes
        y, weights, blocks, *codes = map(np.concatenate, zip(unweighted, *rest, strict=True))
        del rest
        folds = self._stopping_split(blocks, weights)
        if not folds.splits:
            return None
        binning, binned = self._binned(chain([sample], parts), codes, y, weights, blocks)
        booster = GradientBoosting(
            learning_rate=_RATE, max_depth=MAX_DEPTH, n_jobs=1, random_state=seed
        )
        booster.schema_, booster.classes_ = self.schema, self.classes
        scores = booster.fit_binned(binning, binned, y, weights, folds, refit=self.in_time)
        return booster, scores[: len(sample.y)].copy()

    def _stopping_split(self, blocks: np.ndarray, weights: np.ndarray) -> Folds:
        sizes = np.bincount(blocks[weights > 0], minlength=N_BLOCKS)
        present = np.flatnonzero(sizes)
        if len(present) < 2:
            return Folds([])
        share = _STOPPING_SHARE_IN_TIME if self.in_time else _STOPPING_SHARE
        cut = max(np.searchsorted(np.cumsum(sizes), (1 - share) * sizes.sum()), present[1])
        train, test = (
            np.flatnonzero(side).astype(np.int32) for side in (blocks < cut, blocks >= cut)
        )
        return Folds([(train, test)])

    def _binned(
        self,
        parts: Iterable[Packed],
        codes: list[np.ndarray],
        y: np.ndarray,
        weights: np.ndarray,
        blocks: np.ndarray,
    ) -> tuple[Binning, Binned]:
        """The packed numbers, and the categories as this shard's own rows describe them."""
        n_levels, targets = self.schema.n_levels, class_targets(y, len(self.classes))
        binnings, categories = [self.numbers], []
        for source, column in zip(np.flatnonzero(n_levels), codes, strict=True):
            values = np.where(column > 0, column - 1.0, np.nan)
            alone = Features(values[None], n_levels[[source]], self.schema)
            binning, own = Binning.learn(alone, targets, weights, blocks.astype(int), _N_BINS, 1)
            binnings.append(replace(binning, sources=binning.sources + source))
            categories.append(own)
        whole, n_numbers = Binning.joined(binnings), len(self.numbers.sources)
        cells, start = _room_for(len(whole.sources), len(y)), 0
        for part in parts:
            cells[:n_numbers, start : start + len(part.y)] = part.cells
            start += len(part.y)
        if categories:
            np.concatenate([own.cells for own in categories], out=cells[n_numbers:])
        n_bins = [np.isfinite(self.numbers.edges).sum(axis=1) + 2, *(c.n_bins for c in categories)]
        is_category = [np.zeros(n_numbers, dtype=bool), *(c.is_category for c in categories)]
        return whole, Binned(cells, np.concatenate(n_bins), np.concatenate(is_category))


def _room_for(n_columns: int, n_rows: int) -> np.ndarray:
    """Bytes for the cells: if they are many, in a temporary file that the system can page."""
    if n_columns * n_rows <= _MOST_BYTES_IN_MEMORY:
        return np.empty((n_columns, n_rows), np.uint8)
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, np.uint8, "w+", shape=(n_columns, n_rows)))
