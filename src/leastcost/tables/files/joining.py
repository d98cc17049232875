"""Putting batches of rows back together, though each was typed from its own values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from leastcost.tables.column import GAP, Column, Kind

# For each column, how many filled cells were read as each kind. Numbers that are not all whole
# count as "fractions".
KindCounts = Counter[tuple[str, str]]


def stacked(frames: Sequence[Any]) -> Any:
    """Frames with the same columns, lazy or not, end to end in the types that hold them all."""
    if len(frames) == 1:
        return frames[0]
    if isinstance(frames[0], pl.DataFrame):  # A column of gaps has whatever type the others need.
        names = frames[0].columns
        typeless = [n for n in names if len({frame.schema[n] for frame in frames}) > 1]
        frames = [
            frame.with_columns(pl.lit(None).alias(n) for n in typeless if _is_empty(frame[n]))
            for frame in frames
        ]
        return pl.concat(frames, how="vertical_relaxed")
    return pl.concat(frames, how="vertical_relaxed", parallel=False)


def joined_labels(columns: Sequence[Column]) -> Column:
    """Text columns end to end, with their levels in order of first appearance."""
    places: dict[str, int] = {}
    codes, start = np.empty(sum(len(column.values) for column in columns), np.int32), 0
    for column in columns:
        own = np.array([places.setdefault(level, len(places)) for level in column.levels], np.int32)
        codes[start : start + len(column.values)] = column.recoded(own, GAP)
        start += len(column.values)
    return Column(columns[0].name, "text", codes, tuple(places), columns[0].declared)


def kind_counts(frame: pl.DataFrame) -> KindCounts:
    return Counter({(c.name, _kind(c)): c.count() for c in frame if not _is_empty(c)})


def settled_kinds(counts: KindCounts) -> dict[str, Kind]:
    """One kind for each column on which batches disagree.

    Whole numbers beside text are codes, such as 1, 2 and 3+. Otherwise the most cells decide, and
    reading the others as that kind names the first that is not.
    """
    by_column: dict[str, Counter[Any]] = defaultdict(Counter)
    for (name, kind), count in counts.items():
        by_column[name]["number" if kind == "fractions" else kind] += count
    return {
        name: "text"
        if kinds.keys() == {"number", "text"} and (name, "fractions") not in counts
        else kinds.most_common(1)[0][0]
        for name, kinds in by_column.items()
        if len(kinds) > 1
    }


def _kind(column: pl.Series) -> str:
    if column.dtype in (pl.Date, pl.Datetime):
        return "date"
    if column.dtype.is_float() or column.dtype == pl.Time:
        return "fractions"
    return "number" if column.dtype.is_numeric() else "text"


def _is_empty(column: pl.Series) -> bool:
    return column.null_count() == len(column)
