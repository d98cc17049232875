"""Reading a table from a file, whose format is told from its contents."""

import fnmatch
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from leastcost.errors import InputError, notify
from leastcost.tables.column import Kind
from leastcost.tables.files.arff import is_arff, read_arff
from leastcost.tables.files.contents import as_utf8, faults_named, read_bytes
from leastcost.tables.files.conversion import Plan, typed_frame
from leastcost.tables.files.delimited import Delimited
from leastcost.tables.files.layout import WHOLE, Place, find_table
from leastcost.tables.files.options import Options
from leastcost.tables.files.workbook import Sheet, is_workbook, read_sheet
from leastcost.tables.labels import folded
from leastcost.tables.schema import Schema
from leastcost.tables.spelling import UNKNOWN, Spelling
from leastcost.tables.table import Table
from leastcost.tables.typing import CellError

_OTHER_FORMATS = {
    "JSON": rb'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:',
    "HTML or XML": rb"(?i)\s*<(?:\?xml|!doctype|html|table)",
    "PDF": rb"%PDF-",
}


@dataclass(frozen=True)
class TableFile:
    """A file's rows, and what else the file says about them.

    `table` is `frame` with the file's way of writing numbers and dates, which `fit` stores.
    An ARFF file also has a default `target`, and may have row `weights`.
    `spellings` holds the decimal mark or date order of each column that showed one.
    """

    frame: pl.DataFrame
    table: Table
    weights: np.ndarray | None = None
    target: str | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Untyped:
    """What a format gives. Those with types of their own have no `lines`."""

    frame: pl.DataFrame
    lines: np.ndarray | None = None
    separator: str = ""
    with_points: Collection[str] = ()
    weights: np.ndarray | None = None
    target: str | None = None
    n_lines: int = 0


@dataclass(frozen=True)
class Request:
    """What a job asks of a file: the arguments of `read_file`, and for a batch those of `Plan`."""

    options: Options
    schema: Schema | None = None
    used: Collection[str] | None = None
    ignored: Collection[str] = ()
    elsewhere: Mapping[str, str] = field(default_factory=dict)
    more_may_show: bool = False

    def typed(self, untyped: Untyped) -> TableFile:
        _refuse_patterns(untyped.frame.columns)
        untyped = replace(untyped, frame=_retyped_as_text(untyped.frame, self.options.types))
        plan = _plan(untyped, self.options, self.schema, self.used, self.ignored)
        plan = replace(plan, elsewhere=self.elsewhere, more_may_show=self.more_may_show)
        try:
            frame, spelling, spellings = typed_frame(untyped.frame, plan)
        except CellError as error:
            line = "" if untyped.lines is None else f"Line {untyped.lines[error.position]}. "
            raise InputError(f"{line}{error}") from None
        return TableFile(frame, Table(frame, spelling), untyped.weights, untyped.target, spellings)

    def parsable(self) -> Callable[[str], bool]:
        """Tells by its name whether a column's text can go, should it be plain numbers."""
        stored = self.schema.columns if self.schema else ()
        wanted = {folded(name) for name in [*(self.used or ()), *(c.name for c in stored)]}
        barred = {folded(c.name) for c in stored if c.kind != "number"}
        barred.update(map(folded, self.options.types))
        barred.update(folded(name) for name, shown in self.elsewhere.items() if shown != ".")
        wants_all = self.schema is None and self.used is None
        return lambda name: (
            not self.options.decimal
            and folded(name) not in barred
            and (wants_all or folded(name) in wanted)
        )


def read_table(path: str | os.PathLike[str], **options: Any) -> pl.DataFrame:
    """Read CSV, TSV, Excel, Parquet or ARFF, gzipped or not. The path "-" is standard input.

    Each column is typed from all of its values. Where a file is ambiguous, the error names
    the option that settles it:

    - `types`: {column: "number", "date" or "text"}.
    - `sheet`: a workbook's sheet, by name or by number from 1.
    - `decimal`: "." or ",".
    - `date_order`: "dmy", "mdy" or "ymd".
    - `missing`: further spellings of a missing value.
    - `totals`: "drop" or "keep" a row that looks like totals.
    - `header_row`: the line that names the columns, from 1, or 0 if none does.
    - `separator` and `encoding`, for text files.
    """
    file = read_file(path, **options)
    if file.weights is not None:
        notify(f"{path} has row weights, which a frame omits. read_file(path).weights has them.")
    return file.frame


def read_file(
    path: str | os.PathLike[str],
    *,
    schema: Schema | None = None,
    used: Collection[str] | None = None,
    ignored: Collection[str] = (),
    **options: Any,
) -> TableFile:
    """Read a file for a job, with the options of `read_table`.

    A model's `schema` gives its columns their stored types, and the columns in `used` are typed
    from their values. If either is given, all others stay text as written.
    A fault in an `ignored` column is no error.
    """
    request = Request(Options.of(options), schema, used, ignored)
    with faults_named(path):
        return request.typed(untyped_file(path, request))


def untyped_file(path: str | os.PathLike[str], request: Request) -> Untyped:
    """All of a file's cells, in whichever format it has."""
    data, options = read_bytes(path), request.options
    if is_workbook(data):
        return untyped_cells(read_sheet(data, options.sheet), request)
    if options.sheet is not None:
        raise InputError("A sheet was named, but the file is no workbook. Leave out --sheet.")
    if is_parquet(data):
        with parquet_faults():
            return Untyped(pl.read_parquet(data))
    refuse_other_formats(Path(path), data, options)
    data = as_utf8(data, options.encoding)
    if is_arff(data) or Path(path).suffix.lower() == ".arff":
        frame, weights = read_arff(data.decode())
        return Untyped(frame, weights=weights, target=frame.columns[-1])
    return untyped_cells(Delimited.of(data, options.separator), request)


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1") and b"\0" in start[:4096]


@contextmanager
def parquet_faults() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError("The Parquet file is damaged or cut short. Copy it again.") from None


def refuse_other_formats(path: Path, data: bytes, options: Options) -> None:
    has_names = path.suffix in (".data", ".test") and path.with_suffix(".names").exists()
    if path.suffix == ".names" or (has_names and options.header_row is None):
        raise InputError(
            "C4.5's .names and .data files are not supported. Convert them to ARFF with Weka's "
            "C45Loader, or read the .data file alone with --header-row 0."
        )
    for name, start in _OTHER_FORMATS.items():
        if re.match(start, data[:1000]):
            raise InputError(f"The file is {name}. Save it as CSV, XLSX, Parquet or ARFF.")


def _refuse_patterns(names: list[str]) -> None:
    for name in names:
        if name.startswith("^") and name.endswith("$"):
            raise InputError(f"polars takes the column name {name!r} for a pattern. Rename it.")


def untyped_cells(source: Delimited | Sheet, request: Request, place: Place = WHOLE) -> Untyped:
    cells = find_table(source, request.options, request.parsable(), place)
    with_fractions = {c for _, c in source.fractions} if isinstance(source, Sheet) else ()
    places = zip(cells.text.columns, cells.positions, strict=True)
    with_points = {name for name, position in places if position in with_fractions}
    return Untyped(cells.text, cells.lines, source.separator, with_points, n_lines=cells.n_lines)


def _retyped_as_text(frame: pl.DataFrame, names: Collection[str]) -> pl.DataFrame:
    """Parquet and ARFF columns that are to get another type go by way of text."""
    table = Table(frame)
    columns = [frame[table.require(name, "for which a type was given")] for name in names]
    if any(column.dtype.is_nested() or column.dtype == pl.Binary for column in columns):
        raise InputError("A type was given for a column of lists or bytes. Leave it out.")
    texts = {
        c.name: c.cast(pl.String).str.strip_suffix(".0" if c.dtype.is_float() else "")
        for c in columns
    }
    return pl.DataFrame([texts.get(column.name, column) for column in frame]) if texts else frame


def _plan(
    untyped: Untyped,
    options: Options,
    schema: Schema | None,
    used: Collection[str] | None,
    ignored: Collection[str],
) -> Plan:
    table = Table(untyped.frame)
    stored = schema.columns if schema else ()
    kinds: dict[str, Kind] = {name: c.kind for c in stored if (name := table.find(c.name))}
    lenient = {table.find(name) or name for name in ignored}
    lenient.update(*(fnmatch.filter(table.names, name) for name in ignored if "*" in name))
    verbatim: set[str] = set()
    says_how = options.decimal or options.date_order or options.missing
    has_own_types = untyped.lines is None and not says_how
    if has_own_types or schema is not None or used is not None:
        wanted = [] if has_own_types else [table.find(name) for name in used or ()]
        verbatim |= set(table.names).difference(wanted)
    # Stored categories are matched to the cells as written, where NA may be one of them.
    verbatim -= {name for name, kind in kinds.items() if kind != "text"}
    verbatim |= {name for name, kind in kinds.items() if kind == "text"}
    for name, kind in options.types.items():
        found = table.require(name, "for which a type was given")
        kinds[found] = kind
        verbatim.discard(found)
    trained = schema.spelling if schema else UNKNOWN
    missing = tuple(dict.fromkeys([*trained.missing, *map(str, options.missing)]))
    given = Spelling(options.decimal or "", options.date_order or "", untyped.separator, missing)
    from_text = untyped.lines is not None
    return Plan(kinds, verbatim, lenient, untyped.with_points, given, trained, from_text)
