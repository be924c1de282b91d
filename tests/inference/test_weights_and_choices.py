"""Log-linear weights and discrete choices, on programs small enough for quadrature."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.special import log_expit, logsumexp
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from gramzoo.inference import SVI, Gibbs, fit
from gramzoo.inference.problem import Problem
from gramzoo.programs import Model
from gramzoo.structures.observed import Observed

TEXT = [["unused"]]
SIDES = np.array([1.0, 0.0])


@dataclass(frozen=True, eq=False)
class Coins(Model):
    """Each coin's log-odds of heads are its features times the weights; with ``prior``, its features are latent."""

    features: np.ndarray
    tosses: np.ndarray
    prior: np.ndarray | None = None
    power: int = 1

    generative = False
    inventory_type = type(None)

    def program(self, p, tosses):
        odds = p.array(self.features) @ p.weights("weights", self.features.shape[1:], 1.0)
        sides = p.log_softmax(odds[:, None] * p.array(SIDES))
        if self.prior is not None:
            sides = p.choice("kind", self.prior) ** self.power @ sides
        p.observe("tosses", tosses, sides=sides)

    def prepare(self, corpus):
        return None, Observed({"sides": self.tosses})


# The two weights nearly always occur together, so the posterior is a narrow ridge, and a skewed one.
RIDGE = Coins(np.array([[1.0, 1.0], [1.0, 0.0]]), np.array([[3000.0, 1000.0], [6.0, 0.0]]))
KINDS = Coins(np.array([[1.0], [-0.5]]), np.array([[4.0, 1.0], [1.0, 2.0]]), np.array([[0.7, 0.3], [0.5, 0.5]]))


def toss_scores(odds, tosses):
    return log_expit(odds) * tosses[..., 0] + log_expit(-odds) * tosses[..., 1]


@pytest.fixture(scope="module")
def ridge():
    """The log evidence, and the weights' means and standard deviations."""
    axis = np.linspace(-5, 5, 801)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    scores = toss_scores(grid @ RIDGE.features.T, RIDGE.tosses).sum(axis=1) + norm.logpdf(grid).sum(axis=1)
    posterior = np.exp(scores - logsumexp(scores))
    mean = posterior @ grid
    return logsumexp(scores) + 2 * np.log(axis[1] - axis[0]), mean, np.sqrt(posterior @ (grid - mean) ** 2)


def draws(model, steps):
    problem, random = Problem(model, model.prepare(None)[1]), np.random.default_rng(0)
    method = Gibbs(warmup=20).resolve(problem, steps)
    state = method.init(problem, problem.start(random), random)
    return [method.step(problem, state, random)[0].move.trace.values for _ in range(steps)][20:]


@pytest.mark.parametrize("method", ["em", "cd"])
def test_the_mode_is_that_of_logistic_regression(method):
    random = np.random.default_rng(0)
    features, tosses = random.integers(2, size=(30, 6)).astype(float), np.round(random.lognormal(3, 2, (30, 2)))
    peer = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    peer.fit(features.repeat(2, axis=0), np.tile(SIDES, 30), sample_weight=tosses.ravel())
    np.testing.assert_allclose(fit(Coins(features, tosses), TEXT, method).values["weights"], peer.coef_[0], atol=1e-4)


def test_hamiltonian_moves_mix_along_a_ridge(ridge):
    weights = np.array([values["weights"] for values in draws(RIDGE, 1000)])
    np.testing.assert_allclose(weights.mean(axis=0), ridge[1], atol=0.06)
    np.testing.assert_allclose(weights.std(axis=0), ridge[2], rtol=0.1)
    assert np.corrcoef(weights[1:, 0], weights[:-1, 0])[0, 1] < 0.5


def test_the_bound_lies_close_to_the_evidence(ridge):
    result = fit(RIDGE, TEXT, SVI(), steps=20)
    assert ridge[0] - 0.5 < result.best.history["elbo"].mean() < ridge[0] + 0.2  # The bound is an estimate.
    np.testing.assert_allclose(result.values["weights"], ridge[1], atol=0.3)


def test_choices_are_drawn_from_their_posterior():
    weight = np.linspace(-6, 6, 601)
    joint = KINDS.prior * np.exp(toss_scores(weight[:, None, None] * KINDS.features[:, 0], KINDS.tosses[:, None]))
    posterior = norm.pdf(weight) * joint.sum(axis=2).prod(axis=1)
    exact = np.tensordot(posterior / posterior.sum(), joint / joint.sum(axis=2, keepdims=True), 1)
    np.testing.assert_allclose(np.mean([values["kind"] for values in draws(KINDS, 1200)], axis=0), exact, atol=0.06)


def test_em_sums_choices_out_and_coordinate_descent_takes_the_best():
    result = fit(KINDS, TEXT, "em", steps=40)
    (weight,) = result.values["weights"]
    joint = KINDS.prior * np.exp(toss_scores(weight * KINDS.features[:, 0], KINDS.tosses[:, None]))
    np.testing.assert_allclose(result.values["kind"], joint / joint.sum(axis=1, keepdims=True), atol=1e-3)
    assert result.best.final("objective") == pytest.approx(np.log(joint.sum(axis=1)).sum() - weight**2 / 2)
    np.testing.assert_array_equal(fit(KINDS, TEXT, "cd").values["kind"], np.eye(2))


def test_a_program_that_is_not_linear_in_a_choice_is_refused():
    with pytest.raises(ValueError, match="not linear in the choice 'kind'"):
        fit(Coins(KINDS.features, KINDS.tosses, KINDS.prior, power=2), TEXT, "em")


@pytest.mark.parametrize("method", ["svi", "gibbs"])
def test_one_seed_gives_one_result_on_any_number_of_threads(method):
    alone, together = (fit(KINDS, TEXT, method, steps=4, chains=3, threads=threads) for threads in (1, 3))
    for first, second in zip(alone.chains, together.chains, strict=True):
        np.testing.assert_array_equal(first.values["weights"], second.values["weights"])
