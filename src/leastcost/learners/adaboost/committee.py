"""The members that AdaBoost grew, and their weighted vote."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from leastcost.engine.bins import MAX_BINS
from leastcost.engine.threads import parallel_map, row_blocks
from leastcost.engine.weak_trees import BRANCHES, CHILD, COLUMN, Grower, add_leaf_votes
from leastcost.errors import InputError, require_choice, require_number
from leastcost.learners.adaboost.rounds import Rule, ballots, run_rounds
from leastcost.learners.adapter import check_members, new_member
from leastcost.learners.base import Learner
from leastcost.learners.default.binning import Binning
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.schema import Features

_ROWS_PER_BLOCK = 4096
_DEEPEST = 30


@stored("weak-trees")
@dataclass(frozen=True)
class WeakTrees:
    """Trees end to end, starting at `roots`, with each node's class shares."""

    binning: Binning
    nodes: np.ndarray
    shares: np.ndarray
    roots: np.ndarray

    @property
    def owners(self) -> np.ndarray:
        """Each node's tree."""
        return np.searchsorted(self.roots, np.arange(len(self.nodes)), side="right") - 1

    def sums(self, values: np.ndarray, features: Features, n_jobs: int | None) -> np.ndarray:
        """`values` (nodes, classes), summed over the leaves that each row reaches."""
        sums = np.zeros((len(features), values.shape[1]))

        def add(rows: slice) -> None:
            cells = self.binning.cells(features, rows)
            add_leaf_votes(self.nodes, self.roots, values, cells, sums[rows])

        parallel_map(add, row_blocks(len(features), _ROWS_PER_BLOCK), n_jobs)
        return sums

    def check_against(self, n_levels: np.ndarray, n_classes: int) -> None:
        n_columns = self.binning.check_against(n_levels)
        check_array(self.nodes, np.int32, (None, 4), within=(0, 2**31))
        check_array(self.shares, np.float64, (len(self.nodes), n_classes), within=(0, 1))
        check_array(self.roots, np.int64, (None,), within=(0, len(self.nodes) - 1))
        check(list(self.roots[:1]) == [0] and (np.diff(self.roots) > 0).all(), "a tree is empty")
        check((self.nodes[:, COLUMN] < n_columns).all(), "a tree has no such column")
        child = self.roots[self.owners] + self.nodes[:, CHILD]
        descends = (child > np.arange(len(child))) & (child + BRANCHES <= len(child))
        stays = self.owners.take(child + BRANCHES - 1, mode="clip") == self.owners
        check((descends & stays | (self.nodes[:, CHILD] == 0)).all(), "a tree has a loop")


@stored("committee")
@dataclass(frozen=True)
class Committee:
    """Trees on shared bins, or copies of any learner, each with its alpha."""

    members: WeakTrees | list[Learner]
    alphas: np.ndarray
    confident: bool

    def votes(self, features: Features, n_jobs: int | None) -> np.ndarray:
        """Each class's mass of votes, as (rows, classes). A lone member gives its probabilities."""
        if isinstance(self.members, WeakTrees):
            values = self._votes(self.members.shares, self.alphas[self.members.owners, None])
            return self.members.sums(values, features, n_jobs)
        pairs = zip(self.members, self.alphas, strict=True)
        return np.asarray(sum(self._votes(m.predict_proba(features), a) for m, a in pairs))

    def _votes(self, probabilities: np.ndarray, alpha: Any) -> np.ndarray:
        if len(self.alphas) == 1:
            return probabilities
        votes = alpha * ballots(probabilities, self.confident)
        # A vote against one class is a vote for the others, so that no mass is negative.
        return votes - np.minimum(votes.min(axis=1, keepdims=True), 0)

    def check_against(self, owner: Any) -> None:
        """Verify a loaded committee for its owner's columns and classes."""
        if isinstance(self.members, WeakTrees):
            self.members.check_against(owner.schema_.n_levels, len(owner.classes_))
            size = len(self.members.roots)
        else:
            check_members(self.members, owner)
            size = len(self.members)
        check_array(self.alphas, np.float64, (size,), within=(-100, 100))


class BoostsMembers:
    """For a learner or a policy with AdaBoost's settings."""

    _DEPTH_FOR_TWO = 1

    estimator: Any
    n_estimators: int
    max_depth: int | None
    criterion: str
    confidence_rated: bool
    n_jobs: int | None
    classes_: np.ndarray
    committee_: Committee

    def _booster(
        self, features: Features, y: np.ndarray, total: float, rng: np.random.Generator
    ) -> Callable[[np.ndarray, Rule], Committee]:
        """A function that boosts on these rows from given first weights. They are binned once.

        A learner reads weights as counts, so it gets them scaled to `total`.
        """
        require_number("n_estimators", self.n_estimators, 1, 1_000_000, whole=True)
        require_choice("confidence_rated", self.confidence_rated, [True, False])
        require_choice("criterion", self.criterion, ["entropy", "gini"])
        if self.estimator is None:
            grow, gather = self._tree_grower(features, y)
        else:
            grow, gather = self._learner_grower(features, y, total, rng), list

        def boost(weights: np.ndarray, rule: Rule) -> Committee:
            confident = bool(self.confidence_rated)
            members, alphas = run_rounds(grow, y, weights, rule, self.n_estimators, confident)
            return Committee(gather(members), alphas, confident)

        return boost

    def _tree_grower(self, features: Features, y: np.ndarray) -> tuple[Any, Any]:
        n_classes, depth = len(self.classes_), self.max_depth
        if depth is None:
            # A member must get half the weight right, which takes leaves enough for the classes.
            depth = self._DEPTH_FOR_TWO if n_classes <= 2 else 2 * (n_classes - 1).bit_length()
        require_number("max_depth", depth, 1, _DEEPEST, whole=True)
        no_targets, one_block = np.empty((0, len(y))), np.zeros(len(y), np.int64)
        binning, binned = Binning.learn(
            features, no_targets, np.ones(len(y)), one_block, MAX_BINS, self.n_jobs
        )
        grower = Grower(binned, y, n_classes, int(depth), self.criterion == "entropy")

        def grow(weights: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
            nodes, shares, leaves = grower.grow(weights)
            return (nodes, shares), shares, leaves

        def gather(trees: list[Any]) -> WeakTrees:
            nodes, shares = zip(*trees, strict=True)
            roots = np.cumsum([0, *map(len, nodes[:-1])], dtype=np.int64)
            return WeakTrees(binning, np.concatenate(nodes), np.concatenate(shares), roots)

        return grow, gather

    def _learner_grower(
        self, features: Features, y: np.ndarray, total: float, rng: np.random.Generator
    ) -> Any:
        if self.max_depth is not None or self.criterion != "entropy":
            raise InputError(
                "max_depth and criterion shape the built-in trees, which estimator replaces. "
                "Set them on the estimator instead, as in estimator__max_depth."
            )

        def grow(weights: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
            member = new_member(self.estimator, Learner, rng)
            # Rounded, so that equal weights come back as the whole counts that they were.
            member.fit_encoded(features, y, np.round(weights * total, 12), self.classes_)
            return member, member.predict_proba(features), np.arange(len(y))

        return grow
