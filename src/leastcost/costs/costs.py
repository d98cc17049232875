"""The `Costs` type. Every array here has outcomes before actions: `[..., outcome, action]`."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np

from leastcost.costs.formula import Formula
from leastcost.errors import InputError, listing, repeats, require_choice
from leastcost.modelfile import check, stored
from leastcost.tables.labels import UNMATCHED, label_text, match_labels
from leastcost.tables.table import Table
from leastcost.tables.targets import MAX_CLASSES, complete_column

Cell = float | Formula

MAX_COST = 1e100  # Sums of squared costs must not overflow.


@stored("costs")
class Costs:
    """What each action costs under each outcome, always matched by label.

    `do` maps each action to its cost under each outcome, or to one cost for them all. A cost is
    a number or a formula over the row's columns. Profits are negative costs.

    >>> costs = Costs(do={"approve": {"legit": 0, "fraud": "amount + 15"}, "review": 4})
    >>> costs.actions, costs.outcomes, costs.columns
    (('approve', 'review'), ('legit', 'fraud'), ('amount',))
    """

    def __init__(self, *, do: Mapping[Any, Any], unit: str = "") -> None:
        if not isinstance(do, Mapping):
            raise InputError("do= takes {action: {outcome: cost}}. For a matrix use Costs.matrix.")
        by_outcome = [row for row in do.values() if isinstance(row, Mapping)]
        outcomes = {label_text(label): label for row in reversed(by_outcome) for label in row}
        order = dict.fromkeys(label_text(label) for row in by_outcome for label in row)
        self.actions = _distinct(list(do), "action")
        self.outcomes = _distinct([outcomes[text] for text in order], "outcome")
        if not isinstance(unit, str):
            raise InputError(f"The unit is {unit!r}. Give text, such as 'EUR'.")
        self.unit = unit
        by_action = [_cells_of(action, row, self.outcomes) for action, row in do.items()]
        self.cells: tuple[tuple[Cell, ...], ...] = tuple(zip(*by_action, strict=True))

    @classmethod
    def read(cls, path: str | os.PathLike[str], **options: Any) -> "Costs":
        """Costs from a `do`/`if` grid in CSV or XLSX, or from a Weka `.cost` file.

        A Weka file needs `labels`, the classes in their declared order. A grid takes `sheet`,
        `encoding` and `decimal`, as `read_table` does.
        """
        from leastcost.costs.files import read_costs

        return read_costs(path, **options)

    @classmethod
    def binary(
        cls, *, positive: Any, negative: Any, fp: Any, fn: Any, tp: Any = 0, tn: Any = 0
    ) -> "Costs":
        """Two outcomes, where the actions are to treat a case as one or as the other."""
        return cls.matrix([[tn, fp], [fn, tp]], labels=[negative, positive], rows="outcome")

    @classmethod
    def matrix(
        cls,
        values: Any,
        *,
        labels: Sequence[Any],
        rows: Literal["outcome", "action"],
        actions: Sequence[Any] | None = None,
        unit: str = "",
    ) -> "Costs":
        """Costs from a matrix over the outcomes `labels`, which are the actions too by default.

        `rows` says what the matrix's rows are. It has no default, since conventions differ.
        """
        require_choice("rows", rows, ["outcome", "action"])
        outcomes = _distinct(labels, "outcome")
        choices = outcomes if actions is None else _distinct(actions, "action")
        if hasattr(values, "columns"):
            raise InputError(
                "The matrix is a frame, whose own labels could disagree with labels=. Give its "
                "values alone, or Costs(do={action: {outcome: cost}})."
            )
        grid = np.array(values, dtype=object)
        by_action = grid.T if rows == "outcome" else grid
        if by_action.shape != (len(choices), len(outcomes)):
            raise InputError(
                f"The matrix has shape {grid.shape} with a row for each {rows}, but there are "
                f"{len(outcomes)} outcomes and {len(choices)} actions. Check labels= and actions=."
            )
        named = [dict(zip(outcomes, row, strict=True)) for row in by_action]
        return cls(do=dict(zip(choices, named, strict=True)), unit=unit)

    @classmethod
    def unit_errors(cls, labels: Sequence[Any]) -> "Costs":
        """Every error costs 1."""
        labels = _distinct(labels, "outcome")
        return cls.matrix(1 - np.eye(len(labels)), labels=labels, rows="outcome")

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that the formulas read. There are none if every row costs the same."""
        formulas = (cell for row in self.cells for cell in row if isinstance(cell, Formula))
        return tuple(dict.fromkeys(name for formula in formulas for name in formula.columns))

    def outcome_codes(self, labels: Any, n_rows: int | None = None) -> np.ndarray:
        """Each label's position in `outcomes`."""
        return _codes(labels, self.outcomes, "outcome", "y", n_rows)

    def action_codes(self, labels: Any, n_rows: int | None = None) -> np.ndarray:
        """Each label's position in `actions`."""
        return _codes(labels, self.actions, "action", "actions", n_rows)

    def array(self, data: Any = None, outcomes: np.ndarray | None = None) -> np.ndarray:
        """The costs as (rows, outcomes, actions). Without formulas there is one row, for all.

        Given each row's outcome code, a cost that is undefined under another outcome is NaN.
        """
        if not self.columns:
            return np.array([self.cells], dtype=np.float64)
        table = self._table(data, outcomes)
        values = np.empty((len(table), len(self.outcomes), len(self.actions)))
        for outcome, action in np.ndindex(values.shape[1:]):
            needed = True if outcomes is None else outcomes == outcome
            values[:, outcome, action] = self._evaluate(outcome, action, table, needed)
        return values

    def incurred(self, outcomes: np.ndarray, data: Any = None) -> np.ndarray:
        """What each action costs on each row, as (rows, actions), given its outcome's code.

        A row's costs under other outcomes are not worked out, so their columns may have gaps.
        """
        if not self.columns:
            return self.array()[0][outcomes]
        table = self._table(data, outcomes)
        values = np.empty((len(table), len(self.actions)))
        for outcome in np.flatnonzero(np.bincount(outcomes)).tolist():
            rows = np.flatnonzero(outcomes == outcome)
            is_all = len(rows) == len(table)
            part, where = (table, slice(None)) if is_all else (table.take(rows), rows)
            for action in range(len(self.actions)):
                values[where, action] = self._evaluate(outcome, action, part)
        return values

    def normal_form(self) -> "Costs":
        """Costs that lead to the same decisions, in which each outcome's best action is free."""
        regrets = [_regrets(row) for row in self.cells]
        return Costs.matrix(
            regrets, labels=self.outcomes, actions=self.actions, rows="outcome", unit=self.unit
        )

    def check_loaded(self) -> None:
        cells = [cell for row in self.cells for cell in row]
        check(all(isinstance(cell, float | Formula) for cell in cells), "a cost is no number")
        rebuilt = Costs.matrix(
            self.cells, labels=self.outcomes, actions=self.actions, rows="outcome", unit=self.unit
        )
        check(rebuilt == self, "the costs are not whole")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Costs) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.cells)

    def __repr__(self) -> str:
        plain = [[c.text if isinstance(c, Formula) else c for c in row] for row in self.cells]
        do = {
            action: {outcome: row[a] for outcome, row in zip(self.outcomes, plain, strict=True)}
            for a, action in enumerate(self.actions)
        }
        return f"Costs(do={do!r}" + (f", unit={self.unit!r})" if self.unit else ")")

    def _table(self, data: Any, outcomes: np.ndarray | None) -> Table:
        if data is None:
            raise InputError(f"The costs use the columns {listing(self.columns)}. Give data=.")
        table = Table.of(data)
        if outcomes is not None and len(table) != len(outcomes):
            raise InputError(
                f"There are {len(outcomes):,} outcomes for {len(table):,} rows of data. "
                "Give one for each row."
            )
        return table

    def _evaluate(self, outcome: int, action: int, table: Table, needed: Any = True) -> Any:
        cell = self.cells[outcome][action]
        if not isinstance(cell, Formula):
            return cell
        values = cell.evaluate(table)
        undefined = ~(np.abs(values) <= MAX_COST) & needed
        if undefined.any():
            raise InputError(
                f"{place_of(self.actions[action], self.outcomes[outcome])} is {cell}, which is "
                f"undefined in {undefined.sum():,} of {len(table):,} rows, first in row "
                f"{table.row_number(undefined.argmax())}: it meets a gap, divides by zero or "
                "overflows. Fill in the column, or guard the formula with 'a if test else b'."
            )
        return values


def require_costs(costs: Any) -> Costs:
    if not isinstance(costs, Costs):
        raise InputError(
            f"costs is a {type(costs).__name__}, which does not say what is an action and what "
            "is an outcome. Give a Costs: Costs(do=...), Costs.matrix(...) or Costs.read(path)."
        )
    return costs


def normal_form(costs: np.ndarray) -> np.ndarray:
    """Costs with actions on the last axis, less the cheapest action's under each outcome."""
    return costs - costs.min(axis=-1, keepdims=True)


def _regrets(row: tuple[Cell, ...]) -> list[Any]:
    if not any(isinstance(cell, Formula) for cell in row):
        return normal_form(np.array(row)).tolist()
    texts = [str(cell).strip().removeprefix("=") for cell in row]
    return [f"({text}) - min({', '.join(texts)})" if len(row) > 1 else 0 for text in texts]


def _distinct(labels: Sequence[Any], role: str) -> tuple[Any, ...]:
    plain = tuple(label.item() if isinstance(label, np.generic) else label for label in labels)
    if not plain:
        raise InputError(f"The costs name no {role}. Write them as {{action: {{outcome: cost}}}}.")
    if len(plain) > MAX_CLASSES:
        raise InputError(f"The costs name {len(plain):,} {role}s; the limit is {MAX_CLASSES}.")
    for label in plain:
        if not isinstance(label, str | Real | date) or label != label or label == "":
            raise InputError(f"The costs name the {role} {label!r}. Give a word or a number.")
    if repeated := repeats(map(label_text, plain)):
        raise InputError(f"The costs name the {role} {listing(repeated)} twice. Keep one.")
    return plain


def _cells_of(action: Any, row: Any, outcomes: tuple[Any, ...]) -> list[Cell]:
    if not isinstance(row, Mapping):
        return [_cell(row, place_of(action, outcome)) for outcome in outcomes]
    given = dict(zip(map(label_text, _distinct(list(row), "outcome")), row.values(), strict=True))
    return [
        _cell(given.get(label_text(outcome)), place_of(action, outcome)) for outcome in outcomes
    ]


def _cell(value: Any, place: str) -> Cell:
    if value is None or (isinstance(value, str) and not value.strip()):
        raise InputError(f"{place} is blank. Give a number or a formula; write 0 if it is free.")
    if isinstance(value, str) and value.strip(" +-").lower() in ("nan", "inf", "infinity"):
        value = float(value.strip(" +-"))
    try:
        if isinstance(value, str | Formula):
            formula = Formula(str(value).strip())
            if formula.columns:
                return formula
            value = float(formula.evaluate())
    except InputError as error:
        raise InputError(f"{place}: {error}.") from None
    if not isinstance(value, Real | Decimal):
        raise InputError(
            f"{place} is a {type(value).__name__}. Give a number, or for costs that differ by "
            "row, put them in a column of the table and give its name."
        )
    if not abs(value if isinstance(value, int) else float(value)) <= MAX_COST:
        raise InputError(f"{place} is {value}. Give a finite number, within ±{MAX_COST:g}.")
    return float(value)


def place_of(action: Any, outcome: Any) -> str:
    return f"The cost of 'do {label_text(action)}' 'if {label_text(outcome)}'"


def _codes(
    labels: Any, known: tuple[Any, ...], role: str, name: str, n_rows: int | None
) -> np.ndarray:
    column = complete_column(labels, name, n_rows).as_text()
    codes = column.recoded(match_labels(column.levels, known), UNMATCHED)
    unknown = codes == UNMATCHED
    if unknown.any():
        row = unknown.argmax()
        found = [column.levels[level] for level in np.unique(column.values)]
        raise InputError(
            f"The {role} {column.levels[column.values[row]]!r} in row {column.row_number(row)} "
            f"has no costs. The data has the {role}s {listing(found)}; the costs have "
            f"{listing(known)}. Add it to the costs, or correct the label."
        )
    return codes
