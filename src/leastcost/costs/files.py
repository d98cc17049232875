"""Costs files: the `do`/`if` grid as CSV or XLSX, and Weka's `.cost`."""

import os
from collections.abc import Sequence
from typing import Any

import polars as pl

from leastcost.costs.costs import Costs
from leastcost.tables.labels import label_text
from leastcost.tables.writing import write_table


def read_costs(
    path: str | os.PathLike[str], *, labels: Sequence[Any] | None = None, **options: Any
) -> Costs:
    """Costs from a file."""
    frame = pl.read_csv(str(path), infer_schema=False)
    outcomes = [name.removeprefix("if ") for name in frame.columns[1:]]
    do = {row[0][3:]: dict(zip(outcomes, row[1:], strict=True)) for row in frame.rows()}
    return Costs(do=do, unit=frame.columns[0].partition(" in ")[2])


def write_grid(
    path: str | os.PathLike[str], outcomes: Sequence[Any], actions: Sequence[Any], unit: str = ""
) -> None:
    """Write a grid with blank costs to fill in, as CSV or XLSX."""
    corner = f"cost in {unit}" if unit else "cost"
    frame = pl.DataFrame({corner: [f"do {label_text(action)}" for action in actions]})
    blanks = [pl.lit(None, pl.String).alias(f"if {label_text(label)}") for label in outcomes]
    write_table(frame.with_columns(blanks), path)
