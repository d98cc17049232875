"""Ways of splitting a table, so that a method is judged on rows that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leastcost.errors import InputError, require_choice, require_number
from leastcost.evaluation.folds import Folds, Split, two_sided

PROTOCOLS = ("k-fold", "holdout", "leave-one-out", "bootstrap")
MOST_SPLITS = 5_000

# The chance that a row is in a bootstrap sample, as the table grows.
_IN_BAG = 0.632


@dataclass(frozen=True)
class Protocol:
    """One of `PROTOCOLS`, with its settings.

    k-fold: `folds` folds, `repeats` times over (once by default).
    holdout: `test_share` of the rows are tested, `repeats` times (10 by default).
    leave-one-out: each row in turn.
    bootstrap: Efron's 0.632 estimate, from `repeats` samples (25 by default).

    With groups, whole groups take the place of rows. With time, k-fold and holdout go forward,
    once. The first two are `stratified` unless that is turned off.
    """

    name: str = "k-fold"
    folds: int | None = None
    repeats: int | None = None
    test_share: float | None = None
    stratified: bool = True

    def __post_init__(self) -> None:
        require_choice("The protocol", self.name, PROTOCOLS)
        for setting, low, high, users in [
            ("folds", 2, MOST_SPLITS, ["k-fold"]),
            ("repeats", 1, MOST_SPLITS, ["k-fold", "holdout", "bootstrap"]),
            ("test_share", 0.001, 0.999, ["holdout"]),
        ]:
            if (value := getattr(self, setting)) is None:
                continue
            require_number(setting, value, low, high, whole=isinstance(low, int))
            if self.name not in users:
                raise InputError(f"The protocol {self.name!r} takes no {setting}. Leave it out.")

    @property
    def n_folds(self) -> int:
        return self.folds or 10

    @property
    def training_share(self) -> float:
        """The weight in the estimate of the loss on the training rows."""
        return 1 - _IN_BAG if self.name == "bootstrap" else 0.0

    def splits(
        self,
        strata: np.ndarray,
        groups: np.ndarray | None = None,
        time: np.ndarray | None = None,
        random_state: int | None = 0,
    ) -> list[Split]:
        """Pairs of training and test rows, given codes. A bootstrap's training rows repeat."""
        rng = np.random.default_rng(random_state)
        strata = strata if self.stratified else np.zeros_like(strata)
        units = np.arange(len(strata)) if groups is None else groups
        if time is not None:
            splits = self._forward(strata, groups, time, rng)
        elif self.name == "k-fold":
            _require_few(self.n_folds * (self.repeats or 1))
            rounds = range(self.repeats or 1)
            folds = [Folds.make(strata, rng, self.n_folds, groups) for _ in rounds]
            splits = [split for made in folds for split in made.splits]
        elif self.name == "holdout":
            splits = _holdouts(strata, groups, self.test_share or 1 / 3, self.repeats or 10, rng)
        elif self.name == "bootstrap":
            splits = [_bootstrap(units, rng) for _ in range(self.repeats or 25)]
        else:
            splits = _leave_one_out(units)
        return usable(splits)

    def _forward(
        self,
        strata: np.ndarray,
        groups: np.ndarray | None,
        time: np.ndarray,
        rng: np.random.Generator,
    ) -> list[Split]:
        if self.name not in ("k-fold", "holdout") or (self.repeats or 1) > 1:
            raise InputError(
                "Rows that are ordered in time are tested going forward, and only once. "
                "Use k-fold or holdout without repeats, or leave the time out."
            )
        if self.name == "k-fold":
            return Folds.make(strata, rng, self.n_folds, groups, time).splits
        return Folds.forward(strata, rng, time, [1 - (self.test_share or 1 / 3)], groups).splits


def usable(splits: Sequence[Split]) -> list[Split]:
    """The splits that have rows on both sides, of which there must be one."""
    kept = two_sided(splits)
    if not kept:
        raise InputError(
            "The rows cannot be split into some to train on and some to test. Give more rows, "
            "and at least two groups or two times if the rows have them."
        )
    return kept


def _require_few(n_splits: int) -> None:
    if n_splits > MOST_SPLITS:
        raise InputError(
            f"This protocol would fit each method {n_splits:,} times, and the limit is "
            f"{MOST_SPLITS:,}. Use k-fold, with fewer folds or repeats."
        )


def _holdouts(
    strata: np.ndarray,
    groups: np.ndarray | None,
    share: float,
    repeats: int,
    rng: np.random.Generator,
) -> list[Split]:
    from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

    splitter = StratifiedShuffleSplit if groups is None else GroupShuffleSplit
    # A class with a single row cannot be split, so it is dealt along with the commonest.
    counts = np.bincount(strata)
    strata = np.where(counts[strata] > 1, strata, counts.argmax())
    splits = splitter(repeats, test_size=share, random_state=rng.integers(2**32))
    try:
        return [(np.sort(a), np.sort(b)) for a, b in splits.split(strata, strata, groups)]
    except ValueError as error:
        raise InputError(f"There are too few rows or groups for a holdout. {error}") from None


def _leave_one_out(units: np.ndarray) -> list[Split]:
    from sklearn.model_selection import LeaveOneGroupOut

    _require_few(units.max() + 1)
    return list(LeaveOneGroupOut().split(units, groups=units)) if units.any() else []


def _bootstrap(units: np.ndarray, rng: np.random.Generator) -> Split:
    n_units = units.max() + 1
    copies = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)[units]
    return np.repeat(np.arange(len(units)), copies), np.flatnonzero(copies == 0)
