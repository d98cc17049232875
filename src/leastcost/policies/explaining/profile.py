"""How each column was distributed in training, in a few bins for each class."""

from dataclasses import dataclass, replace

import numpy as np

from leastcost.modelfile import check, check_array, stored
from leastcost.policies.explaining.fingerprint import row_hashes
from leastcost.tables.column import GAP, Column
from leastcost.tables.labels import UNMATCHED, match_labels
from leastcost.tables.schema import ColumnType, Features, Schema
from leastcost.tables.table import Table

# A numeric column's first two bins hold its gaps and its zeros, so that a change of unit shows
# even where most values are zero. A text column's first bin holds all but its common levels.
OTHER_BIN, ZERO_BIN, FIRST_NUMBER_BIN = 0, 1, 2
_QUANTILES = np.array([0, 1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 100]) / 100
_MOST_LEVELS = 16
_ROWS_FOR_EDGES = 20_000
# Edges lie just off the values, which may come back rounded to float32.
_SLACK = 1e-6
_SURELY_SHORTLISTED = 1e300


@stored("column-profile")
@dataclass(frozen=True)
class ColumnProfile:
    """A column's bins, and the share of each class's rows in each, as (classes, bins).

    Values are encoded as in `Features`. `edges` cut a numeric column, or list the codes of a text
    column's common levels. `typical` is the median, or the commonest level. `influence` is how
    far the column moves the margin between actions, by which reasons are shortlisted.
    """

    type: ColumnType
    edges: np.ndarray
    shares: np.ndarray
    typical: float
    influence: float = 0.0

    @classmethod
    def learn(
        cls, type: ColumnType, values: np.ndarray, y: np.ndarray, weights: np.ndarray
    ) -> "ColumnProfile":
        edges, typical = (_levels if type.kind == "text" else _cuts)(values, weights)
        bins, n_bins = _binned(type, edges, values), _n_bins(type, edges)
        mass = np.bincount(y * n_bins + bins, weights, (y.max() + 1) * n_bins).reshape(-1, n_bins)
        return cls(type, edges, mass / np.maximum(mass.sum(axis=1, keepdims=True), 1e-300), typical)

    @property
    def name(self) -> str:
        return self.type.name

    @property
    def is_constant(self) -> bool:
        return bool(np.count_nonzero(self.shares.any(axis=0)) == 1 and len(self.edges) <= 2)

    def bins(self, values: np.ndarray) -> np.ndarray:
        return _binned(self.type, self.edges, values)

    def typical_column(self, n_rows: int) -> Column:
        if self.type.kind != "text":
            return Column(self.name, self.type.kind, np.full(n_rows, self.typical))
        levels = () if np.isnan(self.typical) else (self.type.levels[int(self.typical)],)
        return Column(self.name, "text", np.full(n_rows, 0 if levels else GAP, np.int32), levels)

    def oddness(self, values: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """How far each value is from the typical one: 0 for that, and more in the tails."""
        distance = np.ones(len(values))
        if self.type.kind != "text" and len(self.edges):
            shares = rates @ self.shares
            bins = self.bins(values)
            below = np.cumsum(shares[FIRST_NUMBER_BIN:]) - shares[FIRST_NUMBER_BIN:] / 2
            rank = np.clip(below / max(shares[FIRST_NUMBER_BIN:].sum(), 1e-300), 0.002, 0.998)
            spread = np.r_[1, 1, 0.2 + np.abs(np.log(rank / (1 - rank))) / 2]
            distance = np.maximum(spread[bins], self.typical == 0)
        return np.where(values == self.typical, 0, distance)

    def check_loaded(self) -> None:
        check(self.influence >= 0, "bad column profile")
        codes = (0, len(self.type.levels) - 1) if self.type.kind == "text" else None
        check_array(self.edges, np.float64, (None,), within=codes)
        check_array(self.shares, np.float64, (None, _n_bins(self.type, self.edges)), within=(0, 1))
        check(np.isnan(self.typical) or not codes or self.typical in self.edges, "bad typical")


@stored("profile")
@dataclass(frozen=True)
class Profile:
    """The columns that deciding reads. `class_rows` are effective sizes, given the weights."""

    columns: list[ColumnProfile]
    class_rows: np.ndarray

    @classmethod
    def learn(cls, parts: list[Features], y: np.ndarray, weights: np.ndarray) -> "Profile":
        columns = [
            ColumnProfile.learn(type, values, y, weights)
            for features in parts
            for type, values in zip(features.schema.columns, by_column(features), strict=True)
        ]
        weights = weights / weights.max()
        squares = np.maximum(np.bincount(y, weights**2), 1e-300)
        return cls(columns, np.bincount(y, weights) ** 2 / squares)

    def of_columns(self, names: list[str], batch: Table | None = None) -> "Profile":
        """Just these columns. Any that only new costs read is profiled on `batch`, or left out."""
        known = [column.name for column in self.columns]
        columns = [self.columns[i] for i in np.unique(match_labels(names, known)) if i != UNMATCHED]
        for features in formula_features(batch, names, known) if batch else ():
            alike = (np.zeros(len(features), dtype=np.int32), np.ones(len(features)))
            for column in Profile.learn([features], *alike).columns:
                shares = column.shares.repeat(len(self.class_rows), axis=0)
                columns.append(replace(column, shares=shares, influence=_SURELY_SHORTLISTED))
        return replace(self, columns=columns)

    def completed(self, table: Table) -> Table:
        """The rows with any column that they lack and that never varied in training."""
        absent = [column for column in self.columns if table.find(column.name) is None]
        added = {c.name: c.typical_column(len(table)) for c in absent if c.is_constant}
        return table.with_columns(added) if added else table

    def values(self, table: Table, features: Features) -> list[np.ndarray]:
        """Each column's encoded values. Those that only formulas read are not in `features`."""
        found = dict(zip(features.schema.names, by_column(features), strict=True))
        return [
            found[c.name] if c.name in found else encoded(c.type, table)[0] for c in self.columns
        ]

    def backdated(self, table: Table, features: Features) -> Features:
        """The rows with their dates spread over the training period, on the same weekday and hour.

        Estimating base rates assumes that only the rates have changed, but dates always have.
        """
        # By the row's values and not its position, which would depend on its batch.
        turns = row_hashes(features, np.zeros(len(table), np.uint8)) / 2**32
        for column, days in zip(features.schema.columns, by_column(features), strict=True):
            if column.kind == "date":
                profile = self.of_columns([column.name]).columns[0]
                below = np.cumsum(profile.shares.mean(axis=0)[FIRST_NUMBER_BIN:-1])
                targets = np.interp(turns * below[-1], below, profile.edges) if below.size else days
                moved = Column(column.name, "date", days + 7 * np.round((targets - days) / 7))
                table, features = replaced(table, features, profile, moved)
        return features

    def check_loaded(self) -> None:
        check_array(self.class_rows, np.float64, (None,), within=(0, np.inf))
        sizes = {len(column.shares) for column in self.columns}
        check(sizes == {len(self.class_rows)}, "bad profile")


def formula_features(table: Table, names: list[str], known: list[str]) -> list[Features]:
    """The named columns that are not yet `known`, encoded, if there are any."""
    missing = np.flatnonzero(match_labels(names, known) == UNMATCHED).tolist()
    found = dict.fromkeys(table.require(names[i], "which the costs use") for i in missing)
    return [Schema.learn(table.select(list(found)))] if found else []


def by_column(features: Features) -> list[np.ndarray]:
    """One row of `features` for each column. Of a date's several, that is the day."""
    widths = [len(column.feature_names) for column in features.schema.columns]
    return [features.columns[first] for first in np.cumsum(widths) - widths]


def encoded(type: ColumnType, table: Table) -> np.ndarray:
    """The features that one column gives."""
    name = table.require(type.name, "which deciding reads")
    return Schema((type,)).encode(table.select([name])).columns


def replaced(
    table: Table, features: Features, profile: ColumnProfile, column: Column
) -> tuple[Table, Features]:
    """The same rows with other values in one column, which need not be a feature."""
    name = table.require(profile.name, "which deciding reads")
    table = table.with_columns({name: column})
    reads = [type.name == profile.name for type in features.schema.feature_types]
    if any(reads) and features.source is not None:
        columns = features.columns.copy()
        columns[reads] = encoded(profile.type, table)
        source = features.source.with_columns({name: column})
        features = replace(features, columns=columns, source=source)
    return table, features


def _cuts(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    known = np.flatnonzero(~np.isnan(values) & (weights > 0))
    if not known.size:
        return np.empty(0), np.nan
    rows = known[:: len(known) // _ROWS_FOR_EDGES + 1]
    rows = rows[np.argsort(values[rows])]
    ordered, mass = values[rows], weights[rows]
    median = float(_quantiles(ordered, mass, 0.5))
    if not (nonzero := ordered != 0).any():
        return np.empty(0), median
    cuts = np.unique(_quantiles(ordered[nonzero], mass[nonzero], _QUANTILES))
    return np.r_[cuts[0] - _SLACK * abs(cuts[0]), cuts + _SLACK * np.abs(cuts)], median


def _quantiles(ordered: np.ndarray, weights: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    mass = np.cumsum(weights)
    return ordered[np.searchsorted(mass, shares * mass[-1])]


def _levels(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    known = ~np.isnan(values)
    if not known.any():
        return np.empty(0), np.nan
    mass = np.bincount(values[known].astype(np.intp), weights[known])
    common = np.argsort(-mass, kind="stable")[:_MOST_LEVELS].astype(np.float64)
    return np.sort(common), float(common[0])


def _n_bins(type: ColumnType, edges: np.ndarray) -> int:
    return len(edges) + 1 + (0 if type.kind == "text" else FIRST_NUMBER_BIN)


def _binned(type: ColumnType, edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    positions = np.searchsorted(edges, values)
    if type.kind == "text":
        return np.where(np.append(edges, np.nan)[positions] == values, positions + 1, OTHER_BIN)
    return np.where(
        np.isnan(values), OTHER_BIN, np.where(values == 0, ZERO_BIN, positions + FIRST_NUMBER_BIN)
    )
