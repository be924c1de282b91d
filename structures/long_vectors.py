"""Arithmetic on vectors with a cell for every candidate arc of a corpus, in pieces that threads can share."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel
from gramzoo.structures.threads import map_threads

Output = TypeVar("Output")

_LEAST_CELLS = 100_000
"""A piece must outlast waking a thread."""

_MOST_PIECES = 16


def _edges(cells: int) -> list[int]:
    pieces = min(_MOST_PIECES, max(1, cells // _LEAST_CELLS))
    return [cells * piece // pieces for piece in range(pieces + 1)]


def map_cells(function: Callable[[slice], Output], cells: int) -> list[Output]:
    """Apply a function to consecutive ranges of cells. The ranges do not depend on the number of threads."""
    return map_threads(function, [slice(*ends) for ends in pairwise(_edges(cells))])


def map_runs(function: Callable[[int, int], Output], offsets: Ints) -> list[Output]:
    """The same for whole runs of cells, such as sentences, which begin at ``offsets``: ``function(first, end)``."""
    edges = sorted({*offsets.searchsorted(_edges(int(offsets[-1]))[:-1]).tolist(), len(offsets) - 1})
    return map_threads(lambda ends: function(*ends), list(pairwise(edges)))


def combination(constant: float, terms: Sequence[tuple[float, Floats]]) -> Floats:
    """A constant plus multiples of flat vectors of one length, with no temporary arrays.

    >>> combination(1.0, [(2.0, np.array([1.0, 2.0])), (-1.0, np.ones(2))])
    array([2., 4.])
    """
    total = np.empty(len(terms[0][1]))

    def fill(cells: slice) -> None:
        total[cells] = constant
        for factor, vector in terms:
            _add_multiple(factor, vector[cells], total[cells])

    map_cells(fill, len(total))
    return total


@bare_kernel
def _add_multiple(factor: float, vector: Floats, total: Floats) -> None:
    for cell in range(len(total)):
        total[cell] += factor * vector[cell]
