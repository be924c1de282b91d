"""One budget of threads, shared by chains and by the kernels that they call."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numba
import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that it can be found and limited.
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Output = TypeVar("Output")

_budget: ContextVar[int | None] = ContextVar("threads", default=None)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # Keyed by process, because a fork inherits no threads. The budget, not this cap, bounds how many start.
    return ThreadPoolExecutor(max_workers=1024, thread_name_prefix="gramzoo")


_native_pools = cache(ThreadpoolController)


def _current_budget() -> int:
    return _budget.get() or numba.config.NUMBA_DEFAULT_NUM_THREADS


@contextmanager
def use_threads(count: int | None = None) -> Iterator[None]:
    """Within the block, let gramzoo use ``count`` threads; by default the enclosing budget, or every core.

    BLAS is held to one thread meanwhile. Its own threads would fight ours and make sums depend on their number.
    """
    if count is not None and not (isinstance(count, int) and count >= 1):
        raise ValueError(f"threads must be a whole number from 1 up, not {count}")
    with nullcontext() if _budget.get() else _native_pools().limit(limits=1, user_api="blas"):
        token = _budget.set(count or _current_budget())
        try:
            yield
        finally:
            _budget.reset(token)


def map_threads(function: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    """Apply ``function`` to each item on the budgeted threads, and return the outputs in order.

    Nested calls divide the budget. For results that do not depend on the number of threads, cut the work into
    items without looking at that number.
    """
    outputs: dict[int, Output] = {}
    pending = iter(range(len(items)))

    def work(share: int) -> None:
        token = _budget.set(share)
        try:
            for index in pending:
                outputs[index] = function(items[index])
        finally:
            _budget.reset(token)
            for _ in pending:  # After a failure, leave the other threads nothing to start.
                pass

    budget = _current_budget()
    workers = max(1, min(budget, len(items)))
    helpers = [_pool(os.getpid()).submit(work, budget // workers) for _ in range(workers - 1)]
    try:
        work(budget // workers)
    finally:
        wait(helpers)
    for helper in helpers:
        helper.result()
    return [outputs[index] for index in range(len(items))]
