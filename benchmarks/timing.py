"""The one way that benchmarks take a time."""

import gc
import timeit
from collections.abc import Callable

Comparison = tuple[str, float, str, float]
"""The work, our seconds, the peer and its seconds."""


def best_time(function: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs in wall-clock seconds, so that compilation and noise are left out.

    The garbage collector runs, as it does for users.
    """
    return min(timeit.repeat(function, gc.enable, number=1, repeat=repeats))
