"""Features that predict the outcome almost alone, and so may have been filled in after it."""

import numpy as np

from leastcost.errors import listing, notify
from leastcost.learners.cuts import equal_weight_bins

# A column is suspect if alone it gets this far from guessing to perfect, on balanced classes.
_SUSPECT = 0.88
_FEWEST_OF_A_CLASS = 10
_MOST_OF_A_CLASS = 1_000
_N_BINS = 40


def strengths(
    columns: list[np.ndarray], is_text: list[bool], y: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """How well each encoded column predicts the outcome alone: 0 by chance, and 1 perfectly.

    It is the balanced accuracy of predicting each row from the others in its bin, rescaled.
    """
    classes = np.flatnonzero(np.bincount(y) >= _FEWEST_OF_A_CLASS)
    if len(classes) < 2:
        return np.zeros(len(columns))
    samples = [rng.permutation(np.flatnonzero(y == k))[:_MOST_OF_A_CLASS] for k in classes]
    sizes = np.array([len(sample) for sample in samples])
    rows, labels = np.concatenate(samples), np.repeat(np.arange(len(sizes)), sizes)
    bins = (
        _bins(values[rows], text, 1 / sizes[labels])
        for values, text in zip(columns, is_text, strict=True)
    )
    accuracies = np.array([_balanced_accuracy(binned, labels, sizes) for binned in bins])
    return (accuracies * len(sizes) - 1) / (len(sizes) - 1)


def report_suspects(names: list[str], strength: np.ndarray) -> list[str]:
    """The columns that predict the outcome almost alone, which are also pointed out."""
    suspects = [name for name, own in zip(names, strength, strict=True) if own >= _SUSPECT]
    if suspects:
        notify(
            f"The outcome can be predicted almost from {'each of ' * (len(suspects) > 1)}"
            f"{listing(suspects)} alone, which may be a leak. If such a column is filled in after "
            "the outcome is known, ignore it (--ignore), or the saving will not be real."
        )
    return suspects


def _bins(values: np.ndarray, is_text: bool, weights: np.ndarray) -> np.ndarray:
    """A bin for each level, or for equally heavy runs of numbers. Gaps have their own."""
    distinct, codes = np.unique(values, return_inverse=True)
    if is_text:
        return codes
    bins = equal_weight_bins(np.bincount(codes, weights), _N_BINS)
    return np.where(np.isnan(distinct), _N_BINS, bins).astype(np.intp)[codes]


def _balanced_accuracy(bins: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> float:
    cells = bins * len(sizes) + labels
    shares = np.bincount(cells, minlength=(bins.max() + 1) * len(sizes)).reshape(-1, len(sizes))
    shares = shares / sizes
    runner_up = np.partition(shares, -2, axis=1)[:, -2, None]
    return float(shares[shares - 1 / sizes > runner_up + 1e-12].sum() / len(sizes))
