"""The training rows of a nearest-neighbour model, and two ways to rule most of them out.

Rows are laid out as `engine.neighbors` takes them. Both ways only bound distances from below.
The kernel measures the survivors exactly, so a query's votes do not depend on its batch.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from leastcost.engine.neighbors import add_votes
from leastcost.engine.threads import row_blocks
from leastcost.learners.classics.counting import level_codes
from leastcost.learners.cuts import equal_weight_starts
from leastcost.modelfile import check, check_array, stored

# A k-d tree pays on few features and many rows.
_MOST_TREE_FEATURES = 15
_LEAST_TREE_ROWS_PER_FEATURE = 1_000
_BOUNDS_AT_ONCE = 2_000_000
_LEAST_QUERIES_AT_ONCE = 16
# For each category. Levels that share an indicator count as equal, which only loosens the bound.
_MOST_INDICATORS = 12


@stored("cases")
@dataclass(frozen=True)
class Cases:
    """Distinct labelled rows, with how many `copies` each had and their total weight."""

    rows: np.ndarray
    n_numbers: int
    labels: np.ndarray
    copies: np.ndarray
    weights: np.ndarray

    @classmethod
    def merged(
        cls, rows: np.ndarray, n_numbers: int, labels: np.ndarray, weights: np.ndarray
    ) -> "Cases":
        """Sorting by a hash brings copies together.

        It also shuffles the rows, so that a scan meets near ones early even in a sorted file.
        """
        bits = rows.view(np.uint64)
        multipliers = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64)
        hashes = (bits ^ (bits >> np.uint64(32))) @ multipliers + labels.astype(np.uint64)
        order = np.argsort(hashes)
        bits, labels = bits[order], labels[order].astype(np.int32)
        differs = (bits[1:] != bits[:-1]).any(axis=1) | (labels[1:] != labels[:-1])
        starts = np.flatnonzero(np.r_[True, differs])
        copies, totals = np.diff(starts, append=len(rows)), np.add.reduceat(weights[order], starts)
        return cls(bits[starts].view(np.float64), n_numbers, labels[starts], copies, totals)

    def votes(self, queries: np.ndarray, k: int, by_distance: bool, n_classes: int) -> np.ndarray:
        """The votes of each query's neighbours, of shape (queries, classes)."""
        search, n_cases = self._search, len(self.rows)
        votes = np.zeros((len(queries), n_classes))

        def poll(rows: np.ndarray, candidates: np.ndarray, bounds: np.ndarray) -> np.ndarray:
            """Record the candidates' votes, and give the distance up to which they voted."""
            polled, reaches = np.zeros((len(rows), n_classes)), np.empty(len(rows))
            cases = self.n_numbers, self.rows, self.copies, self.labels, self.weights
            add_votes(queries[rows], *cases, candidates, bounds, k, by_distance, polled, reaches)
            votes[rows] = polled
            return reaches

        waiting, n_candidates = np.ones(len(queries), dtype=bool), k + 2
        in_tree = ~np.isnan(queries).any(axis=1) & search.suits_tree
        while (waiting & in_tree).any() and n_candidates < n_cases / 32:
            for rows in _blocks(waiting & in_tree, n_candidates):
                candidates, bounds = search.nearest(queries[rows], n_candidates)
                # Where even the farthest candidate is within reach, more may tie with it.
                waiting[rows] = bounds[:, -1] <= poll(rows, candidates, bounds)
            n_candidates *= 4
        for rows in _blocks(waiting, n_cases):
            poll(rows, search.everyone, search.bounds(queries[rows]))
        return votes

    @cached_property
    def _search(self) -> "_Search":
        return _Search(self.rows, self.n_numbers)

    def check_against(self, n_levels: np.ndarray, n_classes: int) -> None:
        check_array(self.rows, np.float64, (None, len(n_levels)))
        highest = np.r_[np.ones(np.sum(n_levels == 0)), n_levels[n_levels > 0] - 1]
        is_outside = (self.rows < 0) | (self.rows > highest)
        check(len(self.rows) and not is_outside.any(), "cases are out of range")
        check(self.n_numbers == np.sum(n_levels == 0), "cases have other columns")
        shape = (len(self.rows),)
        check_array(self.labels, np.int32, shape, within=(0, n_classes - 1))
        check_array(self.copies, np.int64, shape, within=(1, 2**31))
        check_array(self.weights, np.float64, shape, within=(0, 1e100))


class _Search:
    """A k-d tree for a few numeric features, and one matrix product for everything else."""

    def __init__(self, rows: np.ndarray, n_numbers: int) -> None:
        self._rows, self._n_numbers = rows, n_numbers
        self._gapped = np.flatnonzero(np.isnan(rows[:, :n_numbers]).any(axis=0))
        self._indicators = _Indicators(rows.T[n_numbers:])
        self.everyone = np.arange(len(rows))[None]
        self.suits_tree = (
            n_numbers == rows.shape[1] <= _MOST_TREE_FEATURES
            and len(rows) >= n_numbers * _LEAST_TREE_ROWS_PER_FEATURE
            and not len(self._gapped)
        )

    def nearest(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each query's nearest cases in order, and bounds on their squared distances."""
        distances, cases = self._tree.query(queries, count)
        return cases, (distances**2 * (1 - 1e-6)).astype(np.float32)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._rows, leafsize=32, balanced_tree=False)

    def bounds(self, queries: np.ndarray) -> np.ndarray:
        """Bounds on the squared distance from each query to every case.

        With gaps filled by 0.5, the numbers give q² + c² - 2qc. A gap then adds at least 0.25,
        and exactly |q - 0.5| + 0.25 where only the case has it, or 1 where both do. Categories
        add their number, less their matches.
        """
        numbers = queries[:, : self._n_numbers]
        centred, gaps = self._centred(numbers), np.isnan(numbers)
        per_gap = np.fmax(np.abs(numbers[:, self._gapped] - 0.5), gaps[:, self._gapped] / 2) + 0.25
        n_categories = queries.shape[1] - self._n_numbers
        own = np.einsum("ij,ij->i", centred, centred) + gaps.sum(axis=1) / 4 + n_categories
        # Shrinking every positive term outweighs all that float32 can lose in the product.
        shrink = 1 - (len(self._case_terms) + 4) * 2.0**-22
        positive = np.c_[own, np.ones(len(queries)), per_gap] * shrink
        indicators = self._indicators.of(queries.T[self._n_numbers :])
        terms = [positive, -2 * centred, -indicators.T.view(np.int8)]
        return np.hstack(terms, dtype=np.float32) @ self._case_terms

    @cached_property
    def _case_terms(self) -> np.ndarray:
        centred = self._centred(self._rows[:, : self._n_numbers])
        own = [np.ones(len(centred)), np.einsum("ij,ij->i", centred, centred)]
        gaps = np.isnan(self._rows[:, self._gapped])
        indicators = self._indicators.of(self._rows.T[self._n_numbers :])
        return np.vstack([*own, gaps.T, centred.T, indicators], dtype=np.float32)

    def _centred(self, numbers: np.ndarray) -> np.ndarray:
        """Small values keep float32's error, and so the slack in the bounds, small."""
        return np.where(np.isnan(numbers), 0.5, numbers) - self._centre

    @cached_property
    def _centre(self) -> np.ndarray:
        return np.nan_to_num(self._rows[:1000, : self._n_numbers], nan=0.5).mean(axis=0)


class _Indicators:
    """One-hot categories. Where there are many levels, the rare ones share indicators."""

    def __init__(self, codes: np.ndarray) -> None:
        """`codes` is the cases' categories, of shape (features, rows)."""
        self._n_levels = np.fmax.reduce(codes, axis=1, initial=0).astype(np.intp) + 1
        self._starts = np.cumsum(self._n_levels + 1) - self._n_levels - 1
        # For each feature in turn, each level's group and then -1 for a gap.
        self._groups = np.full(np.sum(self._n_levels + 1), -1, dtype=np.int8)
        for column, start, n_levels in zip(codes, self._starts, self._n_levels, strict=True):
            self._groups[start : start + n_levels] = _level_groups(column, n_levels)
        n_groups = np.maximum.reduceat(self._groups, self._starts) + 1
        self._features, self._wanted = np.nonzero(np.arange(_MOST_INDICATORS) < n_groups[:, None])

    def of(self, codes: np.ndarray) -> np.ndarray:
        """Booleans of shape (indicators, rows)."""
        groups = self._groups[self._starts[:, None] + level_codes(codes, self._n_levels[:, None])]
        return groups[self._features] == self._wanted.astype(np.int8)[:, None]


def _level_groups(codes: np.ndarray, n_levels: int) -> np.ndarray:
    groups = np.arange(n_levels)
    if n_levels > _MOST_INDICATORS:
        counts = np.bincount(level_codes(codes, n_levels))[:n_levels]
        order = np.argsort(-counts)
        starts = equal_weight_starts(counts[order], _MOST_INDICATORS)
        groups[order] = starts.searchsorted(groups, side="right") - 1
    return groups


def _blocks(wanted: np.ndarray, n_candidates: int) -> list[np.ndarray]:
    rows = np.flatnonzero(wanted)
    size = max(_LEAST_QUERIES_AT_ONCE, _BOUNDS_AT_ONCE // n_candidates)
    return [rows[block] for block in row_blocks(len(rows), size)]
