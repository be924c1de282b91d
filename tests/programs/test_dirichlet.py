import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from gramzoo.programs.dirichlet import digamma, draw_log_dirichlet, log_marginal


@pytest.mark.parametrize("order", "CF")
def test_draws_have_beta_marginals_and_respect_forbidden_cells(order):
    draws = draw_log_dirichlet(np.array([[0.3, 0.0, 2.0, 0.7]] * 5000, order=order), np.random.default_rng(0))
    assert (draws[:, 1] == -np.inf).all()
    assert stats.kstest(np.exp(draws[:, 0]), stats.beta(0.3, 2.7).cdf).pvalue > 0.001


def test_tiny_concentrations_give_corners_in_proportion_to_the_base():
    draws = np.exp(draw_log_dirichlet(np.array([[1e-9, 3e-9]] * 5000), np.random.default_rng(0)))
    assert (draws.max(axis=1) > 0.999).all()
    assert draws[:, 0].mean() == pytest.approx(0.25, abs=0.02)


@given(st.integers(0, 999), st.sampled_from("CF"), st.sampled_from([1e-8, 1.0]))
def test_the_marginal_is_the_dirichlet_multinomial_of_one_sequence(seed, order, scale):
    random = np.random.default_rng(seed)
    counts, prior = random.poisson(1.0, (3, 60)), np.array(scale * random.random((3, 60)), order=order)
    orderings = special.gammaln(counts.sum(axis=1) + 1) - special.gammaln(counts + 1).sum(axis=1)
    expected = stats.dirichlet_multinomial.logpmf(counts, prior, counts.sum(axis=1)) - orderings
    assert log_marginal(counts.astype(float), prior) == pytest.approx(expected.sum())


@pytest.mark.parametrize("order", ["C", "F"])
def test_digamma_is_scipys(order):
    numbers = np.r_[0, np.geomspace(1e-30, 1e20, 999)].reshape(10, 100).copy(order)
    np.testing.assert_allclose(digamma(numbers), special.digamma(numbers), rtol=1e-13, atol=1e-13)
