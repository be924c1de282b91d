import unicodedata

import numpy as np
import pytest

from gramzoo.corpora import Corpus, TagDictionary
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary
from gramzoo.evaluation import score_tags
from gramzoo.inference import EM, fit
from gramzoo.models import BayesianHMM
from gramzoo.programs import Trace, generate

DICTIONARY = TagDictionary.of(synthetic_dictionary())
CORPUS = synthetic(200)
METHODS = ["em", "gibbs", "svi", "cd"]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_to_tag_new_text(method):
    test = synthetic(100, seed=1)
    result = fit(BayesianHMM(dictionary=DICTIONARY), CORPUS, method, steps=40)
    allowed = DICTIONARY.allowed(test.column("form").tolist())
    assert (1 / allowed.sum(axis=1)).mean() < 0.88  # Choosing among a word's tags by chance.
    assert score_tags(test, result.predict(test)).accuracy > 96
    assert score_tags(test, result.predict(test, "best")).accuracy > 96
    probabilities = np.concatenate(result.probabilities(test))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities[~allowed] == 0).all()


def test_states_drawn_from_the_prior_are_recovered():
    model = BayesianHMM(4, transition_concentration=4.0, emission_concentration=2.0)
    truth, values = generate(model, synthetic(400), seed=3)
    gold = Corpus.from_tokens(truth.sentences(), upos=truth.sentences("xpos"))
    result = fit(model, gold, steps=400, chains=4)
    assert score_tags(gold, result.predict(gold)).one_to_one > 90
    tags = truth.column("xpos").ids
    pairs = np.delete(np.c_[tags[:-1], tags[1:]], truth.offsets[1:-1] - 1, axis=0)
    after = pairs[pairs[:, 0] == np.bincount(tags).argmax()]
    frequencies = np.bincount(after[:, 1], minlength=4) / len(after)
    np.testing.assert_allclose(frequencies, np.exp(values["transition"][after[0, 0]]), atol=0.05)


@pytest.mark.parametrize("method", METHODS)
def test_unseen_words_keep_to_the_dictionary_or_take_any_tag(method):
    dictionary = TagDictionary.of({**synthetic_dictionary(), "alas": "INTJ", "café": "NOUN"})
    result = fit(BayesianHMM(dictionary=dictionary), CORPUS, method, steps=30)
    text = [["alas", "alas", unicodedata.normalize("NFD", "café")], [], ["the", "wug", "saw", "it", "."]]
    predicted = result.predict(text)
    assert predicted.sentences("upos") == [
        ["INTJ", "INTJ", "NOUN"],
        [],
        ["DET", "NOUN", "VERB", "PRON", "PUNCT"],
    ]
    assert predicted.sentences() == text
    assert np.isfinite(result.log_likelihood(text)).all()


def test_unseen_words_are_tagged_like_rare_words_with_their_ending():
    entries = {stem + ending: tag for stem in "bcdfghjklmnp" for ending, tag in (("ing", "VERB"), ("ly", "ADV"))}
    result = fit(BayesianHMM(dictionary=TagDictionary.of(entries)), [[word] for word in entries], "em")
    assert result.predict([["zing"], ["zly"]]).sentences("upos") == [["VERB"], ["ADV"]]
    # The known words, the two classes and the classes with no member share all probability.
    words = [*entries, "zing", "zly", "zzg", "zng", "zzy", "zzz", "9"]
    assert np.exp(result.log_likelihood([[word] for word in words])).sum() == pytest.approx(1, abs=1e-6)


def test_the_rule_for_unseen_words_leaves_known_text_as_the_program_tags_it():
    model = BayesianHMM(5, variant="paper")
    result = fit(model, CORPUS, "em", steps=10)
    plain = Trace(model.program, model.prepare(CORPUS)[1], result.values).target
    np.testing.assert_allclose(
        np.concatenate(result.probabilities(CORPUS)), plain.structure.marginals(plain.potentials), atol=1e-12
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_5000_word_sentence(method):
    words = synthetic(700).column("form").tolist()[:5000]
    result = fit(BayesianHMM(6), [words], method, steps=4)
    assert -6 * 5000 < result.log_likelihood([words])[0] < -5000


@pytest.mark.parametrize("method", [*METHODS, EM(map=True)])
@pytest.mark.parametrize("concentration", [1e-20, 1e12])
def test_extreme_concentrations_stay_finite(method, concentration):
    model = BayesianHMM(3, transition_concentration=concentration, emission_concentration=concentration)
    assert np.isfinite(fit(model, CORPUS[:30], method, steps=5).log_likelihood(CORPUS)).all()


def test_supplied_bases_are_normalised_over_what_the_dictionary_allows():
    model = BayesianHMM(
        dictionary=TagDictionary.of({"a": ["X", "Y"], "b": "Y"}),
        emission_base={"a": 6, "b": 3, "*": 1},
        transition_base={"X": {"X": 0, "Y": 1}},
    )
    bases = model.prepare(Corpus.from_tokens([["a", "b"]]))[1].bases
    np.testing.assert_allclose(bases["emission"], [[6 / 7, 0, 1 / 7], [0.6, 0.3, 0.1]])
    np.testing.assert_allclose(bases["transition"], [[0, 1], [0.5, 0.5]])
    for method in METHODS:
        assert fit(model, [["a"] * 9], method, steps=6).values["transition"][0, 0] == -np.inf


def test_an_estimated_base_is_the_normalised_counts_of_a_first_fit():
    dictionary, text = TagDictionary.of({"a": "X", "b": "X"}), [["a", "a", "a", "b"]]
    model = BayesianHMM(dictionary=dictionary, emission_concentration=3.0, emission_base="estimated")
    base = (np.array([3, 1, 0]) + 1) / 7
    np.testing.assert_allclose(np.exp(fit(model, text, steps=4).values["emission"][0]), ([3, 1, 0] + 3 * base) / 7)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "states or a dictionary"),
        ({"states": 2, "dictionary": DICTIONARY}, "not both"),
        ({"states": 0}, "states must"),
        ({"states": 10**6}, "to 2,000"),
        ({"states": 2, "variant": "best"}, "variant must"),
        *(({"states": 2, "emission_concentration": bad}, "positive") for bad in (0, -1.0, np.nan, np.inf)),
        ({"states": 2, "emission_base": "zipf"}, "'uniform'"),
        ({"states": 2, "emission_base": {"the": -1}}, "from 0 up"),
        ({"states": 2, "emission_base": {"the": 1}}, "no weight for"),
        ({"states": 2, "emission_base": {"the": 0, "*": 1}}, "'the' no weight"),
        ({"states": 2, "transition_base": {"NOUN": 3, "*": 1}}, "none of the outcomes"),
        ({"states": 2, "transition_base": {"NOUN": {"*": 1}}}, "a row for 'NOUN'"),
        ({"dictionary": TagDictionary.of({"Hund": "NOUN"})}, "none of the words"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        BayesianHMM(**settings).prepare(CORPUS)
