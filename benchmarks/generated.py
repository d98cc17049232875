"""Generated tables whose true probabilities are known."""

import numpy as np
from scipy.special import expit


def interactions(n_rows, n_columns=20, seed=0):
    """Gaussian columns, a few of which set the odds through sums, products and a step."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    odds = X[:, 0] + 1.5 * X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + 2 * (X[:, 4] > 1) - 1
    p = expit(1.5 * odds)
    return X, (rng.random(n_rows) < p).astype(int), p
