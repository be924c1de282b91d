import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hmmlearn.vhmm import VariationalCategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference import EM, SVI, CoordinateDescent, fit
from gramzoo.inference.problem import Problem
from gramzoo.models import BayesianHMM
from gramzoo.programs import generate

CORPUS = synthetic(80)
MODEL = BayesianHMM(states=4, variant="paper", transition_concentration=2.0, emission_concentration=30.0)
TEXT = MODEL.prepare(CORPUS)[1]
START = generate(
    BayesianHMM(4, variant="paper", transition_concentration=20.0, emission_concentration=900.0), CORPUS
).values
START = {name: START[name] for name in ("start", "transition", "emission")}
PSEUDO = {name: Problem(MODEL, TEXT).first.sites[name].pseudo_counts for name in START}


@pytest.mark.parametrize("use_prior", [False, True])
def test_em_matches_hmmlearn_step_for_step(use_prior):
    # hmmlearn takes the mode in probabilities, count + prior - 1.
    prior = [1 + use_prior * table for table in PSEUDO.values()]
    peer = CategoricalHMM(
        4, *prior[:2], emissionprob_prior=prior[2], n_features=prior[2].shape[1], n_iter=1, init_params=""
    )
    peer.startprob_, peer.transmat_, peer.emissionprob_ = (np.exp(table) for table in START.values())
    for steps in range(1, 9):
        peer.fit(TEXT.chains.words[:, None], CORPUS.lengths)
        result = fit(MODEL, CORPUS, EM(map=use_prior), steps=steps, start=START)
        for name, table in zip(START, (peer.startprob_, peer.transmat_, peer.emissionprob_), strict=True):
            np.testing.assert_allclose(np.exp(result.values[name]), table, atol=2e-9)
        if not use_prior:
            assert result.best.final("objective") == pytest.approx(peer.monitor_.history[-1], rel=1e-12)


def test_full_batch_svi_matches_hmmlearns_variational_bound():
    counts = TEXT.chains.expected_counts(START)[1]
    peer = VariationalCategoricalHMM(4, n_features=PSEUDO["emission"].shape[1], n_iter=6, init_params="", tol=0)
    for name, stem in zip(START, ("startprob", "transmat", "emissionprob"), strict=True):
        setattr(peer, f"{stem}_prior_", PSEUDO[name])
        setattr(peer, f"{stem}_posterior_", PSEUDO[name] + counts[name])
    peer.fit(TEXT.chains.words[:, None], CORPUS.lengths)
    result = fit(MODEL, CORPUS, SVI("full"), steps=6, start=START)
    np.testing.assert_allclose(result.best.history["elbo"], peer.monitor_.history, rtol=1e-9)
    posterior = peer.transmat_posterior_
    np.testing.assert_allclose(np.exp(result.values["transition"]), posterior / posterior.sum(axis=1, keepdims=True))


@given(
    st.sampled_from([EM(), EM(map=True), SVI("full"), CoordinateDescent()]),
    st.integers(0, 999),
    st.integers(1, 9),
)
def test_objectives_never_go_downhill(method, seed, states):
    objective = fit(BayesianHMM(states), CORPUS, method, steps=25, seed=seed).best.history[method.objective]
    assert (np.diff(objective) >= -1e-9 * abs(objective[0])).all()


def test_minibatches_reach_the_full_batch_optimum():
    full = fit(MODEL, CORPUS, SVI("full"), steps=300, start=START)
    stochastic = fit(MODEL, CORPUS, SVI(batch_size=10), steps=150, start=full.values)
    assert stochastic.best.final("elbo") == pytest.approx(full.best.final("elbo"), rel=1e-3)


def test_convergence_is_claimed_only_when_reached():
    assert not fit(MODEL, CORPUS, "em", steps=3).best.converged
    stopped = fit(MODEL, CORPUS, "cd").best
    assert stopped.converged
    assert len(stopped.history["objective"]) < 60 == len(fit(MODEL, CORPUS, "cd", steps=60).best.history["objective"])


def test_the_best_restart_predicts():
    result = fit(MODEL, CORPUS, "em", chains=4, steps=20)
    finals = [chain.history["objective"][-1] for chain in result.chains]
    assert len(set(finals)) == 4
    assert result.predictors == (result.chains[np.argmax(finals)],)
