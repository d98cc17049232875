"""Rounds of Newton boosting with symmetric trees.

With several outputs, a tree's questions are chosen for one random mixture of the gradients, and
its leaves then serve every output. The search costs no more for 26 classes than for two.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int32, int64, uint32, uint64

from leastcost.engine.bins import Binned
from leastcost.engine.bits import random_below, random_bits
from leastcost.engine.boosting.losses import SQUARED, fill_derivatives
from leastcost.engine.boosting.splits import (
    PAIR_RANGE,
    add_pairs,
    best_cut,
    finish_histogram,
    packed_pair,
    padded,
)
from leastcost.engine.boosting.trees import SymmetricTrees, add_leaf_values, answer
from leastcost.engine.jit import leaf_helper, leaf_kernel, vector_helper

_COPIES = 4
_LARGEST_STEP = 4.0  # A Newton step overshoots where a confident score is wrong.


class BoostRules(NamedTuple):
    loss: int
    depth: int
    rate: float
    ridge: float
    row_share: float  # of the rows choose a tree's questions, those with large gradients first
    column_share: float  # of the columns are open to a tree
    noise: float  # on each column's best score, in units of a useless split's


class _Work(NamedTuple):
    gradients: np.ndarray  # float32 (outputs, rows)
    curvatures: np.ndarray
    mixed: np.ndarray  # float32 (3, rows): the guiding gradient, its curvature, and spare
    leaves: np.ndarray  # uint8 (rows,)
    rows: np.ndarray  # uint32 (3, rows): the sample, the smaller side of it, that side's offsets
    pairs: np.ndarray  # int64 (2, rows): of the sample, and of its smaller side
    columns: np.ndarray  # int64 (columns,), starting with the tree's own
    histograms: np.ndarray  # int64 (the tree's columns, leaves, bins)
    flat_histograms: np.ndarray  # the same memory as (the tree's columns, leaves * bins)
    gains: np.ndarray  # float32 (bins,)
    leaf_sums: np.ndarray  # float64 (leaves * copies * 2,)


def boost(
    binned: Binned,
    targets: np.ndarray,
    weights: np.ndarray,
    rules: BoostRules,
    seeds: np.ndarray,
    scores: np.ndarray,
) -> SymmetricTrees:
    """Grow a tree for each seed, and add it to `scores`, also for the rows of weight zero."""
    (n_columns, n_rows), n_outputs = binned.cells.shape, len(scores)
    n_open, width = max(round(rules.column_share * n_columns), 1), binned.n_bins.max() + 8 & ~7
    histograms = np.empty((n_open, 2 ** (rules.depth - 1), width), np.int64)
    gradients, curvatures = np.empty((2, n_outputs, n_rows), np.float32)
    work = _Work(
        gradients,
        curvatures,
        np.empty((3, n_rows), np.float32),
        np.empty(n_rows, np.uint8),
        np.empty((3, n_rows), np.uint32),
        np.empty((2, n_rows), np.int64),
        np.arange(n_columns),
        histograms,
        histograms.reshape(n_open, -1),
        np.empty(width, np.float32),
        np.empty(2**rules.depth * _COPIES * 2),
    )
    trees = SymmetricTrees(
        np.empty((len(seeds), rules.depth, 3), np.int32),
        np.empty((len(seeds), n_outputs, 2**rules.depth), np.float32),
    )
    _boost(binned, targets, weights, rules, seeds, scores, work, trees)
    return trees


@leaf_kernel
def _boost(
    binned: Binned,
    targets: np.ndarray,
    weights: np.ndarray,
    rules: BoostRules,
    seeds: np.ndarray,
    scores: np.ndarray,
    work: _Work,
    trees: SymmetricTrees,
) -> None:
    for tree in range(len(seeds)):
        seed, gradients, curvatures = seeds[tree], work.gradients, work.curvatures
        fill_derivatives(rules.loss, scores, targets, weights, gradients, curvatures, work.mixed[2])
        guide, mass = gradients[0], curvatures[0]
        if len(scores) > 1:
            guide, mass = work.mixed[0], work.mixed[1]
            _mix_outputs(gradients, curvatures, seed + 1, guide, mass)
        n_sampled, ridge, noise = _sample_rows(guide, mass, rules, seed + 2, work)
        _choose_questions(binned, n_sampled, ridge, noise, seed + 3, work, trees.questions[tree])
        for output in range(len(scores)):
            values = trees.values[tree, output]
            _newton_steps(gradients[output], curvatures[output], rules, work, values)
        add_leaf_values(trees.values[tree], work.leaves, scores)


@vector_helper
def _mix_outputs(
    gradients: np.ndarray, curvatures: np.ndarray, seed: int, guide: np.ndarray, mass: np.ndarray
) -> None:
    for row in range(len(guide)):
        guide[row] = mass[row] = 0
    for output in range(len(gradients)):
        share = float32(_normal(seed, output))
        for row in range(len(guide)):
            guide[row] += share * gradients[output, row]
            mass[row] += share * share * curvatures[output, row]


@vector_helper
def _sample_rows(
    guide: np.ndarray, mass: np.ndarray, rules: BoostRules, seed: int, work: _Work
) -> tuple[int, float, float]:
    """Draw rows in proportion to their pull, and weigh them back so that sums stay unbiased.

    Returns the sample's size, then the ridge and the noise in the pairs' own units.
    """
    zero, n_rows = float32(0), len(guide)
    pull_sum = mass_sum = squares = n_active = zero
    for row in range(n_rows):
        pull_sum += abs(guide[row])
        mass_sum += mass[row]
        squares += guide[row] * guide[row]
        n_active += float32(mass[row] > zero)
    pull_sum, mass_sum = pull_sum + float32(1e-12), mass_sum + float32(1e-12)
    per_pull = float32(rules.row_share * n_active * 0.7 / pull_sum)
    per_mass = float32(rules.row_share * n_active * 0.3 / mass_sum)

    inflation, salt, every = work.mixed[2], uint32(random_bits(seed, 0)), rules.row_share >= 1
    drawn_pull = drawn_mass = float32(1e-12)
    for row in range(n_rows):
        chance = abs(guide[row]) * per_pull + mass[row] * per_mass
        chance = float32(1) if chance > 1 or (every and chance > 0) else chance
        inflation[row] = float32(1) / chance if _uniform(salt, row) < chance else zero
        drawn_pull += abs(guide[row]) * inflation[row]
        drawn_mass += mass[row] * inflation[row]

    n_sampled, rows, pairs = 0, work.rows[0], work.pairs[0]
    for row in range(n_rows):
        rows[uint64(n_sampled)] = row
        n_sampled += inflation[row] > zero
    pull_unit, mass_unit = float32(PAIR_RANGE / drawn_pull), float32(PAIR_RANGE / drawn_mass)
    for i in range(n_sampled):
        row = rows[i]
        pairs[i] = packed_pair(
            guide[row] * inflation[row] * pull_unit, mass[row] * inflation[row] * mass_unit
        )
    noise = rules.noise * squares / mass_sum * pull_unit * pull_unit / mass_unit
    return n_sampled, min(max(rules.ridge * mass_unit, 1.0), 1e15), noise


@leaf_helper
def _choose_questions(
    binned: Binned,
    n_sampled: int,
    ridge: float,
    noise: float,
    seed: int,
    work: _Work,
    questions: np.ndarray,
) -> None:
    """Fill in one tree's questions, level by level, and leave every row's leaf in `work`."""
    columns, width = work.columns[: len(work.histograms)], work.histograms.shape[2]
    for i in range(len(columns)):
        drawn = i + random_below(seed, -1 - i, len(work.columns) - i)
        work.columns[i], work.columns[drawn] = work.columns[drawn], work.columns[i]

    for level in range(len(questions)):
        n_new = 1 << level >> 1
        n_listed, new_are_right = _list_smaller_side(n_sampled, n_new, width, work)
        for i in range(len(columns)):
            for leaf in range(n_new, 1 << level):
                sums = work.histograms[i, leaf]
                for bin_ in range(padded(binned.n_bins[columns[i]])):
                    sums[bin_] = 0
        rows = work.rows[1][:n_listed]
        add_pairs(binned.cells, columns, rows, work.rows[2], work.pairs[1], work.flat_histograms)

        best_score, question = -np.inf, questions[level]
        question[0] = question[1] = question[2] = 0
        for i in range(len(columns)):
            n_bins, is_category = binned.n_bins[columns[i]], binned.is_category[columns[i]]
            finish_histogram(work.histograms[i], n_bins, is_category, n_new, new_are_right)
            gain, low, high = best_cut(
                work.histograms[i], 1 << level, n_bins, is_category, ridge, work.gains
            )
            score = gain + noise * _normal(seed, level * len(columns) + i)
            if score > best_score:
                best_score, question[0], question[1], question[2] = (
                    score,
                    columns[i],
                    low,
                    high - low,
                )
        answer(binned.cells, question, level, work.leaves)


@leaf_helper
def _list_smaller_side(n_sampled: int, n_new: int, width: int, work: _Work) -> tuple[int, bool]:
    """List the sampled rows on the smaller side of the last question: all of them at the root.

    The other side's histograms follow by subtraction.
    """
    sample, rows, starts = work.rows[0], work.rows[1], work.rows[2]
    n_right = n_looked = 0
    for i in range(0, n_sampled, 1 + n_sampled // 64):
        n_right, n_looked = n_right + (work.leaves[sample[i]] & n_new != 0), n_looked + 1
    side = n_new if 2 * n_right < n_looked else 0
    parent_bits, n_listed = max(n_new - 1, 0), uint64(0)
    for i in range(n_sampled):
        leaf = work.leaves[sample[i]]
        rows[n_listed], work.pairs[1, n_listed] = sample[i], work.pairs[0, i]
        starts[n_listed] = (leaf & parent_bits | n_new) * width
        n_listed += uint64(leaf & n_new == side)
    return int64(n_listed), side != 0


@leaf_helper
def _newton_steps(
    gradients: np.ndarray,
    curvatures: np.ndarray,
    rules: BoostRules,
    work: _Work,
    values: np.ndarray,
) -> None:
    # Neighbouring rows often share a leaf. Adding to different copies, they need not wait in turn.
    sums = work.leaf_sums
    for slot in range(len(sums)):
        sums[slot] = 0
    for row in range(len(gradients)):
        slot = (work.leaves[row] * _COPIES + (row & _COPIES - 1)) * 2
        gradient, curvature = sums[slot] + gradients[row], sums[slot + 1] + curvatures[row]
        sums[slot], sums[slot + 1] = gradient, curvature
    for leaf in range(len(values)):
        gradient, curvature = 0.0, rules.ridge + 1e-12
        for slot in range(leaf * _COPIES, (leaf + 1) * _COPIES):
            gradient, curvature = gradient + sums[2 * slot], curvature + sums[2 * slot + 1]
        step = -gradient / curvature
        if rules.loss != SQUARED:
            step = min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
        values[leaf] = rules.rate * step


@leaf_helper
def _normal(seed: int, counter: int) -> float:
    """Roughly standard normal: the sum of three uniform draws."""
    bits = random_bits(seed, counter)
    return ((bits & 1023) + (bits >> 10 & 1023) + (bits >> 20 & 1023) - 1534.5) / 512


@vector_helper
def _uniform(salt: int, row: int) -> float:
    """A draw from (0, 1) by a 32-bit hash, which unlike `random_bits` runs in SIMD lanes."""
    z = uint32(uint32(uint32(row) ^ salt) * uint32(0x9E3779B1))
    z = uint32(uint32(z ^ z >> uint32(15)) * uint32(0x85EBCA6B))
    z = uint32(uint32(z ^ z >> uint32(13)) * uint32(0xC2B2AE35))
    return float32(int32(z >> uint32(8) | uint32(1))) * float32(2.0**-24)
