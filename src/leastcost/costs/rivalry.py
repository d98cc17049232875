"""When each action is the cheapest, worked out from the costs alone.

Matrices are `[outcome, action]`. Ties go to the earlier action, as they do when deciding.
"""

from dataclasses import dataclass

import numpy as np

from leastcost.costs.costs import normal_form

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Standing:
    """How an action fares against the others.

    One that can be the cheapest has `chances`, the outcomes' probabilities that suit it best. One
    that cannot has `rivals`: the shares of a mix of other actions that never costs more.
    """

    chances: np.ndarray | None = None
    rivals: np.ndarray | None = None


def standing(matrix: np.ndarray, action: int) -> Standing:
    n_outcomes, n_actions = matrix.shape
    others = np.delete(np.arange(n_actions), action)
    leads = matrix[:, others] - matrix[:, [action]]
    if (outright := (leads > 0).all(axis=1)).any():
        return Standing(chances=np.eye(n_outcomes)[outright.argmax()])
    is_twin = (leads == 0).all(axis=0)
    beats = (leads <= 0).all(axis=0) & ~(is_twin & (others > action))
    if beats.any():
        return Standing(rivals=np.eye(n_actions)[others[beats.argmax()]])
    others, leads = others[~is_twin], leads[:, ~is_twin]
    if not others.size:
        return Standing(chances=np.full(n_outcomes, 1 / n_outcomes))
    # Scaling an outcome's row does not change whether the action can win, and keeps a small cost
    # from vanishing within the solver's tolerance beside a huge one.
    scales = np.abs(leads).max(axis=1)
    scales[scales == 0] = scales.max()
    lead, chances, shares = _best_lead(leads / scales[:, None])
    if lead > _TOLERANCE:
        return Standing(chances=chances / scales / (chances / scales).sum())
    return Standing(rivals=np.bincount(others, shares, n_actions))


def cheapest_ranges(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The second outcome's probabilities between which each action is the cheapest.

    `values` is (rows, 2, actions), and both ends are (rows, actions). An action that never wins
    has a low end at or above its high end.
    """
    n_rows, _, n_actions = values.shape
    low, high = np.zeros((n_rows, n_actions)), np.ones((n_rows, n_actions))
    for rival in range(n_actions):
        at_zero, at_one = np.moveaxis(values - values[:, :, [rival]], 1, 0)
        slope = at_one - at_zero
        crossing = np.divide(-at_zero, slope, out=np.zeros_like(slope), where=slope != 0)
        low = np.where(slope < 0, np.maximum(low, crossing), low)
        high = np.where(slope > 0, np.minimum(high, crossing), high)
        loses_ties = np.arange(n_actions) > rival
        high[(slope == 0) & ((at_zero > 0) | ((at_zero == 0) & loses_ties))] = 0
    return low, np.where(high - low <= _TOLERANCE * np.minimum(high, 1 - low), low, high)


def sure_from(matrix: np.ndarray, outcome: int) -> float:
    """The outcome's probability above which its best action wins, however the rest is spread."""
    regrets = normal_form(matrix)
    gains = regrets[outcome]
    losses = np.maximum(regrets[:, [gains.argmin()]] - regrets, 0).max(axis=0)
    return float(np.divide(losses, gains + losses, out=0 * losses, where=losses > 0).max())


def _best_lead(leads: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The largest lead over every rival at once, the chances that give it, and the dual mix."""
    from scipy.optimize import linprog

    n_outcomes, n_rivals = leads.shape
    solved = linprog(
        c=np.append(np.zeros(n_outcomes), -1),
        A_ub=np.column_stack([-leads.T, np.ones(n_rivals)]),
        b_ub=np.zeros(n_rivals),
        A_eq=[np.append(np.ones(n_outcomes), 0)],
        b_eq=[1],
        bounds=[(0, 1)] * n_outcomes + [(None, None)],
    )
    return -solved.fun, solved.x[:-1], -solved.ineqlin.marginals
