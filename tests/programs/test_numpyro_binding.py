import jax
import numpy as np
import numpyro
import pytest
import torch
from numpyro.infer.util import log_density
from pyro import poutine

from gramzoo.corpora import TagDictionary
from gramzoo.corpora.synthetic import WordOrder, synthetic, synthetic_dictionary
from gramzoo.models import DMV, BayesianHMM, ConvexMST, SelectiveSharing
from gramzoo.programs.numpyro_binding import numpyro_model
from gramzoo.programs.pyro_binding import pyro_model

CORPUS, OTHER = synthetic(15), synthetic(15, order=WordOrder("SOV"))
MODELS = {
    "hmm": BayesianHMM(dictionary=TagDictionary.of(synthetic_dictionary())),
    "dmv": DMV(),
    "convex-mst": ConvexMST(source=OTHER, regularizer="edges", strength=0.3, joint=True),
    "selective-sharing": SelectiveSharing(language="en", sources={"ja": OTHER}, typology="latent", latent_features=1),
}


@pytest.mark.parametrize("name", MODELS)
def test_pyro_and_numpyro_agree_on_log_joint_and_gradient(name):
    in_pyro, in_numpyro = (
        bind(MODELS[name], CORPUS, sample_hyperparameters=True) for bind in (pyro_model, numpyro_model)
    )
    trace, random = poutine.trace(in_pyro).get_trace(), np.random.default_rng(0)
    point = {site: random.uniform(0.1, 1.0, trace.nodes[site]["value"].shape) for site in trace.stochastic_nodes}
    tensors = {site: torch.tensor(value, requires_grad=True) for site, value in point.items()}
    expected = poutine.trace(poutine.condition(in_pyro, tensors)).get_trace().log_prob_sum()
    expected.backward()
    found, gradients = jax.jit(jax.value_and_grad(lambda at: log_density(in_numpyro, (), {}, at)[0]))(point)
    assert float(found) == pytest.approx(expected.item(), rel=1e-10)
    for site, tensor in tensors.items():
        np.testing.assert_allclose(gradients[site], tensor.grad, rtol=1e-8, atol=1e-9)


def test_stock_mcmc_runs_a_program():
    model = BayesianHMM(dictionary=TagDictionary.of({"a": "X", "b": "Y"}), transition_concentration=2.0)
    mcmc = numpyro.infer.MCMC(
        numpyro.infer.NUTS(numpyro_model(model, [["a"]] * 7 + [["b"]])),
        num_warmup=150,
        num_samples=400,
        progress_bar=False,
    )
    mcmc.run(jax.random.PRNGKey(0))
    assert jax.nn.softmax(mcmc.get_samples()["start"])[:, 0].mean() == pytest.approx(8 / 10, abs=0.03)
