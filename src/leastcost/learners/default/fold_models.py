"""Learners that train one model for each fold, side by side with those that they keep."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from leastcost.evaluation.folds import Folds, Split

LARGE_TABLE = 50_000

Fitted = TypeVar("Fitted")


class Choice(Generic[Fitted]):
    """The best of a series of settings, such as rounds or ridges, given a model for each fold.

    `best` holds the models at the least held-out loss, to keep. `impartial` holds each fold's
    model at the setting that the other folds prefer, to score its rows: rows that had a say in
    the setting would flatter it.
    """

    def __init__(self, losses: np.ndarray, models: Sequence[Fitted]) -> None:
        self.best, self.impartial = list(models), list(models)
        self.least_loss, self._least_elsewhere = losses.sum(), _elsewhere(losses)

    def offer(self, losses: np.ndarray, models: Sequence[Fitted]) -> None:
        """Consider the next setting. Where no row is held out, the latest wins."""
        if losses.sum() <= self.least_loss:
            self.best, self.least_loss = list(models), losses.sum()
        for fold in np.flatnonzero(_elsewhere(losses) <= self._least_elsewhere).tolist():
            self.impartial[fold] = models[fold]
        self._least_elsewhere = np.minimum(self._least_elsewhere, _elsewhere(losses))


def _elsewhere(losses: np.ndarray) -> np.ndarray:
    """For each fold the others' summed loss, or its own if it is the only one tested."""
    return losses.sum() - losses if np.count_nonzero(losses) > 1 else losses


def splits_to_train(folds: Folds, n_rows: int, n_final: int = 2) -> tuple[list[Split], slice]:
    """The splits to train a model for, and which of those models to average in the end.

    Beside the folds' models, `n_final` more train on every row, and those are kept. On a large
    table the rows that a fold lacks matter too little for that, so the folds' own models serve,
    unless some rows are in none of them, as the latest are not when folds go forward in time.
    """
    trained = np.zeros(n_rows, dtype=bool)
    for train, _ in folds.splits:
        trained[train] = True
    if n_rows >= LARGE_TABLE and trained.all():
        return folds.splits, slice(None)
    every_row = [(np.arange(n_rows), np.arange(0))] * (n_final if folds.splits else 1)
    return [*folds.splits, *every_row], slice(len(folds.splits), None)
