"""Costs files: the `do`/`if` grid as CSV or XLSX, and Weka's `.cost`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from leastcost.costs.costs import Costs
from leastcost.costs.grid import costs_of_grid
from leastcost.costs.weka import costs_of_weka_file
from leastcost.errors import InputError
from leastcost.tables.files.contents import as_utf8, faults_named, read_bytes
from leastcost.tables.files.delimited import Delimited
from leastcost.tables.files.options import Options
from leastcost.tables.files.workbook import is_workbook, read_sheet
from leastcost.tables.files.writing import output_format, write_table
from leastcost.tables.labels import label_text

MAX_ROWS = 1_000


def read_costs(
    path: str | os.PathLike[str],
    *,
    labels: Sequence[Any] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Costs:
    """Costs from a file. `labels` are the classes in declared order, which Weka's files omit."""
    Options(decimal=decimal)
    with faults_named(path):
        data = read_bytes(path)
        if is_workbook(data):
            cells = read_sheet(data, sheet)
            return costs_of_grid(_all_rows(cells.head(MAX_ROWS + 1)), decimal, real=cells.fractions)
        data = as_utf8(data, encoding)
        if Path(path).suffix.lower() == ".cost":
            return costs_of_weka_file(data.decode(), labels)
        text = Delimited.of(data)
        return costs_of_grid(_all_rows(text.head(MAX_ROWS + 1)), decimal, text.separator)


def write_grid(
    path: str | os.PathLike[str], outcomes: Sequence[Any], actions: Sequence[Any], unit: str = ""
) -> None:
    """Write a grid with blank costs to fill in, as CSV or XLSX."""
    if output_format(path) == ".parquet":
        raise InputError(f"A grid is filled in by hand. End the name {path} in .csv or .xlsx.")
    Costs.matrix(
        [[0] * len(actions)] * len(outcomes), labels=outcomes, actions=actions, rows="outcome"
    )
    columns: dict[str, list[str | None]] = {
        f"cost in {unit}" if unit else "cost": [f"do {label_text(action)}" for action in actions]
    }
    columns |= {f"if {label_text(outcome)}": [None] * len(actions) for outcome in outcomes}
    write_table(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), path)


def _all_rows(rows: list[list[str]]) -> list[list[str]]:
    if len(rows) > MAX_ROWS and any(rows[-1]):
        raise InputError(
            f"The file has over {MAX_ROWS:,} rows, too many for a grid of costs. Is it the data?"
        )
    return rows
