import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from gramzoo.corpora import Corpus, TagDictionary
from gramzoo.corpora.synthetic import synthetic
from gramzoo.evaluation.diagnosis import diagnose
from gramzoo.evaluation.drawings import draw_arcs, draw_program, draw_transitions
from gramzoo.evaluation.report import html_report
from gramzoo.inference import Gibbs, fit
from gramzoo.models import DMV, BayesianHMM, ConvexMST

RANDOM = np.random.default_rng(0)
# Three classes in a cycle, with one shared word so that chains keep moving.
CYCLES = [[RANDOM.choice([*"ab?"]), RANDOM.choice([*"cd?"]), RANDOM.choice([*"ef?"])] * 2 for _ in range(30)]
CYCLIC = BayesianHMM(3, variant="paper", transition_concentration=3.0, emission_concentration=3.0)


@pytest.fixture(scope="module")
def relabelled():
    return fit(CYCLIC, CYCLES, Gibbs(warmup=600), steps=2600, chains=4)


def with_traces(result, traces):
    steps = traces.shape[1]
    history = [{"log_joint": own, "flat": np.ones(steps), "warmup": np.zeros(steps, bool)} for own in traces]
    return replace(result, chains=tuple(replace(result.best, history=own, draws=None) for own in history))


def test_chains_that_differ_only_in_labels_pass_and_are_aligned(relabelled):
    assert len({chain.values["start"].argmax() for chain in relabelled.chains}) > 1
    assert diagnose(relabelled).status == "mixed"
    exported = relabelled.to_arviz(tables=True).posterior
    assert exported["emission"].dims == ("chain", "draw", "tag", "word")
    for name in ("start", "transition", "emission"):
        assert float(exported[name].mean("draw").std("chain").max()) < 0.02
    emits_a = np.sort(exported["emission"].sel(word="a").mean(("chain", "draw")))
    assert emits_a[-1] > 10 * emits_a[-2]


def test_chains_in_different_modes_are_flagged_even_if_their_statistics_agree():
    # Mirror images: "c" and "d" go with X and Y, or with Y and X, at exactly the same log joint.
    model = BayesianHMM(dictionary=TagDictionary.of({"a": "X", "b": "Y"}), emission_concentration=0.3)
    found = diagnose(fit(model, [["a"], ["b"]] + [["c", "d"] * 3] * 30, steps=600, chains=6))
    assert found.status == "stuck"
    assert any("tables differ" in note for note in found.notes)


@pytest.mark.parametrize(
    ("traces", "status"),
    [
        (RANDOM.normal(size=(4, 1000)), "mixed"),
        (RANDOM.normal(size=(4, 1000)) + np.array([[0], [0], [0], [5]]), "stuck"),
        (np.ones((2, 100)) * [[1], [2]], "stuck"),
        (RANDOM.normal(size=(2, 1000)) + np.linspace(0, 9, 1000), "drifting"),
        (RANDOM.normal(size=(2, 30)), "few draws"),
        (RANDOM.normal(size=(2, 1)), "few draws"),
        (RANDOM.normal(size=(1, 5000)), "one chain"),
        (np.ones((2, 500)), "constant"),
    ],
)
def test_verdicts(relabelled, traces, status):
    result = with_traces(relabelled, traces)
    found = diagnose(result)
    assert found.status == status
    assert traces.shape[1] == 1 or re.search(r"flat +1 +constant", str(found))
    assert f"<h1>Diagnosis: {status}</h1>" in html_report(result, found)


def test_optimisers_say_how_they_stopped():
    assert diagnose(fit(CYCLIC, CYCLES, "em", steps=3)).status == "unfinished"
    result = fit(ConvexMST(), synthetic(30))
    found = diagnose(result)
    assert (found.status, "duality gap" in str(found)) == ("converged", True)
    assert html_report(result, found).count("<img") == 1


def test_large_tables_are_kept_only_on_request_and_change_nothing():
    plain, kept = (fit(BayesianHMM(30), synthetic(100), steps=6, keep=keep) for keep in ((), ["emission"]))
    assert set(kept.best.draws.tables) - set(plain.best.draws.tables) == {"emission"}
    np.testing.assert_equal(plain.values, kept.values)


def test_users_text_stays_text_in_reports_and_pictures(tmp_path):
    words = ["<script>alert(1)</script>", "$x^$", "&amp;", "日本"]
    tagger = fit(BayesianHMM(1), [words], steps=20)
    page = html_report(tagger, diagnose(tagger))
    assert "<script" not in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    for image in re.findall(r'base64,([^"]+)"', page):
        assert ElementTree.fromstring(base64.b64decode(image)).tag.endswith("svg")
    sentence = Corpus.from_tokens([words], upos=[["DET", "NOUN", "VERB", "NOUN"]])
    for picture in (draw_transitions(tagger), draw_arcs(fit(DMV(), sentence), sentence)):
        picture.save(tmp_path / "picture.svg")
        shown = "".join(ElementTree.parse(tmp_path / "picture.svg").getroot().itertext())
        assert all(word in shown for word in words)


def test_the_programs_graph_has_its_dependencies(tmp_path):
    picture = draw_program(CYCLIC, CYCLES)
    arrows = [text for text in picture.figure.axes[0].texts if not text.get_text()]
    assert len(arrows) == 3 + 3  # Two concentrations into three tables, and those into the words.
    picture.save(tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")
