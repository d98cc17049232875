"""Reading a table from a file."""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from leastcost.errors import InputError
from leastcost.tables.options import Options
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table


@dataclass(frozen=True)
class TableFile:
    """A file's rows, and what else the file says about them.

    `table` is `frame` with the file's way of writing numbers and dates, which `fit` stores.
    An ARFF file also has a default `target`, and may have row `weights`.
    """

    frame: pl.DataFrame
    table: Table
    weights: np.ndarray | None = None
    target: str | None = None


def read_table(path: str | os.PathLike[str], **options: Any) -> pl.DataFrame:
    """A file as a polars frame."""
    return read_file(path, **options).frame


def read_file(
    path: str | os.PathLike[str],
    *,
    schema: Schema | None = None,
    used: Collection[str] | None = None,
    ignored: Collection[str] = (),
    **options: Any,
) -> TableFile:
    """Read a file for a job."""
    Options(**{name: value for name, value in options.items() if value is not None})
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if data.startswith(b"PAR1"):
        frame = pl.read_parquet(data)
    else:
        frame = pl.read_csv(data, infer_schema_length=None, null_values=["", " "])
    return TableFile(frame, Table(frame))
