"""Limits that are exact over a whole table, whose rows are decided in batches."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from leastcost.decisions.limits import parsed_limits
from leastcost.decisions.result import Decisions
from leastcost.tables.column import Column
from leastcost.tables.files.joining import joined_labels
from leastcost.tables.table import Table
from leastcost.workflows.large.workers import Spool


class Ranking:
    """Each batch's decisions before the limits, which wait on disk unless they are `in_memory`.

    Only what ranks the rows, one number for each action, is ever held for all of them at once.
    """

    def __init__(self, limits: Any, per: list[str], in_memory: bool) -> None:
        self.limits, self.per = limits, per
        self.sizes: list[int] = []
        self._decisions: Any = [] if in_memory else Spool()
        self._groups: list[list[Column]] = []

    def add(self, decisions: Decisions, groups: list[Column]) -> None:
        """Take the next batch, with its rows' labels in each of the columns of `per`."""
        if not self.sizes and self.limits:  # A misspelt limit need not wait for the last batch.
            parsed_limits(self.limits, decisions.costs.actions)
        self.sizes.append(len(decisions.actions))
        self._decisions.append(decisions)
        self._groups.append(groups)

    def limited(self) -> Decisions:
        """Every row's action under the limits, and their allocation, but no other figures."""
        columns = map(joined_labels, zip(*self._groups, strict=True))
        table = Table(np.empty((sum(self.sizes), 0)))
        table = table.with_columns(dict(zip(self.per, columns, strict=True)))
        self._groups.clear()
        limited = self._ranks().limited(self.limits, self.per or None, table)
        return replace(limited, expected=None, scores=None)

    def shares_of(self, limited: Decisions) -> Iterator[Decisions]:
        """Each batch's decisions, with its share of the `limited` ones."""
        plan: Any = limited.allocation
        for rows, decisions in self._batches():
            allocation = replace(plan, groups=(), row_groups=plan.row_groups[rows])
            yield replace(decisions, actions=limited.actions[rows], allocation=allocation)

    def close(self) -> None:
        if isinstance(self._decisions, Spool):
            self._decisions.close()

    def _ranks(self) -> Decisions:
        first = next(iter(self._decisions))
        figure = "expected" if first.scores is None else "scores"
        if len(self.sizes) == 1 or first.losses is None:
            return first
        values = np.empty((sum(self.sizes), len(first.costs.actions)))
        for rows, decisions in self._batches():
            values[rows] = getattr(decisions, figure)
        return replace(first, probabilities=None, **{figure: values})

    def _batches(self) -> Iterator[tuple[slice, Decisions]]:
        spans = (slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0)))
        return zip(spans, self._decisions, strict=True)
