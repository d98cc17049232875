"""Running GIL-free work on threads.

Numba's own `parallel=True` is avoided: it kills forked children and aborts under Dask.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from numbers import Integral
from threading import Event
from typing import Any, TypeVar

from leastcost import progress
from leastcost.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Set in a pool's workers. The event fires when the caller has given up, as after Ctrl-C.
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
_blas_is_held = ContextVar("blas_is_held", default=False)


def thread_count(n_jobs: int | None) -> int:
    """Threads to use: every core for None or -1, and one inside another pool's worker."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs is {n_jobs!r}. Give a number of threads, or -1 for every core.")
    if _abandoned.get() is not None:
        return 1
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + (n_jobs or -1))


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None,
    description: str | None = None,
) -> list[Result]:
    """`function` of each item, in order, with a progress bar if there is a description.

    Ctrl-C takes effect between items, so keep each one short.
    """
    work = list(items)
    if description is None:
        return _map(function, work, n_jobs)
    with progress.task(description, len(work)) as advance:

        def counted(item: Item) -> Result:
            with progress.shown_by(None):
                result = function(item)
            advance(1)
            return result

        return _map(counted, work, n_jobs)


@contextmanager
def one_thread() -> Iterator[None]:
    """Start no threads within this block, as in a pool's worker, since another pool runs it."""
    token = _abandoned.set(Event())
    try:
        yield
    finally:
        _abandoned.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, so that `n_jobs` alone sets the load and sums keep their order.

    The limit is global to the process, and only the thread that set it can lift it. So a pool's
    caller holds it for all of its workers.
    """
    if _blas_is_held.get():
        yield
        return
    token = _blas_is_held.set(True)
    try:
        with _blas_libraries().limit(limits=1):
            yield
    finally:
        _blas_is_held.reset(token)


@cache
def _blas_libraries() -> Any:
    import scipy.linalg  # noqa: F401  # SciPy loads a BLAS of its own.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def row_blocks(n_rows: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` rows."""
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def _map(function: Callable[[Item], Result], work: list[Item], n_jobs: int | None) -> list[Result]:
    def run(item: Item) -> Result:
        if (event := _abandoned.get()) is not None and event.is_set():
            raise KeyboardInterrupt
        return function(item)

    threads = min(thread_count(n_jobs), len(work))
    if threads <= 1:
        return [run(item) for item in work]

    abandoned = Event()
    with one_blas_thread():
        context, pool = copy_context(), ThreadPoolExecutor(threads)
        context.run(_abandoned.set, abandoned)
        try:
            return [awaited(job) for job in [pool.submit(context.copy().run, run, x) for x in work]]
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def awaited(job: Future[Result]) -> Result:
    """A job's result."""
    # polars makes system calls resume after a signal, so an unbounded wait would sit out Ctrl-C.
    while not job.done():
        wait([job], timeout=0.1)
    return job.result()
