import arviz
import numpy as np
import pytest

from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference import EM, SVI, Gibbs, fit
from gramzoo.models import BayesianHMM

CORPUS = synthetic(1200)


@pytest.mark.parametrize("method", ["em", "gibbs", Gibbs(collapsed=False, resample=True), "svi", "cd"])
@pytest.mark.parametrize("chains", [1, 3])
def test_one_seed_gives_one_result_on_any_number_of_threads(method, chains):
    one, many, other = (
        fit(BayesianHMM(5), CORPUS, method, chains=chains, steps=4, seed=seed, threads=threads)
        for seed, threads in ((1, 1), (1, 4), (2, 1))
    )
    for left, right in zip(one.chains, many.chains, strict=True):
        np.testing.assert_equal(left.values, right.values)
        np.testing.assert_equal(left.history, right.history)
    assert not np.array_equal(one.values["emission"], other.values["emission"])


def test_gold_labels_and_blank_lines_change_nothing():
    bare = [[], *CORPUS.sentences(), []]
    np.testing.assert_equal(*(fit(BayesianHMM(3), text, "svi", steps=2).values for text in (CORPUS, bare)))


@pytest.mark.filterwarnings("ignore:invalid value")  # ArviZ, on the constant number of occupied states.
def test_the_export_keeps_annealed_steps_out_of_the_posterior():
    exported = fit(BayesianHMM(3), CORPUS[:50], Gibbs(warmup=20, anneal=3, resample=True), steps=50).to_arviz()
    assert dict(exported.posterior.sizes) == {"chain": 2, "draw": 30}
    assert (exported.sample_stats["temperature"] == 1).all()
    assert (exported.warmup_sample_stats["temperature"][:, 0] == 3).all()
    summary = arviz.summary(exported)
    assert set(summary.index) == {
        "log_joint",
        "effective_states",
        "occupied_states",
        "transition_concentration",
        "emission_concentration",
    }
    assert np.isfinite(summary["r_hat"].drop("occupied_states").astype(float)).all()


def test_progress_goes_to_standard_error(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    fit(BayesianHMM(3), CORPUS[:20], "em", steps=5, progress=True)
    captured = capsys.readouterr()
    assert "5/5" in captured.err
    assert not captured.out


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: fit(BayesianHMM(2), []), "no sentences"),
        (lambda: fit(BayesianHMM(2, max_length=1), CORPUS), "at most 1 words"),
        (lambda: fit(BayesianHMM(2), ["a sentence"]), "split it"),
        (lambda: fit(BayesianHMM(2), "train.conllu"), "read"),
        (lambda: fit(BayesianHMM(2), CORPUS, "annealing"), "em or gibbs"),
        (lambda: fit(BayesianHMM(2), CORPUS, steps=0), "steps"),
        (lambda: fit(BayesianHMM(2), CORPUS, threads=0), "threads"),
        (lambda: fit(BayesianHMM(2), CORPUS, Gibbs(warmup=5), steps=5), "no draws"),
        (lambda: fit(BayesianHMM(2), CORPUS, Gibbs(warmup=0, anneal=2)), "warm-up"),
        (lambda: fit(BayesianHMM(2), CORPUS, start={"start": np.zeros(3)}), "starting value"),
        (lambda: fit(BayesianHMM(2), CORPUS, EM(), steps=1).to_arviz(), "no samples"),
        (lambda: SVI(batch_size=0), "batch_size"),
        (lambda: Gibbs(anneal=float("nan")), "anneal"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
