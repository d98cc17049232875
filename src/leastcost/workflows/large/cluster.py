"""`Workers` on a Dask cluster. Importing this needs the `dask` extra.

Every value on the cluster is the result of a task, never scattered data, so the scheduler can
make again whatever a lost worker held. Results come back in order, and are used once.
"""

import pickle
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker
from distributed.comm import get_address_host_port

from leastcost import progress
from leastcost.engine.threads import one_blas_thread, one_thread
from leastcost.errors import InputError, notices_held, notify
from leastcost.version import __version__
from leastcost.workflows.large.workers import Step

SECONDS_TO_CONNECT = 5

_SECONDS_FOR_A_WORKER = 30
_AHEAD_PER_THREAD = 3


class Cluster:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.width = max(sum(client.nthreads().values()), 1)

    def map(self, step: Step, items: Sequence[Any], description: str) -> list[Any]:
        shipped = self._shipped(step)
        return _gathered([self._run(shipped, item) for item in items], description)

    def stream(self, step: Step, items: Iterable[Any]) -> Generator[Any, None, None]:
        shipped, running = self._shipped(step), deque[Future]()
        for item in items:
            running.append(self._run(shipped, item))
            if len(running) >= _AHEAD_PER_THREAD * self.width:
                yield _result(running.popleft())
        while running:
            yield _result(running.popleft())

    def deal(
        self,
        split: Step,
        items: Iterable[Any],
        finishes: Sequence[Step],
        descriptions: Sequence[str],
    ) -> tuple[list[Any], list[Any]]:
        shipped, remarks, parts = self._shipped(split), [], []
        for item in items:
            dealt = self._run(shipped, item)
            remarks.append(self._submit(_remark, dealt))
            parts.append(self.client.map(_part, range(len(finishes)), dealt=dealt, pure=False))
        finished = [
            self._run(self._shipped(finish), [own[pile] for own in parts])
            for pile, finish in enumerate(finishes)
        ]
        del dealt, parts  # The scheduler frees what no task needs and no future names.
        return _gathered(remarks, descriptions[0]), _gathered(finished, descriptions[1])

    def partitions(self, frame: Any) -> list[Any]:
        return list(self.client.compute(list(frame.to_delayed())))

    def _shipped(self, step: Step) -> Future:
        """The step with its model or table, sent once for all the items."""
        return self._submit(pickle.loads, cloudpickle.dumps(step))

    def _run(self, step: Future, item: Any) -> Future:
        return self._submit(_on_worker, step, item)

    def _submit(self, *call: Any) -> Future:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # It would advise scattering.
            return self.client.submit(*call, pure=False)


@contextmanager
def connected(scheduler: Any) -> Iterator[Cluster]:
    """The cluster of an address or a `Client`. A caller's own client stays open."""
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(client, Client):
            client = stack.enter_context(_client_at(scheduler))
        _check_workers(client)
        yield Cluster(client)


def _client_at(address: Any) -> Client:
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"The scheduler is {address!r}. Give its address, or a Dask Client.")
    try:
        get_address_host_port(address)  # A client that fails on this is left half open.
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, OverflowError):
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}. Check that `dask scheduler` is running, "
            "and give the address that it printed, such as tcp://HOST:8786."
        ) from None


def _check_workers(client: Client) -> None:
    if client.status != "running":
        raise InputError("The Dask client is closed. Give one that is connected.")
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise InputError("The scheduler has no workers. Start some with `dask worker`.") from None
    versions = client.run(resolve_name, "leastcost:__version__", on_error="return")
    for address, found in versions.items():
        if isinstance(found, str | ImportError) and found != __version__:
            raise InputError(
                f"The worker at {address} lacks leastcost {__version__} (found: {found}). "
                "Install the same version on every worker."
            )


def _on_worker(step: Step, item: Any) -> tuple[Any, list[Any]]:
    """The step's result and its notices. A worker counts each task as one thread."""
    with one_thread(), one_blas_thread(), notices_held() as notices:
        return step(item), list(notices)


def _remark(dealt: Any) -> tuple[Any, list[Any]]:
    (remark, _), notices = dealt
    return remark, notices


def _part(pile: int, dealt: Any) -> Any:
    (_, parts), _ = dealt
    return parts[pile]


def _gathered(futures: list[Future], description: str) -> list[Any]:
    results = []
    with progress.task(description, len(futures)) as advance:
        for future in futures:
            results.append(_result(future))
            advance(1)
    return results


def _result(future: Future) -> Any:
    try:
        result, notices = future.result()
    except KilledWorker:
        raise InputError(
            "One step stopped every worker that tried it. Give the workers more memory."
        ) from None
    except CancelledError:
        raise InputError("The scheduler was lost during the job. Start it and try again.") from None
    for notice in notices:
        notify(notice)
    return result
