"""Bringing the files of earlier releases up to the current format.

To change what a class stores, append a step that rewrites the manifest's `model` entry, and the
list of arrays in place, from the last format to the new one. Then keep a file in the last format
among the tests' fixtures.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

# The first step takes format 1 to format 2.
STEPS: list[Callable[[Any, list[np.ndarray]], Any]] = []


def format_version() -> int:
    return len(STEPS) + 1


def migrated(manifest: dict[str, Any], arrays: list[np.ndarray]) -> Any:
    """The manifest's model, in the current format."""
    state = manifest["model"]
    for step in STEPS[manifest["format"] - 1 :]:
        state = step(state, arrays)
    return state
