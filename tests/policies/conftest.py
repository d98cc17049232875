"""Generated payments, and a quick learner for the tests that are not about the learner."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import leastcost as lc


@pytest.fixture(scope="session")
def payments():
    """Makes (X, y). Risk rises with `score` and on the web; `amount` and `noise` do not matter."""

    def generate(n_rows, seed=0):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(
            {
                "score": rng.normal(size=n_rows),
                "channel": rng.choice(["shop", "web", "phone"], n_rows, p=[0.6, 0.3, 0.1]),
                "amount": rng.lognormal(4, 1.2, n_rows).round(2),
                "noise": rng.normal(size=n_rows),
            }
        )
        risk = 1 / (1 + np.exp(3 - 1.8 * X["score"] - 1.5 * (X["channel"] == "web")))
        return X, pd.Series(np.where(rng.random(n_rows) < risk, "fraud", "legit"))

    return generate


@pytest.fixture(scope="session")
def costs(payment_costs):
    return payment_costs


@pytest.fixture(scope="session")
def quick():
    """Makes a Decider that fits in milliseconds."""

    def decider(costs=None, **settings):
        return lc.Decider(costs, LogisticRegression(), **settings)

    return decider


@pytest.fixture(scope="session")
def model(payments, costs, quick):
    return quick(costs).fit(*payments(3000))
