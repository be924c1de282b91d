"""The HMM against hmmlearn and dynamax, and the reader against conllu, on the English training file."""

import gzip
import logging
from functools import cache
from pathlib import Path

import conllu
import numpy as np
from hmmlearn.hmm import CategoricalHMM
from timing import Comparison, best_time

from gramzoo.corpora import Corpus, read
from gramzoo.inference import EM, Gibbs, fit
from gramzoo.inference.backend import Backend
from gramzoo.models import BayesianHMM

TRAIN = "ud/en/train.conllu.gz"


def _our_step(corpus: Corpus, states: int, method: Backend) -> float:
    """A whole step of ``fit``, from the difference between a long fit and a short one."""
    long, short = (
        best_time(
            lambda steps=steps: fit(
                BayesianHMM(states, variant="paper"), corpus, method, chains=1, steps=steps, progress=False
            ),
            3,
        )
        for steps in (55, 5)
    )
    return (long - short) / 50


@cache
def hmmlearn_step(data: Path, states: int) -> float:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    corpus = read(data / TRAIN)
    words = corpus.column("form").ids[:, None]

    def run(steps: int) -> None:
        CategoricalHMM(states, n_iter=steps, tol=-np.inf, implementation="scaling", random_state=0).fit(
            words, corpus.lengths
        )

    return (best_time(lambda: run(4), 2) - best_time(lambda: run(1), 2)) / 3


def _dynamax_step(corpus: Corpus, states: int) -> float:
    """Its compiled smoother and the sums, with no M-step. It needs equal lengths, so the text is cut in sixteens."""
    import jax

    jax.config.update("jax_enable_x64", True)
    from dynamax.hidden_markov_model import hmm_smoother

    forms, random = corpus.column("form"), np.random.default_rng(0)
    words = forms.ids[: corpus.size // 16 * 16].reshape(-1, 16)
    transition = random.dirichlet(np.ones(states), states)
    emission = np.log(random.dirichlet(np.ones(len(forms.types)), states)).T

    @jax.jit
    def step(transition: jax.Array, emission: jax.Array, words: jax.Array) -> tuple[jax.Array, ...]:
        posterior = jax.vmap(lambda row: hmm_smoother(transition[0], transition, emission[row]))(words)
        emitted = jax.numpy.zeros_like(emission).at[words].add(posterior.smoothed_probs)
        return posterior.marginal_loglik.sum(), posterior.trans_probs.sum(axis=0), emitted

    arguments = jax.device_put((transition, emission, words))
    return best_time(lambda: jax.block_until_ready(step(*arguments)))


def measure(data: Path) -> list[Comparison]:
    corpus = read(data / TRAIN)
    peer_reading = best_time(lambda: conllu.parse(gzip.decompress((data / TRAIN).read_bytes()).decode()), 2)
    rows = [("read the file", best_time(lambda: read(data / TRAIN)), "conllu", peer_reading)]
    for states in (17, 45):
        step, peer = _our_step(corpus, states, EM()), hmmlearn_step(data, states)
        rows += [
            (f"EM step, {states} states", step, "hmmlearn", peer),
            (f"EM step, {states} states", step, "dynamax, E-step only", _dynamax_step(corpus, states)),
            (
                f"collapsed sweep, {states} states",
                _our_step(corpus, states, Gibbs(warmup=0)),
                "hmmlearn's EM step",
                peer,
            ),
        ]
    default = best_time(lambda: fit(BayesianHMM(17), corpus, progress=False), 2)
    return [*rows, ("the default fit of 17 classes", default, "ten of hmmlearn's 45-state steps", 10 * peer)]
