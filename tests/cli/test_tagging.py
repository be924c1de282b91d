import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gramzoo.corpora import read, write
from gramzoo.corpora.synthetic import synthetic
from gramzoo.storage import load


@pytest.fixture(autouse=True)
def files(tmp_path):
    write(synthetic(100), tmp_path / "gold.conllu")
    (tmp_path / "text.txt").write_text("\n".join(map(" ".join, synthetic(100).sentences())))
    (tmp_path / "empty.txt").touch()
    (tmp_path / "bad.conllu").write_text("1\tword\t_\n")


@pytest.mark.parametrize(
    "method", ["em", "em --map", "gibbs", "gibbs --blocked --resample", "svi --batch-size 30", "cd"]
)
def test_fit_predict_evaluate(method, gramzoo):
    assert "BayesianHMM" in gramzoo(f"fit hmm text.txt --dictionary gold.conllu --out run --steps 20 --method {method}")
    gramzoo("predict run text.txt --out tagged.conllu")
    assert json.loads(gramzoo("evaluate tags gold.conllu tagged.conllu --json"))["accuracy"] > 97
    assert {len(values) for values in load("run").best.history.values()} == {20}


def test_induced_classes_go_in_xpos_and_gold_tags_do_not_survive(gramzoo):
    gramzoo("fit hmm gold.conllu --states 12 --out run --steps 200")
    Path("tagged.conllu").write_text(gramzoo("predict run gold.conllu"))
    assert read("tagged.conllu").column("upos").used() == ["_"]
    scores = json.loads(gramzoo("evaluate tags gold.conllu tagged.conllu --json"))
    assert "accuracy" not in scores
    assert scores["many_to_one"] > 55


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("empty.txt --states 2", "empty.txt: the file has no words"),
        ("missing.txt --states 2", "missing.txt: No such file"),
        ("bad.conllu --states 2", "bad.conllu, line 1"),
        ("text.txt", "--states or --dictionary"),
        ("text.txt --states 2 --dictionary gold.conllu", "not both"),
        ("text.txt --states two", "--states"),
        ("text.txt --states 2 --column upos", "--column is for"),
        ("text.txt --states 2 --emission-concentration 0", "positive"),
        ("text.txt --states 2 --transition-concentration nan", "positive"),
        ("text.txt --states 2 --method em --emission-concentration 3", "--map"),
        ("text.txt --states 2 --method em --blocked", "--blocked is for --method gibbs"),
        ("text.txt --states 2 --method svi --batch-size half", "batch_size"),
        ("text.txt --states 2 --method em --steps 3 --tolerance 0.1", "no effect"),
        ("text.txt --states 2 --variant new", "variant"),
    ],
)
def test_mistakes_get_one_line_and_leave_no_run(options, message, gramzoo):
    gramzoo(f"fit hmm {options} --out run", fails=message)
    assert not Path("run").exists()


def test_files_are_not_overwritten(gramzoo):
    gramzoo("fit hmm text.txt --states 2 --steps 2 --out run")
    gramzoo("fit hmm text.txt --states 2 --steps 2 --out run", fails="a run already")
    gramzoo("predict run gold.conllu --out ./gold.conllu", fails="is the input")
    gramzoo("predict text.txt run", fails="not a run")


def test_a_pipe_in_an_ascii_locale_loads_neither_torch_nor_jax(gramzoo):
    gramzoo("fit hmm text.txt --states 2 --steps 2 --out run")
    script = "import sys; from gramzoo.cli.main import main; main(); assert not {'torch', 'jax'} & set(sys.modules)"
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", script, "predict", "run", "-"]
    output = subprocess.run(command, input="ŋa ʔi\n".encode(), env=environment, capture_output=True, check=True)
    assert "1\tŋa\t" in output.stdout.decode()


def test_the_demo_shows_every_method(gramzoo):
    output = gramzoo("demo")
    assert "synthetic" in output
    assert all(f"\n{name} " in output for name in ("em", "gibbs", "svi", "cd", "dmv", "convex-mst"))


@pytest.mark.parametrize(("column", "least", "margin"), [("upos", 84, 4), ("xpos", 81, 0)])
def test_knights_result(column, least, margin, gramzoo, data):
    text = data / "ud/en/dev.conllu.gz"
    dictionaries = [f"--dictionary={path}" for path in data.glob("ud/en/*.conllu.gz")]

    def accuracy(method, seed):
        options = f"--variant paper --method {method} --seed {seed} --column {column} --overwrite"
        gramzoo(f"fit hmm {options} --out run", text, *dictionaries)
        gramzoo("predict --out tagged.conllu run", text)
        return json.loads(gramzoo("evaluate tags --json", text, "tagged.conllu"))["accuracy"]

    gibbs, em = (np.mean([accuracy(method, seed) for seed in range(3)]) for method in ("gibbs", "em"))
    assert gibbs >= max(least, em + margin)
