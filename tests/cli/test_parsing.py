import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from udtools.udeval import evaluate, load_conllu_file

from gramzoo.corpora import read, write
from gramzoo.corpora.rules import Rules
from gramzoo.corpora.synthetic import WordOrder, synthetic
from gramzoo.storage import load


@pytest.fixture(autouse=True)
def files(tmp_path):
    write(synthetic(80), tmp_path / "gold.conllu")
    write(synthetic(80, order=WordOrder("SOV", adposition_first=False)), tmp_path / "source.conllu")
    (tmp_path / "text.txt").write_text("no tags here\n")


@pytest.mark.parametrize(
    "options",
    [
        "dmv",
        "dmv --variant paper --rules ud --method gibbs --resample",
        "dmv --labelled gold.conllu --labelled-weight 2",
        "convex-mst --non-projective --labelled gold.conllu",
        "convex-mst --source source.conllu --regularizer edges --strength 0.01 --joint --method svi",
        "convex-mst --source source.conllu --regularizer trees --development gold.conllu",
    ],
)
def test_fit_predict_evaluate(options, gramzoo):
    gramzoo(f"fit {options} gold.conllu --out run --steps 15")
    Path("source.conllu").unlink()
    gramzoo("predict run gold.conllu --out parsed.conllu")
    gramzoo("baseline left gold.conllu --out chain.conllu")
    scores = json.loads(gramzoo("evaluate heads gold.conllu parsed.conllu --against chain.conllu --json"))
    assert scores["undirected"] >= scores["directed"] > 65
    assert scores["low"] > 20
    assert set(read("parsed.conllu").column("deprel").used()) == {"root", "dep"}


def test_a_rule_file_is_kept_in_the_run(gramzoo):
    Path("rules.txt").write_bytes(
        "\ufeff# mine\r\nROOT: verb\r\nVERB -> NOUN, PRON; NOUN PROPN: ADJ\r\nNOUN\tDET\r\n".encode()
    )
    gramzoo("fit convex-mst gold.conllu --rules rules.txt --out run --steps 2")
    assert load("run").inventory.rules == Rules.of(
        {"root": "VERB", "VERB": "NOUN PRON", "NOUN": "DET ADJ", "PROPN": "ADJ"}, "rules.txt"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("dmv text.txt", "tag it first"),
        ("dmv gold.conllu --rules missing.txt", "No such file"),
        ("dmv gold.conllu --labelled text.txt", "text.txt has no tags"),
        ("convex-mst gold.conllu --labelled-weight 2", "no effect"),
        ("dmv gold.conllu --concentration 2", "--map"),
        ("dmv gold.conllu --length-bias -1", "length_bias"),
        ("dmv gold.conllu --rules none --rule-bias 2", "no effect"),
        ("convex-mst gold.conllu --rules udt", "udt tags .* UD tags"),
        ("convex-mst gold.conllu --joint", "--source"),
        ("convex-mst gold.conllu --source source.conllu --strength 1", "--regularizer"),
        ("convex-mst gold.conllu --source text.txt --regularizer edges --strength 1", "text.txt has no tags"),
        ("convex-mst gold.conllu --source source.conllu --regularizer edges --strength -1", "strength"),
        ("convex-mst gold.conllu --temperature 1", "--method em"),
        ("convex-mst gold.conllu --method em --map", "no Dirichlet"),
        ("convex-mst gold.conllu --method gibbs --collapsed", "blocked Gibbs works"),
    ],
)
def test_mistakes_get_one_line(options, message, gramzoo):
    gramzoo(f"fit {options} --out run", fails=message)


def test_the_official_scorer_accepts_the_trees_and_gives_the_same_score(gramzoo, data):
    Path("gold.conllu").write_bytes(gzip.decompress((data / "ud/en/test.conllu.gz").read_bytes()))
    gramzoo("fit dmv gold.conllu --out run --steps 5")
    gramzoo("predict run gold.conllu --out parsed.conllu")
    official = evaluate(load_conllu_file("gold.conllu"), load_conllu_file("parsed.conllu"))["UAS"].f1
    ours = json.loads(gramzoo("evaluate heads gold.conllu parsed.conllu --punctuation --json"))
    assert ours["directed"] == pytest.approx(100 * official)
    rows = [
        [line.split("\t")[:6] for line in Path(name).read_bytes().decode().split("\n")]
        for name in ("gold.conllu", "parsed.conllu")
    ]
    assert rows[0] == rows[1]
    assert read("parsed.conllu").column("deps").used() == ["_"]


def test_the_published_accuracy_of_convex_mst(gramzoo, data):
    published, found = {"id": 69.7, "ja": 57.5, "ko": 59.0, "sv": 66.2}, {}
    for language in published:
        train, test = (data / "udt" / language / f"{part}.conll.gz" for part in ("train", "test"))
        gramzoo(f"fit convex-mst --variant paper --rules udt --max-length 10 --out {language}", train)
        gramzoo(f"predict --out parsed.conll {language}", test)
        found[language] = json.loads(gramzoo("evaluate heads --max-length 10 --json", test, "parsed.conll"))["directed"]
        assert found[language] >= published[language] - 5
    assert np.mean(list(found.values())) >= 65


def test_the_bilingual_tables_and_figure(gramzoo):
    for folder, suffix, order in (("ud/en", "conllu", "SVO"), ("udt/sv", "conll", "VSO")):
        Path("data", folder).mkdir(parents=True)
        for seed, part in enumerate(("train", "dev", "test")):
            corpus = synthetic(25, seed, WordOrder(order))
            write(corpus, "ud.conllu")
            gramzoo(
                f"{'coarsen' if 'udt' in folder else 'baseline rules'} ud.conllu --out data/{folder}/{part}.{suffix}.gz"
            )
    output = gramzoo("reproduce bilingual data --language sv --strength 0.001 --strength 1")
    gramzoo("fit convex-mst data/udt/sv/train.conll.gz --variant paper --max-length 10 --out run")
    gramzoo("predict run data/udt/sv/test.conll.gz --out parsed.conll")
    alone = json.loads(gramzoo("evaluate heads data/udt/sv/test.conll.gz parsed.conll --max-length 10 --json"))
    assert output.count(f"| sv | {alone['directed']:.1f} [") >= 3
    assert "(66.2)" in output
    assert Path("strengths.png").read_bytes().startswith(b"\x89PNG")
