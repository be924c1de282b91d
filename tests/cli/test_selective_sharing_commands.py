import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gramzoo.corpora import Column, write
from support.languages import TREEBANKS, write_atlas

FIT = "fit selective-sharing tr.conllu --out run --language tr --source en=en.conllu --source ja=ja.conllu"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """The cache holds an atlas already, so that nothing is ever downloaded."""
    write_atlas(tmp_path / "wals")
    write_atlas(tmp_path / "cache" / "wals-v2020")
    monkeypatch.setenv("GRAMZOO_CACHE", str(tmp_path / "cache"))
    for code, treebank in TREEBANKS.items():
        write(treebank, tmp_path / f"{code}.conllu")
    text = TREEBANKS["tr"]
    write(text.annotated(head=Column.blank(text.size)), tmp_path / "headless.conllu")
    tags = text.column("upos")
    write(text.annotated(upos=Column([f"{tag}$" for tag in tags.types], tags.ids)), tmp_path / "retagged.conllu")


def test_the_targets_heads_are_never_read(gramzoo):
    gramzoo(f"{FIT} --steps 2")
    gramzoo(f"{FIT} --steps 2".replace("tr.conllu --out run", "headless.conllu --out blind"))
    assert gramzoo("predict run tr.conllu") == gramzoo("predict blind headless.conllu")
    assert gramzoo("typology run --json") == gramzoo("typology blind --json")


def test_a_run_parses_without_the_atlas_the_sources_or_torch(gramzoo):
    assert "Target: tr (Turkish). Sources: en (English), ja" in gramzoo(f"{FIT} --wals wals --steps 2")
    for folder in ("wals", "cache"):
        shutil.rmtree(folder)
    for source in ("en.conllu", "ja.conllu"):
        Path(source).unlink()
    script = (
        "import sys; from gramzoo.cli.main import main; "
        "sys.exit(main('predict run headless.conllu --out parsed.conllu'.split()) or 'torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert json.loads(gramzoo("evaluate heads tr.conllu parsed.conllu --json"))["directed"] > 75


def test_the_word_order_of_an_undescribed_language_and_the_weights_are_shown(gramzoo):
    gramzoo(f"{FIT.replace('--language tr', '--language qaa')} --feature all=unknown --feature clause=SOV --steps 2")
    shown = gramzoo("typology run --head noun --dependent ADP --top 3 --plot weights.png")
    assert "clause        SOV\n  adposition    Postpositions 100%" in shown
    assert shown.count("ADP left of NOUN") == 6
    assert Path("weights.png").read_bytes().startswith(b"\x89PNG")
    gramzoo("typology run --head PREP", fails="the head must be ADJ or")
    gramzoo("typology run --plot weights.doc", fails="end in .svg or .png")


@pytest.mark.parametrize(
    "options",
    [
        "--typology latent --method gibbs",
        "--sources-only --method svi --labelled tr.conllu",
        "--sources-only --method gibbs",
    ],
)
def test_other_settings_are_saved_and_parse(gramzoo, options):
    gramzoo(f"{FIT} {options} --steps 4")
    assert gramzoo("predict run tr.conllu").count("\troot\t") == len(TREEBANKS["tr"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--source es=headless.conllu", "headless.conllu has no trees"),
        ("--source es=retagged.conllu", r"the source retagged.conllu has the tags \(ADJ\$"),
        ("--source tur=es.conllu --typology none", "the source 'tur' is the target language 'tr'"),
        ("--source wals:tur=es.conllu", "the source 'wals:tur' is the target language 'tr'"),
        ("--source eng=es.conllu", "the sources 'en' and 'eng' are one language"),
        ("--source spanish=es.conllu", r"no language 'spanish'; did you mean es \(Spanish\)"),
        ("--source es.conllu", "--source takes CODE=FILE"),
        ("--feature es:clause=SVO", "neither the target nor a source"),
        ("--feature clause=SVO --feature clause=SOV", "two values"),
        ("--feature clause=SVO --typology latent", "features is for the typology observed"),
        ("--wals wals --typology none", "wals is for the typology observed"),
        ("--latent-features 3", "latent_features is for the typology latent"),
        ("--typology latent --sources-only", "only by learning from the text"),
        ("--length-bound 2 --method gibbs", "length bound .* em or svi"),
        ("--length-bound 1", "length_bound must be above 1"),
        ("--labelled headless.conllu", "headless.conllu has no"),
        ("--variant paper --generative-share 0.5", "generative_share is for the variant product"),
        ("--generative-share 1", "at least 0 and below 1"),
        ("--arc-features all", "must be basic or between"),
        ("--arc-features habits --sources-only", "only by learning from the text"),
        ("--max-length 1", "no sentences of at most 1 words"),
    ],
)
def test_mistakes_get_one_line(gramzoo, options, message):
    gramzoo(f"{FIT} {options}", fails=message)


def test_the_experiment_tabulates_every_system(gramzoo):
    for code, treebank in TREEBANKS.items():
        Path("ud", code).mkdir(parents=True)
        write(treebank[:40], f"ud/{code}/test.conllu")
        if code != "ar":
            write(treebank[40:], f"ud/{code}/dev.conllu")
    shown = gramzoo("reproduce selective-sharing . --language ar --source es --source ja")
    header, _, row = (line.strip("| ").split(" | ") for line in shown.splitlines()[2:5])
    scores = dict(zip(header, map(float, row[1:]), strict=True))
    assert len(scores) == 8
    assert scores["Supervised"] > scores["Transfer"]
    assert "| adposition | 1 of 1 |" in shown
    few = "reproduce selective-sharing . --language ar --source ja --system None --labelled"
    assert gramzoo(f"{few} 20").splitlines()[2] == "|  | None |"
    gramzoo(f"{few} 40", fails="only 40 sentences")
    gramzoo("reproduce selective-sharing .", fails="bg has no test.conllu")
