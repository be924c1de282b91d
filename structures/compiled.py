"""How kernels are compiled, and the array types that they exchange."""

import os
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise. The rest of fastmath stays off, because minus infinity means "forbidden".
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def _private_folder() -> Path | None:
    """A temporary folder that only this user can write to, as loading a cached kernel runs its code."""
    try:
        user = os.getuid()
        folder = Path(tempfile.gettempdir(), f"gramzoo-kernels-{user}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except (AttributeError, OSError):  # Windows has no user numbers.
        return None
    return folder if (found.st_uid, found.st_mode & ~stat.S_ISGID) == (user, stat.S_IFDIR | 0o700) else None


def _compiled(function: Function, **options: Any) -> Function:
    """numba keeps kernels beside their source, or else in the home folder, and raises if it can write to neither."""
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:
        folder = _private_folder()
    setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        return numba.njit(cache=folder is not None, **_OPTIONS, **options)(function)
    finally:
        numba.config.CACHE_DIR = setting


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL, once per installation."""
    return _compiled(function)


def bare_kernel(function: Function) -> Function:
    """Compile a kernel that allocates nothing, and so can skip the atomic reference counts on its arrays."""
    return _compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return _compiled(function, inline="always")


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
