"""The default interval: a Bayesian bootstrap, with one phantom case added for each end."""

import numpy as np

from leastcost.evaluation.charges import Charges
from leastcost.evaluation.dirichlet import Atoms, upper_quantile
from leastcost.evaluation.estimates import normal_score


def phantom_interval(charges: Charges, level: float) -> tuple[float, float]:
    """The ends of an interval on the mean charge."""
    return -_upper_end(charges, -1, level), _upper_end(charges, 1, level)


def _upper_end(charges: Charges, sign: int, level: float) -> float:
    values, weights, counts = charges.atoms
    mean = sign * charges.mean
    excess = np.maximum(charges.extremes(sign).max(axis=1) - mean, 0)
    phantom = mean + (excess @ excess / excess.sum() if excess.any() else 0)
    weight = counts @ weights**2 / (counts @ weights)
    atoms = Atoms(
        np.append(sign * values, phantom), np.append(weights, weight), np.append(counts, 1)
    )
    return max(mean, upper_quantile(atoms, normal_score(level)))
