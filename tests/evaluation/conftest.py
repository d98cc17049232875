import numpy as np
import pytest

from leastcost import Costs


@pytest.fixture
def appendicitis():
    """Outcomes, actions and costs whose confusion table is [[36, 16], [8, 40]]."""
    counts = [36, 16, 8, 40]
    y = np.repeat(["healthy", "healthy", "ill", "ill"], counts)
    actions = np.repeat(["healthy", "ill", "healthy", "ill"], counts)
    return y, actions, Costs.matrix([[0, 1], [100, 1]], labels=["healthy", "ill"], rows="outcome")


@pytest.fixture
def nine_scores():
    return [1, 1, 1, 1, 0, 0, 0, 0, 0], [0.9, 0.8, 0.6, 0.4, 0.7, 0.4, 0.3, 0.2, 0.1]


@pytest.fixture
def rng():
    return np.random.default_rng(0)
