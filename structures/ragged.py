"""Runs of different sizes, laid end to end in one flat array."""

from collections.abc import Sequence

import numpy as np

from gramzoo.structures.compiled import Floats, Ints


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The integers of several ranges, one range after another."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


def sum_by(groups: Ints, values: Floats | Ints, size: int) -> Floats:
    """The sum of the values in each of ``size`` groups."""
    return np.bincount(groups, values, size).astype(np.float64)
