"""Where the steps of a job run: on this machine's threads, or on a Dask cluster."""

import pickle
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import copy_context
from functools import partial
from typing import Any, Protocol

from leastcost import progress
from leastcost.engine.threads import awaited, one_blas_thread, parallel_map, thread_count
from leastcost.errors import InputError
from leastcost.tables.column import is_instance

Step = Callable[[Any], Any]

# Each batch uses threads of its own, so more of them at once would only take more memory.
_MOST_AT_ONCE = 4
_SPOOLED_IN_MEMORY = 2**22


class Workers(Protocol):
    """Runs a step on each of some items, and gives the results in order.

    Steps and items must pickle, and a step may run twice, so it changes nothing outside itself.
    """

    @property
    def width(self) -> int:
        """How many heavy steps run at once."""

    def map(self, step: Step, items: Sequence[Any], description: str) -> list[Any]:
        """All the results, with a progress bar."""

    def stream(self, step: Step, items: Iterable[Any]) -> Generator[Any, None, None]:
        """The results as they are asked for, with only a few items taken ahead."""

    def deal(
        self,
        split: Step,
        items: Iterable[Any],
        finishes: Sequence[Step],
        descriptions: Sequence[str],
    ) -> tuple[list[Any], list[Any]]:
        """Split each item into a remark and a part for each pile, then finish each pile.

        Gives the remarks and what the `finishes` made of their piles' parts. No one place holds
        all the parts. The `descriptions` are for the two stages.
        """

    def partitions(self, frame: Any) -> list[Any]:
        """For each partition of a Dask frame, what an item can hold in order to read it."""


class Spool:
    """Objects kept in a private temporary file, to be read back in order."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_SPOOLED_IN_MEMORY)  # noqa: SIM115
        self._count = 0

    def append(self, item: Any) -> None:
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()


class Threads:
    """This machine."""

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs
        self.width = min(thread_count(n_jobs), _MOST_AT_ONCE)

    def map(self, step: Step, items: Sequence[Any], description: str) -> list[Any]:
        return parallel_map(step, items, self.n_jobs, description)

    def stream(self, step: Step, items: Iterable[Any]) -> Generator[Any, None, None]:
        def quietly(item: Any) -> Any:
            with progress.shown_by(None):
                return step(item)

        pool, running = ThreadPoolExecutor(self.width), deque[Future[Any]]()
        with one_blas_thread():
            try:
                for item in items:
                    running.append(pool.submit(copy_context().run, quietly, item))
                    if len(running) > self.width:
                        yield awaited(running.popleft())
                while running:
                    yield awaited(running.popleft())
            finally:
                pool.shutdown(cancel_futures=True)

    def deal(
        self,
        split: Step,
        items: Iterable[Any],
        finishes: Sequence[Step],
        descriptions: Sequence[str],
    ) -> tuple[list[Any], list[Any]]:
        with ExitStack() as stack:
            piles, remarks = [stack.enter_context(closing(Spool())) for _ in finishes], []
            with progress.task(descriptions[0]):
                for remark, parts in self.stream(split, items):
                    remarks.append(remark)
                    for pile, part in zip(piles, parts, strict=True):
                        pile.append(part)
            calls = [partial(finish, pile) for finish, pile in zip(finishes, piles, strict=True)]
            return remarks, parallel_map(lambda call: call(), calls, self.width, descriptions[1])

    def partitions(self, frame: Any) -> list[Any]:
        return list(frame.to_delayed())


def is_dask_frame(data: Any) -> bool:
    return is_instance(data, "dask.dataframe", "DataFrame")


@contextmanager
def workers_for(scheduler: Any, n_jobs: int | None = None, data: Any = None) -> Iterator[Workers]:
    """The cluster of a scheduler's address or of a Dask `Client`, or else this machine.

    If `data` is a Dask frame, the scheduler is by default that of the current client.
    """
    if scheduler is None and is_dask_frame(data) and "distributed" in sys.modules:
        with suppress(ValueError):
            scheduler = sys.modules["distributed"].default_client()
    if scheduler is None:
        yield Threads(n_jobs)
        return
    try:
        from leastcost.workflows.large.cluster import connected
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'leastcost[dask]'.") from None
    with connected(scheduler) as cluster:
        yield cluster
