"""Starting a costs file from a table's outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from leastcost.costs.files import write_grid
from leastcost.errors import InputError, listing
from leastcost.tables.files.atomic import check_output
from leastcost.tables.labels import folded, label_text
from leastcost.tables.targets import encode_classes
from leastcost.workflows.history import read_rows
from leastcost.workflows.inputs import PathLike, paths_among


@dataclass(frozen=True)
class Grid:
    """A blank grid that was written, with the number of rows that have each outcome."""

    output: str
    target: str
    outcomes: dict[str, int]
    actions: list[str]


def init(
    data: Any,
    output: PathLike,
    *,
    target: str | None = None,
    actions: Sequence[str] | None = None,
    unit: str = "",
    overwrite: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> Grid:
    """Write a costs grid to fill in. The actions are the outcomes, unless others are given."""
    check_output(output, *paths_among(data))
    if not overwrite and Path(output).is_file() and Path(output).stat().st_size:
        raise InputError(
            f"{output} exists, and a blank grid would replace what it holds. "
            "Choose another name, or add --overwrite."
        )
    if actions is not None and not 2 <= len(actions) == len(set(map(folded, actions)) - {""}):
        raise InputError(
            f"The actions are {listing(actions)}. Name at least two, all different, "
            "like approve,review,block."
        )
    rows = read_rows(data, reading, used=[target] if target else [])
    target = rows.target_name(target)
    classes, codes = encode_classes(rows.with_known(target).labels(target))
    outcomes = [label_text(label) for label in classes]
    if len(outcomes) < 2:
        raise InputError(f"The target {target!r} has fewer than two outcomes. Check the column.")
    actions = list(actions or outcomes)
    write_grid(output, outcomes, actions, unit)
    counts = dict(zip(outcomes, np.bincount(codes).tolist(), strict=True))
    return Grid(str(output), target, counts, actions)
