"""The exact result of deciding again, with other costs or another limit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leastcost.decisions.assignment import cheapest_assignment
from leastcost.decisions.rule import TIE_SHARE
from leastcost.engine.threads import parallel_map
from leastcost.report.evidence import Evidence, Ledger
from leastcost.report.levers import Lever

_CAPACITIES = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4)


class CapacityPoint(NamedTuple):
    """The mean cost per case with this many slots in a group. `is_stated` marks the real limit."""

    slots: float
    cost: float
    is_stated: bool


def ledgers_of(evidence: Evidence, levers: Sequence[Lever], notches: Sequence[float]) -> Ledger:
    """The ledger at the stated prices for every setting of these levers, with an axis for each."""
    plan = evidence.decisions.allocation

    def under(expected: np.ndarray, moving: Sequence[Lever]) -> Ledger:
        if plan is None and len(moving) == 1:
            return _along(evidence, expected, moving[0], notches)
        if plan is not None and not moving:
            return evidence.amended(_within(evidence, expected, expected.argmin(1), plan.capacity))
        lever, varied, found = moving[0], expected.copy(), []
        share = lever.share_of(evidence)
        for multiple in notches:
            varied[:, lever.action] = expected[:, lever.action] + (multiple - 1) * share
            found.append(under(varied, moving[1:]))
        return Ledger(*map(np.array, zip(*found, strict=True)))

    assert evidence.decisions.expected is not None
    return under(evidence.decisions.expected, levers)


def _along(
    evidence: Evidence, expected: np.ndarray, lever: Lever, notches: Sequence[float]
) -> Ledger:
    """Every notch in one pass. One action's cost moves, so a row changes its mind at most once."""
    action, size = lever.action, len(notches)
    other, least = _best_other(expected, action)
    share, own = lever.share_of(evidence), expected[:, action]
    tie = TIE_SHARE * (np.abs(share) + np.abs(own) + np.abs(least)) + np.finfo(float).tiny
    room = least - own + share + np.where(action < other, tie, -tie)
    first, last = (multiple * share <= room for multiple in (notches[0], notches[-1]))

    start = evidence.amended(np.where(first, action, other))
    rows = np.flatnonzero(first != last)
    notch = np.searchsorted(notches, room[rows] / share[rows]).clip(1, size - 1)
    before, after = (
        evidence.ledgers(np.where(takes[rows], action, other[rows]), rows, notch, size)
        for takes in (first, last)
    )
    return Ledger(*(np.array(start)[:, None] + np.subtract(after, before).cumsum(axis=1)))


def capacity_curve(evidence: Evidence, action: int) -> list[CapacityPoint]:
    """The cost with a limited action's slots cut or multiplied, where the limits can be met."""
    losses, plan = evidence.decisions.losses, evidence.decisions.allocation
    assert losses is not None
    assert plan is not None
    wishes, sizes, stated = losses.argmin(axis=1), plan.used.sum(axis=1), plan.capacity[:, action]
    # A limit of nothing has no multiples, so its curve runs up to what the model would use.
    wanted = np.bincount(plan.row_groups[wishes == action], minlength=len(sizes))
    basis = stated if stated.any() else wanted / _CAPACITIES[-1]
    choices = np.ceil(np.outer(_CAPACITIES, basis)).astype(np.int64)

    def point(slots: np.ndarray) -> CapacityPoint | None:
        capacity = plan.capacity.copy()
        capacity[:, action] = slots
        if (np.minimum(capacity, sizes[:, None]).sum(axis=1) < sizes).any():
            return None
        total = evidence.amended(_within(evidence, losses, wishes, capacity)).money.sum()
        cost = float(total / evidence.weights.sum())
        return CapacityPoint(float(slots.mean()), cost, np.array_equal(slots, stated))

    distinct = list(choices[np.unique(choices.sum(axis=1), return_index=True)[1]])
    return list(filter(None, parallel_map(point, distinct, evidence.n_jobs, "Varying the limits")))


def _within(
    evidence: Evidence, losses: np.ndarray, wishes: np.ndarray, capacity: np.ndarray
) -> np.ndarray:
    """The best actions within `capacity`. A row that wishes for an unlimited action gets it."""
    plan = evidence.decisions.allocation
    assert plan is not None
    rows = np.flatnonzero(np.isin(np.arange(losses.shape[1]), plan.limited)[wishes])
    actions = wishes.copy()
    if len(rows):
        groups = plan.row_groups[rows] if plan.groups else None
        room = np.minimum(capacity, len(rows))
        actions[rows] = cheapest_assignment(losses[rows], room, groups)[0]
    return actions


def _best_other(expected: np.ndarray, action: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cheapest action but for one, and its expected cost."""
    others = np.delete(np.arange(expected.shape[1]), action)
    costs = expected.take(others, axis=1)
    best = costs.argmin(axis=1)
    return others[best], costs[np.arange(len(best)), best]
