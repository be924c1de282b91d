"""Users' own files on the command line: large, untokenised, or saved in another way."""

import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from gramzoo.cli.main import main
from gramzoo.corpora import Tokenizer, conll, formats, read, write
from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference import fit
from gramzoo.models import BayesianHMM
from gramzoo.storage import load

STORY = "Ua 'ike ka'i, ua hele. 'O ia no, ka'i!\nUa hele ka'i, aloha. Aloha, 'ike.\n"


@pytest.fixture
def runs(gramzoo):
    """A small fitted run of every model."""
    shutil.unpack_archive(Path(__file__).parents[1] / "storage" / "format1.zip")


@pytest.mark.parametrize("run", ["hmm-dictionary", "dmv", "convex-mst", "selective-sharing", "tsg", "segmenter"])
def test_predictions_do_not_depend_on_batches(run, runs, gramzoo, monkeypatch):
    corpus = synthetic(12, seed=3)
    lines = "".join(f"{' '.join(words)}\n\n" for words in corpus.sentences())
    text = lines if run in ("tsg", "segmenter") else conll.serialise(corpus)
    Path("input").write_text(text)
    whole = gramzoo(f"predict {run} input")
    monkeypatch.setattr(formats, "BLOCK", len(text) // 8)
    assert len(list(load(run).model.batches("input"))) > 3
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(gzip.compress(text.encode())))))
    gramzoo(f"predict {run} - --out output.gz")
    assert gzip.decompress(Path("output.gz").read_bytes()).decode() == whole


def test_a_late_error_leaves_the_earlier_output(runs, gramzoo, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK", 500)
    text = conll.serialise(synthetic(20))
    Path("input.conllu").write_text(f"{text}1\tbroken\n")
    Path("output").write_text("earlier")
    line = text.count("\n") + 1
    gramzoo("predict dmv input.conllu --out output", fails=f"input.conllu, line {line}: ")
    gramzoo("predict dmv missing.conllu --out other", fails="missing.conllu: No such file")
    assert Path("output").read_text() == "earlier"
    assert not [*Path().glob(".*"), *Path().glob("other")]


def test_a_run_remembers_how_it_tokenised(gramzoo, capsys):
    Path("story.txt").write_text(STORY)

    def sentences(options):
        return conll.parse(gramzoo(f"predict run story.txt {options}"), "output").sentences()

    gramzoo("fit hmm story.txt --tokenize --word-characters ' --states 2 --method em --steps 2 --out run")
    assert {"'ike", ",", "hele"} <= set(load("run").inventory.words.items)
    assert sentences("") == Tokenizer("'")(STORY)
    assert sentences("--lines sentences") == Tokenizer("'", "sentences")(STORY)
    assert sentences("--no-tokenize") == [line.split() for line in STORY.splitlines()]
    write(synthetic(3), "words.conllu")
    assert gramzoo("predict run words.conllu")
    gramzoo("predict run words.conllu --tokenize", fails="divided into words already")
    gramzoo("fit hmm words.conllu --tokenize --states 2 --out other", fails="divided into words already")
    gramzoo("fit hmm story.txt --lines wrapped --states 2 --out other", fails="--lines is for --tokenize")


def test_untokenised_input_is_pointed_out(runs, capsys):
    Path("story.txt").write_text(STORY)
    for options, noted in [([], True), (["--tokenize"], False), (["--no-tokenize"], False)]:
        assert main(["predict", "hmm-states", "story.txt", *options]) == 0
        assert ("'hele.'" in capsys.readouterr().err) == noted


def test_python_cannot_mix_tokenised_and_untokenised_text_unawares(tmp_path):
    (path := tmp_path / "story.txt").write_text(STORY)
    with pytest.raises(ValueError, match="give the model tokenizer="):
        fit(BayesianHMM(states=2), read(path, tokenizer=Tokenizer()))
    result = fit(BayesianHMM(states=2, tokenizer=Tokenizer("'")), STORY, "em", steps=2)
    assert result.predict(STORY).sentences("xpos") == result.predict(result.model.read(path)).sentences("xpos")
    with pytest.raises(ValueError, match="without the model's tokenizer"):
        result.predict(read(path))


VARIATIONS = {
    "Windows": lambda text: f"\ufeff{text}".replace("\n", "\r\n").rstrip(),
    "blank lines": lambda text: "\n" + text.replace("\n\n", "\n\n\n\n") + "\n\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "lower case": str.lower,
}
GOLD = "".join(
    f"1\t{noun}\t_\tNOUN\t_\t_\t2\t_\t_\t_\n2\t{verb}\t_\tVERB\t_\t_\t0\t_\t_\t_\n3\t{mark}\t_\tSYM\t_\t_\t2\t_\t_\t_\n\n"
    for noun, verb, mark in [("café", "cerró", "#"), ("año nuevo", "llegó", "_"), ("#ŋa", "cerró", "#")]
)
FILES = {
    "gold.conllu": GOLD,
    "words.tsv": "café\tNOUN\naño nuevo\tNOUN\n\n#ŋa\tNOUN\ncerró\tVERB\nllegó\tVERB\n#\tSYM\n_\tSYM\n",
    "rules.txt": "root: VERB\n\nVERB: NOUN SYM\n",
}


@pytest.mark.parametrize("variation", VARIATIONS)
def test_ordinary_variations_give_the_clean_result(variation, gramzoo):
    Path("my files").mkdir()
    for name, text in FILES.items():
        Path("my files", name.upper()).write_bytes(VARIATIONS[variation](text).encode())
    gold, words, rules = (Path("my files", name.upper()) for name in FILES)
    Path("clean.conllu").write_bytes(GOLD.encode())
    gramzoo("fit hmm --method em --steps 2 --out run --dictionary", words, gold)
    assert load("run").model.dictionary.entries.keys() == set(read("clean.conllu").column("form").types)
    gramzoo("predict run --out tagged.conllu", gold)
    gramzoo("baseline rules tagged.conllu --out parsed.conllu --rules", rules)
    for reference in ("clean.conllu", gold):
        assert json.loads(gramzoo("evaluate tags --json", reference, "parsed.conllu"))["accuracy"] == 100
        assert json.loads(gramzoo("evaluate heads --json", reference, "parsed.conllu"))["directed"] == 100


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named(encoding, gramzoo):
    Path("gold.conllu").write_bytes(GOLD.encode())
    Path("other").write_bytes("VERB: NOUN # café\n".encode(encoding))
    for command in ("fit hmm gold.conllu --out run --dictionary", "baseline rules gold.conllu --rules", "coarsen"):
        gramzoo(f"{command} other", fails="other, line 1: .* UTF-8")


def test_spaces_in_place_of_tabs_are_named_whatever_the_extension(gramzoo):
    Path("rows.txt").write_bytes(GOLD.replace("\t", " ").encode())
    Path("row.txt").write_text("1 Go go VERB _ _ 0 root _ _\n")
    for name in ("rows.txt", "row.txt"):
        gramzoo(f"coarsen {name}", fails="tab-separated")
        gramzoo(f"fit hmm {name} --format text --out run --dictionary {name}", fails="tab-separated")


def test_help_and_evaluate_load_no_heavy_library_and_work_in_an_ascii_locale(tmp_path):
    (gold := tmp_path / "año ŋ.conllu").write_bytes(GOLD.encode())
    (trees := tmp_path / "trees.ptb").write_text("(S (N dogs) (V bark))")
    script = """
import sys
from gramzoo.cli.main import main
gold, trees = sys.argv[1:]
assert not main(["--help"]) and not main(["fit", "hmm", "--help"]) and "numpy" not in sys.modules
for kind, path in [("tags", gold), ("heads", gold), ("words", gold), ("brackets", trees)]:
    assert not main(["evaluate", kind, path, path])
assert not {"torch", "jax", "numba", "scipy", "requests"} & set(sys.modules)
assert not main(["coarsen", gold])
"""
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-c", script, gold, trees], env=environment, capture_output=True)
    assert not done.returncode, done.stderr
    assert "\taño nuevo\t" in done.stdout.decode()
