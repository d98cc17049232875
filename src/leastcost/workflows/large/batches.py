"""A table as batches of rows, in order. A frame or a small file is one batch.

Batches are read side by side, before it is known which row each starts at or how the others spell
their numbers and dates. One that fails or disagrees is read again once that is known, so that the
result, or the error and the row that it names, is that of reading the table whole.
"""

import os
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import polars as pl

from leastcost import progress
from leastcost.errors import HeldNotices, InputError, listing, notices_held, notify
from leastcost.tables.column import is_instance, rows_placed
from leastcost.tables.files import pieces
from leastcost.tables.files.contents import faults_named
from leastcost.tables.files.conversion import Unsettled
from leastcost.tables.files.joining import KindCounts, kind_counts, settled_kinds
from leastcost.tables.files.options import Options
from leastcost.tables.files.reading import Request, Untyped
from leastcost.tables.table import Table
from leastcost.workflows.inputs import Rows, is_path
from leastcost.workflows.large.workers import Step, Threads, Workers, is_dask_frame

# Takes a batch's rows, and then its own one of any extra arguments.
Job = Callable[..., Any]

LARGE_BYTES = 200_000_000

_UNNAMED = re.compile(r"column \d+")


class Partition(NamedTuple):
    """A piece of a Dask frame. Dask puts a future's result in its place within named tuples."""

    contents: Any
    path: str = ""
    size: int = 1

    def untyped(self, request: Request, lines_before: int) -> Untyped:
        frame = self.contents
        if not is_instance(frame, "pandas", "DataFrame"):
            frame = frame.compute(scheduler="synchronous")
        return Untyped(pl.from_pandas(frame, include_index=any(frame.index.names)))


class Start(NamedTuple):
    """How much of its file comes before a batch."""

    rows: int = 0
    lines: int = 0


class _Batch(NamedTuple):
    """A piece, with what was known of the table when it was sent off."""

    piece: Any
    start: Start
    names: list[str] | None
    spellings: dict[str, str]
    more_may_show: bool
    extras: tuple[Any, ...]


@dataclass
class _Outcome:
    size: Start = field(default_factory=Start)
    names: list[str] | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)
    notices: list[Any] = field(default_factory=list)
    result: Any = None
    failure: InputError | Unsettled | None = None


class Batches:
    """A frame, a Dask frame, a file, a folder or a pattern, which jobs can go through many times.

    `reading` and `needs` are the arguments of `read_file`.
    """

    def __init__(
        self,
        data: Any,
        reading: Mapping[str, Any] | None = None,
        workers: Workers | None = None,
        **needs: Any,
    ) -> None:
        self.workers = workers or Threads()
        self.request = Request(Options.of(reading or {}), **needs)
        self.files = pieces.files_of(data) if is_path(data) else []
        self._data = data
        # Only a table of several files takes columns from its folders, or names a file in errors.
        is_many = self.files and self.files != [os.fspath(data)]
        self._root = pieces.root_of(data) if is_many else ""
        self._names: list[str] | None = None
        self._spellings: dict[str, str] = {}
        self._more_may_show = True
        self._starts: list[Start | None] | None = None  # None stands for a piece without rows.

    @cached_property
    def is_single(self) -> bool:
        is_frame = not self.files and not is_dask_frame(self._data)
        return is_frame or len(list(islice(self._pieces(), 2))) == 1 == len(self.files)

    @property
    def is_large(self) -> bool:
        """Whether holding all the rows at once is to be avoided."""
        if self.is_single:
            return False
        is_shared = not self.files or not isinstance(self.workers, Threads)
        return is_shared or sum(map(pieces.unpacked_size, self.files)) > LARGE_BYTES

    def map(
        self, job: Job, description: str, *extras: Iterable[Any], quiet: bool = False
    ) -> Iterator[Any]:
        """The job's result for each batch that has rows, with its notices in sum at the end.

        `extras` have an item for each such batch, so they can follow only a first pass.
        """
        if self.is_single:
            rows = self._only
            with notices_held() if quiet else nullcontext():
                results = list(map(job, [rows] if len(rows.table) else [], *extras))
            yield from results
        else:
            yield from self._pass(job, description, extras, quiet)

    def _pass(
        self, job: Job, description: str, extras: Sequence[Iterable[Any]], quiet: bool
    ) -> Iterator[Any]:
        notices, starts, start, path = HeldNotices(), [], Start(), None
        step = partial(_attempt, job, self.request, self._root)
        pending = deque[_Batch]()

        def sent() -> Iterator[_Batch]:
            for batch in self._batches(*extras):
                pending.append(batch)
                yield batch

        with (
            progress.task(description, self._size) as advance,
            closing(self.workers.stream(step, sent())) as outcomes,
        ):
            for outcome in outcomes:
                batch = pending.popleft()
                if self._starts or batch.piece.path != path:
                    start, path = batch.start, batch.piece.path
                outcome = self._confirmed(step, batch._replace(start=start), outcome, batch.start)
                starts.append(start if outcome.size.rows else None)
                start = Start(start.rows + outcome.size.rows, start.lines + outcome.size.lines)
                notices.add(*outcome.notices)
                advance(batch.piece.size)
                if outcome.size.rows:
                    yield outcome.result
        self._starts = self._starts or starts
        for notice in () if quiet else notices:
            notify(notice)

    def deal(
        self,
        job: Job,
        finishes: Sequence[Step],
        descriptions: Sequence[str],
        *extras: Iterable[Any],
    ) -> tuple[list[Any], list[Any]]:
        """`Workers.deal` with a job as the split. It follows a pass that gave the notices."""
        split = partial(_result, job, self.request, self._root)
        return self.workers.deal(split, self._batches(*extras), finishes, descriptions)

    def first(self) -> Rows:
        """Enough rows to show the columns, or none if the table has none."""
        if self.is_single:
            return self._only
        return next(self.map(_first_row, "Reading", quiet=True), None) or self.whole()

    def gathered(self) -> "Batches":
        """The table as one batch, for a job whose rows depend on each other."""
        return self if self.is_single else Batches(self.whole().table)

    def whole(self) -> Rows:
        """All the rows at once."""
        if self.is_single:
            return self._only
        with notices_held() as notices:
            parts = list(self.map(_unchanged, "Reading"))
        if self.settle(sum((kind_counts(part.frame) for part in parts), Counter())):
            parts, notices = list(self.map(_unchanged, "Reading")), HeldNotices()
        for notice in notices:
            notify(notice)
        empty = Rows(Table(pl.DataFrame(schema=self._names or [])))
        return Rows.joined(parts) if parts else empty

    def settle(self, counts: KindCounts) -> bool:
        """From now on read as one kind any column that batches typed in different ways."""
        options, kinds = self.request.options, settled_kinds(counts)
        self.request = replace(
            self.request, options=replace(options, types={**kinds, **options.types})
        )
        return bool(kinds)

    @cached_property
    def _only(self) -> Rows:
        if not self.files:
            return Rows(Table.of(self._data))
        piece = pieces.WholeFile(self.files[0], 0)
        return _read(
            self.request, self._root, _Batch(piece, Start(), None, {}, False, ()), _Outcome()
        )

    @cached_property
    def _partitions(self) -> list[Partition]:
        return list(map(Partition, self.workers.partitions(self._data)))

    @property
    def _size(self) -> int:
        return sum(map(pieces.file_size, self.files)) if self.files else len(self._partitions)

    def _pieces(self) -> Iterator[Any]:
        if not self.files:
            return iter(self._partitions)
        options = self.request.options
        cut = chain.from_iterable(pieces.pieces_of(path, options) for path in self.files)
        if isinstance(self.workers, Threads):
            return cut
        return (replace(piece, path=os.path.abspath(piece.path)) for piece in cut)  # type: ignore[type-var]

    def _batches(self, *extras: Iterable[Any]) -> Iterator[_Batch]:
        arguments = zip(*extras, strict=False) if extras else repeat(())
        for piece, start in zip(self._pieces(), self._starts or repeat(Start()), strict=False):
            if start is not None:
                yield self._informed(_Batch(piece, start, None, {}, True, next(arguments)))

    def _informed(self, batch: _Batch) -> _Batch:
        spellings, more_may_show = dict(self._spellings), self._more_may_show
        return batch._replace(names=self._names, spellings=spellings, more_may_show=more_may_show)

    def _confirmed(self, step: Step, batch: _Batch, outcome: _Outcome, assumed: Start) -> _Outcome:
        """The outcome if it fits the batches before it, or else that of reading it again."""
        told = " ".join(notice for notice in outcome.notices if isinstance(notice, str))
        is_misplaced = assumed != batch.start and re.search(r"\b(line|row) \d", told)
        agrees = all(self._spellings.get(c, own) == own for c, own in outcome.spellings.items())
        agrees &= self._names in (None, outcome.names)
        if outcome.failure or is_misplaced or not agrees:
            [outcome] = self.workers.stream(step, [self._informed(batch)])
        if isinstance(outcome.failure, Unsettled):
            self._survey()
            [outcome] = self.workers.stream(step, [self._informed(batch)])
        if outcome.failure:
            raise outcome.failure
        self._names = self._names or outcome.names
        self._spellings = {**outcome.spellings, **self._spellings}
        return outcome

    def _survey(self) -> None:
        """Learn how the whole table spells its columns, for a batch that does not show it."""
        step = partial(_attempt, _nothing, self.request, self._root)
        with progress.task("Looking for how numbers and dates are written"):
            for outcome in self.workers.stream(step, self._batches()):
                self._spellings = {**outcome.spellings, **self._spellings}
        self._more_may_show = False


def _attempt(job: Job, request: Request, root: str, batch: _Batch) -> _Outcome:
    outcome = _Outcome()
    with notices_held() as notices, rows_placed(batch.start.rows.__add__):
        try:
            rows = _read(request, root, batch, outcome)
            if len(rows.table):
                with faults_named(batch.piece.path) if root else nullcontext():
                    outcome.result = job(rows, *batch.extras)
        except Unsettled as failure:
            outcome.failure, outcome.spellings = Unsettled(), failure.args[0]
        except InputError as error:
            outcome.failure = _for_batch(error, batch)
    outcome.notices = list(notices)
    return outcome


def _result(job: Job, request: Request, root: str, batch: _Batch) -> Any:
    outcome = _attempt(job, request, root, batch)
    if outcome.failure:
        raise outcome.failure
    return outcome.result


def _read(request: Request, root: str, batch: _Batch, outcome: _Outcome) -> Rows:
    """A batch's rows. What they show of the table goes into `outcome`."""
    piece = batch.piece
    request = replace(request, elsewhere=batch.spellings, more_may_show=batch.more_may_show)
    with faults_named(piece.path) if piece.path else nullcontext():
        untyped = piece.untyped(request, batch.start.lines)
        if root:
            untyped = pieces.with_folder_columns(untyped, piece.path, root)
        if batch.names is not None and batch.names != untyped.frame.columns:
            untyped = replace(untyped, frame=_aligned(untyped.frame, batch.names))
        file = request.typed(untyped)
    outcome.size = Start(len(file.frame), untyped.n_lines)
    outcome.names, outcome.spellings = file.frame.columns, file.spellings
    return Rows(file.table, file.target, file.weights)


def _aligned(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """The columns of the first batch, in its order. One without a name may be blank in some."""
    table = Table(frame)
    found = {name: table.find(name) for name in names}
    lacking = [name for name, own in found.items() if own is None]
    differing = lacking + [name for name in frame.columns if name not in found.values()]
    if named := [name for name in differing if not _UNNAMED.fullmatch(name)]:
        raise InputError(
            f"Only one of this file and the first has the column {listing(named)}. "
            "Give files that have the same columns."
        )
    blank = pl.repeat(None, len(frame), dtype=pl.String, eager=True)
    return pl.DataFrame({name: frame[own] if own else blank for name, own in found.items()})


def _for_batch(error: InputError, batch: _Batch) -> InputError:
    counts_rows = re.search(r"\d (such )?rows", str(error))
    where = f" The count is for the batch that starts at row {batch.start.rows + 1}."
    return InputError(f"{error}{where if counts_rows else ''}")


def _unchanged(rows: Rows) -> Rows:
    return rows


def _first_row(rows: Rows) -> Rows:
    return Rows(Table(rows.frame.head(1), rows.table.spelling), rows.target)


def _nothing(rows: Rows) -> None:
    return None
