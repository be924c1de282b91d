import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from gramzoo.corpora import Corpus, read, write
from gramzoo.corpora.synthetic import synthetic
from gramzoo.evaluation.comparison import compare
from gramzoo.inference import Gibbs
from gramzoo.models import BayesianHMM
from support import own_models


@pytest.fixture(autouse=True)
def files(tmp_path):
    write(synthetic(60), tmp_path / "gold.conllu")
    write(synthetic(40, seed=1), tmp_path / "test.conllu")
    shutil.copy(own_models.__file__, tmp_path / "models.py")


@pytest.mark.parametrize("method", ["em", "gibbs", "svi", "cd", "nuts --depth 3"])
def test_diagnose(method, gramzoo):
    gramzoo(f"fit hmm gold.conllu --dictionary gold.conllu --out run --steps 30 --method {method}")
    assert "Verdict" in gramzoo("diagnose run")
    assert Path("run/diagnosis.html").read_text(encoding="utf-8").count("<img") == (3 if method[0] in "gn" else 1)
    assert json.loads(gramzoo("diagnose run --json --out other.html"))["status"] != "mixed"
    gramzoo("diagnose run --out run/run.json", fails="must end in .html")


@pytest.mark.parametrize("method", ["em", "gibbs", "svi", "cd"])
def test_a_users_mixture_of_hmms_tells_two_languages_apart(method, gramzoo):
    random = np.random.default_rng(0)
    sentences = [[*random.choice([*letters], 6)] for letters in ("abc", "xyz") * 20]
    write(Corpus.from_tokens(sentences), "two.conllu")
    own = "--model models.py:MixtureOfHMMs"
    gramzoo(f"fit own two.conllu {own} --set states=4 --method {method} --steps 40 --chains 4 --out run")
    gramzoo("predict run two.conllu", fails="--model FILE:CLASS")
    gramzoo(f"predict run two.conllu --out tagged.conllu {own}")
    components = [{int(tag[1:]) % 2 for tag in tags} for tags in read("tagged.conllu").sentences("xpos")]
    assert components in ([{0}, {1}] * 20, [{1}, {0}] * 20)
    assert "Verdict" in gramzoo(f"diagnose run {own}")


@pytest.mark.parametrize("method", ["em", "gibbs", "svi", "cd"])
def test_a_users_log_linear_parser_learns(method, gramzoo):
    own = "--model models.py:FactoredDMV"
    gramzoo(f"fit own gold.conllu {own} --method {method} --steps 12 --chains 1 --out run --quiet")
    gramzoo(f"predict run test.conllu --out parsed.conllu {own}")
    assert json.loads(gramzoo("evaluate heads test.conllu parsed.conllu --json"))["directed"] > 80


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model models.py", "a .py file and a class"),
        ("--model missing.py:Model", "No such file"),
        ("--model models.py:np", "no model class"),
        ("--model models.py:MixtureOfHMMs --set colour=red", "components"),
        ("--model models.py:MixtureOfHMMs --set states=many", "states=many"),
    ],
)
def test_mistakes_with_a_users_model(options, message, gramzoo):
    gramzoo(f"fit own gold.conllu --out run {options}", fails=message)


def test_compare(gramzoo):
    command = "compare hmm gold.conllu --dictionary gold.conllu --test test.conllu --budget 0.1 --seeds 2 --out here"
    table = gramzoo(command)
    assert [line.split()[0] for line in table.splitlines()] == ["method", "em", "gibbs", "svi", "cd"]
    rows = list(csv.DictReader(Path("here/comparison.csv").read_text().splitlines()))
    assert len(rows) == 4 * 2 * 3
    assert all(float(row["accuracy"]) > 85 and float(row["held_out_log_likelihood"]) < 0 for row in rows)
    assert {row["method"] for row in rows if row["ess_per_second"]} <= {"gibbs"}
    assert "seconds" in Path("here/comparison.svg").read_text(encoding="utf-8")
    gramzoo(command, fails="a comparison already")


@pytest.mark.parametrize(("other", "comparable"), [(Gibbs(False, warmup=2), True), (Gibbs(resample=True), False)])
def test_effective_samples_are_compared_only_within_one_posterior(other, comparable, monkeypatch):
    monkeypatch.setattr("gramzoo.evaluation.comparison._pace", lambda *_: (0.0, 1.0))
    trials = compare(BayesianHMM(3), synthetic(10).sentences(), [Gibbs(), other], budget=64, seeds=1).trials
    assert [trial.steps for trial in trials] == [4, 16, 64] * 2
    assert [trial.ess_per_second is not None for trial in trials[2::3]] == [comparable] * 2
    assert {trial.accuracy for trial in trials} == {None}
