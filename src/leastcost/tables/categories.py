"""Making one category of the spellings that mean it."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from leastcost.errors import notify
from leastcost.tables.column import GAP, Column
from leastcost.tables.labels import folded, identity, yes_or_no
from leastcost.tables.spelling import category_gaps


def tidy_categories(column: Column) -> Column:
    """Undeclared text with its gaps recognised, and each category under its commonest spelling.

    Levels that no row has are dropped. The rest are sorted without regard to case, so that a
    table in capitals trains the same model.
    """
    counts = column.level_counts().tolist()
    gaps = category_gaps(column.levels)
    used = [i for i, level in enumerate(column.levels) if counts[i] and level.strip() not in gaps]
    keys: list[Hashable] = [identity(column.levels[level]) for level in used]
    if len(used) <= 20:
        answers = [yes_or_no(column.levels[level]) for level in used]
        keys = list(answers) if set(answers) == {True, False} and len(set(keys)) > 3 else keys
    groups = defaultdict(list)
    for level, key in zip(used, keys, strict=True):
        groups[key].append(level)
    named = {column.levels[max(group, key=counts.__getitem__)]: group for group in groups.values()}
    levels = sorted(named, key=lambda name: (folded(name), name))
    codes = [GAP] * len(column.levels)
    for code, name in enumerate(levels):
        for level in named[name]:
            codes[level] = code
    if len(levels) < len(used):
        _report_merged(column, named)
    return replace(
        column, values=column.recoded(np.array(codes, np.int32), GAP), levels=tuple(levels)
    )


def _report_merged(column: Column, named: dict[str, list[int]]) -> None:
    for name, group in named.items():
        others = [column.levels[i] for i in group if column.levels[i].strip() != name.strip()]
        if others:
            notify(
                f"Column {column.name!r} spells some categories in several ways, which are read "
                f"as one: {others[0]!r} as {name!r}, for example."
            )
            return
