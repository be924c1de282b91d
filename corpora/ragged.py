"""Runs of different sizes, such as sentences, laid end to end in one flat array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def offsets_of(sizes: Ints | Mask | Sequence[int]) -> Ints:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The integers of several ranges, one range after another."""
    return np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())


def firsts(offsets: Ints) -> Ints:
    """For each item, the flat position of the first in its run."""
    return np.repeat(offsets[:-1], np.diff(offsets))


def positions(sizes: Ints) -> Ints:
    """For each item, its position in its run, from 0.

    >>> positions(np.array([2, 0, 3])).tolist()
    [0, 1, 0, 1, 2]
    """
    return ranges(np.zeros_like(sizes), sizes)


def kept_offsets(offsets: Ints, kept: Mask) -> Ints:
    """The offsets of the same runs once only the kept items are left."""
    return offsets_of(kept)[offsets]
