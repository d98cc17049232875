"""From each row's probabilities and costs to its decision, for any source of probabilities."""

from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.base_rates import corrected
from leastcost.decisions.result import Decisions
from leastcost.decisions.rule import expected_costs
from leastcost.decisions.sequences import Chain
from leastcost.errors import InputError


def bayes_decisions(
    probabilities: np.ndarray,
    array: np.ndarray,
    costs: Costs,
    labels: np.ndarray,
    rates: Any = None,
    base_rates: Any = None,
    chain: Chain | None = None,
) -> Decisions:
    """The least expected cost, with outcomes in the order of `costs`, whose values are `array`.

    `rates` are those at which the probabilities were learned. Base rates and chains need them.
    """
    true_rates = states = None
    if base_rates is not None and chain is not None:
        raise InputError(
            "In a sequence the transitions fix how common each outcome is. Leave out the base "
            "rates, and give the true transitions."
        )
    if base_rates is not None:
        probabilities, true_rates = corrected(probabilities, costs.outcomes, rates, base_rates)
    if chain is not None:
        probabilities, states = chain.decoded(probabilities, rates)
    expected = expected_costs(probabilities, array)
    actions, switches = (
        chain.actions(expected, costs.actions) if chain else (expected.argmin(axis=1), None)
    )
    return Decisions(
        costs,
        labels,
        actions,
        probabilities,
        expected,
        base_rates=true_rates,
        states=states,
        switching=switches,
    )
