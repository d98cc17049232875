"""Arrays of costs, of shape (rows, outcomes, actions). A single row stands for all the rows."""

from typing import Any

import numpy as np


def of_rows(costs: np.ndarray, rows: Any) -> np.ndarray:
    """The costs of some of the rows."""
    return costs[rows] if len(costs) > 1 else costs


def under_outcomes(costs: np.ndarray, outcomes: np.ndarray, actions: Any = slice(None)) -> Any:
    """What each row pays under its own outcome: for every action, or for its own of `actions`."""
    return costs[np.arange(len(outcomes)) if len(costs) > 1 else 0, outcomes, actions]
