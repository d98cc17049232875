import numpy as np
import pytest

import leastcost as lc


@pytest.fixture(scope="session")
def overlapping():
    """Makes (X, y, the true probability of 1). Only the first of two columns matters."""

    def generate(n_rows, seed=0, shift=0.0):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n_rows, 2))
        truth = 1 / (1 + np.exp(-1.5 * X[:, 0] - shift))
        return X, (rng.random(n_rows) < truth).astype(int), truth

    return generate


@pytest.fixture(scope="session")
def binary():
    return lambda fp, fn: lc.Costs.binary(positive=1, negative=0, fp=fp, fn=fn)


@pytest.fixture(scope="session")
def three_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    return rng.normal(size=(300, 2)) + 1.3 * np.eye(3, 2)[y], y
