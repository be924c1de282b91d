"""The tagger's default variant, and labelled sentences."""

from pathlib import Path

import numpy as np
import pytest

from gramzoo.corpora import Corpus, TagDictionary, read
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary
from gramzoo.evaluation import score_tags
from gramzoo.inference import fit
from gramzoo.models import BayesianHMM
from gramzoo.storage import load, save

CORPUS = synthetic(200)
METHODS = ["em", "gibbs", "svi", "cd"]


def test_spelling_alone_can_make_the_classes():
    text = [[stem + "a" + ending] for stem in "bcdfghjklmnpqrstvwxz" for ending in ("ing", "2ly")]
    tags = fit(BayesianHMM(2), text, steps=200).predict(text).column("xpos").tolist()
    assert len({*tags[::2]}) == len({*tags[1::2]}) == 1
    assert tags[0] != tags[1]


def test_punctuation_has_a_class_of_its_own_also_when_unseen():
    predicted = fit(BayesianHMM(8), CORPUS, steps=20).predict([["the", "wug", "‽", "saw", "."]])
    assert [tag == "C8" for tag in predicted.column("xpos").tolist()] == [False, False, True, False, True]


def test_a_word_list_covers_capitals_and_needs_no_punctuation():
    listed = {word: tags for word, tags in synthetic_dictionary().items() if word.isalpha()}
    text = [[first.capitalize(), *rest] for first, *rest in CORPUS.sentences()]
    result = fit(BayesianHMM(dictionary=TagDictionary.of({**listed, "alas": "INTJ", "two": "NUM"})), text, steps=40)
    assert np.mean(np.array(result.predict(text).column("upos").tolist()) == CORPUS.column("upos").tolist()) > 0.96
    assert "lists 100.0% of the text's words" in result.summary()
    tags = result.predict([["Alas", "ALAS", "3.50", "?"]]).column("upos").tolist()
    assert tags == ["INTJ", "INTJ", "NUM", "PUNCT"]


@pytest.mark.parametrize("variant", ["types", "paper"])
@pytest.mark.parametrize("method", METHODS)
def test_labelled_sentences_name_the_tags_and_help(variant, method, tmp_path):
    def accuracy(examples):
        save(fit(BayesianHMM(examples=examples, variant=variant), CORPUS, method, steps=40), tmp_path, overwrite=True)
        return score_tags(CORPUS, load(tmp_path).predict(CORPUS)).accuracy

    assert accuracy(synthetic(40, seed=1)) > max(90, accuracy(synthetic(1, seed=1)))


@pytest.mark.parametrize("variant", ["types", "paper"])
def test_a_label_overrides_the_dictionary_and_may_be_typed_in_lower_case(variant):
    examples = Corpus.from_tokens([["the", "the", "dog"]] * 30, upos=[["_", "adj", "_"]] * 30)
    model = BayesianHMM(dictionary=TagDictionary.of({"the": "DET", "dog": "NOUN"}), examples=examples, variant=variant)
    assert fit(model, [["the", "dog"]] * 30, steps=40).predict(examples[0]).sentences("upos") == [
        ["DET", "ADJ", "NOUN"]
    ]


def test_labels_name_some_of_the_induced_classes():
    result = fit(BayesianHMM(3, examples=Corpus.from_tokens([["the"]], upos=[["DET"]])), CORPUS, steps=10)
    assert result.labels == ("DET", "C1", "C2")
    assert result.predict([["the"]]).sentences("xpos") == [["DET"]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"states": 2, "examples": CORPUS}, "2 states are too few"),
        ({"examples": Corpus.from_tokens([["a"]])}, "UPOS column is all _"),
        ({"examples": CORPUS, "dictionary": TagDictionary.of({"the": "DT"})}, "labelled sentences have UD tags"),
        ({"examples": [["a"]]}, "make the examples"),
        ({"states": 2, "column": "xpos"}, "column is for examples"),
        ({"states": 2, "traits": ("colour",)}, "a trait must be shape"),
        ({"states": 2, "traits": (), "variant": "paper"}, "has no traits"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        BayesianHMM(**settings).prepare(CORPUS)


def test_induced_classes_are_far_better_than_the_papers(data):
    text = read(data / "ud/en/dev.conllu.gz")
    default, paper = (
        score_tags(text, fit(BayesianHMM(17, variant=variant), text, steps=200).predict(text)).many_to_one
        for variant in BayesianHMM.variants
    )
    assert default > max(66, paper + 12)


@pytest.mark.parametrize("extra", [{"&": "CCONJ"}, {"and": "CONJ"}, {}])
@pytest.mark.parametrize("text", [["the", "dog", "."], ["the", "dog"]])
def test_unlisted_punctuation_is_punct_whatever_else_is_listed(extra, text):
    dictionary = TagDictionary.of({"the": "DET", "dog": "NOUN", **extra})
    model = BayesianHMM(dictionary=dictionary, transition_base=dict.fromkeys(dictionary.tags.items, 1))
    assert fit(model, [text], steps=4).predict([["dog", "!", "."]]).sentences("upos") == [["NOUN", "PUNCT", "PUNCT"]]


def test_coverage_counts_only_what_is_looked_up():
    model = BayesianHMM(dictionary=TagDictionary.of({"the": "DET", "dog": "NOUN"}))
    assert "lists 75.0% of the text's words" in fit(model, [["The", "Dog", "."], ["the", "dog"]], steps=4).summary()


def test_a_tag_map_serves_the_list_and_the_labels(gramzoo):
    Path("text.txt").write_text("a b\na c\n")
    Path("words.csv").write_text("word,tag\na,art\nb,n\n")
    Path("map.csv").write_text("art,DET\nn,NOUN\nv,VERB\n")
    Path("own.conllu").write_text("1\tc\t_\tNOUN\tv\t_\t_\t_\t_\t_\n")
    Path("more.conllu").write_text("1\td\t_\t_\tn\t_\t_\t_\t_\t_\n")
    options = "--dictionary words.csv --tag-map map.csv --labelled own.conllu --labelled more.conllu --column xpos"
    gramzoo(f"fit hmm text.txt {options} --steps 4 --out run")
    assert load("run").predict([["a", "b", "c"]]).sentences("upos") == [["DET", "NOUN", "VERB"]]


def test_a_label_or_an_entry_reaches_across_an_opening_capital():
    examples = Corpus.from_tokens([["Dogs", "bark"]], upos=[["NOUN", "VERB"]])
    model = BayesianHMM(dictionary=TagDictionary.of({"the": "DET", "ışık": "ADV", "red": "ADJ"}), examples=examples)
    result = fit(model, [["the", "dogs"], ["the", "red"], ["Işık", "red"]] * 9, steps=10)
    assert result.predict([["the", "dogs"], ["Işık", "red"]]).sentences("upos") == [["DET", "NOUN"], ["ADV", "ADJ"]]


def test_labels_never_add_a_state():
    model = BayesianHMM(1, examples=Corpus.from_tokens([["a"]], upos=[["NOUN"]]))
    assert fit(model, CORPUS, steps=2).labels == ("NOUN",)
