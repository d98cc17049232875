"""How a tree lies in arrays.

Node 0 is the root. A node's children are consecutive, and come after it. Its test is one of:

- a threshold on a number, where at most the threshold is branch 0;
- a range of `levels`, each a (level, branch) pair, in rising order of level. Only levels that
  reached the node in training are listed, so a column of thousands costs no more than its rows;
- none, for a `LEAF` and for `OPTIONS`, whose children are alternatives for the same rows.

A feature number past the table's last stands for a weighted sum of the numeric features.
"""

from typing import NamedTuple

import numpy as np

LEAF, OPTIONS = -1, -2
NONE = -1  # In place of a feature or a node.

_TEST = [("threshold", "<f8"), ("feature", "<i4"), ("level_start", "<i4"), ("level_stop", "<i4")]
SURROGATE = np.dtype([*_TEST, ("flipped", "<i4")])
NODE = np.dtype(
    [
        *_TEST,
        ("n_cuts", "<i4"),  # How many thresholds the test was chosen from.
        ("weight", "<f8"),
        ("first_child", "<i4"),
        ("n_children", "<i4"),
        ("surrogate_start", "<i4"),
        ("surrogate_stop", "<i4"),
    ]
)


class Parts(NamedTuple):
    """`stats` has a row for each node: class weights, or the targets' sum and squared error."""

    nodes: np.ndarray
    stats: np.ndarray
    levels: np.ndarray
    surrogates: np.ndarray


class Ranked(NamedTuple):
    """A table as growers read it, with `columns` and `ranks` of shape (features, rows).

    A cell's rank counts the feature's distinct values below it. A gap has rank `n_values`.
    """

    columns: np.ndarray
    ranks: np.ndarray
    n_values: np.ndarray
    nominal: np.ndarray
    has_gaps: np.ndarray
