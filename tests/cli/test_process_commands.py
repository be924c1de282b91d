import json
import subprocess
import sys
from pathlib import Path

import pytest

from gramzoo.corpora import read_trees, write_trees
from gramzoo.corpora.synthetic import synthetic_trees


@pytest.fixture(autouse=True)
def files(gramzoo):
    trees = synthetic_trees(120)
    write_trees("trees.ptb", trees)
    Path("text.txt").write_text("".join(f"{' '.join(words)}\n" for words in trees.sentences()))


@pytest.mark.parametrize(
    "options",
    [
        "--steps 10",
        "--steps 10 --blocked --anneal 2 --no-resample --parents --siblings 0 --rare 0 --states 3",
        "--variant pcfg",
        "--variant treebank --steps 4",
        "--variant paper --method svi --steps 3 --children 1.5 --candidates 500 --stop 0.6 --concentration 10",
        "--method em --whole-trees --steps 5",
    ],
)
def test_trees_are_fitted_predicted_and_scored(gramzoo, options):
    assert "TSG(" in gramzoo(f"fit tsg trees.ptb --out run --max-length 12 {options}")
    gramzoo("predict run trees.ptb --out parsed.ptb")
    assert gramzoo("predict run text.txt") == Path("parsed.ptb").read_text()
    scores = json.loads(gramzoo("evaluate brackets trees.ptb parsed.ptb --json"))
    assert scores["f1"] > 85
    assert (scores["sentences"], scores["failed"]) == (120, 0)
    assert gramzoo("fragments run --top 3").count("\n") == 4


@pytest.mark.parametrize("options", ["", "--order 1 --method cd --candidates 900", "--variant paper --order 2"])
def test_words_are_fitted_predicted_and_scored(gramzoo, options):
    assert "characters" in gramzoo(f"fit segmenter text.txt --out run --steps 10 {options}")
    gramzoo("predict run text.txt --out words.txt")
    assert json.loads(gramzoo("evaluate words text.txt words.txt --json"))["boundary_f1"] > 50
    assert "token_f1" in gramzoo("evaluate words text.txt words.txt --max-length 5")


@pytest.mark.parametrize("model", ["tsg trees.ptb", "segmenter text.txt"])
def test_blank_lines_are_kept_and_prediction_loads_no_torch(gramzoo, model):
    gramzoo(f"fit {model} --out run --steps 4")
    script = "import sys, gramzoo.cli.main as m; m.main(['predict', 'run', '-']); assert 'torch' not in sys.modules"
    lines = "\n( she ) saw 猫 .\n\n# it\n"
    output = subprocess.run([sys.executable, "-c", script], input=lines.encode(), capture_output=True, check=True)
    assert [bool(line) for line in output.stdout.decode().splitlines()] == [False, True, False, True]


@pytest.mark.parametrize("model", ["tsg trees.ptb --test trees.ptb", "segmenter text.txt --variant paper"])
def test_runs_are_diagnosed_and_methods_compared(gramzoo, model):
    gramzoo(f"fit {' '.join(model.split()[:2])} --out run --steps 20")
    diagnosis = gramzoo("diagnose run")
    assert "mean_size" in diagnosis
    assert "agree on" in diagnosis
    gramzoo(f"compare {model} --method gibbs --method cd --budget 0.05 --seeds 1 --out table")
    assert all(row.split(",")[5] for row in Path("table/comparison.csv").read_text().splitlines())


def test_fragments_are_exported_and_drawn_and_sentences_generated(gramzoo):
    gramzoo("fit tsg trees.ptb --out run --steps 20")
    gramzoo("fragments run --root NP --smallest 2 --out fragments.tsv")
    rows = [line.split("\t") for line in Path("fragments.tsv").read_text().splitlines()[1:]]
    assert all(fragment.startswith("(NP (") for *_, fragment in rows)
    assert 0 < sum(float(probability) for _, probability, _ in rows) < 1
    gramzoo("fragments run --top 4 --out fragments.png")
    assert Path("fragments.png").read_bytes().startswith(b"\x89PNG")
    gramzoo("generate run --sentences 5 --trees --out new.ptb")
    assert gramzoo("generate run --sentences 5").splitlines() == [*map(" ".join, read_trees("new.ptb").sentences())]
    gramzoo("draw new.ptb --tree 2 --tree 5 --out trees.svg")
    gramzoo("draw new.ptb --tree 6 --out trees.svg", fails="no tree 6")
    gramzoo("fragments run --root XP", fails="no label 'XP'")
    gramzoo("fragments run --out run/run.json", fails="part of the run")
    gramzoo("fit segmenter text.txt --out other --steps 2 --order 1")
    gramzoo("generate other", fails="needs a run of tsg")


def test_wordless_deep_and_long_input(gramzoo, capsys):
    from gramzoo.cli.main import main

    deep = "(ROOT " + "(S (NP (NOUN dog)) " * 2000 + ")" * 2001
    Path("odd.ptb").write_text(f"( (S (-NONE- *)))\n{deep}\n(ROOT {'(VP ' * 2000}(VERB saw){')' * 2001}\n")
    assert main(["fit", "tsg", "trees.ptb", "odd.ptb", "--out", "run", "--steps", "2"]) == 0
    assert "skipped for having no words: 1" in capsys.readouterr().err
    gramzoo("predict run odd.ptb --out parsed.ptb")
    assert read_trees("parsed.ptb").lengths.tolist() == [2000, 1]
    assert json.loads(gramzoo("evaluate brackets odd.ptb parsed.ptb --json"))["sentences"] == 2
    Path("open.ptb").write_text("(S (A a))\n(S (A a)\n")
    gramzoo("fit tsg open.ptb --out other", fails="open.ptb, line 2: unbalanced")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tsg trees.ptb --method nuts", "use gibbs, em, svi or cd"),
        ("tsg trees.ptb --variant pcfg --method gibbs", "use em"),
        ("tsg trees.ptb --variant pcfg --base poisson", "no effect"),
        ("tsg trees.ptb --whole-trees", "is for --method em"),
        ("tsg trees.ptb --children 3", "poisson"),
        ("tsg trees.ptb --states 8 --method em", "learned by gibbs"),
        ("tsg trees.ptb --states 8 --variant treebank", "no hidden states"),
        ("tsg trees.ptb --states 65", "from 1 to 64"),
        ("tsg trees.ptb --stop 1", "below 1"),
        ("tsg trees.ptb --method em --concentration 3", "add --map"),
        ("tsg trees.ptb --keep fragments", "no table"),
        ("tsg trees.ptb --format text", "bracketed trees"),
        ("tsg text.txt", "text.txt, line 1"),
        ("segmenter text.txt --method em", "under gibbs, not em; order 1"),
        ("segmenter text.txt --order 3", "1 or 2"),
        ("segmenter text.txt --blocked", "one sampler"),
        ("segmenter text.txt --stop 0.5", "no effect"),
        ("segmenter text.txt --order 1 --bigram-concentration 5", "no effect"),
        ("segmenter text.txt --max-length 1", "at most 1 characters"),
    ],
)
def test_what_cannot_work_is_refused(gramzoo, line, message):
    gramzoo(f"fit {line} --out run", fails=message)
    assert not Path("run").exists()
