"""Turning features into the one-byte columns that forests and boosting grow on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leastcost.engine.bins import MAX_BINS, NO_LOOKUP, Binned, assign_bins, bin_edges
from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.learners.cuts import heaviest_levels
from leastcost.learners.default.level_means import MANY_LEVELS, level_means
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features

_MOST_NAMED_LEVELS = 62
_ROWS_PER_TASK = 1 << 16


class _Column(NamedTuple):
    source: int
    n_bins: int
    edges: np.ndarray = np.empty(0)
    lookup: np.ndarray | None = None
    is_category: bool = False
    training_cells: np.ndarray | None = None


@stored("binning")
@dataclass(frozen=True)
class Binning:
    """The recipe for each binned column, as `assign_bins` takes it.

    A number gives one column. A category gives one that names its most frequent levels and, if
    it has many, others that order all of them by their mean targets.
    """

    sources: np.ndarray
    edges: np.ndarray
    lookup_starts: np.ndarray
    lookup: np.ndarray

    @classmethod
    def learn(
        cls,
        features: Features,
        targets: np.ndarray,
        weights: np.ndarray,
        blocks: np.ndarray,
        n_bins: int,
        n_jobs: int | None,
    ) -> tuple["Binning", Binned]:
        """The recipe and the training rows' cells. See `level_means` for `targets` and `blocks`."""

        def columns_of(source: int) -> list[_Column]:
            values, n_levels = features.columns[source], features.n_levels[source]
            if n_levels == 0:
                return [_number(source, values, n_bins)]
            columns = [_named_levels(source, values, n_levels)]
            if n_levels > MANY_LEVELS:
                means = level_means(values, n_levels, targets, weights, blocks)
                columns += [_ordered_levels(source, *mean, n_bins) for mean in means]
            return columns

        threads = n_jobs if len(features) > 10_000 else 1
        groups = parallel_map(columns_of, range(features.n_features), threads)
        columns = [column for group in groups for column in group]
        binning = cls._of(columns)
        blocks_of_rows = row_blocks(len(features), _ROWS_PER_TASK)
        cells = np.hstack(
            parallel_map(lambda r: binning.cells(features, r), blocks_of_rows, n_jobs)
        )
        for position, column in enumerate(columns):
            if column.training_cells is not None:
                cells[position] = column.training_cells
        return binning, Binned(
            cells,
            np.array([column.n_bins for column in columns], dtype=np.int64),
            np.array([column.is_category for column in columns]),
        )

    @classmethod
    def of_numbers(cls, features: Features, n_bins: int) -> "Binning":
        """The recipe for the numeric features alone, which needs no targets."""
        sources = np.flatnonzero(features.n_levels == 0).tolist()
        return cls._of([_number(source, features.columns[source], n_bins) for source in sources])

    @classmethod
    def joined(cls, binnings: Sequence["Binning"]) -> "Binning":
        """The columns of these recipes, in turn."""
        offsets = np.cumsum([0] + [len(binning.lookup) for binning in binnings])
        starts = [
            np.where(binning.lookup_starts == NO_LOOKUP, NO_LOOKUP, binning.lookup_starts + offset)
            for binning, offset in zip(binnings, offsets, strict=False)
        ]
        parts = [
            (b.sources, b.edges, own, b.lookup) for b, own in zip(binnings, starts, strict=True)
        ]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def without_repeats(self) -> tuple["Binning", np.ndarray]:
        """The recipe with each distinct column once, and where each of the columns went."""
        keys = np.column_stack([self.sources, self.lookup_starts, self.edges])
        _, kept, places = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        columns = self.sources[kept], self.edges[kept], self.lookup_starts[kept]
        return Binning(*columns, self.lookup), places.ravel()

    @classmethod
    def _of(cls, columns: list[_Column]) -> "Binning":
        edges = np.full((len(columns), MAX_BINS - 1), np.inf)
        starts = np.full(len(columns), NO_LOOKUP, dtype=np.int64)
        lookups, start = [np.empty(0, np.uint8)], 0
        for position, column in enumerate(columns):
            edges[position, : len(column.edges)] = column.edges
            if column.lookup is not None:
                lookups.append(column.lookup)
                starts[position], start = start, start + len(column.lookup)
        sources = np.array([column.source for column in columns], dtype=np.int64)
        return cls(sources, edges, starts, np.concatenate(lookups))

    def cells(self, features: Features, rows: slice) -> np.ndarray:
        """The bins of some consecutive rows, as uint8 (columns, rows)."""
        cells = np.empty((len(self.sources), rows.stop - rows.start), dtype=np.uint8)
        recipe = self.sources, self.edges, self.lookup_starts, self.lookup
        assign_bins(features.columns, rows.start, *recipe, cells)
        return cells

    def check_against(self, n_levels: np.ndarray) -> int:
        """Verify a loaded recipe for features with these levels, and count its columns."""
        check_array(self.sources, np.int64, (None,), within=(0, len(n_levels) - 1))
        check_array(self.edges, np.float64, (len(self.sources), MAX_BINS - 1))
        check_array(self.lookup, np.uint8, (None,))
        starts, levels = self.lookup_starts, n_levels[self.sources]
        check_array(starts, np.int64, self.sources.shape, within=(NO_LOOKUP, len(self.lookup)))
        in_range = (levels > 0) & (starts + levels <= len(self.lookup))
        check(len(starts) and (in_range | (starts == NO_LOOKUP)).all(), "a category has no bin")
        return len(self.sources)


def _number(source: int, values: np.ndarray, n_bins: int) -> _Column:
    edges = bin_edges(values, n_bins)
    return _Column(source, len(edges) + 2, edges)


def _named_levels(source: int, values: np.ndarray, n_levels: int) -> _Column:
    """A bin for each of the most frequent levels. The rest share the bin for gaps."""
    named = heaviest_levels(values, None, _MOST_NAMED_LEVELS)
    lookup = np.zeros(n_levels, dtype=np.uint8)
    lookup[named] = np.arange(1, len(named) + 1)
    return _Column(source, len(named) + 1, lookup=lookup, is_category=True)


def _ordered_levels(source: int, by_level: np.ndarray, by_row: np.ndarray, n_bins: int) -> _Column:
    edges = bin_edges(by_row, n_bins)
    lookup = (np.searchsorted(edges, by_level) + 1).astype(np.uint8)
    cells = np.where(np.isnan(by_row), 0, np.searchsorted(edges, by_row) + 1)
    return _Column(source, len(edges) + 2, lookup=lookup, training_cells=cells)
