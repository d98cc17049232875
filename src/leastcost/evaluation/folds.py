"""The inner folds on which a model is calibrated, which respect groups and time."""

from dataclasses import dataclass

import numpy as np

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Folds:
    """Pairs of (training rows, test rows). No row is tested twice.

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
        """Stratified folds, by dealing each shuffled class in turn. One row gives no fold."""
        if groups is not None or time is not None:
            raise NotImplementedError
        shuffled = rng.permutation(len(strata))
        n_folds = min(n_folds, len(strata))
        fold = np.empty(len(strata), dtype=np.intp)
        fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(fold)) % n_folds
        splits = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(n_folds)]
        return cls(splits if n_folds > 1 else [])

    def gathered(self, predictions: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
        """Each fold's predictions in their rows' places, and NaN for rows that none tests."""
        held_out = np.full(shape, np.nan)
        for (_, test), prediction in zip(self.splits, predictions, strict=True):
            held_out[test] = prediction
        return held_out
