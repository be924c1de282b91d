"""The pieces of Convex-MST's linear algebra against SciPy's, on enough rows to be cut up."""

import numpy as np
import pytest
from scipy import sparse

from gramzoo.inference.blocks.factorisation import Factorisation
from gramzoo.structures.indicators import Indicators
from gramzoo.structures.long_vectors import combination, map_runs
from gramzoo.structures.threads import use_threads


@pytest.mark.parametrize("rows", [1, 310_000])
def test_products_and_solves(rows):
    random, size = np.random.default_rng(0), 9000
    columns = (random.integers(300, size=(rows, 1)) * 30 + random.integers(30, size=(rows, 3))).astype(np.int32)
    columns[random.random(columns.shape) < 0.001] = size
    ours = Indicators(columns, size, key=1)
    plain = sparse.csr_array((np.ones(3 * rows), columns.ravel(), 3 * np.arange(rows + 1)), (rows, size + 1))[:, :size]
    weights, targets = random.normal(size=size), random.normal(size=rows)
    precision = sparse.csc_array(plain.T @ plain + sparse.eye_array(size))

    def answers(threads):
        with use_threads(threads):
            solved = Factorisation(precision).solve(weights)
            return ours @ weights, ours.T @ targets, precision @ solved, combination(1.0, [(2.0, targets)] * 2)

    expected = plain @ weights, plain.T @ targets, weights, 1 + 4 * targets
    for one, two, exact in zip(answers(1), answers(2), expected, strict=True):
        np.testing.assert_array_equal(one, two)
        np.testing.assert_allclose(one, exact, atol=1e-9)
    assert (ours.gram() != plain.T @ plain).nnz == 0
    with pytest.raises(ValueError, match="must have the shape"):
        ours @ weights[1:]


@pytest.mark.parametrize("sizes", [[], [0, 0], [0, 500_000, 0], [90_000] * 7 + [0]])
def test_every_run_is_in_one_piece(sizes):
    pieces = map_runs(range, np.cumsum([0, *sizes]))
    assert [run for piece in pieces for run in piece] == list(range(len(sizes)))
