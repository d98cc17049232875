"""Folds that respect classes, groups and time, and stay quick on millions of rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

Split = tuple[np.ndarray, np.ndarray]

# Going forward in time, this share of the rows is only ever trained on.
_EARLIEST_SHARE = 1 / 3
# Groups that return period after period take it in turns to be tested.
_TURNS = 3
# Imagined rows of each class, which keep a few rare cases from being weighted far up or down.
_STEADYING_ROWS = 5


@dataclass(frozen=True)
class Folds:
    """Pairs of (training rows, test rows), neither of them empty. No row is tested twice.

    `independent` is false when rows are grouped or ordered in time. Shortcuts that split rows
    at random, such as out-of-bag estimates, would then leak.
    """

    splits: list[Split]
    independent: bool = True

    @classmethod
    def make(
        cls,
        strata: np.ndarray,
        rng: np.random.Generator,
        n_folds: int = 5,
        groups: np.ndarray | None = None,
        time: np.ndarray | None = None,
    ) -> "Folds":
        """At most `n_folds` stratified folds, given groups and time as `tables.keys` codes.

        No group is on both sides of a split. With `time`, all training rows are earlier than
        all test rows, so the earliest are never tested. One row, group or time gives no fold.
        """
        if time is not None:
            shares = np.linspace(_EARLIEST_SHARE, 1, n_folds, endpoint=False)
            return cls.forward(strata, rng, time, shares.tolist(), groups)
        if groups is None:
            fold = _dealt(strata, rng, n_folds)
        else:
            fold = _dealt_by_group(strata, groups, rng, n_folds)
        masks = ((fold != k, fold == k) for k in range(fold.max(initial=0) + 1))
        return cls(_rows_of(masks), independent=groups is None)

    @classmethod
    def forward(
        cls,
        strata: np.ndarray,
        rng: np.random.Generator,
        time: np.ndarray,
        shares: Sequence[float],
        groups: np.ndarray | None = None,
    ) -> "Folds":
        """A test period that starts after each of these shares of the rows, and not in a tie."""
        ordered = np.sort(time)
        later = ordered[ordered > ordered[:1]]
        if not later.size:
            return cls([], independent=False)
        cuts = ordered[np.multiply(shares, len(time)).astype(np.intp)]
        period = np.searchsorted(np.unique(np.maximum(cuts, later[0])), time, side="right")
        masks = [(period <= k, period == k + 1) for k in range(period.max())]
        if groups is not None:
            turn = _dealt_by_group(strata, groups, rng, _TURNS)
            turns = turn.max() + 1
            masks = [_apart(*pair, groups, turn == k % turns) for k, pair in enumerate(masks)]
        return cls(_rows_of(masks), independent=False)

    def steadied(self, weights: np.ndarray, held_out: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Weights under which folds that go forward in time all miss the classes' rates alike.

        Under a trend each fold's model lags by its own amount, which a calibrator that is fitted
        to all their `held_out` probabilities would take for slope.
        """
        tested = ~np.isnan(held_out[:, 0])
        usable = tested & (weights > 0)
        if self.independent or tested.all() or not usable.any():
            return weights
        tests = [test[usable[test]] for _, test in self.splits]
        rows = weights / weights[usable].mean()
        seen = np.array([np.bincount(y[test], rows[test], held_out.shape[1]) for test in tests])
        foreseen = np.array([rows[test] @ held_out[test] for test in tests])
        foreseen *= seen.sum(axis=0) / np.maximum(foreseen.sum(axis=0), 1e-100)
        factors = (foreseen + _STEADYING_ROWS) / (seen + _STEADYING_ROWS)
        steadied = weights.copy()
        for test, by_class in zip(tests, factors, strict=True):
            steadied[test] *= by_class[y[test]]
        return steadied

    def gathered(self, predictions: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
        """Each fold's predictions in their rows' places, and NaN for rows that none tests."""
        held_out = np.full(shape, np.nan)
        for (_, test), prediction in zip(self.splits, predictions, strict=True):
            held_out[test] = prediction
        return held_out

    def within(self, rows: np.ndarray, n_rows: int) -> "Folds":
        """What is left of each fold among some of `n_rows` rows, by position in `rows`."""
        position = np.full(n_rows, -1)
        position[rows] = np.arange(len(rows))
        sides = ([position[side] for side in split] for split in self.splits)
        splits = ((train[train >= 0], test[test >= 0]) for train, test in sides)
        return Folds(two_sided(splits), self.independent)

    def merged(self, n_folds: int) -> "Folds":
        """Neighbouring folds joined, which still keeps groups whole and time in order."""
        splits = []
        for run in filter(len, np.array_split(np.arange(len(self.splits)), n_folds)):
            trains, tests = zip(*(self.splits[fold] for fold in run), strict=True)
            in_all = np.bincount(np.concatenate(trains)) == len(run)
            splits.append((np.flatnonzero(in_all), np.sort(np.concatenate(tests))))
        return Folds(two_sided(splits), self.independent)


def two_sided(splits: Iterable[Split]) -> list[Split]:
    """The splits that have rows both to train on and to test."""
    return [(train, test) for train, test in splits if len(train) and len(test)]


def shuffled_by_class(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows class by class, in random order within each. Even steps through it stratify."""
    shuffled = rng.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def _dealt(strata: np.ndarray, rng: np.random.Generator, n_folds: int) -> np.ndarray:
    """Each row's fold, by dealing each shuffled class in turn."""
    fold = np.empty(len(strata), dtype=np.intp)
    fold[shuffled_by_class(strata, rng)] = np.arange(len(fold)) % n_folds
    return fold


def _dealt_by_group(
    strata: np.ndarray, groups: np.ndarray, rng: np.random.Generator, n_folds: int
) -> np.ndarray:
    """Each row's fold, by dealing whole groups in order of their rarest class, then their size.

    scikit-learn's StratifiedGroupKFold tries every group in every fold, in a Python loop.
    """
    groups = np.cumsum(np.bincount(groups) > 0)[groups] - 1  # A subset's codes have holes.
    sizes = np.bincount(groups)
    _, classes, counts = np.unique(strata, return_inverse=True, return_counts=True)
    rarest = np.full(len(sizes), len(counts))
    np.minimum.at(rarest, groups, np.argsort(np.argsort(counts, kind="stable"))[classes])
    # Sizes are jittered, so that repeats differ even when no two groups are of one size.
    order = np.lexsort((-sizes * rng.uniform(1, 2, len(sizes)), rarest))
    fold = np.empty(len(sizes), dtype=np.intp)
    fold[order] = np.arange(len(sizes)) % n_folds
    return fold[groups]


def _rows_of(masks: Iterable[Split]) -> list[Split]:
    return two_sided((np.flatnonzero(train), np.flatnonzero(test)) for train, test in masks)


def _apart(past: np.ndarray, period: np.ndarray, groups: np.ndarray, turn: np.ndarray) -> Split:
    """Test a period's new groups and those whose turn it is; train on the others' past.

    Testing every group would leave nothing to train on where the same groups keep returning.
    """
    test = period & (turn | ~np.isin(groups, groups[past]))
    return past & ~np.isin(groups, groups[test]), test
