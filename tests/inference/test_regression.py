from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from gramzoo.inference.regression import regress
from gramzoo.programs.regression import Batch, Regression
from gramzoo.structures.dependency import Projective
from support.trees import all_trees, arc_counts

TREES = np.array([arc_counts(heads) for heads in all_trees(4)])


@pytest.mark.parametrize("seed", range(5))
def test_a_step_follows_the_enumerated_gradient_of_a_partial_annotation(seed, monkeypatch):
    monkeypatch.setattr("gramzoo.inference.regression._NEGLIGIBLE", 0.0)
    random, trees = np.random.default_rng(seed), Projective([4])
    features, loadings = random.integers(2 * 6, size=(16, 3), dtype=np.uint32), random.normal(size=(2, 3))
    offsets = np.zeros((4, 4))
    offsets[[0, 2, 3], 2] = -np.inf  # The third word is under the second, and the rest is unknown.
    batch = Batch(trees, trees.with_offsets(offsets.ravel()), features, loadings)
    rates = np.array([0.3, 0.2, 0.1])

    def likelihood(weights):
        scores = TREES @ weights[features].sum(axis=1)
        return logsumexp(scores[TREES[:, 6] > 0]) - logsumexp(scores)

    table, squares = np.zeros((2, 3, 6))
    for steps in (1, 2):
        weights = (loadings @ table).ravel()
        slopes = [likelihood(weights + nudge) - likelihood(weights - nudge) for nudge in 1e-5 * np.eye(12)]
        slopes = np.reshape(slopes, (2, 1, 6)) / 2e-5
        for gradient in loadings[:, :, None] * slopes:  # Each view in turn.
            squares += gradient**2
            table = table + rates[:, None] * gradient / np.sqrt(1 + squares)
        regression = Regression(6, rates, [[lambda: batch]] * steps, loadings)
        np.testing.assert_allclose(regress(regression, random), loadings @ table, atol=1e-5)
    assert np.abs(loadings @ table).max() > 0.1


def test_planted_probabilities_are_recovered():
    random, trees = np.random.default_rng(0), Projective([3] * 100)
    planted = {"arcs": np.tile(random.normal(size=9), 100)}
    batch = Batch(trees, trees, np.tile(np.arange(9, dtype=np.uint32), 100)[:, None], np.ones((1, 1)))

    def drawn():
        used = trees.count(trees.sample(planted, random)[1])["arcs"]
        return replace(batch, allowed=trees.with_offsets(np.where(used > 0, 0.0, -np.inf)))

    weights = regress(Regression(9, np.array([0.3]), [[drawn] * 200], batch.loadings), random)
    np.testing.assert_allclose(trees.marginals({"arcs": np.tile(weights[0], 100)}), trees.marginals(planted), atol=0.02)
