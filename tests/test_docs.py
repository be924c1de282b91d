"""The examples in the README and the docs run, their links lead somewhere, and their table of methods is true."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from gramzoo.cli.main import app
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary, synthetic_trees
from gramzoo.inference.methods import METHODS
from gramzoo.inference.problem import Problem
from gramzoo.models import DMV, TSG, BayesianHMM, ConvexMST, Segmenter, SelectiveSharing

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    """The arguments of each ``gramzoo`` command in a page's shell examples."""
    lines = "".join(examples(page, "sh")).replace("\\\n", " ")
    return [shlex.split(line, comments=True) for line in re.findall(r"(?:^|[|&] )gramzoo ([^\n|&<>]*)", lines, re.M)]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    exec(compile("\n".join(examples(page)), page.name, "exec"), names)
    assert len(names) > 2


def test_the_readmes_commands_run(gramzoo):
    sentences, entries = synthetic(60).sentences(), synthetic_dictionary().items()
    Path("text.txt").write_text("".join(f"{' '.join(words)}\n" for words in sentences))
    Path("words.csv").write_text("word,tag\n" + "".join(f'"{word}",{tag}\n' for word, tags in entries for tag in tags))
    for arguments in commands(ROOT / "README.md"):
        gramzoo("", *arguments)
    assert Path("parsed.conllu").read_text().count("\troot\t") == len(sentences)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_have_the_options_that_they_are_shown_with(page):
    for arguments in commands(page):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        known = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert {argument for argument in arguments if argument.startswith("--")} <= known


def test_the_table_of_models_by_methods():
    text = synthetic(20)
    models = {
        "hmm": BayesianHMM(states=3),
        "dmv": DMV(),
        "convex-mst": ConvexMST(),
        "selective-sharing": SelectiveSharing(language="a", sources={"b": text}, typology="none"),
        "tsg": TSG(),
        "segmenter --order 1": Segmenter(order=1),
        "segmenter --order 2": Segmenter(order=2),
    }

    def cell(model, method):
        data = model.prepare(model.corpus_of(synthetic_trees(20) if isinstance(model, TSG) else text))[1]
        try:
            method().resolve(Problem(model, data, truncated=not method.sampler), 10)
        except ValueError:
            return "no"
        return "**default**" if method.name == model.defaults.method else "yes"

    rows = [["Model", *(f"`{name}`" for name in METHODS)]]
    rows += [[f"`{name}`", *(cell(model, method) for method in METHODS.values())] for name, model in models.items()]
    lines = (ROOT / "docs/models.md").read_text(encoding="utf-8").splitlines()
    assert [row for row in rows if f"| {' | '.join(row)} |" not in lines] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
