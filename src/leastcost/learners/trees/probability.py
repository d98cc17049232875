"""Trees that are grown for their probabilities: unpruned, smoothed and averaged."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.errors import InputError, require_choice, require_number
from leastcost.learners.combiners.bagging import Bagging
from leastcost.learners.trees.base import TreeLearner
from leastcost.learners.trees.grower import Growth
from leastcost.learners.trees.ranking import ranked
from leastcost.learners.trees.voting import vote_shares
from leastcost.modelfile import check, stored
from leastcost.tables.schema import Features

_MOST_ALTERNATIVES = 10_000
_ROWS_AT_ONCE = 4096


@stored("pet")
@dataclass(eq=False, repr=False, kw_only=True)
class PET(TreeLearner):
    """A probability estimation tree: C4.5 with no pruning or collapsing, and smoothed leaves.

    A leaf of n rows, n_k of them of class k, gives (n_k + m q_k) / (n + m). m is `smoothing`, where
    "laplace" is the number of classes, and q is the `prior`: "uniform" or "observed". The other
    settings are those of C45.
    """

    criterion: str = "gain-ratio"
    smoothing: float | str = "laplace"
    prior: str = "uniform"
    max_depth: int | None = None
    min_samples_leaf: float = 2
    max_features: int | float | str | None = None
    random_state: Any = 0


@stored("option-tree")
@dataclass(eq=False, repr=False, kw_only=True)
class OptionTree(PET):
    """A PET whose top nodes keep several good splits, and average what each leads to.

    Down to `option_depth`, a node keeps the splits of up to `n_options` features that score at
    least `gain_fraction` of the best. With `combine="vote"` each backs its likeliest class, and the
    result is shares of votes. The other settings are those of PET.
    """

    n_options: int = 5
    option_depth: int = 2
    gain_fraction: float = 0.5
    combine: str = "average"

    def _predict_proba(self, features: Features) -> np.ndarray:
        if self.combine == "vote":
            return vote_shares(self.tree_, features.columns)
        return super()._predict_proba(features)

    def _growth(self, n_features: int) -> Growth:
        require_choice("combine", self.combine, ("average", "vote"))
        require_number("n_options", self.n_options, 1, _MOST_ALTERNATIVES, whole=True)
        require_number("option_depth", self.option_depth, 0, 100, whole=True)
        require_number("gain_fraction", self.gain_fraction, 0, 1)
        if min(int(self.n_options), n_features) ** int(self.option_depth) > _MOST_ALTERNATIVES:
            raise InputError(
                f"{self.n_options} options at {self.option_depth} levels could make the work of "
                f"more than {_MOST_ALTERNATIVES:,} trees. Lower n_options or option_depth."
            )
        return super()._growth(n_features)


@stored("bagged-pets")
@dataclass(eq=False, repr=False)
class BaggedPETs(Bagging):
    """The mean probabilities of `n_estimators` PETs, each grown on a bootstrap sample.

    They rank cases well, but shrink toward uniform: calibrate before using an extreme threshold.
    `max_features`, such as "sqrt", makes them a forest. With `oob_score`, `oob_score_` is the
    accuracy on the rows that trees did not draw. The other settings are those of PET.
    """

    n_estimators: int = 100
    _: KW_ONLY
    criterion: str = "gain-ratio"
    smoothing: float | str = "laplace"
    prior: str = "uniform"
    max_depth: int | None = None
    min_samples_leaf: float = 2
    max_features: int | float | str | None = None
    oob_score: bool = False
    n_jobs: int | None = None
    random_state: Any = 0

    def _fit_bag(self, features: Features, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        ranked(features)  # Once, before the threads would each start on it.
        return super()._fit_bag(features, y, weights)

    def _fit_member(self, features: Features, y: np.ndarray, weights: np.ndarray, rng: Any) -> PET:
        # Built directly: on a small table, cloning an estimator takes longer than growing a tree.
        shared = {field: getattr(self, field) for field in PET.__dataclass_fields__}
        shared["random_state"] = int(rng.integers(2**31 - 1))
        return PET(**shared).fit_encoded(features, y, weights, self.classes_)

    def _predict_proba(self, features: Features) -> np.ndarray:
        totals = np.zeros((len(features), len(self.classes_)))

        def add(rows: slice) -> None:
            columns = np.ascontiguousarray(features.columns[:, rows])
            for member in self.estimators_:
                member.tree_.add_predictions(columns, totals[rows])

        parallel_map(add, row_blocks(len(features), _ROWS_AT_ONCE), self.n_jobs)
        return totals / len(self.estimators_)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        for member in self.estimators_:
            check(isinstance(member, PET), "a member is no tree")
            check(member.schema_ == self.schema_, "a member has other columns")
