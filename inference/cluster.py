"""Handing work to a Dask cluster. Dask is optional, and loads only when a cluster is used."""

import logging
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

from gramzoo.structures.threads import map_threads, use_threads

Item = TypeVar("Item")
Output = TypeVar("Output")

Client = Any
"""A ``distributed.Client``."""

Future = Any

_PATIENCE = 30
"""Seconds to wait for a first worker."""

_LOST = "the connection to the scheduler was lost"

_TURN = threading.Lock()
"""Filters of warnings are global, so threads change them one at a time."""


@contextmanager
def connect(address: str | None) -> Iterator[Client | None]:
    """A client of the Dask scheduler at an address; with no address, ``None``, which stands for threads."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise ValueError("a scheduler needs Dask; install it with: pip install dask distributed") from None
    if not address.strip():
        raise ValueError("the scheduler's address is empty; give one such as tcp://HOST:8786")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address}: {error}") from None
    # If the scheduler goes, that is raised as one line, and Dask's tracebacks would bury it.
    with distributed.utils.silence_logging_cmgr(logging.CRITICAL), client:
        yield client


def worker_threads(client: Client) -> list[str]:
    """Each worker's address, once for each of its threads. Workers must have this version of gramzoo."""
    if not hasattr(client, "wait_for_workers"):
        raise ValueError(f"client must be a distributed.Client, not {client!r}")
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
        versions = client.run(version, "gramzoo")
    except TimeoutError:
        raise ValueError(f"the scheduler has no workers; start some: dask worker {client.scheduler.address}") from None
    except PackageNotFoundError:
        raise ValueError("gramzoo is not installed on every worker") from None
    for worker, theirs in versions.items():
        if theirs != version("gramzoo"):
            raise ValueError(f"the worker {worker} has gramzoo {theirs}, not {version('gramzoo')}")
    return [worker for worker, threads in sorted(client.nthreads().items()) for _ in range(threads)]


def map_jobs(function: Callable[[Item], Output], items: Sequence[Item], client: Client | None = None) -> list[Output]:
    """Apply ``function`` to each item, on threads or on a cluster, and return the outputs in order.

    The function is sent once, with all that it refers to. An item whose worker dies is done again by another.

    >>> map_jobs(len, ["one", "three"])
    [3, 5]
    """
    if client is None:
        return map_threads(function, items)
    worker_threads(client)
    parcel = send(client, function)
    return gather(client, [submit(client, parcel, _call, item) for item in items])


def _call(function: Callable[[Item], Output], item: Item) -> Output:
    return function(item)


def send_code_of(*objects: object) -> None:
    """Let objects of the user's own classes travel with their code, which workers may be unable to import."""
    import cloudpickle

    for name in {type(each).__module__ for each in objects}:
        if not name.startswith("gramzoo.") and name in sys.modules:
            cloudpickle.register_pickle_by_value(sys.modules[name])


class _Parcel:
    """An object that is unpacked once on each worker, and moves between workers without what it has cached since."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Parcel, (self._packed,)

    def __sizeof__(self) -> int:
        return 2 * len(self._packed)

    @cached_property
    def content(self) -> Any:
        return pickle.loads(self._packed)


def send(client: Client, content: object, worker: str | None = None) -> Future:
    """Leave an object on the cluster. Unlike scattered data it survives its worker: the scheduler has a copy."""
    from gramzoo.inference.packing import pack

    return _submit(client, worker, _Parcel, pack(content))


def submit(
    client: Client, parcel: Future, function: Callable[..., Any], *arguments: Any, worker: str | None = None
) -> Future:
    """Call ``function`` with what was sent and the arguments, by preference on the given worker."""
    from gramzoo.inference.packing import pack

    # Packed here, because Dask would search lists and tuples for tasks, and might make arrays read-only.
    return _submit(client, worker, _work, parcel, pack((function, arguments)))


def _submit(client: Client, worker: str | None, *task: Any) -> Future:
    if client.status != "running":
        raise OSError(_LOST)
    with _TURN, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(*task, pure=False, workers=worker, allow_other_workers=worker is not None)


def _work(parcel: _Parcel, call: bytes) -> Any:
    function, arguments = pickle.loads(call)
    with use_threads(1):  # A worker runs one task on each of its threads.
        return function(parcel.content, *arguments)


def gather(client: Client, futures: Sequence[Future]) -> list[Any]:
    """The results, or the first error. Losing the cluster is an ``OSError``."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        return client.gather(list(futures))
    except KilledWorker:
        raise OSError("the same task has killed several workers; they may have too little memory") from None
    except CancelledError:
        raise OSError(_LOST) from None
