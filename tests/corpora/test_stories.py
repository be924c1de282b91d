from collections import Counter
from itertools import product

import numpy as np
import pytest

from gramzoo.corpora import TagDictionary
from gramzoo.corpora.heads import read_heads
from gramzoo.corpora.stories import LANGUAGES, stories, story_languages, story_trees
from gramzoo.corpora.synthetic import WordOrder
from gramzoo.corpora.tagsets import family
from gramzoo.corpora.typology import FEATURES, stated_order


def arcs(corpus):
    """Each arc's head tag and word, its dependent's tag and word, and whether the dependent comes first."""
    for words, tags, heads in zip(*map(corpus.sentences, ("form", "upos", "head")), strict=True):
        for place, head in enumerate(int(head) - 1 for head in heads):
            if head >= 0:
                yield tags[head], words[head], tags[place], words[place], place < head


def test_brackets_and_dependencies_are_of_the_same_sentences():
    assert story_trees(400, seed=3).sentences() == stories(400, seed=3).sentences() != stories(400).sentences()


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_language_reorders_the_same_trees_as_its_typology_says(name):
    order = LANGUAGES[name]
    corpus = stories(150, order=order)
    assert Counter(arc[:4] for arc in arcs(corpus)) == Counter(arc[:4] for arc in arcs(stories(150)))
    assert (read_heads(corpus) == 0).sum() == len(corpus)
    for heads in corpus.sentences("head"):
        spans = [sorted((place, int(head))) for place, head in enumerate(heads, 1)]
        assert not any(a < c < b < d for (a, b), (c, d) in product(spans, spans))

    facts = order.features()
    assert stated_order(facts) == facts
    assert facts.keys() == FEATURES.keys()
    early = {"ADP": "Prepositions", "ADJ": "Adjective-Noun", "DET": "Demonstrative-Noun", "NUM": "Numeral-Noun"}
    for tag, fact in early.items():
        sides = {first for head, _, own, _, first in arcs(corpus) if (head, own) == ("NOUN", tag)}
        assert sides == {fact in facts.values()}


@pytest.mark.parametrize("clause", ["SVO", "SOV", "VSO", "VOS", "OVS", "OSV"])
def test_every_order_of_the_clause(clause):
    sentences = [stories(300, order=order).sentences() for order in (WordOrder(), WordOrder(clause))]
    simple = [n for n, words in enumerate(sentences[0]) if len(words) == 4 and words[1] in ("saw", "found", "liked")]
    assert simple
    for number in simple:
        assert sentences[1][number][:3] == [sentences[0][number]["SVO".index(role)] for role in clause]


def test_the_stories_are_ambiguous_and_have_a_long_tail():
    corpus = stories(1000)
    words, entries = corpus.column("form").tolist(), TagDictionary.from_corpus(corpus).entries
    assert family(corpus.column("upos").used()) == "ud"
    assert np.mean([len(entries[word]) > 1 for word in words]) > 0.25
    assert np.mean([count == 1 for count in Counter(words).values()]) > 0.25


def test_the_languages_differ_in_order_and_in_sentences():
    assert len(set(LANGUAGES.values())) == len(LANGUAGES)
    assert len({tuple(corpus.lengths) for corpus in story_languages(10).values()}) == len(LANGUAGES)
