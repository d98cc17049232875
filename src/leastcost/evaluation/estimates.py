"""A figure with its interval, and a difference with its verdict."""

import math
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist
from typing import Literal

from leastcost.costs.words import capitalised, confidence, counted
from leastcost.errors import InputError

Verdict = Literal["cheaper", "dearer", "cannot tell"]


@dataclass(frozen=True)
class Interval:
    """An estimate from `rows` cases, and the range that holds the truth at confidence `level`."""

    estimate: float
    low: float
    high: float
    level: float
    rows: int

    def __str__(self) -> str:
        return (
            f"{self.estimate:,.5g} "
            f"({confidence(self.level)} interval {self.low:,.5g} to {self.high:,.5g})"
        )


@dataclass(frozen=True)
class Difference(Interval):
    """The first rule's mean cost less the second's, on the same cases."""

    @property
    def verdict(self) -> Verdict:
        """What the interval shows of the first rule."""
        return "cheaper" if self.high < 0 else "dearer" if self.low > 0 else "cannot tell"

    @property
    def saving(self) -> Interval:
        """What the first rule saves on the second: the same figures with the other sign."""
        return Interval(0 - self.estimate, 0 - self.high, 0 - self.low, self.level, self.rows)

    @property
    def more_cases(self) -> int | None:
        """About how many more cases would give a verdict, were the estimate to stay as it is.

        It is 0 once there is a verdict, and None if the estimate is zero.
        """
        if self.verdict != "cannot tell":
            return 0
        if abs(self.estimate) <= 1e-9 * (self.high - self.low):
            return None
        gap, margins = abs(self.estimate), (self.estimate - self.low, self.high - self.estimate)
        # What the margin facing zero has over the other is for errors not yet seen. That shrinks
        # with the number of rows, and the rest only with its root.
        spread, skew = min(margins), margins[self.estimate < 0] - min(margins)
        root = (spread + math.sqrt(spread**2 + 4 * gap * skew)) / (2 * gap)
        more = max(1, math.ceil(self.rows * (root**2 - 1)))
        step = 10 ** max(0, len(str(more)) - 2)
        return -(-more // step) * step

    def sentence(self, first: str = "the first", second: str = "the second") -> str:
        """The verdict in words, about rules with these names."""
        if self.verdict != "cannot tell":
            return f"{capitalised(first)} is {self.verdict} than {second}."
        if self.low == self.high:
            return f"There is no difference between {first} and {second} on these cases."
        doubt = f"Cannot tell whether {first} is cheaper or dearer than {second}."
        if self.more_cases is None:
            return doubt
        more = counted(self.more_cases, "more case")
        return f"{doubt} About {more} would settle a gap of this size."

    def __str__(self) -> str:
        return f"{super().__str__()}. {self.sentence()}"


def normal_score(level: float) -> float:
    """How many standard errors a two-sided interval reaches to each side."""
    if not (isinstance(level, Real) and 0.5 <= level <= 0.999999):
        raise InputError(f"level is {level!r}. Give a share from 0.5 to 0.999999, such as 0.95.")
    return NormalDist().inv_cdf((1 + level) / 2)
