"""What the jobs take: some rows of a table or its path, and costs or their path."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.costs.words import counted
from leastcost.errors import InputError, listing, notify
from leastcost.tables.column import Column
from leastcost.tables.keys import group_codes, time_codes
from leastcost.tables.spelling import Spelling
from leastcost.tables.table import Table
from leastcost.tables.targets import complete_column, numbers_of, row_weights
from leastcost.tables.typing import typed

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Rows:
    """A table, with the default target and the weights that an ARFF file brings."""

    table: Table
    target: str | None = None
    file_weights: np.ndarray | None = None

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        """Batches of one table, end to end."""
        if len(parts) == 1:
            return parts[0]
        from leastcost.tables.files.joining import stacked

        spellings = [part.table.spelling for part in parts]
        shown = Spelling.shown_by(way for own in spellings for way in (own.decimal, own.date_order))
        spelling = replace(spellings[0], decimal=shown.decimal, date_order=shown.date_order)
        weights = None
        if any(part.file_weights is not None for part in parts):
            own = (row_weights(part.file_weights, len(part.table)) for part in parts)
            weights = np.concatenate(list(own))
        table = Table(stacked([part.frame for part in parts]), spelling)
        return cls(table, parts[0].target, weights)

    @property
    def frame(self) -> Any:
        return self.table.native()

    def only(self, names: Sequence[str]) -> "Rows":
        """A copy of just those of these columns that the table has, so that the rest can go."""
        kept = self.table.select(list(dict.fromkeys(filter(None, map(self.table.find, names)))))
        return replace(self, table=Table(kept.native(), self.table.spelling))

    def column(self, name: str | None, purpose: str) -> Column | None:
        """A column that must have no gap, or None if none is named."""
        return None if name is None else self.required(name, purpose)

    def required(self, name: str, purpose: str) -> Column:
        found = self.table.require(name, purpose)
        return complete_column(self.table.column(found), f"The column {found!r}, {purpose},")

    def labels(self, target: str) -> Any:
        """The outcomes, typed as the table has them."""
        column = self.required(target, "the target")
        if not self.table.named:
            return column.values
        return self.table.select([column.name]).native()[column.name]

    def target_name(self, given: str | None) -> str:
        name = self.target if given is None else given
        if name is None:
            raise InputError(
                "Name the column of outcomes with --target. "
                f"The columns are {listing(self.table.names)}."
            )
        return self.table.require(name, "named as the target")

    def with_known(self, target: str) -> "Rows":
        """Without the rows whose outcome an ARFF file marks as unknown, as in Weka.

        In other formats a blank could as well mean "no", so there it stays an error.
        """
        if self.target is None or not (unknown := self.table.column(target).gaps).any():
            return self
        notify(f"Left out {counted(int(unknown.sum()), 'row')} in which {target!r} is unknown.")
        weights = None if self.file_weights is None else self.file_weights[~unknown]
        return Rows(self.table.take(~unknown), self.target, weights)

    def weights(self, name: str | None) -> np.ndarray | None:
        column = self.column(name, "which holds the weights")
        if column is None:
            return self.file_weights
        return row_weights(numbers_of(column, column.name), len(self.table))

    def groups(self, name: str | None) -> np.ndarray | None:
        return group_codes(self.column(name, "which groups the rows"), len(self.table))

    def times(self, name: str | None) -> np.ndarray | None:
        """Codes that put the rows in order."""
        return time_codes(self.column(name, "which orders the rows"), len(self.table))


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def paths_among(*sources: Any) -> list[PathLike]:
    return [source for source in sources if is_path(source)]


def files_in(data: Any) -> list[str]:
    """The files that a table's path stands for, which may be a folder or a pattern."""
    from leastcost.tables.files.pieces import files_of

    return files_of(data) if is_path(data) else []


def as_costs(costs: Costs | PathLike | None, labels: Sequence[Any] | None = None) -> Costs | None:
    """Costs as given, or from their file. A Weka file takes its `labels` from the data."""
    return costs if costs is None or isinstance(costs, Costs) else Costs.read(costs, labels=labels)


def clock_readings(table: Table, name: str | None) -> np.ndarray | None:
    """A time column's dates or numbers, which unlike its codes compare with another table's."""
    column = None if name is None else typed(table.column(name))
    return None if column is None or column.kind == "text" else column.values
