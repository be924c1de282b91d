"""Arrays copied as the stretches of memory that they lie in.

Views of one table so stay views of one table. Strides and alignment are kept too, since they decide the order of sums.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

_ALIGNMENT = 64


class Place(NamedTuple):
    """Where in a stretch of memory an array lies."""

    stretch: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    writeable: bool


class Memory:
    """The arrays of one state."""

    def __init__(self) -> None:
        self._arrays: list[np.ndarray] = []

    def add(self, array: np.ndarray) -> int:
        """The number of the array's place."""
        self._arrays.append(array)
        return len(self._arrays) - 1

    def laid_out(self) -> tuple[list[Place], list[memoryview]]:
        """Each array's place, and the content of each stretch."""
        bounds = [byte_bounds(array) if array.size else (0, 0) for array in self._arrays]
        starts: list[int] = []
        ends: list[int] = []
        places = {}
        for number in sorted(range(len(bounds)), key=bounds.__getitem__):
            array, (low, high) = self._arrays[number], bounds[number]
            if not ends or low >= ends[-1]:
                starts.append(low - low % _ALIGNMENT)
                ends.append(high)
            ends[-1] = max(ends[-1], high)
            offset = array.ctypes.data - starts[-1] if array.size else 0
            places[number] = Place(len(starts) - 1, offset, array.shape, array.strides, array.flags.writeable)
        stretches = [np.zeros(end - start, np.uint8) for start, end in zip(starts, ends, strict=True)]
        for number, array in enumerate(self._arrays):
            array_in(stretches, places[number]._replace(writeable=True), array.dtype)[...] = array
        return [places[number] for number in range(len(places))], [stretch.data for stretch in stretches]


def restored(content: bytes) -> np.ndarray:
    """A stretch, aligned as it was."""
    space = np.empty(len(content) + _ALIGNMENT, np.uint8)
    stretch = space[-space.ctypes.data % _ALIGNMENT :][: len(content)]
    stretch[:] = np.frombuffer(content, np.uint8)
    return stretch


def array_in(stretches: list[np.ndarray], place: Place, dtype: np.dtype) -> np.ndarray:
    """NumPy refuses a place that does not lie within its stretch, unless that is empty."""
    stretch, offset, shape, strides, writeable = place
    if dtype.hasobject or (0 not in shape and not len(stretches[stretch])):
        raise ValueError("an array is not plain numbers")
    array = np.empty(shape, dtype) if 0 in shape else np.ndarray(shape, dtype, stretches[stretch], offset, strides)
    array.flags.writeable = writeable
    return array
