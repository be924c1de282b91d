import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from pyro import poutine
from pyro.infer import SVI, Trace_ELBO, TraceEnum_ELBO
from pyro.infer.autoguide import AutoDelta, AutoNormal
from pyro.infer.inspect import get_model_relations
from scipy import stats

from gramzoo.corpora import TagDictionary
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary
from gramzoo.inference import EM, fit
from gramzoo.models import BayesianHMM
from gramzoo.programs.pyro_binding import LogGamma, pyro_model


@pytest.fixture(autouse=True)
def fresh_pyro():
    pyro.clear_param_store()
    pyro.set_rng_seed(0)


def test_density_and_gradient_equal_the_plain_enumerated_program():
    sentences = [[0, 1, 1, 2], [2], [1, 0]]
    model = BayesianHMM(3, variant="paper", transition_concentration=1.5, emission_concentration=2.0)
    shapes = {"start": (3,), "transition": (3, 3), "emission": (3, 4)}
    point = {name: torch.randn(shape, dtype=torch.float64, requires_grad=True) for name, shape in shapes.items()}

    def plain():
        rows = {}
        for name, shape in shapes.items():
            gamma = dist.Gamma(torch.full(shape, 0.5, dtype=torch.float64), 1.0)
            prior = dist.TransformedDistribution(gamma, dist.transforms.ExpTransform().inv)
            rows[name] = pyro.sample(name, prior.to_event(len(shape)), obs=point[name]).softmax(-1)
        for number, words in enumerate(sentences):
            tag = None
            for position, word in pyro.markov(enumerate(words)):
                row = rows["start"] if tag is None else rows["transition"][tag]
                tag = pyro.sample(f"tag{number}_{position}", dist.Categorical(row), infer={"enumerate": "parallel"})
                pyro.sample(
                    f"word{number}_{position}",
                    dist.Categorical(rows["emission"][tag]),
                    obs=torch.tensor(word),
                )

    expected = -TraceEnum_ELBO(max_plate_nesting=0).differentiable_loss(plain, lambda: None)
    program = pyro_model(model, [["abc"[word] for word in words] for words in sentences])
    found = poutine.trace(poutine.condition(program, point)).get_trace().log_prob_sum()
    assert found.item() == pytest.approx(expected.item(), rel=1e-12)
    torch.testing.assert_close(*(torch.autograd.grad(total, list(point.values())) for total in (found, expected)))


@pytest.mark.parametrize("guide", [AutoNormal, AutoDelta])
@pytest.mark.parametrize("sample_hyperparameters", [False, True])
def test_stock_svi_learns_under_a_dictionary(guide, sample_hyperparameters):
    model = BayesianHMM(dictionary=TagDictionary.of(synthetic_dictionary()))
    program = pyro_model(model, synthetic(60), sample_hyperparameters)
    svi = SVI(program, guide(program), pyro.optim.Adam({"lr": 0.1}), Trace_ELBO())
    losses = [svi.step() for _ in range(60)]
    assert np.isfinite(losses).all()
    assert losses[-1] < losses[0] - 200


def test_pyros_mode_is_a_fixed_point_of_map_em():
    model, corpus = (
        BayesianHMM(2, variant="paper", transition_concentration=4.0, emission_concentration=200.0),
        synthetic(30),
    )
    result = fit(model, corpus, EM(map=True), steps=1500)
    point = {name: torch.tensor(result.values[name]) for name in ("start", "transition", "emission")}
    for name, concentration in zip(point, (4.0, 4.0, 200.0), strict=True):
        point[name] = (point[name] + np.log(concentration)).requires_grad_()
    poutine.trace(poutine.condition(pyro_model(model, corpus), point)).get_trace().log_prob_sum().backward()
    assert max(value.grad.abs().max() for value in point.values()) < 1e-3


def test_pyro_sees_the_programs_graph():
    relations = get_model_relations(pyro_model(BayesianHMM(2, variant="paper"), [["a", "b"]]))
    assert set(relations["sample_sample"]["words"]) == {"start", "transition", "emission"}


@pytest.mark.parametrize("concentration", [1e-3, 2.0])
def test_log_gamma_draws_are_right_even_when_tiny(concentration):
    draws = LogGamma(torch.tensor(concentration, dtype=torch.float64)).sample((5000,)).numpy()
    assert stats.kstest(draws, stats.loggamma(concentration).cdf).pvalue > 0.001
