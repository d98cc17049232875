import numpy as np
import pytest

from leastcost.engine.bins import Binned


@pytest.fixture(scope="session")
def random_binned():
    """Columns with few and many bins, with and without gaps, and two categories."""

    def make(rng, n_rows):
        n_bins, lowest = np.array([4, 256, 70, 9, 6, 3, 200]), [1, 1, 0, 0, 0, 1, 1]
        cells = rng.integers(lowest, n_bins, size=(n_rows, 7)).T
        is_category = np.array([False, False, False, False, True, True, False])
        return Binned(np.ascontiguousarray(cells, np.uint8), n_bins, is_category)

    return make


@pytest.fixture(scope="session")
def every_question():
    """For each question that a tree may ask, which rows go left."""

    def ask(binned):
        for cells, is_category in zip(binned.cells, binned.is_category, strict=True):
            for high in np.unique(cells):
                for low in [high] if is_category else [0, 1]:
                    yield (cells >= low) & (cells <= high)

    return ask
