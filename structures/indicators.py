"""A matrix of zeros and ones with the same few ones in every row, as feature templates make."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.long_vectors import map_cells, map_runs
from gramzoo.structures.threads import map_threads


@dataclass(frozen=True, eq=False)
class Indicators:
    """Holds only where the ones are, in a third of the memory of a sparse matrix, and multiplies on all threads.

    >>> matrix = Indicators(np.array([[0, 2], [1, 3]], np.int32), size=3)
    >>> matrix @ np.array([1.0, 2.0, 4.0]), matrix.T @ np.array([1.0, 2.0])
    (array([5., 2.]), array([1., 2., 1.]))
    """

    columns: Ints
    """By row and template. The number ``size`` stands for no column."""
    size: int
    key: int = 0
    """A template whose rows with the same column have few other columns between them, which speeds up ``gram``."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns), self.size

    @property
    def T(self) -> "_Transposed":
        return _Transposed(self)

    def __matmul__(self, vector: Any) -> Any:
        """Anything but an array, such as an energy's symbol for weights, gets to multiply in its own way."""
        if not isinstance(vector, np.ndarray):
            return NotImplemented
        padded, product = np.append(_checked(vector, self.size), 0.0), np.empty(len(self.columns))
        map_cells(lambda rows: _gather(self.columns[rows], padded, product[rows]), len(product))
        return product

    def gram(self) -> sparse.csc_array:
        """The transpose times the matrix."""
        starts, rows = _group(self.columns, self.key, self.size)

        def part(first: int, end: int) -> sparse.csc_array:
            cells = _count_pairs(self.columns, self.size, starts[first : end + 1], rows)
            return sparse.csc_array((cells[2].astype(np.float64), (cells[0], cells[1])), shape=(self.size, self.size))

        parts = map_runs(part, starts)
        while len(parts) > 1:
            parts = map_threads(
                lambda some: sum(some[1:], some[0]), [parts[n : n + 2] for n in range(0, len(parts), 2)]
            )
        return parts[0]


@dataclass(frozen=True, eq=False)
class _Transposed:
    T: Indicators

    @property
    def shape(self) -> tuple[int, int]:
        return self.T.shape[::-1]

    def __matmul__(self, vector: Floats) -> Floats:
        columns, vector = self.T.columns, _checked(vector, self.shape[1])
        parts = map_cells(lambda rows: _scatter(columns[rows], vector[rows], self.T.size), len(columns))
        return sum(parts[1:], parts[0])[:-1]


def _checked(vector: Floats, size: int) -> Floats:
    if vector.shape != (size,):
        raise ValueError(f"the vector must have the shape ({size},), not {vector.shape}")
    return np.require(vector, np.float64, ["C", "W"])


@bare_kernel
def _gather(columns: Ints, vector: Floats, product: Floats) -> None:
    for row in range(len(product)):
        total = 0.0
        for template in range(columns.shape[1]):
            total += vector[np.uintp(columns[row, template])]
        product[row] = total


@kernel
def _scatter(columns: Ints, vector: Floats, size: int) -> Floats:
    product = np.zeros(size + 1)
    for row in range(len(vector)):
        if vector[row]:
            for template in range(columns.shape[1]):
                product[np.uintp(columns[row, template])] += vector[row]
    return product


@kernel
def _group(columns: Ints, key: int, size: int) -> tuple[Ints, Ints]:
    """The rows, sorted by their column under one template, and where each column's rows begin."""
    starts, rows = np.zeros(size + 3, np.int64), np.empty(len(columns), np.int64)
    for row in range(len(columns)):
        starts[columns[row, key] + 2] += 1
    starts = starts.cumsum()
    for row in range(len(columns)):
        rows[starts[columns[row, key] + 1]] = row
        starts[columns[row, key] + 1] += 1
    return starts[:-1], rows


@kernel
def _count_pairs(columns: Ints, size: int, starts: Ints, rows: Ints) -> Ints:
    """Two columns and how often they meet in a group of rows. Each group is counted in a small dense table."""
    templates, found = columns.shape[1], [np.empty((3, 0), np.int32)]
    places, present = np.full(size + 1, -1), np.empty(size + 1, np.int64)
    for group in range(len(starts) - 1):
        members, width = columns[rows[starts[group] : starts[group + 1]]], 0
        for row in range(len(members)):
            for template in range(templates):
                column = members[row, template]
                if places[column] < 0:
                    places[column], present[width] = width, column
                    width += 1
                members[row, template] = places[column]
        table = np.zeros((width, width), np.int32)
        for row in range(len(members)):
            for one in range(templates):
                for other in range(templates):
                    table[np.uintp(members[row, one]), np.uintp(members[row, other])] += 1
        cells, used = np.empty((3, width * width), np.int32), 0
        for one in range(width):
            places[present[one]] = -1
            for other in range(width):
                if table[one, other] and max(present[one], present[other]) < size:
                    cells[0, used], cells[1, used], cells[2, used] = present[one], present[other], table[one, other]
                    used += 1
        if used:
            found.append(cells[:, :used].copy())
    joined, used = np.empty((3, sum([cells.shape[1] for cells in found])), np.int32), 0
    for cells in found:
        for cell in range(cells.shape[1]):
            joined[0, used], joined[1, used], joined[2, used] = cells[0, cell], cells[1, cell], cells[2, cell]
            used += 1
    return joined
