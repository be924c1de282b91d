"""Solving with a sparse precision matrix whose independent parts are factorised apart, on threads."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.long_vectors import map_runs
from gramzoo.structures.ragged import offsets_of
from gramzoo.structures.threads import map_threads


class Factorisation:
    """Of a symmetric positive definite matrix.

    >>> Factorisation(sparse.csc_array([[2.0, 0.0], [0.0, 4.0]])).solve(np.ones(2))
    array([0.5 , 0.25])
    """

    def __init__(self, matrix: sparse.csc_array) -> None:
        parts = connected_components(matrix.T, connection="strong")[1]

        def factorise(first: int, end: int) -> tuple[Ints, Any]:
            members = np.flatnonzero((first <= parts) & (parts < end))
            block = matrix[:, members][members]
            return members, splu(block, "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options={"SymmetricMode": True})

        self._pieces = map_runs(factorise, offsets_of(np.bincount(parts, np.diff(matrix.indptr)).astype(np.int64)))

    def solve(self, vector: Floats) -> Floats:
        solution = np.empty_like(vector)

        def solve_piece(piece: tuple[Ints, Any]) -> None:
            members, factors = piece
            solution[members] = factors.solve(vector[members])

        map_threads(solve_piece, self._pieces)
        return solution
