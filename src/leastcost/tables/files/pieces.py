"""Cutting files into pieces that can be read apart, on any thread or machine.

A piece of text is read under its file's header by the same rules as a whole file.
"""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, Protocol
from urllib.parse import unquote

import polars as pl

from leastcost.errors import InputError
from leastcost.tables.files.arff import is_arff
from leastcost.tables.files.contents import (
    GZIP_START,
    Unpacked,
    as_utf8,
    faults_named,
    reading_faults,
)
from leastcost.tables.files.delimited import Delimited
from leastcost.tables.files.layout import Place, head_of
from leastcost.tables.files.options import Options
from leastcost.tables.files.reading import (
    Request,
    Untyped,
    is_parquet,
    parquet_faults,
    refuse_other_formats,
    untyped_cells,
    untyped_file,
)

PIECE_BYTES = 2**24

_HEAD_BYTES = 2**20
_LONGEST_CELL = 2**20
_BYTES_PER_NUMBER = 8
_USUAL_PACKING = 4
_WILDCARD = re.compile(r"[*?[]")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class Piece(Protocol):
    """Consecutive rows of the file `path`. `size` is their share of its bytes."""

    @property
    def path(self) -> str: ...

    @property
    def size(self) -> int: ...

    def untyped(self, request: Request, lines_before: int) -> Untyped: ...


@dataclass(frozen=True)
class WholeFile:
    path: str
    size: int

    def untyped(self, request: Request, lines_before: int) -> Untyped:
        return untyped_file(self.path, request)


@dataclass(frozen=True)
class ParquetRows:
    path: str
    size: int
    start: int
    n_rows: int

    def untyped(self, request: Request, lines_before: int) -> Untyped:
        with parquet_faults():
            return Untyped(_scan(self.path).slice(self.start, self.n_rows).collect())


@dataclass(frozen=True)
class TextLines:
    """`contents` are the lines, or where they lie in the file. `head` holds those above the table.

    `options` give the separator and the header's row. The first piece has none, and finds them.
    """

    path: str
    size: int
    contents: bytes | range
    is_last: bool
    head: bytes = b""
    options: Options | None = None

    def untyped(self, request: Request, lines_before: int) -> Untyped:
        text = as_utf8(self._bytes(), request.options.encoding)
        if self.options is None:
            source = Delimited.of(text, request.options.separator)
        else:
            separator, header_row = self.options.separator or ",", self.options.header_row
            source = Delimited(self.head + text, separator, lines_before)
            request = replace(request, options=replace(request.options, header_row=header_row))
        del text
        return untyped_cells(source, request, Place(not self.options, self.is_last, lines_before))

    def _bytes(self) -> bytes:
        if isinstance(self.contents, bytes):
            return self.contents
        with reading_faults(), open(self.path, "rb") as file:
            file.seek(self.contents.start)
            data = file.read(len(self.contents))
        if len(data) < len(self.contents):
            raise InputError("The file changed while it was being read. Run this again.")
        return data


def files_of(path: str | os.PathLike[str]) -> list[str]:
    """A file, or the files in a folder or of a pattern, in order: part2 before part10.

    Names that start with . or _ are passed over, as Spark's marks and checksums do.
    """
    name = os.path.expanduser(path)
    if os.path.isdir(name):
        matches = [name]
    elif os.path.lexists(name) or not _WILDCARD.search(name):
        return [os.fspath(path)]
    else:
        matches = glob.glob(name, recursive=True)
    found = {
        file
        for match in matches
        for file in ([match] if os.path.isfile(match) else _files_under(match))
        if not os.path.basename(file).startswith("_")
    }
    if not found:
        raise InputError(f"{path}: There is no file there. Check the folder or the pattern.")
    return sorted(found, key=_natural_order)


def root_of(path: str | os.PathLike[str]) -> str:
    """A folder itself, or the one in which a pattern's wildcards start."""
    name = os.path.abspath(os.path.expanduser(path))
    return name if os.path.isdir(name) else os.path.dirname(_WILDCARD.split(name)[0])


def with_folder_columns(untyped: Untyped, path: str, root: str) -> Untyped:
    """Add the columns that folders below `root` stand for, as in day=2026-04-03/part0.parquet."""
    folders = Path(os.path.relpath(path, root)).parts[:-1]
    named = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder[1:])
    columns = [
        pl.repeat(None if value == _NO_VALUE else value, len(untyped.frame), dtype=pl.String).alias(
            name
        )
        for name, value in named
        if name not in untyped.frame.columns
    ]
    return replace(untyped, frame=untyped.frame.with_columns(columns)) if columns else untyped


def file_size(path: str) -> int:
    """0 for what is no plain file, such as standard input."""
    name = os.path.expanduser(path)
    return os.path.getsize(name) if path != "-" and os.path.isfile(name) else 0


def unpacked_size(path: str) -> int:
    """About how many bytes a file's cells take in memory."""
    if not (size := file_size(path)):
        return 0
    with faults_named(path), reading_faults(), open(os.path.expanduser(path), "rb") as file:
        start = file.read(_HEAD_BYTES)
        if is_parquet(start):
            n_rows, width = _parquet_shape(path)
            return n_rows * width * _BYTES_PER_NUMBER
    return size * _USUAL_PACKING if start.startswith(GZIP_START) else size


def pieces_of(path: str, options: Options) -> Iterator[Piece]:
    """A file's pieces. It stays whole if it is small, or is neither Parquet nor plain lines."""
    size = file_size(path)
    # Which rows are subtotals shows only at the table's end.
    if unpacked_size(path) <= 2 * PIECE_BYTES or options.sheet or options.totals == "drop":
        yield WholeFile(path, size)
        return
    name = os.path.expanduser(path)
    with faults_named(path), reading_faults(), open(name, "rb") as raw:
        start = raw.read(_HEAD_BYTES)
        raw.seek(0)
        if is_parquet(start):
            yield from _parquet_pieces(name, size)
        else:
            file: Any = Unpacked(raw, size) if start.startswith(GZIP_START) else raw
            yield from _text_pieces(name, size, file, raw, options)


def _files_under(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "_"))]
        yield from (os.path.join(parent, name) for name in files if not name.startswith("."))


def _natural_order(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _scan(path: str) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def _parquet_shape(path: str) -> tuple[int, int]:
    with parquet_faults():
        scan = _scan(path)
        return scan.select(pl.len()).collect().item(), len(scan.collect_schema())


def _parquet_pieces(path: str, size: int) -> Iterator[Piece]:
    n_rows, width = _parquet_shape(path)
    step = PIECE_BYTES // (_BYTES_PER_NUMBER * width) + 1
    for start in range(0, n_rows, step):
        count = min(step, n_rows - start)
        yield ParquetRows(path, size * count // n_rows, start, count)


def _text_pieces(
    path: str, size: int, file: BinaryIO, raw: BinaryIO, options: Options
) -> Iterator[Piece]:
    start = file.read(min(_HEAD_BYTES, PIECE_BYTES))
    start = start[: start.rfind(b"\n") + 1]
    # Workbooks, UTF-16 and the like all have zero bytes.
    if not start or b"\0" in start or is_arff(start) or path.lower().endswith(".arff"):
        yield WholeFile(path, size)
        return
    refuse_other_formats(Path(path), start, options)
    top = Delimited.of(as_utf8(start, options.encoding), options.separator)
    header_row = head_of(top, options)[1]
    head = top.data[: top.offset_of(header_row)]
    found = Options(separator=top.separator, header_row=header_row)
    file.seek(0)
    offset = counted = 0
    for block, is_last in _with_full_last(_blocks(file, top.separator)):
        contents = range(offset, offset + len(block)) if file is raw else block
        piece = TextLines(path, raw.tell() - counted, contents, is_last)
        yield replace(piece, head=head, options=found) if offset else piece
        offset, counted = offset + len(block), counted + piece.size


def _blocks(file: BinaryIO, separator: str) -> Iterator[bytes]:
    """Runs of whole rows. A line break within quotation marks does not end a row."""
    mark = re.escape(separator.encode())
    # A mark opens a quotation only where a cell starts. Elsewhere it is a character, as in 5".
    opens = rb"(?:^|(?<=[%b\n])|(?<=[%b\n] )|(?<=^\xef\xbb\xbf))" % (mark, mark)
    closed = re.compile(rb'[^"]*+(?:(?:%b"[^"]*+(?:""[^"]*+)*+"|(?!%b)")[^"]*+)*+' % (opens, opens))

    def unclosed_end(text: bytes) -> bytes:
        found = closed.match(text) if b'"' in text else None
        return text[found.end() :] if found else b""

    while block := file.read(PIECE_BYTES) + file.readline():
        lines, pending = [block], bytearray(unclosed_end(block))
        while 0 < len(pending) < _LONGEST_CELL and (line := file.readline()):
            lines.append(line)
            pending += line
            pending = bytearray(unclosed_end(bytes(pending))) if b'"' in line else pending
        yield b"".join(lines)


def _with_full_last(blocks: Iterator[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Each block, and whether it is the last, which has enough rows to tell notes from cases."""
    earlier = next(blocks)
    for block in blocks:
        if len(block) < PIECE_BYTES // 2:
            earlier += block
        else:
            yield earlier, False
            earlier = block
    yield earlier, True
