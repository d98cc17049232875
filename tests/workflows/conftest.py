import numpy as np
import polars as pl
import pytest

import leastcost as lc
from leastcost.learners.default import shards
from leastcost.tables.files import pieces
from leastcost.workflows.large import batches, sampling


@pytest.fixture(scope="session")
def make_payments():
    """Generated payments in order of their day, whose risk has an interaction and a shop effect."""

    def make(n_rows, seed=0):
        rng = np.random.default_rng(seed)
        a, b = rng.normal(size=(2, n_rows)).round(4)
        shop, channel = rng.integers(40, size=n_rows), rng.integers(3, size=n_rows)
        odds = 1.5 * a * b + a + np.sin(shop) + (channel == 0) - 3
        is_fraud = rng.random(n_rows) < 1 / (1 + np.exp(-odds))
        return pl.DataFrame(
            {
                "payment": [f"p{seed}-{row}" for row in range(n_rows)],
                "day": np.datetime64("2026-03-01") + np.arange(n_rows) * 20 // n_rows,
                "amount": rng.lognormal(4, 0.8, n_rows).round(2),
                "a": a,
                "b": b,
                "shop": [f"shop {code}" for code in shop],
                "channel": np.array(["web", "app", "till"])[channel],
                "outcome": np.where(is_fraud, "fraud", "legit"),
            }
        )

    return make


@pytest.fixture(scope="session")
def payment_model(make_payments, payment_costs):
    fitted = lc.workflows.fit(
        make_payments(1500, seed=1), target="outcome", costs=payment_costs, method="logistic"
    )
    return fitted.model


@pytest.fixture
def small_pieces(monkeypatch):
    """Files of a few thousand rows are cut as large ones are."""
    monkeypatch.setattr(pieces, "PIECE_BYTES", 20_000)


@pytest.fixture
def small_samples(monkeypatch):
    """Tables of some ten thousand rows are fitted as large ones are, in two shards."""
    monkeypatch.setattr(pieces, "PIECE_BYTES", 200_000)
    monkeypatch.setattr(batches, "LARGE_BYTES", 0)
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 700)
    monkeypatch.setattr(shards, "ROWS_PER_SHARD", 15_000)
