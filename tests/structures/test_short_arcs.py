import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize
from scipy.special import logsumexp

from gramzoo.structures.dependency import Valence, arc_lengths
from gramzoo.structures.dependency.short_arcs import ShortArcs
from gramzoo.structures.observed import Observed
from support.trees import all_trees, arc_counts, total_score, valence_counts


@given(st.integers(0, 2**32), st.integers(3, 5), st.floats(1.05, 2.0))
def test_the_constrained_posterior_equals_enumeration(seed, length, bound):
    random = np.random.default_rng(seed)
    classes, offsets = random.integers(2, size=length), random.normal(size=length**2)
    trees = ShortArcs([length], classes, 2, sizes=(3, 3), offsets=offsets).within(bound).select([0])
    potentials = {name: random.normal(size=shape) for name, shape in trees.shapes.items()}
    used = [valence_counts(heads, classes, trees.shapes) for heads in all_trees(length)]
    arcs = np.array([arc_counts(heads) for heads in all_trees(length)])
    scores = np.array([total_score(counts, potentials) for counts in used]) + arcs @ offsets
    excess = arcs @ arc_lengths([length]) - bound * (length - 1)
    dual = optimize.minimize_scalar(lambda price: logsumexp(scores - price * excess), bounds=(0, 64))
    nearest = np.exp(scores - dual.x * excess - dual.fun)

    objective, counts = trees.expected_counts(potentials)
    assert nearest @ excess < 1e-3
    assert objective[0] == pytest.approx(nearest @ (scores - np.log(nearest)), abs=1e-3)
    for name, table in counts.items():
        np.testing.assert_allclose(table, np.tensordot(nearest, [own[name] for own in used], 1), atol=5e-3)


def test_a_bound_that_no_tree_meets_is_refused():
    trees = ShortArcs([4], [0] * 4, 1, sizes=(4, 4)).within(1.1)
    potentials = {name: np.zeros(shape) for name, shape in trees.shapes.items()}
    potentials["size"][0] = np.where(np.isin(np.add.outer(range(4), range(4)), (0, 3)), 0.0, -np.inf)
    with pytest.raises(ValueError, match="raise the length bound"):
        trees.expected_counts(potentials)


def test_a_score_is_the_counted_potentials_plus_the_offset():
    random = np.random.default_rng(0)
    trees = Valence([4, 3], random.integers(2, size=7), 2, sizes=(3, 3), offsets=random.normal(size=25))
    potentials = {name: random.normal(size=shape) for name, shape in trees.shapes.items()}
    scores, heads = trees.best(potentials)
    assert Observed(trees.count(heads)).log_partition(potentials) + trees.offset(heads) == pytest.approx(scores.sum())
    with pytest.raises(ValueError, match="must have the shapes"):
        Observed(trees.count(heads)).log_partition({"root": potentials["root"]})
