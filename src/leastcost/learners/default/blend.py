"""The default learner: members that err in different ways, pooled out of fold."""

import time
from typing import Any

import numpy as np

from leastcost import deadline
from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.errors import notify
from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner
from leastcost.learners.combiners.stacking import Stacking
from leastcost.learners.default.boosting import GradientBoosting, usual_rate
from leastcost.learners.default.forest import Forest
from leastcost.learners.default.smooth import SmoothModel
from leastcost.modelfile import stored
from leastcost.tables.schema import Features

# Past these sizes a member adds less than its time is worth.
_MOST_ROWS_FOR_KERNEL = 1_500
_MOST_ROWS_FOR_FOREST = 100_000
_MOST_ROWS_FOR_ALL_FOLDS = 100_000
_ROWS_PER_BLOCK = 8192
# Under a deadline the members get this share of the time, and each its share of what is left.
_TIME_FOR_MEMBERS, _TIME_FOR_A_MEMBER = 0.7, 0.6
# A member starts if this share of the time spent so far is left. A forest cannot stop early.
_TIME_TO_START, _TIME_FOR_A_FOREST = 0.3, 0.8


@stored("blend")
class Blend(Stacking):
    """Boosted trees, forests, logistic models and a small network, pooled and calibrated.

    Every member is scored on rows that it never saw. Their log-probabilities are then summed
    with non-negative weights, and members that earn little weight are dropped. There is nothing to
    tune: the effort spent on each member follows the number of rows.
    """

    _LEAST_SHARE = 0.06
    _ready: tuple[tuple[Learner, np.ndarray], ...] = ()

    def __init__(self, n_jobs: int | None = None, random_state: Any = 0) -> None:
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit_held_out_beside(self, member: Learner, held_out: np.ndarray, *rows: Any) -> np.ndarray:
        """`fit_held_out` with one more member, fitted elsewhere, and its account of these rows."""
        self._ready = ((member, held_out),)
        try:
            return self.fit_held_out(*rows)
        finally:
            del self._ready

    def _folds(self, y: np.ndarray) -> Folds:
        return Folds.make(y, self._rng(), 6)

    def _members(self, features: Features, y: np.ndarray) -> list[Learner]:
        n_rows = len(y)
        bold = min(2.5 * usual_rate(n_rows, len(self.classes_) - 1), 0.4)
        trees: list[Learner] = [
            GradientBoosting(),
            GradientBoosting(
                learning_rate=bold,
                max_depth=3,
                max_features=1.0,
                max_bins=127 if n_rows < 2000 else 255,
                split_noise=0.3,
                subsample=0.6 if n_rows <= _MOST_ROWS_FOR_ALL_FOLDS else None,
            ),
        ]
        smooth = [SmoothModel("network"), SmoothModel("additive"), SmoothModel("linear")]
        if n_rows <= _MOST_ROWS_FOR_FOREST:
            n_trees = min(max(300_000 // n_rows, 50), 150)
            trees.append(Forest(n_trees, 0.3, 1 + n_rows // 4000, smoothing=0.02))
        if n_rows <= _MOST_ROWS_FOR_KERNEL:
            trees.append(Forest(150, 0.5, splitter="random", smoothing=0.02))
            smooth.append(SmoothModel("kernel"))
        members = [member.set_params(n_jobs=self.n_jobs) for member in trees] + smooth
        seeds = self._rng().integers(2**31, size=len(members)).tolist()
        return [m.set_params(random_state=seed) for m, seed in zip(members, seeds, strict=True)]

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        if len(y) > _MOST_ROWS_FOR_ALL_FOLDS:
            folds = Folds(folds.splits[-2:], folds.independent)
        return super()._fit_held_out(features, y, weights, folds)

    def _fit_members(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        """Members that there is no time for are left out, but never the first."""
        members, start = self.estimators_, time.perf_counter()

        def fit(member: Learner) -> tuple[Learner, np.ndarray] | None:
            needed = _TIME_FOR_A_FOREST if isinstance(member, Forest) else _TIME_TO_START
            is_late = deadline.seconds_left() < needed * (time.perf_counter() - start)
            if is_late and member is not members[0]:
                return None
            with deadline.share(_TIME_FOR_A_MEMBER):
                return member, member.fit_held_out(features, y, weights, self.classes_, folds)

        with deadline.share(_TIME_FOR_MEMBERS):
            results = parallel_map(fit, members, self.n_jobs, "Fitting members")
        fitted = [result for result in results if result]
        if len(fitted) < len(members):
            notify(f"The time budget allowed {len(fitted)} of the {len(members)} usual members.")
        self.estimators_, held_out = map(list, zip(*fitted, *self._ready, strict=True))
        return np.stack(held_out)

    def _predict_proba(self, features: Features) -> np.ndarray:
        """Blocks of rows share the threads evenly, which members of unequal speed would not."""

        def predict(rows: slice) -> np.ndarray:
            columns = np.ascontiguousarray(features.columns[:, rows])
            block = Features(columns, features.n_levels, features.schema)
            return self.combiner_.pooled(
                np.stack([m.predict_proba(block) for m in self.estimators_])
            )

        blocks = row_blocks(len(features), _ROWS_PER_BLOCK) or [slice(0, 0)]
        return np.concatenate(parallel_map(predict, blocks, self.n_jobs))
