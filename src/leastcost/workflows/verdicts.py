"""A model's cost beside a baseline's, as the flat figures that every job reports."""

from dataclasses import dataclass
from typing import Literal

from leastcost.costs.words import counted, money, percent, quoted
from leastcost.evaluation.estimates import Difference, Interval, Verdict

BaselineKind = Literal["constant", "column", "model"]


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """Means per case, in `unit`, with intervals at confidence `level`.

    `baseline` is an action, a column or a model's file, as `baseline_kind` says. `verdict` is what
    the saving's interval shows of the model, and is None for rows that it was trained on. If it is
    "cannot tell", about `more_cases` would settle a gap of this size.
    """

    unit: str
    level: float
    cost: float
    cost_low: float
    cost_high: float
    baseline: str
    baseline_kind: BaselineKind
    baseline_cost: float
    saving: float
    saving_low: float
    saving_high: float
    verdict: Verdict | None
    more_cases: int | None

    @classmethod
    def of(
        cls, cost: Interval, gap: Difference, unit: str, baseline: str, kind: BaselineKind
    ) -> "Judgement":
        """From the model's cost, and that less the baseline's."""
        return cls(
            unit=unit,
            level=cost.level,
            cost=cost.estimate,
            cost_low=cost.low,
            cost_high=cost.high,
            baseline=baseline,
            baseline_kind=kind,
            baseline_cost=cost.estimate - gap.estimate,
            saving=gap.saving.estimate,
            saving_low=gap.saving.low,
            saving_high=gap.saving.high,
            verdict=gap.verdict,
            more_cases=gap.more_cases,
        )

    @property
    def baseline_name(self) -> str:
        """The baseline as a sentence names it."""
        kinds = {
            "constant": "always choosing",
            "column": "the rule in column",
            "model": "the model",
        }
        return f"{kinds[self.baseline_kind]} {quoted(self.baseline)}"

    @property
    def scale(self) -> float:
        """The figure whose decimals suit them all, for `money(..., like=)`."""
        return max(abs(self.cost), abs(self.baseline_cost))

    @property
    def sentence(self) -> str:
        """The verdict in words."""
        baseline = self.baseline_name
        if self.verdict is None:
            return "No verdict: the model has seen these rows."
        if self.verdict == "cheaper":
            return f"This model is cheaper than {baseline}: it saves {self._gap}."
        if self.verdict == "dearer":
            return f"No saving shown: this model is dearer than {baseline}, and loses {self._gap}."
        if self.saving_low == self.saving_high:
            return f"No saving shown: this model does no better and no worse than {baseline}."
        doubt = f"No saving shown: cannot tell this model from {baseline}."
        if not self.more_cases:
            return doubt
        return (
            f"{doubt} About {counted(self.more_cases, 'more case')} would settle a gap this size."
        )

    @property
    def _gap(self) -> str:
        size = abs(self.saving)
        amount = money(size, self.unit, like=self.scale if size > self.scale / 20 else size)
        if self.baseline_cost <= 0 or self.cost < 0:  # A share of a profit would mislead.
            return f"{amount} per case"
        return f"{amount} per case ({percent(size / self.baseline_cost)})"


def training_caveats(share: float) -> list[str]:
    if not share:
        return []
    which = (
        "These are the rows"
        if share == 1
        else f"About {percent(round(share, 2))} of these are rows"
    )
    return [
        f"{which} that the model was trained on, so the figures flatter it. "
        "Evaluate on rows that it has not seen."
    ]
