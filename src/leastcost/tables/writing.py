"""Writing a table as CSV, Parquet or XLSX."""

import os
import sys
from pathlib import Path

import polars as pl

from leastcost.errors import InputError
from leastcost.tables.atomic import replacing

FORMATS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")


def output_format(path: str | os.PathLike[str]) -> str:
    """The one of `FORMATS` that a path asks for. Standard output, "-", takes CSV."""
    name = ".csv" if str(path) == "-" else Path(path).name.lower()
    for ending in FORMATS:
        if name.endswith(ending):
            return ending
    raise InputError(f"Cannot tell how to write {path}. End its name in {', '.join(FORMATS)}.")


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a frame atomically, in the format that the path's ending names."""
    ending = output_format(path)
    if str(path) == "-":
        sys.stdout.write(frame.write_csv())
        return
    with replacing(path) as temporary:
        if ending == ".parquet":
            frame.write_parquet(temporary)
        elif ending == ".xlsx":
            frame.write_excel(temporary)
        else:
            frame.write_csv(temporary, separator="\t" if "tsv" in ending else ",")
