import json

import arviz
import numpy as np
import pytest

from gramzoo.corpora import TagDictionary
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary
from gramzoo.inference import SVI, fit
from gramzoo.models import BayesianHMM
from gramzoo.storage import load, save

CORPUS, NEW = synthetic(40), synthetic(20, seed=1)
MODEL = BayesianHMM(dictionary=TagDictionary.of(synthetic_dictionary()), transition_base={"NOUN": 2, "*": 1})


@pytest.fixture
def run(tmp_path):
    save(fit(MODEL, CORPUS, steps=10), tmp_path / "my run")
    return tmp_path / "my run"


@pytest.mark.parametrize("method", ["em", "gibbs", SVI("full"), "cd"])
def test_a_run_opens_whole(method, tmp_path):
    result = fit(MODEL, CORPUS, method, steps=10, chains=2)
    save(result, tmp_path)
    opened = load(tmp_path)
    assert (opened.model, opened.method, opened.summary()) == (result.model, result.method, result.summary())
    np.testing.assert_equal(opened.probabilities(NEW), result.probabilities(NEW))
    np.testing.assert_equal([chain.history for chain in opened.chains], [chain.history for chain in result.chains])
    assert (tmp_path / "posterior.nc").exists() == (method == "gibbs")


def test_arviz_opens_the_posterior_file(run):
    opened = arviz.from_netcdf(str(run / "posterior.nc"))
    np.testing.assert_array_equal(opened.posterior["log_joint"], load(run).to_arviz().posterior["log_joint"])


def test_nothing_is_overwritten_unasked_and_only_the_run_when_asked(run):
    (run / "notes.txt").write_text("mine")
    other = fit(MODEL, CORPUS, "em", steps=2)
    for place, overwrite, message in [
        (run, False, "a run already"),
        (run.parent, True, "not a run"),
        (run / "notes.txt", True, "is a file"),
    ]:
        with pytest.raises(ValueError, match=message):
            save(other, place, overwrite)
    save(other, run, overwrite=True)
    assert load(run).method.name == "em"
    assert {entry.name for entry in run.iterdir()} == {"run.json", "arrays.npz", "notes.txt"}


def test_a_failed_save_leaves_the_earlier_run(run, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError("No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full_disk)
    with pytest.raises(OSError, match="No space"):
        save(fit(MODEL, CORPUS, steps=4, seed=9), run, overwrite=True)
    assert load(run).seed == 0


@pytest.mark.parametrize("name", ["run.json", "arrays.npz"])
def test_a_cut_off_file_is_refused(run, name):
    (run / name).write_bytes((run / name).read_bytes()[:-40])
    with pytest.raises(ValueError, match="damaged"):
        load(run)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "upgrade"),
        ({"model": "os.system"}, "damaged"),
        ({"inventory": []}, "damaged"),
    ],
)
def test_an_altered_manifest_is_refused(run, change, message):
    (run / "run.json").write_text(json.dumps({**json.loads((run / "run.json").read_bytes()), **change}))
    with pytest.raises(ValueError, match=message):
        load(run)
