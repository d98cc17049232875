"""The default learner."""

from typing import Any

import numpy as np

from leastcost.evaluation.folds import Folds
from leastcost.learners.base import Learner
from leastcost.learners.boosting import GradientBoosting
from leastcost.learners.forest import Forest
from leastcost.learners.stacking import Stacking
from leastcost.modelfile import stored
from leastcost.tables.schema import Features


@stored("blend")
class Blend(Stacking):
    """Boosted trees, forests and smooth models, pooled and calibrated out of fold."""

    def __init__(self, n_jobs: int | None = None, random_state: Any = 0) -> None:
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _folds(self, y: np.ndarray) -> Folds:
        return Folds.make(y, self._rng(), 6)

    def _members(self, features: Features, y: np.ndarray) -> list[Learner]:
        members = [GradientBoosting(), Forest(min_samples_leaf=1 + len(y) // 4000)]
        seeds = self._rng().integers(2**31, size=len(members)).tolist()
        return [
            member.set_params(n_jobs=self.n_jobs, random_state=seed)
            for member, seed in zip(members, seeds, strict=True)
        ]
