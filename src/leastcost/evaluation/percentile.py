"""BCOST and BDELTACOST: the percentile bootstraps of Margineantu and Dietterich (2000)."""

import numpy as np

from leastcost.engine.threads import row_blocks
from leastcost.errors import InputError, require_number
from leastcost.evaluation.charges import Charges
from leastcost.evaluation.dirichlet import Atoms

_DRAWS_AT_ONCE = 2**17
_COMMON = 8
_MANY = 30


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
    """Common values are drawn as counts, and rare ones singly, which is quicker for them."""
    amounts = np.array([atoms.values * atoms.weights, atoms.weights])
    rare = (atoms.counts < _COMMON) & (atoms.counts % 1 == 0) & (len(atoms.counts) > _MANY)
    singles = np.repeat(amounts[:, rare], atoms.counts[rare].astype(np.intp), axis=1)
    counts = np.append(singles.shape[1], atoms.counts[~rare])
    drawn = rng.multinomial(size, counts / counts.sum(), resamples)
    sums = amounts[:, ~rare] @ drawn[:, 1:].T
    if (some := drawn[:, 0] > 0).any():
        ends = np.cumsum(drawn[some, 0])
        picks = rng.integers(singles.shape[1], size=ends[-1])
        for total, of in zip(sums, singles, strict=True):
            total[some] += np.add.reduceat(of.take(picks), ends - drawn[some, 0])
    return sums[0] / sums[1]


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
