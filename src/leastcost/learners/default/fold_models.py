"""Learners that train one model for each fold, and keep their average instead of refitting."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from leastcost.evaluation.folds import Folds, Split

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


def splits_to_train(folds: Folds, n_rows: int) -> tuple[list[Split], slice]:
    """The splits to train a model for, and which of those models to average in the end.

    Going forward in time no fold trains on the latest rows, which matter most. Then one more
    model trains on every row, beside the others, and is kept alone.
    """
    trained = np.zeros(n_rows, dtype=bool)
    for train, _ in folds.splits:
        trained[train] = True
    if trained.all():
        return folds.splits, slice(None)
    return [*folds.splits, (np.arange(n_rows), np.arange(0))], slice(-1, None)
