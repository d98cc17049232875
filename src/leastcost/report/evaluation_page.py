"""The page for one model on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from leastcost.costs.words import in_unit, money, quoted
from leastcost.evaluation.estimates import Difference
from leastcost.report import charts
from leastcost.report.curves import curves_of
from leastcost.report.evidence import FEWEST_ROWS, Evidence
from leastcost.report.headline import Headline
from leastcost.report.page import Chart, Report
from leastcost.report.redeciding import capacity_curve
from leastcost.report.sliders import sliders_of
from leastcost.tables.labels import label_text

_WIDEST_GRID = 12
_MOST_LISTED = 10
_MOST_COLUMNS = 10
_LARGEST = 10


class Part(Protocol):
    """Means per case in a period or a segment."""

    @property
    def name(self) -> str: ...
    @property
    def rows(self) -> int: ...
    @property
    def cost(self) -> float: ...
    @property
    def baseline_cost(self) -> float: ...
    @property
    def saving(self) -> float: ...


@dataclass(frozen=True)
class Findings:
    """What an evaluation has already worked out.

    `difference` is the model's cost less the baseline's. Where the baseline is the best constant
    action, `constants` lists the actions that may take its place under other costs. `limits` has
    a sentence for each limited action's position, counted in each group of the columns `per`.
    `breakdowns` maps "periods" and "segments" to
    a column's name and its parts. `facts` and `caveats` say how all this was measured.
    """

    headline: Headline
    difference: Difference
    baseline_name: str
    constants: list[int]
    limits: dict[int, str]
    per: Sequence[str]
    breakdowns: dict[str, tuple[str, Sequence[Part]]]
    importance: dict[str, float]
    facts: dict[str, str]
    caveats: list[str]


def evaluation_report(findings: Findings, evidence: Evidence) -> Report:
    """The whole page. Without a verdict the rows were not held out, and it shows no figure."""
    headline = findings.headline
    summary: dict[str, Any] = {
        "headline": headline,
        "facts": findings.facts,
        "caveats": findings.caveats,
    }
    if headline.verdict is None:
        return Report("withheld.html", summary, {})
    breakdowns = {
        key: (column, shown, len(parts) - len(shown))
        for key, (column, parts) in findings.breakdowns.items()
        if (shown := [part for part in parts if part.rows >= FEWEST_ROWS])
    }
    summary |= {
        "baseline_name": findings.baseline_name,
        "ledger": _ledger(evidence),
        "sliders": (sliders := sliders_of(evidence, findings.difference)),
        "slider_data": sliders and sliders.data | _slider_context(findings, evidence),
        "limits": {f"capacity_{_action(evidence, a)}": s for a, s in findings.limits.items()},
        "breakdowns": breakdowns,
        "largest": _largest(evidence),
    }
    drawn = {"saving": charts.saving(findings.difference.saving, headline.unit, headline.scale)}
    for name, action in zip(summary["limits"], findings.limits, strict=True):
        curve = capacity_curve(evidence, action)
        drawn[name] = charts.capacity(_action(evidence, action), curve, headline.unit, findings.per)
    drawn |= {
        key: _breakdown(*breakdown[:2], headline.unit) for key, breakdown in breakdowns.items()
    }
    drawn |= _importance(findings.importance, headline.unit)
    return Report("evaluation.html", summary, drawn | charts.of_curves(curves_of(evidence)))


def _action(evidence: Evidence, position: int) -> str:
    return label_text(evidence.costs.actions[position])


def _ledger(evidence: Evidence) -> dict[str, Any]:
    """The cells by outcome and action. Of a large grid, only the `listed` ones are shown."""
    costs, ledger = evidence.costs, evidence.of_model
    dearest = np.argsort(-np.abs(ledger.money), axis=None, kind="stable")[:_MOST_LISTED]
    listed = [divmod(cell, evidence.shape[1]) for cell in dearest.tolist()]
    return {
        "outcomes": list(map(label_text, costs.outcomes)),
        "actions": list(map(label_text, costs.actions)),
        "counts": ledger.counts,
        "money": ledger.money,
        "scale": float(np.abs(ledger.money).sum()),
        "listed": listed if max(evidence.shape) > _WIDEST_GRID else None,
    }


def _slider_context(findings: Findings, evidence: Evidence) -> dict[str, Any]:
    """What the script needs beside the sliders' own aggregates."""
    headline, total = findings.headline, float(np.abs(evidence.of_model.money).sum())
    return {
        "actions": [quoted(action) for action in evidence.costs.actions],
        "allowed": findings.constants,
        "cases": headline.cases,
        "fees": dict(zip(("model", "baseline"), map(np.sum, evidence.fees), strict=True)),
        "unit": headline.unit,
        "decimals": {
            name: len(money(0, like=like).partition(".")[2])
            for name, like in {"mean": headline.scale, "total": total}.items()
        },
    }


def _largest(evidence: Evidence) -> dict[str, float] | None:
    """The share of the saving that its largest cases bring, and the mean saving of the others."""
    savings, weights = evidence.savings, evidence.weights
    if savings.sum() <= 0 or np.count_nonzero(weights) < 2 * _LARGEST:
        return None
    rows = np.argpartition(savings, -_LARGEST)[-_LARGEST:]
    total, theirs = savings.sum(), savings[rows].sum()
    without = (total - theirs) / (weights.sum() - weights[rows].sum())
    return {"share": float(theirs / total), "without": float(without)}


def _breakdown(column: str, parts: Sequence[Part], unit: str) -> Chart:
    return charts.amounts(
        f"The saving by {quoted(column)}",
        "Each part has fewer cases than the whole, so expect some scatter.",
        in_unit("Saving per case", unit),
        [(part.name, part.saving) for part in parts],
    )


def _importance(importance: dict[str, float], unit: str) -> dict[str, Chart]:
    worth = [(name, value) for name, value in importance.items() if value > 0][:_MOST_COLUMNS]
    if not worth:
        return {}
    caption = (
        "How much more a case would be expected to cost if the column held other cases' values. "
        "This was measured when the model was fitted."
    )
    axis = in_unit("Worth per case", unit)
    return {"columns": charts.amounts("The columns that matter most", caption, axis, worth)}
