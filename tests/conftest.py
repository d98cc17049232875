import os
from pathlib import Path

import pytest
from hypothesis import settings

import leastcost as lc

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The public tables, which the project does not ship."""
    if "LEASTCOST_DATA" not in os.environ:
        pytest.skip("LEASTCOST_DATA is not set")
    return Path(os.environ["LEASTCOST_DATA"])


@pytest.fixture(scope="session")
def payment_costs():
    return lc.Costs(
        do={
            "approve": {"legit": 0, "fraud": "amount + 15"},
            "review": 4,
            "block": {"legit": "0.2 * amount + 10", "fraud": 0},
        }
    )
