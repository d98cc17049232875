"""Generated two-class problems whose true probabilities are known.

Each function takes a number of rows and a seed, which also draws the problem's own coefficients,
and returns the table, the labels and the true probability of class 1.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp


def _labelled(X, log_odds, rng):
    p = expit(log_odds)
    return X, (rng.random(len(p)) < p).astype(int), p


def interactions(n_rows, seed=0, n_columns=20):
    """Gaussian columns, a few of which set the odds through sums, products and a step."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    odds = X[:, 0] + 1.5 * X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + 2 * (X[:, 4] > 1) - 1
    return _labelled(X, 1.5 * odds, rng)


def linear(n_rows, seed=0):
    """Correlated columns, half of which matter."""
    rng = np.random.default_rng(seed)
    slopes, mixing = rng.normal(size=16) * (np.arange(16) < 8), rng.normal(size=(16, 16))
    X = rng.normal(size=(n_rows, 16)) @ (np.eye(16) + 0.15 * mixing)
    return _labelled(X, 2 * (X @ slopes) / np.std(X @ slopes) - 1.2, rng)


def smooth(n_rows, seed=0):
    """A sum of waves along random directions in five of twelve columns."""
    rng = np.random.default_rng(seed)
    directions, phases = rng.normal(size=(5, 6)) * 0.7, rng.uniform(0, 2 * np.pi, 6)
    X = rng.uniform(-1.7, 1.7, size=(n_rows, 12))
    return _labelled(X, 1.2 * np.sin(X[:, :5] @ directions + phases).sum(axis=1) - 1, rng)


def rules(n_rows, seed=0):
    """Eight rules, each on two or three thresholds, which move the odds up or down."""
    rng = np.random.default_rng(seed)
    tests = [
        (rng.choice(10, size, replace=False), rng.uniform(0.25, 0.75, size), rng.random(size) < 0.5)
        for size in [2, 3] * 4
    ]
    X = rng.random((n_rows, 14))
    fired = [((X[:, columns] > cuts) == above).all(axis=1) for columns, cuts, above in tests]
    return _labelled(X, np.array([2.5, 3, -2, 2.5, 1.5, -2.5, -1.5, 2]) @ fired - 1.5, rng)


def mixture(n_rows, seed=0):
    """Three unit Gaussians for each class in six dimensions, with four columns of noise."""
    rng = np.random.default_rng(seed)
    centres, shares = rng.normal(size=(6, 6)) * 0.9, np.repeat([0.7, 0.3], 3) / 3
    X = rng.normal(size=(n_rows, 10))
    X[:, :6] += centres[rng.choice(6, n_rows, p=shares)]
    density = np.log(shares) - ((X[:, None, :6] - centres) ** 2).sum(axis=2) / 2
    return _labelled(X, logsumexp(density[:, 3:], axis=1) - logsumexp(density[:, :3], axis=1), rng)


def mixed_types(n_rows, seed=0):
    """A skewed amount, a count, an age with telling gaps, and categories of 4 to 200 levels."""
    rng = np.random.default_rng(seed)
    effects = {name: rng.normal(size=n) for name, n in [("channel", 4), ("job", 12), ("shop", 200)]}
    codes = {name: rng.integers(len(effect), size=n_rows) for name, effect in effects.items()}
    amount, visits = rng.lognormal(4, 1.2, n_rows), rng.poisson(2, n_rows)
    age = np.where(rng.random(n_rows) < 0.15, np.nan, rng.uniform(18, 80, n_rows).round())
    odds = (
        0.6 * sum(effects[name][codes[name]] for name in codes)
        + (np.log(amount) - 4) * np.where(codes["channel"] == 0, 1.2, 0.3)
        + np.nan_to_num(((age - 50) / 25) ** 2, nan=1.5)
        - 0.3 * visits
    )
    X = pd.DataFrame({"amount": amount, "visits": visits, "age": age, "noise": rng.random(n_rows)})
    X = X.assign(**{name: np.char.add(name[0], code.astype(str)) for name, code in codes.items()})
    return _labelled(X, odds - 1.5, rng)


PROBLEMS = (linear, smooth, rules, mixture, mixed_types, interactions)
