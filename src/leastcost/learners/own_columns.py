"""Handing a caller's pipeline its own columns, in the form that it was trained on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.modelfile import stored
from leastcost.tables.column import Column, Kind, is_instance
from leastcost.tables.labels import UNMATCHED, match_labels
from leastcost.tables.native import cells_of, holds_booleans
from leastcost.tables.schema import Features
from leastcost.tables.table import Table
from leastcost.tables.typing import as_kind


@stored("own-columns")
@dataclass(frozen=True)
class OwnColumns:
    """The container of the training table, its column labels, and what each column held.

    `categories` has the levels of each pandas category column, typed as they were, by position.
    """

    container: str
    labels: list[Any]
    kinds: list[Kind]
    categories: dict[int, list[Any]]

    @classmethod
    def fit(cls, features: Features) -> "OwnColumns":
        table = _source(features)
        empty = table.take(np.arange(0)).native()
        labels = list(empty.columns) if table.named else table.names
        kinds = [table.column(name).kind for name in table.names]
        return cls(_container(empty), labels, kinds, _plain_categories(empty))

    def table(self, features: Features) -> Any:
        """The rows in the training container, with names and categories spelled as in training.

        Columns that need no change pass through untouched, with their own dtypes.
        """
        table = _source(features)
        native = table.native()
        same_container = _container(native) == self.container
        changed = {}
        for position, name in enumerate(table.names):
            found = table.column(name)
            levels = features.schema.columns[position].levels
            wanted = _respelled(
                as_kind(found, self.kinds[position], features.schema.spelling), levels
            )
            if position in self.categories:
                if not (same_container and found.declared and found.levels == levels):
                    changed[position] = _categorical(wanted, self.categories[position])
            elif wanted is not found or not same_container:
                changed[position] = _cells(wanted)
        if same_container and not changed and table.names == features.schema.names:
            return native
        columns = [
            changed[position] if position in changed else _native_column(native, position)
            for position in range(len(self.labels))
        ]
        return self._assembled(columns)

    def _assembled(self, columns: list[Any]) -> Any:
        if self.container == "pandas":
            import pandas as pd

            return pd.DataFrame(dict(zip(self.labels, columns, strict=True)))
        if self.container == "polars":
            import polars as pl

            # polars keeps an array of objects opaque, but types a list.
            cells = [c.tolist() if _is_array_of_objects(c) else c for c in columns]
            return pl.DataFrame(dict(zip(self.labels, cells, strict=True)))
        numbers_only = all(kind == "number" for kind in self.kinds)
        return np.array(columns, dtype=np.float64 if numbers_only else object).T


def _source(features: Features) -> Table:
    if features.source is None:
        raise InputError(
            "A pipeline needs the table's own columns, and this method makes new rows."
        )
    return features.source


def _container(native: Any) -> str:
    if isinstance(native, np.ndarray):
        return "numpy"
    return "pandas" if is_instance(native, "pandas", "DataFrame") else "polars"


def _plain_categories(native: Any) -> dict[int, list[Any]]:
    """Levels of other types, such as intervals, could not go into a model file."""
    if _container(native) != "pandas":
        return {}
    dtypes = enumerate(native.dtypes)
    found = {position: d.categories.tolist() for position, d in dtypes if d.name == "category"}
    return {
        position: levels
        for position, levels in found.items()
        if all(isinstance(level, str | int | float) for level in levels)
    }


def _categorical(column: Column, categories: list[Any]) -> Any:
    import pandas as pd

    codes = column.recoded(match_labels(column.levels, categories), UNMATCHED)
    return pd.Categorical.from_codes(codes, categories)


def _native_column(native: Any, position: int) -> Any:
    return native.iloc[:, position].array if hasattr(native, "iloc") else native[:, position]


def _is_array_of_objects(cells: Any) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype == object


def _respelled(column: Column, stored_levels: tuple[str, ...]) -> Column:
    """Levels never seen stay as they are: the pipeline may read them as free text."""
    if not stored_levels or column.levels == stored_levels:
        return column
    levels = tuple(
        level if match == UNMATCHED else stored_levels[match]
        for level, match in zip(
            column.levels, match_labels(column.levels, stored_levels), strict=True
        )
    )
    return column if levels == column.levels else replace(column, levels=levels)


def _cells(column: Column) -> np.ndarray:
    """In the types that a frame would have given them."""
    cells = cells_of(column)
    if column.kind == "date":
        return cells.astype("datetime64[us]")
    return cells.astype(bool) if holds_booleans(column) and not column.gaps.any() else cells
