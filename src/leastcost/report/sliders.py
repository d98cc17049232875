"""The sliders' labels, and the aggregates from which `static/sliders.js` decides again."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from leastcost.costs.words import cell_text, money, quoted, with_unit
from leastcost.engine.threads import parallel_map
from leastcost.evaluation.estimates import Difference
from leastcost.report.bins import Bins, bins_of
from leastcost.report.evidence import Evidence, Ledger
from leastcost.report.levers import NOTCHES, Lever, levers_of, safe_range
from leastcost.report.redeciding import ledgers_of

_MOST_SLIDERS = 12
_MOST_BINS = 3_000
# The ledgers at the notches, and the bins, may each put this many numbers in the page.
_MOST_NUMBERS = 45_000
# Past this many rows, pairs of sliders are left to the bins, and limits get fewer notches.
_LONG_TABLE = 100_000
_COARSE_NOTCHES = (0.25, 0.5, 1, 2, 4)

Mode = Literal["free", "limited", "fixed"]


@dataclass(frozen=True)
class Slider:
    """`safe` is where the verdict holds, as shares of the track, and `margin` says so in words."""

    name: str
    readings: list[str]
    safe: tuple[float, float]
    margin: str


@dataclass(frozen=True)
class Sliders:
    """`mode` is "free", "limited" (one slider at a time) or "fixed" (the decisions stay)."""

    mode: Mode
    notches: Sequence[float]
    each: list[Slider]
    left_out: int
    data: dict[str, Any]


def sliders_of(evidence: Evidence, as_stated: Difference) -> Sliders | None:
    """None if there is no choice to make, or a grid too large for even one slider."""
    formulas = [i for i, cell in enumerate(_cells(evidence)) if not isinstance(cell, float)]
    n_ledgers = _MOST_NUMBERS // (math.prod(evidence.shape) + len(formulas))
    ranked = levers_of(evidence)
    chosen = ranked[: min(_MOST_SLIDERS, n_ledgers // len(NOTCHES))]
    levers = sorted(chosen, key=lambda lever: (lever.action, lever.outcomes))
    if not levers or evidence.shape[1] == 1:
        return None
    mode: Mode = "free" if evidence.decisions.allocation is None else "limited"
    mode = "fixed" if evidence.foreseen is None else mode
    is_long = len(evidence.cases) > _LONG_TABLE
    notches = _COARSE_NOTCHES if mode == "limited" and is_long else NOTCHES
    data = _as_stated(evidence, levers, formulas) | {"notches": notches}
    moves = _exact_moves(len(levers), mode, 0 if is_long else n_ledgers)

    def exact(move: tuple[int, ...]) -> tuple[str, dict[str, Any]]:
        ledgers = ledgers_of(evidence, [levers[i] for i in move], notches)
        return ",".join(map(str, move)), _packed(ledgers, formulas, 4)

    data["exact"] = dict(parallel_map(exact, moves, evidence.n_jobs, "Preparing the sliders"))
    if mode == "free" and len(moves[-1]) < len(levers):
        most = min(_MOST_BINS, _MOST_NUMBERS // (sum(evidence.shape) + len(levers) + len(formulas)))
        data["bins"] = [_packed_bins(bins, formulas) for bins in bins_of(evidence, levers, most)]
    each = [_slider(evidence, lever, notches, as_stated) for lever in levers]
    return Sliders(mode, notches, each, len(ranked) - len(levers), data)


def _as_stated(evidence: Evidence, levers: list[Lever], formulas: list[int]) -> dict[str, Any]:
    return {
        "prices": [cell if isinstance(cell, float) else None for cell in _cells(evidence)],
        "levers": [{"action": lever.action, "outcomes": lever.outcomes} for lever in levers],
        "model": _packed(evidence.of_model, formulas, 12),
        "baseline": evidence.of_baseline.money.ravel().tolist(),
        "constants": evidence.of_constants.money.ravel().tolist(),
    }


def _exact_moves(n_levers: int, mode: Mode, n_ledgers: int) -> list[tuple[int, ...]]:
    """Each slider alone, and each pair if there is room for so many ledgers."""
    if mode == "fixed":
        return []
    alone, pairs = (list(combinations(range(n_levers), size)) for size in (1, 2))
    has_room = len(NOTCHES) * (len(alone) + len(NOTCHES) * len(pairs)) <= n_ledgers
    return [*alone, *pairs] if mode == "free" and has_room else [*alone]


def _cells(evidence: Evidence) -> list[Any]:
    return [cell for row in evidence.costs.cells for cell in row]


def _packed(ledger: Ledger, formulas: list[int], digits: int) -> dict[str, Any]:
    """With flat cells. Money is given only for the formulas: the rest follows from the counts."""
    counts, amounts = (sums.reshape(*sums.shape[:-2], -1) for sums in ledger)
    # Weighted counts keep about seven digits of their total, which also clears what sums left over.
    counts = counts.round(max(0, 6 - math.floor(math.log10(counts.max()))))
    amounts = np.where(counts, amounts, 0)[..., formulas]
    return {"counts": _rounded(counts, 12), "money": _rounded(amounts, digits)}


def _packed_bins(bins: Bins, formulas: list[int]) -> dict[str, Any]:
    return {
        "action": bins.action,
        "gaps": _rounded(bins.gaps, 3),
        "shares": _rounded(bins.shares, 3),
        "counts": _rounded(bins.counts, 6),
        "money": _rounded(bins.money.reshape(len(bins.money), -1)[:, formulas], 3),
    }


def _rounded(values: np.ndarray, digits: int) -> list[Any]:
    """As nested lists of short numbers. Few digits also blur what a single row added to a sum."""
    short = (float(f"{value:.{digits}g}") for value in values.ravel().tolist())
    plain = [int(value) if value.is_integer() and abs(value) < 1e15 else value for value in short]
    return np.array(plain, dtype=object).reshape(values.shape).tolist()


def _slider(
    evidence: Evidence, lever: Lever, notches: Sequence[float], as_stated: Difference
) -> Slider:
    costs, cell = evidence.costs, lever.cell
    name = f"Choosing {quoted(costs.actions[lever.action])}"
    if len(lever.outcomes) == 1:
        name += f" if {quoted(costs.outcomes[lever.outcomes[0]])}"

    def reading(multiple: float) -> str:
        if isinstance(cell, float):
            return with_unit(cell_text(cell * multiple), costs.unit)
        return cell.text if multiple == 1 else f"{multiple:g} \N{MULTIPLICATION SIGN} ({cell})"

    def bound(multiple: float) -> str:
        if isinstance(cell, float):
            return money(cell * multiple, costs.unit)
        return f"{multiple:.3g} times the formula"

    ends = safe_range(evidence, lever, as_stated)
    low, high = np.interp(ends, notches, np.linspace(0, 1, len(notches))).tolist()
    return Slider(name, list(map(reading, notches)), (low, high), _margin(ends, bound))


def _margin(ends: tuple[float, float], bound: Callable[[float], str]) -> str:
    flips = [bound(end) for end in ends if math.isfinite(end)]
    if not flips:
        return f"The verdict holds from zero to {NOTCHES[-1]:g} times this cost."
    return f"The verdict changes at {' and at '.join(flips)}."
