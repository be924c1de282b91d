"""What the DMV and Convex-MST must both do, and the DMV's own story."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora import Corpus, read
from gramzoo.corpora.heads import coarsened, read_heads
from gramzoo.corpora.rules import Rules
from gramzoo.corpora.synthetic import synthetic
from gramzoo.evaluation import score_heads
from gramzoo.evaluation.baselines import baseline
from gramzoo.inference import fit
from gramzoo.models import DMV, ConvexMST
from gramzoo.programs import Trace, generate
from gramzoo.storage import load, save
from support.trees import all_trees, is_projective, is_tree

CORPUS = synthetic(150)
MODELS = [DMV(), ConvexMST(), ConvexMST(projective=False)]


def tagged(*sentences):
    return Corpus.from_tokens([tags.split() for tags in sentences], upos=[tags.split() for tags in sentences])


@pytest.fixture(scope="module")
def parsers():
    return [fit(model, CORPUS, steps=10) for model in MODELS]


@pytest.mark.parametrize("method", ["em", "gibbs", "svi", "cd"])
@pytest.mark.parametrize("model", MODELS, ids=["dmv", "projective", "non-projective"])
def test_every_method_learns_and_its_run_opens(model, method, tmp_path):
    test, result = synthetic(100, seed=1), fit(model, CORPUS, method, steps=20)
    chains = max(score_heads(test, baseline(test, kind)).directed for kind in ("left", "right"))
    assert score_heads(test, result.predict(test)).directed > chains + 25
    save(result, tmp_path)
    np.testing.assert_equal(load(tmp_path).probabilities(test), result.probabilities(test))


@pytest.mark.parametrize("model", MODELS)
def test_gold_trees_are_never_read(model):
    blank = Corpus.from_tokens(CORPUS.sentences(), upos=CORPUS.sentences("upos"))
    np.testing.assert_equal(*(fit(model, corpus, steps=3).values for corpus in (CORPUS, blank)))


@given(st.lists(st.lists(st.sampled_from(["NOUN", "verb", "ADP", "INTJ", "PUNCT", "PUNCT"]), max_size=9), min_size=1))
def test_any_tags_get_one_tree_over_all_tokens(parsers, sentences):
    corpus = Corpus.from_tokens(sentences, upos=sentences)
    for result in parsers:
        for tags, heads, table in zip(
            sentences, result.predict(corpus).sentences("head"), result.probabilities(corpus), strict=True
        ):
            heads = tuple(map(int, heads))
            assert not heads or is_tree(heads)
            assert is_projective(heads) or not getattr(result.model, "projective", True)
            np.testing.assert_allclose(table.sum(axis=1), [tag != "PUNCT" for tag in tags])


def test_punctuation_joins_the_phrase_that_it_sets_off(parsers):
    (heads,) = parsers[0].predict(tagged("PUNCT ADP NOUN PUNCT PRON VERB PUNCT")).sentences("head")
    assert heads == ["6", "3", "6", "3", "6", "0", "6"]


def test_the_longest_real_sentence_parses(parsers, data):
    czech = read(*data.glob("ud/cs/*.conllu.gz"))
    longest = czech[czech.lengths.argmax()]
    assert longest.size == 523
    for result in parsers:
        assert (read_heads(result.predict(longest)) == 0).sum() == 1


@pytest.mark.parametrize("model", [DMV, ConvexMST])
def test_wrong_tags_are_refused(model):
    udt, penn = tagged("NOUN PRT VERB ."), tagged("DT NN VBZ")
    for attempt, message in [
        (lambda: fit(model(), [["no", "tags"]]), "tag it first"),
        (lambda: fit(model(rules="udt"), CORPUS), r"rules 'udt' are for udt tags .*CONJ.* has UD tags .*PROPN"),
        (lambda: fit(model(rules="ud"), udt), r"rules 'ud' are for UD tags .* has udt tags"),
        (lambda: fit(model(), penn), r"DT NN VBZ.* built-in rules are for UD"),
        (lambda: fit(model(rules=Rules.of({"VBZ": "NN"})), CORPUS), r"NN VBZ.* has UD"),
        (lambda: fit(model(rules=Rules.of({"VERB": "NOUN PRNO"})), CORPUS), "'PRNO'"),
        (lambda: fit(model(), CORPUS, steps=1).predict(penn), r"DT NN VBZ.* learned UD"),
        (lambda: fit(model(), CORPUS, steps=1).predict(coarsened(CORPUS)), "has udt tags .* learned UD"),
        (lambda: fit(model(), tagged("NOUN VERB")).predict(tagged("ADP DET X " * 11)), "ADP DET X.* learned"),
        (lambda: fit(model(), Corpus.joined([CORPUS, udt])), "mixes UD tags"),
        (lambda: fit(model(), tagged("NOUN VERB", "_ _")), "sentence 2: this sentence has no tags"),
        (lambda: fit(model(), tagged("NOUN " * 1501)), "limit is 1,500"),
        (
            lambda: fit(model(), CORPUS, steps=1).predict(tagged("VERB", "NOUN " * 10**5)),
            "sentence 2: .* 100,000 words",
        ),
    ]:
        with pytest.raises(ValueError, match=message):
            attempt()
    result = fit(model(rules=Rules.of({"root": "VBZ", "VBZ": "NN", "NN": "DT"})), penn)
    assert result.predict(penn).sentences("head") == [["2", "3", "0"]]


def test_changing_the_variant_changes_the_biases():
    assert replace(DMV(), variant="paper").biases == (0, 0, 0, 0, 0)
    assert replace(DMV(variant="paper", length_bias=2), rules="ud").biases == (3, 2, 0, 0, 0)


def story_probability(tags, heads, tables):
    probability = tables["root"][tags[heads.index(0)]]
    for word, tag in enumerate(tags, 1):
        for side in (0, 1):
            taken = [tags[other - 1] for other, head in enumerate(heads, 1) if head == word and (other > word) == side]
            for number, dependent in enumerate(taken):
                probability *= tables["decision"][tag, side, min(number, 1), 1] * tables["attach"][tag, side, dependent]
            probability *= tables["decision"][tag, side, min(len(taken), 1), 0]
    return probability


def test_the_dmv_scores_and_generates_by_its_story():
    model = DMV(variant="paper", concentration=20.0)
    like = tagged(*["A B"] * 3000)
    stopping = np.log(np.broadcast_to([[0.7, 0.3], [0.9, 0.1]], (3, 2, 2, 2)))
    corpus, values = generate(model, like, values={"decision": stopping})
    tables = {name: np.exp(value) for name, value in values.items()}
    inventory = model.prepare(like)[0]
    for tags in [*product((0, 1), repeat=2), (0, 1, 1, 0)]:
        names = ["AB"[tag] for tag in tags]
        exact = sum(story_probability(tags, list(heads), tables) for heads in all_trees(len(tags), True))
        seen = Trace(model.program, model.encode(inventory, tagged(" ".join(names))), values).target
        assert np.exp(seen.structure.log_partition(seen.potentials)) == pytest.approx([exact])
        assert corpus.sentences().count(names) == pytest.approx(3000 * exact, abs=4 * np.sqrt(3000 * exact) + 1)


def test_only_a_distribution_over_text_has_a_likelihood(parsers):
    assert np.isfinite(fit(DMV(variant="paper"), CORPUS, steps=3).log_likelihood(tagged("INTJ NOUN"))).all()
    for result in parsers:
        with pytest.raises(ValueError, match="no likelihood"):
            result.log_likelihood(CORPUS)
