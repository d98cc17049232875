"""ID3, C4.5 and CART: one grower, under each author's rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.errors import InputError, listing
from leastcost.learners.base import Regressor
from leastcost.learners.trees.base import TreeLearner, TreeModel
from leastcost.learners.trees.grower import Growth
from leastcost.modelfile import stored
from leastcost.tables.schema import Features


@stored("id3")
@dataclass(eq=False, repr=False, kw_only=True)
class ID3(TreeLearner):
    """Quinlan's ID3: a branch for each level of the category that gains most, and no pruning.

    It refuses numeric columns. The settings are those of C45.
    """

    criterion: str = "entropy"
    max_depth: int | None = None
    min_samples_leaf: float = 1
    min_gain: float = 0
    smoothing: float | str = 0
    prior: str = "uniform"

    def _growth(self, n_features: int) -> Growth:
        numeric = [column.name for column in self.schema_.columns if column.kind != "text"]
        if numeric:
            raise InputError(
                f"ID3 takes only categories, and these columns are numeric: {listing(numeric)}. "
                "Leave them out, make them categories, or use C45 (--method c45)."
            )
        return super()._growth(n_features)


@stored("c45")
@dataclass(eq=False, repr=False, kw_only=True)
class C45(TreeLearner):
    """Quinlan's C4.5, which grows the same tree as Weka's J48.

    A category gets a branch for each level, and a number a threshold. A row that lacks the tested
    value goes down every branch, in shares.

    `criterion` is "gain-ratio", or the plain gain in "entropy", "gini", "dkm" or "minimum".
    Growth stops at `max_depth`, below `min_gain`, or unless two branches would each weigh
    `min_samples_leaf`. `max_features` draws a number or share of the features, or "sqrt" or "log2"
    of them, at each node. `collapse` drops subtrees that save no training error.

    `pruning` is "pessimistic" (more for a lower `confidence`, and with `subtree_raising`),
    "reduced-error" (on a `holdout` share of the rows), "mdl" or "none".

    `smoothing` adds "laplace" or m rows to each leaf, shared by a "uniform" or "observed" `prior`.
    """

    prunings = ("pessimistic", "reduced-error", "mdl", "none")

    criterion: str = "gain-ratio"
    pruning: str | None = "pessimistic"
    confidence: float = 0.25
    subtree_raising: bool = True
    collapse: bool = True
    holdout: float = 1 / 3
    max_depth: int | None = None
    min_samples_leaf: float = 2
    min_gain: float = 0
    max_features: int | float | str | None = None
    smoothing: float | str = 0
    prior: str = "uniform"
    random_state: Any = 0


@dataclass(eq=False, repr=False, kw_only=True)
class _BinaryTree(TreeModel):
    multiway = False

    pruning: str | None = "cost-complexity"
    ccp_alpha: float | None = None
    cv: int = 5
    one_se: bool = False
    holdout: float = 1 / 3
    max_depth: int | None = None
    min_samples_leaf: float = 1
    min_gain: float = 0
    max_features: int | float | str | None = None
    n_surrogates: int = 5
    multivariate: bool = False
    random_state: Any = 0


@stored("cart")
@dataclass(eq=False, repr=False, kw_only=True)
class CART(_BinaryTree, TreeLearner):
    """Breiman, Friedman, Olshen and Stone's tree: two branches, by a threshold or a set of levels.

    A row that lacks the tested value follows the first of `n_surrogates` splits that can stand in
    for it. With `multivariate`, a node may test a weighted sum of the numeric columns.

    `pruning` is "cost-complexity", "reduced-error", "mdl" or "none". The first charges `ccp_alpha`
    for each leaf, against the error rate. Unless given, that price is chosen on `cv` folds, and
    `one_se` takes the smallest tree within one standard error of the best.

    `criterion` is "gini", "entropy", "dkm", "minimum" or "gain-ratio". The rest is as in C45.
    """

    prunings = ("cost-complexity", "reduced-error", "mdl", "none")

    criterion: str = "gini"
    smoothing: float | str = 0
    prior: str = "uniform"


@stored("cart-regressor")
class CARTRegressor(_BinaryTree, Regressor):
    """CART for a numeric target: splits lower the squared error, and a leaf predicts its mean.

    The settings are those of CART. `pruning` is "cost-complexity", "reduced-error" or "none".
    `ccp_alpha` is in units of mean squared error, and `min_gain` is a share of a node's variance.
    """

    prunings = ("cost-complexity", "reduced-error", "none")

    def _predict(self, features: Features) -> np.ndarray:
        return self.tree_.predict(features.columns)[:, 0]
