"""Fitting each method on each split, with the predictions kept so that a run can resume."""

import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from cheapest.methods import METHODS, TRAINED_ON_COSTS


def result_path(folder, task, method, repeat):
    return folder / METHODS[method].__name__ / f"{task.name}-{repeat}.npz"


def run(folder, task, method, repeat):
    path = result_path(folder, task, method, repeat)
    if path.exists():
        return
    X, y = task.data[:2]
    train, test = task.split(repeat)
    seen, codes = np.unique(y[train], return_inverse=True)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        model, prepare = METHODS[method](X.iloc[train], codes, task.row_costs(train))
        seconds = time.process_time() - start
        if method in TRAINED_ON_COSTS:
            predictions = model.predict(prepare(X.iloc[test])).astype(int)
        else:
            predictions = np.zeros((len(test), y.max() + 1))
            predictions[:, seen] = model.predict_proba(prepare(X.iloc[test]))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, predictions=predictions, seconds=seconds)
    partial.replace(path)
