"""BCOST and BDELTACOST: the percentile bootstraps of Margineantu and Dietterich (2000)."""

import numpy as np

from leastcost.engine.threads import row_blocks
from leastcost.errors import InputError, require_number
from leastcost.evaluation.charges import Charges
from leastcost.evaluation.dirichlet import Atoms

_DRAWS_AT_ONCE = 2**21


def percentile_interval(
    charges: Charges, level: float, laplace: float, resamples: int, random_state: int | None
) -> tuple[float, float]:
    """The ends of an interval on the mean charge, with `laplace` added to every cell's count."""
    require_number("laplace", laplace, 0, 1e6)
    require_number("resamples", resamples, 1, 10_000_000, whole=True)
    size = round(charges.atoms.counts.sum())
    atoms = _smoothed(charges, laplace) if laplace else charges.atoms
    rng = np.random.default_rng(random_state)
    blocks = row_blocks(resamples, max(1, _DRAWS_AT_ONCE // len(atoms.values)))
    means = np.sort(np.concatenate([_means(atoms, size, b.stop - b.start, rng) for b in blocks]))
    dropped = int(resamples * (1 - level) / 2 + 1e-9)
    return float(means[dropped]), float(means[-1 - dropped])


def _means(atoms: Atoms, size: int, resamples: int, rng: np.random.Generator) -> np.ndarray:
    drawn = rng.multinomial(size, atoms.counts / atoms.counts.sum(), resamples).astype(np.float64)
    return drawn @ (atoms.values * atoms.weights) / (drawn @ atoms.weights)


def _smoothed(charges: Charges, laplace: float) -> Atoms:
    if len(charges.costs) > 1 or charges.weights is not None or charges.groups is not None:
        raise InputError(
            "The Laplace correction smooths a table of counts, so it cannot take per-row costs, "
            "weights or groups. Leave it at 0, or use the default interval."
        )
    matrix = charges.costs[0]
    cells = matrix if charges.rival is None else matrix[:, :, None] - matrix[:, None, :]
    values, positions = np.unique(np.append(charges.atoms.values, cells), return_inverse=True)
    counts = np.bincount(positions, np.append(charges.atoms.counts, np.full(cells.size, laplace)))
    return Atoms(values, np.ones(len(values)), counts)
