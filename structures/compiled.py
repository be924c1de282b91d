"""How kernels are compiled, and the array types that they exchange."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise. The rest of fastmath stays off, because minus infinity means "forbidden".
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL, once per installation."""
    return numba.njit(**_OPTIONS)(function)


def bare_kernel(function: Function) -> Function:
    """Compile a kernel that allocates nothing, and so can skip the atomic reference counts on its arrays."""
    return numba.njit(_nrt=False, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return numba.njit(inline="always", **_OPTIONS)(function)


@inlined
def choose(weights: Floats, size: int, threshold: float) -> int:
    """Return where the running sum of ``weights[:size]`` passes ``threshold``; never a cell of weight zero."""
    chosen = 0
    for index in range(size):
        if weights[index] > 0.0:
            chosen = index
            threshold -= weights[index]
            if threshold < 0.0:
                break
    return chosen
