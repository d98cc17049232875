"""Describing a category with many levels by each level's mean target, without leaking.

Training rows are dealt into ordered blocks, and a row's mean comes from earlier blocks alone.
Leaving out just the row, or just its fold, would let a tree read the row's own label from how
its mean differs from that of its level.
"""

import numpy as np

from leastcost.evaluation.folds import Folds

MANY_LEVELS = 10

_RANDOM_BLOCKS = 32
_MOST_TARGETS = 8


def ordered_blocks(n_rows: int, folds: Folds | None, rng: np.random.Generator) -> np.ndarray:
    """Each row's block: random, or its fold where that keeps groups together and time in order."""
    if folds is None or folds.independent:
        return rng.integers(_RANDOM_BLOCKS, size=n_rows)
    blocks = np.zeros(n_rows, dtype=np.int64)
    for position, (_, test) in enumerate(folds.splits):
        blocks[test] = position + 1
    return blocks


def class_targets(y: np.ndarray, n_classes: int) -> np.ndarray:
    """Indicators of the most frequent classes, as (targets, rows). Two classes need just one."""
    frequent = np.argsort(-np.bincount(y, minlength=n_classes), kind="stable")
    return y == frequent[: 1 if n_classes <= 2 else _MOST_TARGETS, None]


def level_means(
    values: np.ndarray, n_levels: int, targets: np.ndarray, weights: np.ndarray, blocks: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each target, shrunk means for each level, and for each training row (NaN at gaps)."""
    known = ~np.isnan(values)
    shape = (blocks.max() + 2, n_levels)
    earlier = blocks[known] * n_levels + values[known].astype(np.intp)
    weights = weights / weights.mean()

    def running_sums(amounts: np.ndarray) -> np.ndarray:
        sums = np.bincount(earlier + n_levels, amounts[known], shape[0] * n_levels)
        return sums.reshape(shape).cumsum(axis=0)

    counts, results = running_sums(weights), []
    for target in targets:
        overall = np.average(target, weights=weights)
        deviations = target - overall
        sums = running_sums(weights * deviations)
        variance = np.average(deviations**2, weights=weights)
        means = overall + sums / (counts + _prior_rows(sums[-1], counts[-1], variance))
        by_row = np.full(len(values), np.nan)
        by_row[known] = means.ravel()[earlier]
        results.append((means[-1], by_row))
    return results


def _prior_rows(sums: np.ndarray, counts: np.ndarray, variance: float) -> float:
    """How many rows the overall mean is worth: the variance within levels over that between."""
    seen = counts > 0
    excess = np.sum(sums[seen] ** 2 / counts[seen]) - seen.sum() * variance
    between = excess / max(counts.sum() - seen.sum(), 1)
    return float(np.clip(variance / between - 1, 0.5, 200)) if between > 0 else 200.0
