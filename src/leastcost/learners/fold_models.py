"""Learners that train one model for each fold, and keep their average instead of refitting."""

import numpy as np

from leastcost.evaluation.folds import Folds, Split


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
