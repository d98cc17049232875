"""How well the probabilities rank each outcome, and whether they are right, as a few points."""

from dataclasses import dataclass

import numpy as np

from leastcost.costs.words import joined
from leastcost.engine.threads import parallel_map
from leastcost.evaluation.losses import Reliability, reliability_table
from leastcost.evaluation.roc import Roc, roc_curve
from leastcost.report.evidence import FEWEST_ROWS, Evidence
from leastcost.tables.column import Column
from leastcost.tables.labels import label_text

MOST_OUTCOMES = 12
_MOST_POINTS = 200
_MOST_BANDS = 15
_ROWS_PER_BAND = 30


@dataclass(frozen=True)
class Curves:
    """One outcome against the others.

    `points` maps a set of actions, in words, to the shares of the others and of the outcome's
    own cases that got one of them. `stated_x` is where the stated costs lie on the cost curve.
    """

    outcome: str
    roc: Roc
    area: float
    points: dict[str, tuple[float, float]]
    stated_x: float | None
    reliability: Reliability


def curves_of(evidence: Evidence) -> list[Curves]:
    """Those of the commonest outcomes, or of the rarer if there are two. Each needs a few rows."""
    outcomes, probabilities = evidence.cases.outcomes, evidence.decisions.probabilities
    rows = np.bincount(outcomes[evidence.weights > 0], minlength=evidence.shape[0])
    usable = np.flatnonzero(np.minimum(rows, rows.sum() - rows) >= FEWEST_ROWS)
    if probabilities is None or not len(usable):
        return []
    commonest = usable[np.argsort(-evidence.of_constants.counts[usable, 0], kind="stable")]
    shown = commonest[-1:] if len(rows) == 2 else np.sort(commonest[:MOST_OUTCOMES])

    def of_outcome(outcome: int) -> Curves:
        return _curves(evidence, outcome, probabilities[:, outcome].clip(0, 1))

    return parallel_map(of_outcome, shown.tolist(), evidence.n_jobs, "Tracing the curves")


def _curves(evidence: Evidence, outcome: int, chances: np.ndarray) -> Curves:
    cases = evidence.cases
    y = Column("y", "text", (cases.outcomes == outcome).astype(np.int32), ("no", "yes"))
    roc = roc_curve(y, chances, positive="yes", sample_weight=cases.weights)
    bands = reliability_table(
        y,
        chances,
        positive="yes",
        bins=min(max(len(cases) // _ROWS_PER_BAND, 1), _MOST_BANDS),
        sample_weight=cases.weights,
        level=evidence.level,
    )
    return Curves(
        outcome=label_text(evidence.costs.outcomes[outcome]),
        roc=_thinned(roc),
        area=roc.area,
        points=_operating_points(evidence, outcome),
        stated_x=_stated_x(evidence.of_constants.money, outcome),
        reliability=Reliability(*(v[bands.rows >= FEWEST_ROWS] for v in vars(bands).values())),
    )


def _thinned(roc: Roc) -> Roc:
    """Points at even steps along the curve, with both ends of every longer step."""
    reached = np.searchsorted(roc.fpr + roc.tpr, np.linspace(0, 2, _MOST_POINTS + 1))
    kept = np.unique(np.r_[reached - 1, reached].clip(0, len(roc.fpr) - 1))
    return Roc(roc.fpr[kept], roc.tpr[kept], roc.thresholds[kept])


def _operating_points(evidence: Evidence, outcome: int) -> dict[str, tuple[float, float]]:
    """Where the model stands. Two outcomes put the actions in order, with a point for each cut."""
    counts, totals = evidence.of_model.counts, evidence.of_constants
    own, others = counts[outcome], counts.sum(axis=0) - counts[outcome]
    means = totals.money / totals.counts.clip(np.finfo(float).tiny)
    if len(counts) > 2:
        cuts = [[means[outcome].argmin()]]
    else:
        order = [a for a in np.argsort(means[outcome] - means[1 - outcome]) if counts[:, a].any()]
        cuts = [order[:end] for end in range(1, len(order))]
    return {
        joined([label_text(evidence.costs.actions[a]) for a in cut], "or"): (
            float(others[cut].sum() / others.sum()),
            float(own[cut].sum() / own.sum()),
        )
        for cut in cuts
    }


def _stated_x(totals: np.ndarray, outcome: int) -> float | None:
    """The misses' share of all that misses and false alarms could lose.

    With an action between a miss and a false alarm, such as a review, there is no one such share.
    """
    if totals.shape[1] > totals.shape[0]:
        return None
    best, others = totals.argmin(axis=1), np.arange(len(totals)) != outcome
    regrets = totals - totals.min(axis=1, keepdims=True)
    misses = regrets[outcome, best[others]].mean()
    false_alarms = regrets[others, best[outcome]].sum()
    return float(misses / (misses + false_alarms)) if misses + false_alarms else None
