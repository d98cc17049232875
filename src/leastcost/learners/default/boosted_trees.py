"""Boosting on any of the engine's losses, with early stopping.

One booster grows for each fold, beside any that train on every row. They advance together, and
stop at the round with the least held-out loss, which gives out-of-fold scores for free.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leastcost import deadline, progress
from leastcost.engine.bins import Binned
from leastcost.engine.boosting.losses import LOGISTIC, SOFTENED_COST, SOFTMAX, SQUARED
from leastcost.engine.boosting.rounds import BoostRules, boost
from leastcost.engine.boosting.trees import MAX_DEPTH, SymmetricTrees, add_scores
from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.evaluation.folds import Folds, Split
from leastcost.learners.default.binning import Binning
from leastcost.learners.default.fold_models import Choice, splits_to_train
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features

_ROWS_PER_BLOCK = 2048
_ROUNDS_PER_STEP = 10
_LEAST_PATIENCE = 30
_LEAST_PROGRESS = 6e-4  # of the starting loss, below which more rounds are not worth their time


class Problem(NamedTuple):
    """What to fit: `targets` (outputs, rows) as the loss defines them, from these first scores."""

    targets: np.ndarray
    weights: np.ndarray
    start: np.ndarray  # (outputs, 1), or (outputs, rows) for an offset that differs by row


@stored("boosted-trees")
@dataclass(frozen=True)
class BoostedTrees:
    """Fitted trees. Their scores leave out the problem's `start`."""

    binning: Binning
    questions: np.ndarray
    values: np.ndarray

    @classmethod
    def averaged(cls, boosters: Sequence["BoostedTrees"]) -> "BoostedTrees":
        """Trees of one depth whose scores are the mean of these boosters' scores."""
        binning, places = Binning.joined([trees.binning for trees in boosters]).without_repeats()
        questions, first = [trees.questions.copy() for trees in boosters], 0
        for trees, own in zip(boosters, questions, strict=True):
            own[:, :, 0] = places[first + own[:, :, 0]]
            first += len(trees.binning.sources)
        values = np.concatenate([trees.values for trees in boosters]) / np.float32(len(boosters))
        return cls(binning, np.concatenate(questions), values)

    def scores(self, features: Features, n_jobs: int | None) -> np.ndarray:
        """The sum of the trees' values, as float64 (outputs, rows)."""
        trees = SymmetricTrees(self.questions, self.values)
        scores = np.empty((self.values.shape[1], len(features)))

        def score(rows: slice) -> None:
            cells = self.binning.cells(features, rows)
            sums = np.zeros((len(scores), cells.shape[1]), np.float32)
            add_scores(trees, cells, np.empty((4, cells.shape[1]), np.uint8), sums)
            scores[:, rows] = sums

        parallel_map(score, row_blocks(len(features), _ROWS_PER_BLOCK), n_jobs)
        return scores

    def check_against(self, n_levels: np.ndarray, n_outputs: int) -> None:
        """Verify loaded trees for features with these levels."""
        n_columns = self.binning.check_against(n_levels)
        check_array(self.questions, np.int32, (None, None, 3), within=(0, 2**31))
        n_trees, depth, _ = self.questions.shape
        check(1 <= depth <= MAX_DEPTH, "a tree is too deep")
        check((self.questions[:, :, 0] < n_columns).all(), "a tree has no such column")
        check_array(self.values, np.float32, (n_trees, n_outputs, 2**depth), within=(-1e30, 1e30))


class _Stage(NamedTuple):
    """Where a booster has got to, with its held-out rows' summed loss and their scores."""

    n_steps: int
    loss: float
    scores: np.ndarray


class _Run:
    """One fold's booster, as it grows."""

    def __init__(self, problem: Problem, split: Split, rng: np.random.Generator) -> None:
        train, self.test = split
        self.weights = np.zeros(len(problem.weights), np.float32)
        self.weights[train] = problem.weights[train]
        self.scores = np.empty(problem.targets.shape, np.float32)
        self.scores[:] = problem.start
        self.problem, self.rng = problem, rng
        self.steps: list[SymmetricTrees] = []

    def advance(self, binned: Binned, rules: BoostRules, n_rounds: int) -> _Stage:
        targets, weights, _ = self.problem
        seeds = self.rng.integers(2**62, size=n_rounds)
        self.steps.append(boost(binned, targets, self.weights, rules, seeds, self.scores))
        scores = self.scores.take(self.test, axis=1)
        losses = row_losses(rules.loss, scores, targets.take(self.test, axis=1))
        return _Stage(len(self.steps), float((losses * weights[self.test]).sum()), scores)


def fit_boosted_trees(
    binning: Binning,
    binned: Binned,
    problem: Problem,
    rules: BoostRules,
    max_rounds: int,
    folds: Folds,
    rng: np.random.Generator,
    n_jobs: int | None,
    refit: bool = True,
) -> tuple[BoostedTrees, np.ndarray]:
    """The averaged trees, and the out-of-fold scores as (rows, outputs), with `start`.

    Without folds, a single booster grows for `max_rounds` on every row. Without `refit`, rows
    that no fold trains on stay unused. Growing also ends at the deadline, if there is one.
    """
    weights = problem.weights / problem.weights[problem.weights > 0].mean()
    targets = np.ascontiguousarray(problem.targets, dtype=np.float32)
    problem = Problem(targets, weights, problem.start)
    splits, averaged = (
        splits_to_train(folds, len(weights)) if refit else (folds.splits, slice(None))
    )
    runs = [_Run(problem, split, *rng.spawn(1)) for split in splits]

    def advance(n_rounds: int) -> tuple[np.ndarray, list[_Stage]]:
        stages = parallel_map(lambda run: run.advance(binned, rules, n_rounds), runs, n_jobs)
        return np.array([stage.loss for stage in stages]), stages

    choice = Choice(*advance(0))
    enough = _LEAST_PROGRESS * abs(choice.least_loss)
    landmark, landmark_round = choice.least_loss, 0
    with progress.task("Boosting") as count:
        for rounds in row_blocks(max_rounds, _ROUNDS_PER_STEP):
            choice.offer(*advance(rounds.stop - rounds.start))
            count(rounds.stop - rounds.start)
            if choice.least_loss < landmark - enough or not folds.splits:
                landmark, landmark_round = choice.least_loss, rounds.stop
            patience = max(_LEAST_PATIENCE, landmark_round // 10)
            if rounds.stop - landmark_round >= patience or deadline.has_passed():
                break
    steps = [step for run in runs[averaged] for step in run.steps[: choice.best[0].n_steps]]
    questions, values = map(np.concatenate, zip(*steps, strict=True))
    trees = BoostedTrees(binning, questions, values / np.float32(len(runs[averaged])))
    held_out = [stage.scores.T for stage in choice.impartial[: len(folds.splits)]]
    return trees, folds.gathered(held_out, targets.shape[::-1])


def row_losses(loss: int, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each row's loss, for scores and targets of shape (outputs, rows)."""
    if loss == SQUARED:
        return (scores[0] - targets[0]) ** 2 / 2
    if loss == LOGISTIC:
        return np.log1p(np.exp(-np.abs(scores[0]))) + scores[0] * ((scores[0] > 0) - targets[0])
    centred = scores - scores.max(axis=0)
    exponentials = np.exp(centred)
    if loss == SOFTMAX:
        return np.log(exponentials.sum(axis=0)) - (centred * targets).sum(axis=0)
    if loss == SOFTENED_COST:
        targets = targets + centred - np.log(exponentials.sum(axis=0))
    return (exponentials * targets).sum(axis=0) / exponentials.sum(axis=0)
