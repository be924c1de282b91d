"""The torch interface to the dependency kernels."""

import doctest

import numpy as np
import pytest
import torch

from gramzoo.programs import arc_scores
from gramzoo.programs.arc_scores import DependencyTrees
from support.trees import all_trees, arc_counts, posterior

LENGTHS = [4, 0, 1, 3]
both_kinds = pytest.mark.parametrize("projective", [True, False])


def random_scores(*shape):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def test_the_documented_example_runs():
    outcome = doctest.testmod(arc_scores)
    assert outcome.attempted
    assert not outcome.failed


@both_kinds
def test_a_padded_batch_equals_enumeration_whatever_the_padding_holds(projective):
    scores = random_scores(4, 5, 5)
    scores[0, 1, 2] = -torch.inf
    for row, length in zip(scores, LENGTHS, strict=True):
        row[length:] = row[:, length:] = torch.nan
    trees = DependencyTrees(scores, torch.tensor(LENGTHS), projective=projective)
    for sentence, length in enumerate(LENGTHS):
        candidates, arcs = all_trees(length, projective), scores[sentence, :length, :length].numpy().ravel()
        used = np.array([arc_counts(heads) for heads in candidates])
        log_partition, chances = posterior([arcs[row > 0].sum() for row in used])
        marginals = np.pad((chances @ used).reshape(length, length), (0, 5 - length))
        assert trees.log_partition()[sentence].item() == pytest.approx(log_partition)
        np.testing.assert_allclose(trees.marginals()[sentence], marginals, atol=1e-12)
        assert trees.best()[sentence].tolist() == [*candidates[chances.argmax()], *[-1] * (5 - length)]
        assert trees.log_prob(trees.best())[sentence].exp().item() == pytest.approx(chances.max())


@both_kinds
def test_gradients_equal_finite_differences(projective):
    scores = random_scores(4, 4, 4).requires_grad_()
    heads = DependencyTrees(scores, LENGTHS, projective=projective).best()

    def outputs(scores):
        trees = DependencyTrees(scores, LENGTHS, projective=projective)
        return trees.log_partition(), trees.log_prob(heads)

    assert torch.autograd.gradcheck(outputs, scores)


@both_kinds
def test_samples_follow_the_marginals_and_the_generator(projective):
    trees = DependencyTrees(random_scores(1, 4, 4).expand(2000, 4, 4), projective=projective)
    first, again, other = (trees.sample(torch.Generator().manual_seed(seed)) for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    mean = np.mean([arc_counts(heads) for heads in first.tolist()], axis=0)
    np.testing.assert_allclose(mean, trees.marginals()[0].ravel(), atol=0.04)


@both_kinds
def test_heads_that_are_no_tree_have_no_probability(projective):
    crossing, cycle, two_roots = [3, 4, 0, 3], [2, 1, 0, 3], [0, 1, 0, 3]
    trees = DependencyTrees(torch.zeros(3, 4, 4), projective=projective)
    chances = trees.log_prob(torch.tensor([crossing, cycle, two_roots])).exp()
    assert chances.tolist() == pytest.approx([0 if projective else 1 / 4**3, 0, 0])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_results_have_the_type_of_the_scores(dtype):
    scores = random_scores(2, 3, 3).to(dtype).requires_grad_()
    trees = DependencyTrees(scores)
    trees.log_partition().sum().backward()
    assert trees.log_partition().dtype == trees.marginals().dtype == dtype
    assert torch.equal(scores.grad, trees.marginals())


@pytest.mark.parametrize(
    ("scores", "lengths", "message"),
    [
        (torch.zeros(3, 3), None, "batch, words, words"),
        (torch.zeros(1, 3, 3, dtype=torch.long), None, "floats"),
        (torch.zeros(1, 3, 3), [4], "none above 3"),
        (torch.zeros(1, 3, 3), [3, 3], "lengths must be 1"),
        (torch.zeros(1, 3, 3), [-1], "negative"),
        (torch.full((1, 3, 3), torch.nan), None, "NaN"),
        (torch.full((1, 3, 3), -torch.inf), None, "no allowed"),
    ],
)
def test_mistakes_are_named(scores, lengths, message):
    with pytest.raises(ValueError, match=message):
        DependencyTrees(scores, lengths).log_partition()
