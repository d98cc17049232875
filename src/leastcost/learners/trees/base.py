"""What the single trees share: their settings, and growing and then pruning by them."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from leastcost.engine.trees.growing import NEVER
from leastcost.errors import InputError, require_choice, require_number
from leastcost.evaluation.folds import Folds, Split, shuffled_by_class
from leastcost.learners.base import Learner, Model
from leastcost.learners.max_features import feature_count
from leastcost.learners.trees.grower import CRITERIA, Grower, Growth
from leastcost.learners.trees.outline import Outline, outline_of
from leastcost.learners.trees.pruning import (
    HeldOut,
    Loss,
    Path,
    by_description_length,
    by_reduced_error,
    collapsed,
    cross_validated_alpha,
    misclassified,
    number_bits,
    split_bits,
)
from leastcost.learners.trees.ranking import ranked
from leastcost.learners.trees.tree import Tree
from leastcost.tables.schema import Features
from leastcost.tables.targets import as_counts, complete_column


class TreeModel(Model):
    """One tree. A subclass exposes some of these settings, and may fix others at other values.

    Subclasses are dataclasses, whose constructor is just what scikit-learn asks for.
    """

    tree_: Tree
    n_declared_classes_: int = 0
    prunings: ClassVar[tuple[str, ...]] = ("none", "reduced-error", "mdl")
    multiway: ClassVar[bool] = True

    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_leaf: float = 1
    min_gain: float = 0
    max_features: int | float | str | None = None
    n_surrogates: int = 0
    multivariate: bool = False
    n_options: int = 1
    option_depth: int = 0
    gain_fraction: float = 1
    collapse: bool = False
    pruning: str | None = "none"
    confidence: float = 0.25
    subtree_raising: bool = True
    holdout: float = 1 / 3
    ccp_alpha: float | None = None
    cv: int = 5
    one_se: bool = False
    random_state: Any = 0

    def get_n_leaves(self) -> int:
        """The number of leaves, counting a branch for each level that no training row had."""
        self._require_fitted()
        return int(
            self.tree_.is_leaf.sum() + self.tree_.empty_branches(self.schema_.n_levels).sum()
        )

    def get_n_nodes(self) -> int:
        """The number of leaves and tests."""
        return self.get_n_leaves() + int((~self.tree_.is_leaf).sum())

    def description_bits(self) -> float:
        """The bits that state the tree, without its errors."""
        self._require_fitted()
        tree, label = self.tree_, math.log2(self._n_classes or 1)
        as_leaf = 1 + (label if self._n_classes else number_bits(tree))
        as_split = split_bits(tree, self.schema_.n_levels, 1 + label)
        return float(np.where(tree.is_leaf, as_leaf, as_split).sum())

    def outline(self) -> Outline:
        """The tree in words, for `drawing.as_text` and `drawing.as_svg`."""
        self._require_fitted()
        return outline_of(self.tree_, self.schema_)

    @property
    def _n_classes(self) -> int:
        return 0

    def _prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.zeros(1)

    def _errors(self, tree: Tree) -> np.ndarray:
        """Each node's training loss as a leaf."""
        return tree.stats[:, 1]

    def _loss(self, y: np.ndarray) -> Loss:
        return lambda rows, means: (means[:, 0] - y[rows]) ** 2

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        growth, weights = self._growth(features.n_features), as_counts(weights)
        require_choice("pruning", "none" if self.pruning is None else self.pruning, self.prunings)
        if self.pruning == "reduced-error":
            split = self._holdout_split(y, weights)
            self._fit_reduced(features, y, weights, split, self._loss(y))
        elif self.pruning == "cost-complexity":
            self._fit_cost_complexity(features, y, weights, growth)
        else:
            self.tree_ = self._grown(features, y, weights, growth)
            if self.pruning == "mdl":
                self.tree_ = by_description_length(self.tree_, features.n_levels)

    def _grown(
        self, features: Features, y: np.ndarray, weights: np.ndarray, growth: Growth
    ) -> Tree:
        grower = Grower(ranked(features), y, weights, growth)
        tree = grower.grow(self._prior(y, weights))
        if self.collapse:
            tree = collapsed(tree)
        if self.pruning == "pessimistic":
            require_number("confidence", self.confidence, 1e-9, 0.5)
            tree = grower.prune_pessimistically(tree, self.confidence, self.subtree_raising)
        if self.multiway:
            grower.lower_thresholds(tree)
        return tree

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return y if self._n_classes else np.zeros(len(y), np.int32)

    def _holdout_split(self, y: np.ndarray, weights: np.ndarray) -> Split:
        """Every so many rows, taken in random order within each class, are held out."""
        require_number("holdout", self.holdout, 0.01, 0.99)
        rows = np.flatnonzero(weights)
        rows = rows[shuffled_by_class(self._strata(y[rows]), self._rng())]
        held = np.diff(np.floor(np.arange(len(rows) + 1) * self.holdout)) > 0
        return rows[~held], rows[held]

    def _fit_reduced(
        self, features: Features, y: np.ndarray, weights: np.ndarray, split: Split, loss: Loss
    ) -> None:
        growing, held = split
        tree = self._grown(features, y, _only(growing, weights), self._growth(features.n_features))
        self.tree_ = by_reduced_error(tree, HeldOut(held, features.columns, weights, loss))

    def _fit_cost_complexity(
        self, features: Features, y: np.ndarray, weights: np.ndarray, growth: Growth
    ) -> None:
        def path(weights: np.ndarray) -> Path:
            tree = self._grown(features, y, weights, growth)
            return Path.of(tree, self._errors(tree))

        def folds() -> Iterator[tuple[Path, HeldOut]]:
            rows = np.flatnonzero(weights)
            for train, test in Folds.make(self._strata(y[rows]), self._rng(), self.cv).splits:
                held_out = HeldOut(rows[test], features.columns, weights, self._loss(y))
                yield path(_only(rows[train], weights)), held_out

        require_number("cv", self.cv, 2, 1000, whole=True)
        require_number("ccp_alpha", 0 if self.ccp_alpha is None else self.ccp_alpha, 0)
        whole, alpha = path(weights), self.ccp_alpha
        if alpha is None:
            alpha = cross_validated_alpha(whole, folds(), self.one_se)
        self.ccp_alpha_, self.tree_ = alpha, whole.at(alpha)

    def _growth(self, n_features: int) -> Growth:
        require_choice("criterion", self.criterion, CRITERIA)
        require_number("min_samples_leaf", self.min_samples_leaf, 1)
        require_number("min_gain", self.min_gain, 0)
        require_number("n_surrogates", self.n_surrogates, 0, 100, whole=True)
        if self.max_depth is not None:
            require_number("max_depth", self.max_depth, 0, NEVER, whole=True)
        for switch in ("multivariate", "collapse", "subtree_raising", "one_se"):
            require_choice(switch, getattr(self, switch), (True, False))
        # All the features are more than `n_features` where a node also tries a weighted sum.
        is_all = self.max_features is None
        max_features = NEVER if is_all else feature_count(self.max_features, n_features)
        return Growth(
            self._n_classes,
            max(self._n_classes, self.n_declared_classes_),
            self.criterion,
            self.multiway,
            self.min_samples_leaf,
            self.min_gain,
            NEVER if self.max_depth is None else self.max_depth,
            max_features,
            self.n_surrogates,
            self.multivariate,
            self.n_options,
            self.option_depth,
            self.gain_fraction,
            seed=int(self._rng().integers(2**62)) if max_features < n_features else 0,
        )

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        n_classes = self._n_classes
        self.tree_.check_against(self.schema_.n_levels, n_classes or 2, n_classes or 1)


class TreeLearner(TreeModel, Learner):
    """One tree of class probabilities."""

    smoothing: float | str = 0
    prior: str = "uniform"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a pandas, polars or NumPy table, with text and gaps as they come."""
        # C4.5's least weight beside a threshold depends on every class that a file declares.
        labels = complete_column(y, "y") if hasattr(y, "name") else None
        self.n_declared_classes_ = len(labels.levels) if labels and labels.declared else 0
        return super().fit(X, y, sample_weight)

    def fit_pruned(
        self,
        features: Features,
        y: np.ndarray,
        weights: np.ndarray,
        classes: np.ndarray,
        split: Split,
        loss: Loss,
    ) -> Self:
        """Grow on the first rows of `split`, and prune by any `loss` on the second.

        This is how a policy prunes by cost.
        """
        self.classes_ = classes
        with self._fitting(features):
            self._fit_reduced(features, y, as_counts(weights), split, loss)
        return self

    @property
    def _n_classes(self) -> int:
        return len(self.classes_)

    def _prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return prior_weights(self.smoothing, self.prior, np.bincount(y, weights, self._n_classes))

    def _errors(self, tree: Tree) -> np.ndarray:
        return misclassified(tree)

    def _loss(self, y: np.ndarray) -> Loss:
        return lambda rows, probabilities: probabilities.argmax(axis=1) != y[rows]

    def _predict_proba(self, features: Features) -> np.ndarray:
        return self.tree_.predict(features.columns)


def prior_weights(smoothing: float | str, prior: str, counts: np.ndarray) -> np.ndarray:
    """The weight that an m-estimate adds to each class. For "laplace", m counts the classes."""
    require_choice("prior", prior, ("uniform", "observed"))
    if isinstance(smoothing, str) and smoothing != "laplace":
        raise InputError(f"smoothing is {smoothing!r}. Give 'laplace', or a weight such as 0 or 2.")
    m = len(counts) if isinstance(smoothing, str) else smoothing
    require_number("smoothing", m, 0, 1e15)
    return (
        m * counts / counts.sum() if prior == "observed" else np.full(len(counts), m / len(counts))
    )


def _only(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    kept = np.zeros(len(weights))
    kept[rows] = weights[rows]
    return kept if kept.any() else weights
