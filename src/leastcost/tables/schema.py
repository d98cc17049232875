"""The column types that a model was trained on, and the encoding of rows by those types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from leastcost.errors import InputError, listing, notify
from leastcost.tables.column import GAP, Column, Kind, to_dates
from leastcost.tables.labels import UNMATCHED, LabelIndex
from leastcost.tables.remembering import once_per_object
from leastcost.tables.spelling import UNKNOWN, Spelling, is_gap
from leastcost.tables.table import Table
from leastcost.tables.typing import as_kind, typed

DATE_PARTS = ("day", "month", "day of month", "weekday", "hour")

_MOST_UNSEEN_KEPT = 10_000
_ROWS_TURNED = 512


@dataclass(frozen=True)
class ColumnType:
    """What a column held at training time. Text columns keep their levels."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()

    @property
    def feature_names(self) -> list[str]:
        if self.kind == "date":
            return [f"{self.name} ({part})" for part in DATE_PARTS]
        return [self.name]


@dataclass(frozen=True)
class Schema:
    """The columns that a model reads. Each gives one feature, except a date, which gives five."""

    columns: tuple[ColumnType, ...]
    spelling: Spelling = UNKNOWN

    @classmethod
    def learn(cls, table: Table) -> "Features":
        """Type each column from all of its values, and encode the table by those types."""
        if table.numeric_array() is not None:
            return cls(tuple(ColumnType(name, "number") for name in table.names)).encode(table)
        columns = [_open_if_empty(typed(table.column(name))) for name in table.names]
        shown = Spelling.shown_by(column.spelling for column in columns)
        spelling = shown if table.spelling == UNKNOWN else table.spelling
        schema = cls(tuple(ColumnType(c.name, c.kind, c.levels) for c in columns), spelling)
        return schema._stack(columns, table)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def feature_types(self) -> list[ColumnType]:
        """For each feature, the column that it comes from."""
        return [column for column in self.columns for _ in column.feature_names]

    @property
    def feature_names(self) -> list[str]:
        return [name for column in self.columns for name in column.feature_names]

    @property
    def n_levels(self) -> np.ndarray:
        """For each feature, its number of categories, or 0 if it is numeric."""
        return np.array([len(column.levels) for column in self.feature_types], dtype=np.int64)

    def encode(self, table: Table) -> "Features":
        """Encode new rows. Columns are found by name, or by position in an array."""
        table = table.select(self._locate(table))
        array = table.numeric_array()
        all_numbers = all(column.kind == "number" for column in self.columns)
        if array is not None and all_numbers and not self.spelling.missing:
            return self._features(_transposed(array), table)
        columns = [
            as_kind(table.column(name), stored.kind, self.spelling)
            for name, stored in zip(table.names, self.columns, strict=True)
        ]
        return self._stack(columns, table)

    def _locate(self, table: Table) -> list[str]:
        if table.named:
            found = [table.require(name, "which the model was trained on") for name in self.names]
            if len(set(found)) < len(found):
                alike = [name for name, own in zip(self.names, found, strict=True) if name != own]
                raise InputError(
                    f"The model has columns whose names differ only in case, and the table has "
                    f"none spelled exactly {listing(alike)}. Add or rename them."
                )
            return found
        if len(table.names) != len(self.columns):
            raise InputError(
                f"X has {len(table.names)} features, but leastcost is expecting "
                f"{len(self.columns)} features as input: {listing(self.names)}."
            )
        return table.names

    def _stack(self, columns: list[Column], table: Table) -> "Features":
        values = np.empty((len(self.feature_names), len(table)))
        start = 0
        for stored, column in zip(self.columns, columns, strict=True):
            stop = start + len(stored.feature_names)
            values[start:stop] = _encoded(column, stored, self.spelling)
            start = stop
        return self._features(values, table)

    def _features(self, values: np.ndarray, table: Table) -> "Features":
        infinite = np.isinf(values)
        if infinite.any():
            feature, row = np.argwhere(infinite)[0]
            raise InputError(
                f"Column {self.feature_names[feature]!r} is infinite in row "
                f"{table.row_number(row)}. Replace such values with a gap or a finite number."
            )
        return Features(values, self.n_levels, self, table)


@dataclass(frozen=True)
class Features:
    """Encoded rows, as learners and kernels take them.

    `columns` is C-ordered float64 of shape (features, rows). A category is its position among
    the feature's `n_levels` levels; a gap or a category never seen is NaN. `source` holds the
    same rows as the caller gave them, for pipelines that do their own encoding.
    """

    columns: np.ndarray
    n_levels: np.ndarray
    schema: Schema
    source: Table | None = None

    @classmethod
    def numeric(cls, values: np.ndarray) -> "Features":
        """Features from a (rows, features) array of numbers."""
        return Schema.learn(Table(values))

    def __len__(self) -> int:
        return self.columns.shape[1]

    @property
    def n_features(self) -> int:
        return self.columns.shape[0]

    def take(self, rows: np.ndarray) -> "Features":
        """The given rows, by position or by mask."""
        source = None if self.source is None else self.source.take(rows)
        positions = np.arange(len(self))[rows]
        return replace(self, columns=self.columns.take(positions, axis=1), source=source)

    def block(self, rows: slice) -> "Features":
        """A view of some consecutive rows, without their `source`. It is no input for a kernel."""
        return Features(self.columns[:, rows], self.n_levels, self.schema)


def _open_if_empty(column: Column) -> Column:
    """A column with no value shows no type. As text without levels, it accepts anything later."""
    if column.kind != "number" or not column.gaps.all():
        return column
    return Column(column.name, "text", np.full(len(column.values), GAP, np.int32))


def _transposed(array: np.ndarray) -> np.ndarray:
    """A C-ordered float64 copy. Turning a few rows at a time keeps them in the cache."""
    if not array.flags.c_contiguous:
        return np.array(array.T, dtype=np.float64, order="C")
    columns = np.empty(array.shape[::-1])
    for start in range(0, len(array), _ROWS_TURNED):
        columns[:, start : start + _ROWS_TURNED] = array[start : start + _ROWS_TURNED].T
    return columns


def _encoded(column: Column, stored: ColumnType, spelling: Spelling) -> np.ndarray:
    if stored.kind == "number" and spelling.missing:
        return np.where(np.isin(column.values, spelling.missing_numbers), np.nan, column.values)
    if stored.kind == "number":
        return column.values
    if stored.kind == "date":
        return _date_parts(column.values)
    if column.levels == stored.levels:
        positions = np.arange(len(stored.levels))
    else:
        positions = _level_index(stored).positions(column.levels)
    codes, unseen = positions.astype(np.float64), positions == UNMATCHED
    if unseen.any():
        codes[unseen] = np.nan
        _report_unseen(column, unseen, spelling.missing)
    else:
        notify(_Unseen(column.name, len(column.values)))  # Another batch may have some.
    return column.recoded(codes, np.nan)


@once_per_object
def _level_index(stored: ColumnType) -> LabelIndex:
    return LabelIndex(stored.levels)


def _report_unseen(column: Column, unseen: np.ndarray, missing: tuple[str, ...]) -> None:
    counts = column.level_counts() * unseen
    for level in np.flatnonzero(counts).tolist():
        if is_gap(column.levels[level]) or column.levels[level] in missing:
            counts[level] = 0
    levels = [column.levels[level] for level in np.flatnonzero(counts)]
    notify(_Unseen(column.name, len(column.values), int(counts.sum()), levels))


@dataclass(frozen=True)
class _Unseen:
    """How many of a column's cells hold categories that training lacked, and which."""

    name: str
    n_rows: int
    n_unseen: int = 0
    levels: Sequence[str] = ()

    @property
    def subject(self) -> tuple[str, str]:
        return "unseen", self.name

    @property
    def message(self) -> str:
        if not self.n_unseen:
            return ""
        is_cut = len(self.levels) >= _MOST_UNSEEN_KEPT
        examples = f"{listing(self.levels[:10])} and many more" if is_cut else listing(self.levels)
        return (
            f"Column {self.name!r} has a category never seen in training in {self.n_unseen:,} "
            f"of {self.n_rows:,} rows, treated as unknown: {examples}."
        )

    def __add__(self, other: "_Unseen") -> "_Unseen":
        levels = sorted({*self.levels, *other.levels})[:_MOST_UNSEEN_KEPT]
        totals = self.n_rows + other.n_rows, self.n_unseen + other.n_unseen
        return _Unseen(self.name, *totals, levels)


def _date_parts(days: np.ndarray) -> np.ndarray:
    """The `DATE_PARTS` of days since 1970, which began on a Thursday."""
    dates = to_dates(np.nan_to_num(days))
    months, whole_days = dates.astype("datetime64[M]"), dates.astype("datetime64[D]")
    parts = [
        days,
        months.astype(np.int64) % 12 + 1,
        (whole_days - months).astype(np.int64) + 1,
        (whole_days.astype(np.int64) + 3) % 7 + 1,
        (dates - whole_days) / np.timedelta64(1, "h"),
    ]
    return np.where(np.isnan(days), np.nan, parts)
