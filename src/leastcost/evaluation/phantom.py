"""The default interval: a Bayesian bootstrap, with one phantom error added for each end.

A bootstrap can only redraw what it has seen, so it is far too sure of itself when the expensive
error is rare. The upper end therefore supposes one more case, as dear as the costs allow, and the
lower end one as cheap. For a plain error rate this is the Clopper-Pearson interval.
"""

import math
from typing import NamedTuple

import numpy as np

from leastcost.evaluation.charges import Charges
from leastcost.evaluation.dirichlet import Atoms, upper_quantile
from leastcost.evaluation.estimates import normal_score

# Fewer rows than these say too little about the next one's weight, or its stake.
_ENOUGH_WEIGHTS = 10
_ENOUGH_STAKES = 30
_EXPOSED_PER_ERROR = 5
# A difference gets a large phantom at both ends, so a smaller one reaches the same coverage.
_PAIRED_SHARE = 0.5
# The tail of all the rows' stakes is a looser guide than that of the outcome's own rows.
_POOL_SHARES = (0.25, 1.0)


class _Phantom(NamedTuple):
    excess: float  # over the mean charge
    weight: float


def phantom_interval(charges: Charges, level: float) -> tuple[float, float]:
    """The ends of an interval on the mean charge."""
    z = normal_score(level)
    stretch = 1.0 if charges.groups is None else _student_score(charges.atoms, level) / z
    below, above = (_margin(charges, sign, z, stretch) for sign in (-1, 1))
    return charges.mean - below, charges.mean + above


def _margin(charges: Charges, sign: int, z: float, stretch: float) -> float:
    """How far the interval reaches from the mean, upwards or downwards according to `sign`."""
    values, weights, counts = charges.atoms
    # fmax passes over NaN: a cost that is only known for the outcome that came about.
    excesses = np.fmax(charges.extremes(sign) - sign * charges.mean, 0)
    furthest = float(excesses.max())
    if not furthest:
        return 0.0
    phantom = max(
        (_phantom(charges, sign, outcome, excess) for outcome, excess in enumerate(excesses)),
        key=math.prod,
    )
    atoms = Atoms(
        np.append(sign * (values - charges.mean), phantom.excess),
        np.append(weights, phantom.weight),
        np.append(counts, 1),
    )
    return min(max(stretch * upper_quantile(atoms, z), 0.0), furthest)


def _phantom(charges: Charges, sign: int, outcome: int, excess: np.ndarray) -> _Phantom:
    """One more error with this outcome, given the `excess` that one would have on each row."""
    plain = len(excess) == 1 and charges.weights is None and charges.groups is None
    if plain or not excess.any():
        return _Phantom(float(excess[0]), 1.0)
    own = np.flatnonzero(charges.outcomes == outcome)
    exposure = charges.exposure(sign, outcome)
    errors = exposure[own] ** 2  # Squared, so that cheap errors do not pass for dear ones.
    n_errors = errors.sum() * (1 if charges.rival is None else _PAIRED_SHARE)
    weight = 1.0
    if charges.weights is not None:
        weight = _size_biased(charges.weights[own if len(own) >= _ENOUGH_WEIGHTS else slice(None)])
    pools = _pools(exposure > 1e-9, own) if len(excess) > 1 else [np.arange(1)]
    alone = _Phantom(_large_stake(excess, pools, n_errors), weight)
    if (groups := charges.groups) is None:
        return alone
    sizes = np.bincount(groups)
    together = _errors_together(errors, groups[own], sizes)
    if len(excess) > 1:  # A run of errors costs what its group's rows do on average.
        excess = (np.bincount(groups, excess) / sizes)[groups]
    run = _Phantom(_large_stake(excess, pools, n_errors / together), weight * together)
    return max(alone, run, key=math.prod)


def _pools(exposed: np.ndarray, own: np.ndarray) -> list[np.ndarray]:
    """The rows whose stakes the next error may have: among all rows, and among the outcome's own.

    A good rule plays safe where much is at stake, so only the rows that it left exposed to this
    error count. Unless they far outnumber the errors, they show no more of the tail than those do.
    """
    pools = [rows for rows in (np.arange(len(exposed)), own) if len(rows)]
    if exposed.sum() < _EXPOSED_PER_ERROR * exposed[own].sum():
        return pools
    parts = [pool[exposed[pool]] for pool in pools]
    return [a if len(a) >= _ENOUGH_STAKES else b for a, b in zip(parts, pools, strict=True)]


def _large_stake(stakes: np.ndarray, pools: list[np.ndarray], n_errors: float) -> float:
    """A stake that a sample of errors could well have missed, if stakes have a heavy tail.

    It is about the largest of `n_errors` draws from a pool, and at least its size-biased mean.
    """
    candidates = []
    for rows, share in zip(pools, _POOL_SHARES, strict=False):
        pool, cut = stakes[rows], int(len(rows) * (1 - 1 / (share * n_errors + 1)))
        candidates += [float(np.partition(pool, cut)[cut:].mean()), _size_biased(pool)]
    return max(candidates)


def _size_biased(sizes: np.ndarray) -> float:
    """The size of the row in which a typical unit of the total lies."""
    largest = sizes.max()
    if not largest:
        return 0.0
    shares = sizes / largest
    return float(largest * (shares @ shares) / shares.sum())


def _errors_together(errors: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> float:
    """How many of a group's rows go wrong at once: all of them, until errors show otherwise.

    Errors that come in runs of m vary between groups m times as much as lone ones would.
    """
    surplus = np.bincount(groups, errors, len(sizes)) - errors.sum() * sizes / sizes.sum()
    seen = max(1.0, surplus @ surplus / errors.sum()) if errors.any() else 1.0
    doubt = 1 / (errors.sum() + 1)
    return float(_size_biased(sizes) ** doubt * seen ** (1 - doubt))


def _student_score(groups: Atoms, level: float) -> float:
    """The t quantile for the effective number of groups. A few say little of their spread."""
    from scipy.special import stdtrit

    effective = (groups.counts @ groups.weights) ** 2 / (groups.counts @ groups.weights**2)
    freedom = max(effective - 1, 1)
    # The bootstrap divides the squares by n + 1, where the t interval divides them by n - 1.
    return float(stdtrit(freedom, (1 + level) / 2)) * math.sqrt(1 + 2 / freedom)
