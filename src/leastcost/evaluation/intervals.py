"""Intervals on the mean cost of a rule, and on the difference between two rules."""

from typing import Any, Literal

import numpy as np

from leastcost.costs import Costs
from leastcost.costs.words import quoted
from leastcost.errors import InputError, notify, require_choice
from leastcost.evaluation.charges import Actions, Charges
from leastcost.evaluation.estimates import Difference, Interval, normal_score
from leastcost.evaluation.inputs import Cases, action_codes, require_rows, require_same_order
from leastcost.evaluation.percentile import percentile_interval
from leastcost.evaluation.phantom import phantom_interval

Method = Literal["bayesian", "percentile"]


def cost_interval(
    y: Any,
    actions: Any,
    costs: Costs,
    *,
    data: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    level: float = 0.95,
    **options: Any,
) -> Interval:
    """The mean cost per case of taking `actions` when the outcomes were `y`, with an interval.

    `actions` has a label for each row, or is one label for a constant rule. `data` holds the
    columns that cost formulas read. Rows of one group, such as a customer, count as one
    observation. Weights say how many cases a row stands for, so their scale does not matter.
    `options` are those of `coded_interval`.
    """
    cases = _cases(y, costs, data, sample_weight, groups)
    require_same_order(y=y, actions=actions, data=data)
    taken = action_codes(actions, costs, len(cases))
    options |= cases.sampling
    return coded_interval(cases.costs, cases.outcomes, taken, level=level, **options)


def cost_difference(
    y: Any,
    actions_a: Any,
    actions_b: Any,
    costs: Costs,
    *,
    data: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    level: float = 0.95,
    **options: Any,
) -> Difference:
    """The mean cost of `actions_a` less that of `actions_b`, paired by row, with a verdict on a.

    The arguments are those of `cost_interval`.
    """
    cases = _cases(y, costs, data, sample_weight, groups)
    require_same_order(y=y, actions_a=actions_a, actions_b=actions_b, data=data)
    first, second = (action_codes(taken, costs, len(cases)) for taken in (actions_a, actions_b))
    options |= cases.sampling
    return coded_difference(cases.costs, cases.outcomes, first, second, level=level, **options)


def bcost(y: Any, actions: Any, costs: Costs, **options: Any) -> Interval:
    """BCOST: `cost_interval` by the percentile bootstrap. `laplace=0.1` corrects it."""
    return cost_interval(y, actions, costs, method="percentile", **options)


def bdeltacost(y: Any, actions_a: Any, actions_b: Any, costs: Costs, **options: Any) -> Difference:
    """BDELTACOST: `cost_difference` by the percentile bootstrap, which also takes `laplace`."""
    return cost_difference(y, actions_a, actions_b, costs, method="percentile", **options)


def coded_interval(
    costs: np.ndarray,
    outcomes: np.ndarray,
    actions: Actions,
    *,
    weights: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    level: float = 0.95,
    **options: Any,
) -> Interval:
    """`cost_interval` on checked arrays: `Costs.array`, and codes in place of labels.

    `method="percentile"` gives the textbook bootstrap, which takes `laplace`, `resamples` and
    `random_state`. It is too narrow where expensive errors are rare.
    """
    charges = _charges(costs, outcomes, actions, None, weights, groups)
    return Interval(charges.mean, *_ends(charges, level, **options), level, len(charges.outcomes))


def coded_difference(
    costs: np.ndarray,
    outcomes: np.ndarray,
    actions_a: Actions,
    actions_b: Actions,
    *,
    weights: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    level: float = 0.95,
    **options: Any,
) -> Difference:
    """`cost_difference` on checked arrays, with the arguments of `coded_interval`."""
    charges = _charges(costs, outcomes, actions_a, actions_b, weights, groups)
    return Difference(charges.mean, *_ends(charges, level, **options), level, len(charges.outcomes))


def _cases(y: Any, costs: Costs, data: Any, sample_weight: Any, groups: Any) -> Cases:
    cases = Cases.of(y, costs, data, sample_weight, groups)
    # No error: a test set without the rare outcome is what the default interval is made for.
    if len(costs.outcomes) > 1 and cases.outcomes.min() == cases.outcomes.max():
        notify(
            f"Every row has the outcome {quoted(costs.outcomes[cases.outcomes[0]])}, so these rows "
            "do not show how the decisions treat any other."
        )
    return cases


def _ends(
    charges: Charges,
    level: float,
    *,
    method: Method = "bayesian",
    laplace: float = 0.0,
    resamples: int = 1000,
    random_state: int | None = 0,
) -> tuple[float, float]:
    require_choice("method", method, ["bayesian", "percentile"])
    normal_score(level)
    if laplace and method != "percentile":
        raise InputError("laplace= belongs to the percentile bootstrap. Add method='percentile'.")
    if charges.rival is not None and np.all(charges.actions == charges.rival):
        return 0.0, 0.0
    if method == "percentile":
        return percentile_interval(charges, level, laplace, resamples, random_state)
    return phantom_interval(charges, level)


def _charges(
    costs: np.ndarray,
    outcomes: np.ndarray,
    actions: Actions,
    rival: Actions | None,
    weights: np.ndarray | None,
    groups: np.ndarray | None,
) -> Charges:
    """The rows that carry weight, without the weights and groups that would change nothing."""
    if weights is not None and not weights.all():
        kept = weights > 0

        def of_kept(values: Any) -> Any:
            return values[kept] if np.ndim(values) and len(values) == len(kept) else values

        return _charges(*map(of_kept, (costs, outcomes, actions, rival, weights, groups)))
    require_rows(len(outcomes))
    if weights is not None:
        weights = None if weights.min() == weights.max() else weights / weights.max()
    if groups is not None:
        places = np.cumsum(np.bincount(groups) > 0)
        if places[-1] == 1 < len(groups):
            raise InputError("All the rows are in one group. An interval needs at least two.")
        groups = None if places[-1] == len(groups) else places[groups] - 1
    return Charges(costs, outcomes, actions, rival, weights, groups)
