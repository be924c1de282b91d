"""The shared backends against general-purpose inference in NumPyro and Pyro, on the same HMM and prior."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import pyro
import torch
from scipy import stats
from timing import Comparison, best_time

from gramzoo.corpora import Corpus, TagDictionary, read
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary
from gramzoo.evaluation.diagnosis import mixing
from gramzoo.inference import SVI, Gibbs, Result, fit
from gramzoo.models import BayesianHMM
from gramzoo.programs import Trace


def _seconds_per_effective_sample(seconds: float, draws: np.ndarray) -> float:
    """For a table, by the median over its cells."""
    cells = draws.reshape(len(draws), -1).T.astype(float)
    return seconds / np.median([mixing("cell", cell[None]).bulk_ess for cell in cells])


def _samplers(sentences: int) -> list[Comparison]:
    numpyro.enable_x64()
    corpus = synthetic(sentences)
    model = BayesianHMM(dictionary=TagDictionary.of(synthetic_dictionary()), transition_concentration=12.0)
    text = model.prepare(corpus)[1]
    prior = {name: site.pseudo_counts for name, site in Trace(model.program, text).sites.items() if name in text.bases}
    words, opens = text.chains.words, np.isin(np.arange(corpus.size), corpus.offsets)
    # The peer gets a site only for each ambiguous word, which chooses among the tags that the word allows.
    allowed = text.allowed[:, words].T
    options, ambiguous = np.argsort(~allowed, axis=1, kind="stable"), np.flatnonzero(allowed.sum(axis=1) > 1)
    usable = np.take_along_axis(allowed, options, 1)[ambiguous, : allowed.sum(axis=1).max()]

    def program() -> None:
        dist = numpyro.distributions
        start, transition = (numpyro.sample(name, dist.Dirichlet(prior[name])) for name in ("start", "transition"))
        cells = np.nonzero(prior["emission"].T)[::-1]
        gammas = (
            jnp.zeros(prior["emission"].shape)
            .at[cells]
            .set(numpyro.sample("emission", dist.Gamma(prior["emission"][cells])))
        )
        with numpyro.plate("words", len(ambiguous)):
            chosen = numpyro.sample("tags", dist.Categorical(usable / usable.sum(axis=1, keepdims=True)))
        tags = jnp.asarray(options[:, 0]).at[ambiguous].set(jnp.asarray(options)[ambiguous, chosen])
        arriving = jnp.where(opens, start[tags], transition[jnp.roll(tags, 1), tags])
        numpyro.factor("text", jnp.log(arriving * gammas[tags, words] / gammas.sum(axis=1)[tags] + 1e-300).sum())

    kernel = numpyro.infer.DiscreteHMCGibbs(numpyro.infer.NUTS(program), modified=True)
    peer = numpyro.infer.MCMC(kernel, num_warmup=200, num_samples=400, progress_bar=False)
    peer.warmup(jax.random.PRNGKey(0))

    def run_peer() -> None:
        peer.run(jax.random.PRNGKey(1))
        jax.block_until_ready(peer.get_samples())

    peer_seconds = best_time(run_peer, 2)
    samples = {name: np.asarray(draws) for name, draws in peer.get_samples().items()}
    tags = np.tile(options[:, 0], (len(samples["tags"]), 1))
    tags[:, ambiguous] = options[ambiguous, samples["tags"]]
    effective_states = np.exp([stats.entropy(np.bincount(row)) for row in tags])

    def ours(draws: int) -> Result:
        method = Gibbs(warmup=20, anneal=1.0)
        fits = (fit(model, corpus, method, steps=20 + draws, chains=1, progress=False) for _ in range(3))
        return min(fits, key=lambda result: result.seconds)

    long, short = ours(5000), ours(500)  # Tables are kept for 500 draws at most.
    tables = short.best.draws.tables["transition"]
    np.testing.assert_allclose(tables.mean(axis=0), samples["transition"].mean(axis=0), atol=0.04)
    quantities = [
        ("the tags' effective number", long.seconds, long.best.history["effective_states"][20:], effective_states),
        ("a transition probability", short.seconds, tables, samples["transition"]),
    ]
    return [
        (
            f"one effective sample of {quantity}, {corpus.size} words",
            _seconds_per_effective_sample(seconds, draws),
            "NumPyro's DiscreteHMCGibbs",
            _seconds_per_effective_sample(peer_seconds, peers_draws),
        )
        for quantity, seconds, draws, peers_draws in quantities
    ]


def _pyro_step(corpus: Corpus, states: int) -> float:
    """Sentences in one plate and a site for each position, as in Pyro's HMM example."""
    dist, forms = pyro.distributions, corpus.column("form")
    types, numbers = np.unique(forms.ids, return_inverse=True)
    present = torch.arange(corpus.lengths.max()) < torch.tensor(corpus.lengths)[:, None]
    words = torch.zeros(present.shape, dtype=torch.long).masked_scatter(present, torch.tensor(numbers))

    def program() -> None:
        transition = pyro.sample("transition", dist.Dirichlet(torch.ones(states + 1, states).double()).to_event(1))
        emission = pyro.sample("emission", dist.Dirichlet(torch.ones(states, len(types)).double()).to_event(1))
        log_emission = emission.log()  # An observed Categorical over the vocabulary would be many times slower.
        with pyro.plate("sentences", len(corpus)):
            tag = torch.tensor(states)
            for position in pyro.markov(range(words.shape[1])):
                with pyro.poutine.mask(mask=present[:, position]):
                    tag = pyro.sample(
                        f"tag{position}", dist.Categorical(transition[tag]), infer={"enumerate": "parallel"}
                    )
                    pyro.factor(f"word{position}", log_emission[tag, words[:, position]])

    guide = pyro.infer.autoguide.AutoNormal(pyro.poutine.block(program, expose=["transition", "emission"]))
    svi = pyro.infer.SVI(program, guide, pyro.optim.Adam({}), pyro.infer.TraceEnum_ELBO(max_plate_nesting=1))
    with pyro.validation_enabled(False):
        return best_time(svi.step, 3)


def measure(data: Path) -> list[Comparison]:
    corpus = read(data / "ud/en/dev.conllu.gz")
    corpus = corpus[corpus.lengths <= 20][:256]
    long, short = (
        best_time(
            lambda steps=steps: fit(BayesianHMM(17, variant="paper"), corpus, SVI("full"), steps=steps, progress=False),
            3,
        )
        for steps in (105, 5)
    )
    step = (
        f"SVI step, 17 states, {len(corpus)} sentences",
        (long - short) / 100,
        "Pyro's enumerated HMM",
        _pyro_step(corpus, 17),
    )
    return [*_samplers(20), *_samplers(100), step]
