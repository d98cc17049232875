"""A tree or a rule as a list of lines, from which it is printed and drawn."""

from typing import NamedTuple

import numpy as np

from leastcost.engine.trees.layout import LEAF, OPTIONS
from leastcost.learners.trees.tree import Tree
from leastcost.tables.column import to_dates
from leastcost.tables.schema import ColumnType, Schema

_MOST_LEVELS = 8


class Line(NamedTuple):
    """A node: the condition that leads to it, and the training weight of each class there.

    A leaf has `probabilities`. For a numeric target, both arrays hold one number: the weight,
    and the mean.
    """

    depth: int
    condition: str
    counts: np.ndarray
    probabilities: np.ndarray | None = None


# Each node is followed by its children. The root has depth 0 and no condition.
Outline = list[Line]


def outline_of(tree: Tree, schema: Schema) -> Outline:
    words, estimates = _Words(tree, schema), tree.estimates()
    is_numeric = len(tree.prior) != tree.stats.shape[1]
    counts = tree.nodes["weight"][:, None] if is_numeric else tree.stats
    lines, pending = [], [(0, "", 0, False)]
    while pending:
        depth, condition, index, is_empty = pending.pop()
        node = tree.nodes[index]
        if is_empty or node["feature"] == LEAF:
            lines.append(Line(depth, condition, counts[index] * (not is_empty), estimates[index]))
            continue
        lines.append(Line(depth, condition, counts[index]))
        for branch, text in reversed(words.branches(node)):
            child = index if branch is None else node["first_child"] + branch
            pending.append((depth + 1, text, child, branch is None))
    return lines


def number_text(value: float) -> str:
    """A threshold in as few digits as state it, leaving out the noise of taking a midpoint."""
    return f"{value:.12g}"


def threshold_words(column: ColumnType, name: str, threshold: float) -> tuple[str, str]:
    """What to call a numeric feature of this name and a threshold on it. Days read as a date."""
    if column.kind == "date" and name == column.feature_names[0]:
        return column.name, str(np.datetime_as_string(to_dates(np.array(threshold)), "auto"))
    return name, number_text(threshold)


class _Words:
    def __init__(self, tree: Tree, schema: Schema) -> None:
        self.tree, self.names, self.types = tree, schema.feature_names, schema.feature_types

    def branches(self, node: np.void) -> list[tuple[int | None, str]]:
        """Each branch's number, or None for one that no training row took, and its condition."""
        feature, n_children = int(node["feature"]), int(node["n_children"])
        if feature == OPTIONS:
            return [(i, f"option {i + 1} of {n_children}") for i in range(n_children)]
        listed = self.tree.levels[node["level_start"] : node["level_stop"]]
        if not len(listed):
            name, threshold = self._threshold(feature, node["threshold"])
            return [(0, f"{name} <= {threshold}"), (1, f"{name} > {threshold}")]
        branches: list[tuple[int | None, str]] = [
            (branch, self._one_of(feature, levels))
            for branch, levels in enumerate(_by_branch(listed, n_children))
        ]
        n_levels = len(self.types[feature].levels)
        if len(listed) == n_levels or not self.tree.multiway:
            return branches
        if n_levels - len(listed) > _MOST_LEVELS:
            return [*branches, (None, f"{self.names[feature]} is any other")]
        unlisted = np.setdiff1d(np.arange(n_levels), listed[:, 0]).tolist()
        return [*branches, (None, self._one_of(feature, unlisted))]

    def _one_of(self, feature: int, levels: list[int]) -> str:
        labels = [self.types[feature].levels[level] for level in levels]
        if len(labels) == 1:
            return f"{self.names[feature]} = {labels[0]}"
        return f"{self.names[feature]} in {{{', '.join(labels)}}}"

    def _threshold(self, feature: int, threshold: float) -> tuple[str, str]:
        if feature >= len(self.names):
            direction = self.tree.directions[feature - len(self.names)]
            terms = [
                f"{w:.6g} * {name}" for w, name in zip(direction, self.names, strict=True) if w
            ]
            total = " + ".join(terms).replace("+ -", "- ")
            return total, f"{threshold + direction @ self.tree.centres:.6g}"
        return threshold_words(self.types[feature], self.names[feature], threshold)


def _by_branch(listed: np.ndarray, n_branches: int) -> list[list[int]]:
    groups: list[list[int]] = [[] for _ in range(n_branches)]
    for level, branch in listed.tolist():
        groups[branch].append(level)
    return groups
