"""Tests between methods that were run on the same splits, or on the same tables."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.errors import InputError, require_number
from leastcost.evaluation.estimates import Verdict
from leastcost.tables.targets import numbers_of


@dataclass(frozen=True)
class TTest:
    """The mean difference, its t statistic, and the two-sided p-value of its being zero."""

    mean: float
    t: float
    p_value: float


@dataclass(frozen=True)
class WinTieLoss:
    """How often a method was shown to be cheaper than another, neither, or dearer."""

    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "WinTieLoss":
        counts = Counter(verdicts)
        return cls(counts["cheaper"], counts["cannot tell"], counts["dearer"])

    @property
    def mirrored(self) -> "WinTieLoss":
        """The other method's record."""
        return WinTieLoss(self.losses, self.ties, self.wins)

    def __add__(self, other: "WinTieLoss") -> "WinTieLoss":
        return WinTieLoss(
            self.wins + other.wins, self.ties + other.ties, self.losses + other.losses
        )

    def __str__(self) -> str:
        return f"{self.wins}-{self.ties}-{self.losses}"


@dataclass(frozen=True)
class Record:
    """The first method's record against the second: in every trial, and table by table.

    A table goes to the method with more wins on it. Trials on one table share their rows, so
    `p_value` is the sign test on the tables alone.
    """

    first: str
    second: str
    trials: WinTieLoss
    tables: WinTieLoss
    p_value: float


def corrected_t_test(differences: Any, test_to_train: float) -> TTest:
    """Nadeau and Bengio's (2003) test on paired differences, one for each split.

    It allows for the overlap of training sets through `test_to_train`, the ratio of test rows to
    training rows: 1/9 for ten folds.
    """
    from scipy.special import stdtr

    require_number("test_to_train", test_to_train, 0)
    values = numbers_of(differences, "differences")
    if len(values) < 2:
        raise InputError(f"A t-test needs at least 2 differences, and there are {len(values)}.")
    mean = float(values.mean())
    if values.min() == values.max():
        return TTest(mean, math.copysign(math.inf, mean) if mean else 0.0, float(mean == 0))
    t = mean / math.sqrt(values.var(ddof=1) * (1 / len(values) + test_to_train))
    return TTest(mean, t, float(2 * stdtr(len(values) - 1, -abs(t))))


def plain_t_test(differences: Any) -> TTest:
    """The textbook paired test, which is too sure of itself when training sets overlap."""
    return corrected_t_test(differences, 0.0)


def holm(p_values: Any) -> np.ndarray:
    """P-values raised by Holm's (1979) rule, so that the level holds for all of them at once."""
    values = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(values)
    raised = np.empty(len(values))
    raised[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(raised, 1)


def sign_test(wins: int, losses: int) -> float:
    """The two-sided p-value of so uneven a score, over independent tables and without ties."""
    from scipy.special import bdtr

    require_number("wins", wins, 0, whole=True)
    require_number("losses", losses, 0, whole=True)
    return min(1.0, float(2 * bdtr(min(wins, losses), wins + losses, 0.5)))
