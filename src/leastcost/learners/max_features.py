"""The setting `max_features` of trees and forests."""

import math
from numbers import Integral
from typing import Any

from leastcost.errors import require_choice, require_number


def feature_count(max_features: Any, n_features: int) -> int:
    """How many features a node tries, given "sqrt", "log2", a count, a share, or None for all."""
    if max_features is None:
        return n_features
    if isinstance(max_features, str):
        require_choice("max_features", max_features, ("sqrt", "log2"))
        return max(1, int(getattr(math, max_features)(n_features)))
    if isinstance(max_features, Integral):
        require_number("max_features", max_features, 1, 2**62, whole=True)
        return int(max_features)
    require_number("max_features", max_features, 1e-9, 1)
    return max(1, int(max_features * n_features))
