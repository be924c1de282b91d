"""The graded variant: word order from tags, and each preference against a plain reading of it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora import Corpus, read
from gramzoo.corpora.heads import coarsened
from gramzoo.corpora.rules import Rules
from gramzoo.corpora.synthetic import WordOrder, synthetic
from gramzoo.evaluation import score_heads
from gramzoo.inference import fit
from gramzoo.models import DMV, ConvexMST
from gramzoo.models.parser import Tagged
from gramzoo.models.preferences import (
    ANY,
    BOUNDARIES,
    FURTHER_RULES,
    ORDER,
    When,
    preference_scores,
    preference_table,
)
from gramzoo.models.word_order import EstimatedOrder
from gramzoo.storage import load, save

TEXT = synthetic(100)
HEAD_FINAL = synthetic(100, order=WordOrder("SOV", adposition_first=False, adjective_first=False))
LEANINGS = EstimatedOrder(0.9, -0.8, 0.7, -0.6, 0.5, -0.4, 0.3, -0.2)
TAGS = ["NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADP", "DET", "NUM", "SCONJ", "CCONJ", "PUNCT"]


def facts(tags, head, word):
    between, before = tags[min(head, word) + 1 : max(head, word)], tags[:head]
    stretch = before[max((n + 1 for n, tag in enumerate(before) if tag in ("PUNCT", "VERB")), default=0) :]
    return {
        When.ALWAYS: True,
        When.ADJACENT: head != word and set(between) <= {"PUNCT"},
        When.ACROSS_PUNCTUATION: "PUNCT" in between,
        When.ACROSS_VERB: "VERB" in between,
        When.ACROSS_AUXILIARY: "AUX" in between,
        When.ACROSS_ADPOSITION: "ADP" in between,
        When.ACROSS_SUBORDINATOR: "SCONJ" in between,
        When.ACROSS_COORDINATOR: "CCONJ" in between,
        When.HEAD_BEFORE_NOUN: tags[head + 1 : head + 2] in (["NOUN"], ["PROPN"]),
        When.HEAD_BESIDE_AUXILIARY: "AUX" in before[-1:] + tags[head + 1 : head + 2],
        When.HEAD_INTRODUCED: "SCONJ" in stretch or "CCONJ" in stretch,
        When.HEAD_AFTER_A_VERB: "VERB" in before,
    }


def plain_score(preferences, tags, head, word):
    total, holds = 0.0, facts(tags, head, word)
    for weight, heads, dependents, when, first, like in preferences:
        head_fits = heads == "root" if head == word else heads == ANY or tags[head] in heads.split()
        if head_fits and holds[when] and (dependents == ANY or tags[word] in dependents.split()):
            sign = -1 if first and (first == "head") != (head < word) else 1
            total += sign * weight * (getattr(LEANINGS, like) if like else 1)
    return total


@given(st.lists(st.lists(st.sampled_from(TAGS), max_size=7), min_size=1, max_size=3))
def test_scores_are_the_sums_of_the_preferences_that_apply(sentences):
    text, preferences = Tagged.of(Corpus.from_tokens(sentences, upos=sentences)), [*FURTHER_RULES["ud"], *ORDER["ud"]]
    preferences += BOUNDARIES
    words = [(tags, [n for n, tag in enumerate(tags) if tag != "PUNCT"]) for tags in sentences]
    plain = [plain_score(preferences, tags, head, word) for tags, kept in words for head in kept for word in kept]
    found = preference_scores(preference_table(preferences, text.tags.types, LEANINGS), text)
    np.testing.assert_allclose(found, plain, atol=1e-12)


def test_word_order_is_read_off_the_tags():
    first, last = (EstimatedOrder.of(Tagged.of(corpus)) for corpus in (TEXT, HEAD_FINAL))
    for name in ("adposition", "marker", "verb", "adjective"):
        assert getattr(last, name) < -0.5 < 0.5 < getattr(first, name)


@pytest.mark.parametrize("model", [DMV, ConvexMST])
def test_the_order_is_the_training_texts_and_is_saved(model, tmp_path):
    result = fit(model(), HEAD_FINAL, steps=3)
    save(result, tmp_path)
    assert load(tmp_path).inventory.order == EstimatedOrder.of(Tagged.of(HEAD_FINAL))
    alone = result.predict(HEAD_FINAL[:3]).sentences("head")
    assert load(tmp_path).predict(Corpus.joined([HEAD_FINAL[:3], TEXT])).sentences("head")[:3] == alone


def test_a_source_language_has_its_own_order():
    bilingual = ConvexMST(source=HEAD_FINAL, regularizer="weights", strength=1.0, joint=True).prepare(TEXT)[1]
    np.testing.assert_array_equal(bilingual.source.bonuses, ConvexMST().prepare(HEAD_FINAL)[1].target.bonuses)


@pytest.mark.parametrize("text", [TEXT, coarsened(TEXT)], ids=["ud", "udt"])
def test_each_bias_takes_effect_and_ones_own_rules_stand_alone(text):
    def offsets(**settings):
        return DMV(**settings).prepare(text)[1].offsets

    for name in ("rule", "length", "leaf", "order", "boundary"):
        assert not np.allclose(offsets(**{f"{name}_bias": 0}), offsets())
        assert offsets(variant="paper", **{f"{name}_bias": 1}).any()
    only = {"length_bias": 0, "leaf_bias": 0, "order_bias": 0, "boundary_bias": 0, "rule_bias": 1}
    assert set(offsets(rules=Rules.of({"VERB": "NOUN"}), **only)) == {0, 1}


def test_order_needs_universal_tags():
    penn = Corpus.from_tokens([["a", "b"]], upos=[["NN", "VBZ"]])
    assert fit(DMV(rules="none"), penn, steps=1).inventory.order is None
    with pytest.raises(ValueError, match="order_bias needs universal tags"):
        fit(DMV(rules="none", order_bias=1), penn)


def test_labels_fade_only_the_graded_variants_own_biases():
    model = DMV(examples=TEXT, leaf_bias=2.0)
    use = replace(model.prepare(TEXT)[0].examples, heads=200)
    assert model.biases_beside(use) == model.biases._replace(rule=model.biases.rule / 2, order=model.biases.order / 2)
    assert DMV(variant="guided").biases_beside(use) == DMV(variant="guided").biases


@pytest.mark.parametrize("model", [DMV, ConvexMST])
def test_accuracy_on_japanese_with_and_without_labels(model, data):
    text = read(data / "ud/ja/dev.conllu.gz")
    settings = {}, {"examples": text[:50]}
    parses = (fit(model(max_length=25, **each), text[:150], steps=15).predict(text[150:300]) for each in settings)
    none, fifty = (score_heads(text[150:300], parse, max_length=40).directed for parse in parses)
    assert 62 < none < fifty - 1
