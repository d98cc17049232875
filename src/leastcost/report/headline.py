"""What the first screen of a page says."""

from dataclasses import dataclass
from typing import Any

from leastcost.costs import Costs
from leastcost.costs.sentences import cost_sentences
from leastcost.costs.words import cell_text, with_unit
from leastcost.evaluation.estimates import Interval, Verdict

_MOST_CELLS_SPELT = 24
_MOST_CELLS = 1_000


@dataclass(frozen=True)
class Option:
    """A way to decide, and its mean cost per case."""

    role: str
    detail: str
    cost: float


@dataclass(frozen=True)
class Headline:
    """The `verdict` on `subject`, with the `sentences` that give its grounds.

    `saving` is per case, and `cases` turns it into a total. The `options` stand side by side.
    """

    subject: str
    verdict: Verdict | None
    sentences: list[str]
    saving: Interval | None
    cases: float
    options: list[Option]
    costs: Costs | None

    @property
    def unit(self) -> str:
        return self.costs.unit if self.costs else ""

    @property
    def scale(self) -> float:
        """The amount that sets the decimals of every mean."""
        return max((abs(option.cost) for option in self.options), default=0.0)

    @property
    def grid(self) -> dict[Any, list[str]]:
        """Each action's costs by outcome, if there are too many to read out but not to list."""
        costs = self.costs
        if (
            not costs
            or not _MOST_CELLS_SPELT < len(costs.cells) * len(costs.actions) <= _MOST_CELLS
        ):
            return {}
        return {
            name: [cell_text(row[a]) for row in costs.cells] for a, name in enumerate(costs.actions)
        }

    @property
    def costs_in_words(self) -> list[str]:
        """Each action's costs, or the gist of a grid that is too large to read out."""
        costs = self.costs
        if costs is None:
            return []
        cells = [cell for row in costs.cells for cell in row]
        if len(cells) <= _MOST_CELLS_SPELT:
            return cost_sentences(costs)
        size = f"There are {len(costs.actions)} actions and {len(costs.outcomes)} outcomes."
        if costs.columns:
            return [f"{size} The costs differ from case to case."]
        if costs.cells == Costs.unit_errors(costs.outcomes).cells:
            return [f"{size} The right action costs nothing, and every error costs 1."]
        values = costs.array()
        span = with_unit(f"{cell_text(values.min())} to {cell_text(values.max())}", costs.unit)
        return [f"{size} A decision costs from {span}."]
