import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The public tables, which the project does not ship."""
    if "LEASTCOST_DATA" not in os.environ:
        pytest.skip("LEASTCOST_DATA is not set")
    return Path(os.environ["LEASTCOST_DATA"])
