from collections import Counter
from itertools import pairwise, product
from math import exp, log, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.evaluation.words import score_words
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.segmentation import (
    Characters,
    WordDecoder,
    WordModel,
    WordSampler,
    candidate_words,
    segmentations,
    spell_words,
)
from gramzoo.structures.segmentation import sampler as sampler_module
from gramzoo.structures.segmentation.first_words import first_words
from gramzoo.structures.segmentation.segmenter import likely_starts
from support.restaurants import assert_likelihood_matches_joint, assert_tilings_match, assert_visits_match

PRIOR = {"concentration": 3.0, "bigram_concentration": 1.5, "stop": 0.4}
END = "</s>"


def splits(text, longest=99):
    if not text:
        yield ()
    for size in range(1, min(longest, len(text)) + 1):
        yield from ((text[:size], *rest) for rest in splits(text[size:], longest))


def uniform_base(word):
    return 0.5 if word == END else 0.5 * 0.4 * 0.6 ** (len(word) - 1) / 2 ** len(word)


def joint(words, order, base=uniform_base, previous=END, tables=(), pairs=()):
    """The probability of a stream of words, summed over every seating."""
    if not words:
        return 1.0
    word, concentration, bigram = words[0], PRIOR["concentration"], PRIOR["bigram_concentration"]
    unigram = (tables.count(word) + concentration * base(word)) / (len(tables) + concentration)
    pair, after = (previous, word), sum(first == previous for first, _ in pairs) + bigram
    new_table = unigram * joint(words[1:], order, base, word, (*tables, word), (*pairs, pair))
    if order == 1:
        return new_table
    old_table = pairs.count(pair) and pairs.count(pair) * joint(words[1:], 2, base, word, tables, (*pairs, pair))
    return (bigram * new_table + old_table) / after


def enumerated(lines, model, base=uniform_base):
    weights = {}
    for analysis in product(*(splits(line, model.longest) for line in lines)):
        bias = -model.length_penalty * sum(len(word) ** 1.6 for words in analysis for word in words)
        stream = [word for words in analysis for word in (*words, END)]
        weights[tuple(map(" ".join, analysis))] = exp(bias) * joint(stream, model.order, base)
    return weights


def visit(lines, model, sweeps):
    text, random = Characters.of(lines), np.random.default_rng(0)
    sampler, visits = WordSampler(text, model), []
    for _ in range(sweeps):
        sampler.sweep(PRIOR, 1.0, random)
        visits.append(tuple(text.with_spaces(sampler.starts)))
    return sampler, visits


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(("lines", "penalty"), [(["abab", "ab"], 0.0), (["aaa", "baa"], 0.3)])
def test_the_sampler_reproduces_the_enumerated_posterior(order, lines, penalty):
    model = WordModel(order, longest=3, length_penalty=penalty)
    weights, (sampler, visits) = enumerated(lines, model), visit(lines, model, 8000)
    assert_visits_match(visits, weights)
    if order == 1:
        assert sampler.log_joint(PRIOR) == pytest.approx(log(weights[visits[-1]]))


@pytest.mark.parametrize("order", [1, 2])
def test_a_long_utterance_is_sampled_exactly_in_blocks(order, monkeypatch):
    monkeypatch.setattr(sampler_module, "BLOCK", 4)
    model = WordModel(order, longest=2)
    assert_visits_match(visit(["ababab"], model, 12_000)[1], enumerated(["ababab"], model), 0.04)


def test_a_learned_spelling_is_integrated_out():
    random, model = np.random.default_rng(1), WordModel(2, longest=2, learns_spelling=True)
    short, alone, first, last = ({"a": draw, "b": 1 - draw} for draw in random.random((4, 20_000)))

    def base(word):
        if word == END:
            return 0.5
        return 0.5 * (short["a"] * alone[word] if len(word) == 1 else short["b"] * first[word[0]] * last[word[1]])

    weights = {state: weight.mean() for state, weight in enumerated(["abab", "b"], model, base).items()}
    assert_visits_match(visit(["abab", "b"], model, 4000)[1], weights)


def test_the_bigram_joint_includes_the_seating():
    sampler, _ = visit(["a", "b"], WordModel(2), 1)  # No pair repeats, so there is only one seating.
    assert sampler.log_joint(PRIOR) == pytest.approx(log(joint(["a", END, "b", END], 2)))


@given(st.permutations(["ab", "abba", "b", "ab"]), st.sampled_from([1, 2]))
def test_the_joint_does_not_depend_on_the_order_of_the_utterances(lines, order):
    def log_joint(ordered):
        return visit(ordered, WordModel(order, longest=1), 0)[0].log_joint(PRIOR)

    assert log_joint(lines) == pytest.approx(log_joint(sorted(lines)))


@pytest.mark.parametrize(("name", "other"), [("concentration", 4.0), ("bigram_concentration", 5.0), ("stop", 0.5)])
def test_hyperparameter_likelihoods_agree_with_the_joint(name, other):
    sampler, _ = visit(["abab", "ab", "aab", "ba"], WordModel(2), 5)
    assert_likelihood_matches_joint(sampler, PRIOR, name, other, np.random.default_rng(0), 1000)


@pytest.mark.parametrize("order", [1, 2])
def test_a_planted_lexicon_is_recovered_and_segments_new_text(order):
    random, lexicon = np.random.default_rng(0), ["我们", "喜欢", "дом", "猫", "नमस्ते", "cafe\u0301", "dog"]
    lines = [" ".join(random.choice(lexicon, random.integers(1, 5))) for _ in range(300)]
    text, model = Characters.of(lines), WordModel(order, longest=8)
    sampler = WordSampler(text, model, first_words(text, model, random))
    for temperature in [*np.linspace(5 if order == 1 else 1, 1, 100), *[1] * 10]:
        sampler.sweep(PRIOR, temperature, random)
    segmenter = WordDecoder(model, text.alphabet, sampler.outcomes(), PRIOR)
    assert score_words(lines, segmenter.segment(text)).tokens.f1 > 0.97
    assert segmenter.segment(Characters.of(["do g我们🙂домcafé", " ", "猫cafe\u0301"], text.alphabet)) == [
        "dog 我们 🙂 дом café",
        "",
        "猫 cafe\u0301",
    ]
    assert sampler.statistics()["tokens"] == pytest.approx(sum(len(line.split()) for line in lines), rel=0.03)


@pytest.mark.parametrize("order", [1, 2])
def test_the_decoder_equals_enumeration(order):
    model = WordModel(order, longest=3, length_penalty=0.1)
    outcomes = Outcomes.mean([visit(["abab", "aab", "bab"], model, sweeps)[0].outcomes() for sweeps in (1, 2, 3)])
    counts = Counter(dict(zip(spell_words(outcomes, "ab"), outcomes.counts, strict=True)))

    def probability(previous, word):
        total = sum(count for name, count in counts.items() if " " not in name)
        unigram = (counts[word] + 3 * uniform_base(word)) / (total + 3)
        after = sum(count for name, count in counts.items() if name.startswith(f"{previous} "))
        return (counts[f"{previous} {word}"] + 1.5 * unigram) / (after + 1.5)

    expected = np.zeros(7)
    for words in splits("ababca", 3):
        weight = prod(probability(*pair) for pair in pairwise([END, *words, END]))
        expected[np.cumsum([0, *map(len, words)])] += weight * exp(-0.1 * sum(len(word) ** 1.6 for word in words))
    found = WordDecoder(model, "ab", outcomes, PRIOR).read(Characters.of(["ababca"], "ab")).starts
    assert found == pytest.approx(expected / expected[0])


def test_segmentations_equal_enumeration():
    lines, random = ["abcab", "c", "ababc"], np.random.default_rng(0)
    text = Characters.of(lines)
    lexicon = candidate_words(text)
    names = spell_words(lexicon, text.alphabet)
    assert dict(zip(names, lexicon.counts, strict=True)) == {END: 3, "a": 4, "b": 4, "c": 3, "ab": 4, "bc": 2, "abc": 2}
    assert spell_words(candidate_words(text, limit=1), text.alphabet)[4:] == ["ab"]
    analyses = [
        [
            list(zip(np.cumsum([offset, *map(len, words)]).tolist(), map(names.index, (*words, END)), strict=True))
            for words in splits(line)
            if set(words) <= set(names)
        ]
        for line, offset in zip(lines, text.offsets, strict=False)
    ]
    structure = segmentations(text, lexicon, WordModel(1, length_penalty=0.2))
    assert_tilings_match(structure, analyses, random.normal(size=len(lexicon)), random)


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=30), max_size=4))
def test_any_text_comes_back_with_only_its_spaces_changed(lines):
    segmented = WordDecoder(WordModel(), "ab", Outcomes.of([[1, 2]]), PRIOR).segment(Characters.of(lines, "ab"))
    assert [line.replace(" ", "") for line in segmented] == ["".join(line.split()) for line in lines]


def test_spaces_never_reach_the_learner():
    assert visit(["ab ab a", "", "b a"], WordModel(), 20)[1] == visit(["a baba", "", "ba"], WordModel(), 20)[1]


def test_one_very_long_line_is_sampled_and_decoded():
    line = "".join(np.random.default_rng(0).choice(["ab", "cde", "f"], 10_000))
    sampler, _ = visit([line], WordModel(longest=5), 5)
    assert sampler.statistics()["acceptance"] > 0.5
    segmenter = WordDecoder(sampler.model, sampler.text.alphabet, sampler.outcomes(), PRIOR)
    assert segmenter.read(sampler.text).starts[[0, -1]] == pytest.approx(1)


@given(st.lists(st.floats(0, 1), max_size=7), st.integers(1, 4))
def test_decoding_makes_the_fewest_mistakes_that_leave_no_word_too_long(rest, longest):
    probabilities = np.array([1.0, *rest])

    def mistakes(flags):
        too_long = np.diff(np.flatnonzero([*flags, 1])).max() > longest
        return np.inf if too_long else np.abs(probabilities - flags).sum()

    fewest = min(mistakes([1, *flags]) for flags in product([0, 1], repeat=len(rest)))
    assert mistakes(likely_starts(probabilities, longest)) == pytest.approx(fewest)


def test_the_start_keeps_long_words_whole():
    random = np.random.default_rng(0)
    lexicon = ["".join(random.choice(list("abcdefgh"), size)) for size in random.integers(7, 13, size=40)]
    lines = [" ".join(random.choice(lexicon, random.integers(1, 4))) for _ in range(100)]
    text = Characters.of(lines)
    chosen, fixed = (
        score_words(lines, text.with_spaces(first_words(text, WordModel(learns_spelling=learns), random))).tokens.f1
        for learns in (True, False)
    )
    assert chosen > 0.7 > 0.3 > fixed
