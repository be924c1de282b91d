"""Every sampler against a posterior that is enumerated from the formula."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from gramzoo.corpora import Corpus, TagDictionary
from gramzoo.inference import Gibbs, fit
from gramzoo.inference.problem import Problem
from gramzoo.models import BayesianHMM
from gramzoo.programs.sites import HYPERPRIOR_SCALE
from support.chains import cache_probability
from support.frequencies import distance_from

SENTENCES = [["a", "a", "a", "b"], ["c", "a"]]
NUMBERS = [[0, 0, 0, 1], [2, 0]]
DICTIONARY = TagDictionary.of({"a": ["X", "Y"], "b": ["Y"]})
MODEL = BayesianHMM(
    dictionary=DICTIONARY,
    variant="paper",
    transition_concentration=0.8,
    emission_concentration=2.0,
    transition_base={"X": 2, "Y": 1},
)


def exact(transition=0.8, emission=2.0):
    base = np.array([2 / 3, 1 / 3])
    words = np.array([[1 / 3, 0, 1 / 3, 1 / 3], [1 / 4] * 4])
    prior = {"start": transition * base, "transition": [transition * base] * 2, "emission": emission * words}
    return {tags: cache_probability(NUMBERS, [tags[:4], tags[4:]], prior) for tags in product((0, 1), repeat=6)}


def walk(method, steps, model=MODEL, sentences=SENTENCES):
    problem = Problem(model, model.prepare(Corpus.from_tokens(sentences))[1])
    random, method = np.random.default_rng(0), method.resolve(problem, steps)
    state = method.init(problem, problem.start(random), random)
    for _ in range(steps):
        state, record = method.step(problem, state, random)
        if not record["warmup"]:
            yield tuple(state.move.assignments["words"].tolist()), record


@pytest.mark.parametrize("collapsed", [True, False])
def test_taggings_follow_the_posterior_after_annealing(collapsed):
    posterior = exact()
    draws = list(walk(Gibbs(collapsed, warmup=50, anneal=3.0), 12_000))
    assert distance_from(posterior, [tags for tags, _ in draws]) < 0.035
    for tags, record in draws[:100]:
        assert record["log_joint"] == pytest.approx(np.log(posterior[tags]))
        assert record["temperature"] == 1


@pytest.mark.parametrize("collapsed", [True, False])
def test_resampled_concentrations_follow_their_posterior(collapsed):
    grid = np.linspace(-3.5, 3.5, 15) * HYPERPRIOR_SCALE
    marginal, moments = dict.fromkeys(exact(), 0.0), np.zeros(2)
    for point in product(grid, grid):
        prior = np.exp(-0.5 * np.square(point).sum() / HYPERPRIOR_SCALE**2)
        for tags, probability in exact(0.8 * np.exp(point[0]), 2.0 * np.exp(point[1])).items():
            marginal[tags] += prior * probability
            moments += prior * probability * np.array(point)
    draws = list(walk(Gibbs(collapsed, warmup=50, resample=True), 6000))
    assert distance_from(marginal, [tags for tags, _ in draws]) < 0.05
    drawn = [(record["transition_concentration"] / 0.8, record["emission_concentration"] / 2) for _, record in draws]
    assert np.log(drawn).mean(axis=0) == pytest.approx(moments / sum(marginal.values()), abs=0.25)


@pytest.mark.parametrize("collapsed", [True, False])
def test_the_estimate_is_the_mean_count_plus_the_prior(collapsed):
    posterior = exact()
    first_is_x = sum(weight * (2 - tags[0] - tags[4]) for tags, weight in posterior.items()) / sum(posterior.values())
    result = fit(MODEL, SENTENCES, Gibbs(collapsed, warmup=100), steps=6000, chains=1)
    assert np.exp(result.values["start"][0]) == pytest.approx((first_is_x + 0.8 * 2 / 3) / 2.8, abs=0.03)


def urn(outcomes, pseudo_counts):
    """The probability of a sequence of draws, each of which is put back with a copy."""
    weights, probability = np.array(pseudo_counts, float), 1.0
    for outcome in outcomes:
        probability *= weights[outcome] / weights.sum()
        weights[outcome] += 1
    return probability


def test_word_types_follow_their_posterior():
    # "A" and "a" are one type, "b" follows itself, and "c" is listed with two tags, so each "c" has its own.
    sentences = [["A", "b", "b", "c"], ["c", "a", "7x", "d"], ["a"] * 9]
    dictionary = TagDictionary.of({"c": ["P", "Q"], "d": ["P"]})
    model = BayesianHMM(dictionary=dictionary, traits=("shape",), transition_concentration=30.0)
    lexicon, text = model.prepare(Corpus.from_tokens(sentences))
    numbers = [lexicon.words.numbers(sentence).tolist() for sentence in sentences]
    prior = {
        "start": [15, 15],
        "transition": [[15, 15]] * 2,
        "emission": text.breadth[:, None] * text.bases["emission"],
    }
    shapes = [lexicon.traits["shape"].index(shape) for shape in "aa9a"]
    posterior = {}
    for a, b, figure, first, second in product((0, 1), repeat=5):
        tags, types = [[a, b, b, first], [second, a, figure, 0], [a] * 9], [a, b, figure, 0]
        probability = cache_probability(numbers, tags, prior) * urn(types, text.traits["size"].pseudo_counts)
        for tag, pseudo_counts in enumerate(text.traits["shape"].pseudo_counts):
            probability *= urn([shape for shape, own in zip(shapes, types, strict=True) if own == tag], pseudo_counts)
        posterior[*tags[0], *tags[1], *tags[2]] = probability
    draws = list(walk(Gibbs(warmup=50), 6000, model, sentences))
    assert distance_from(posterior, [tags for tags, _ in draws]) < 0.04
    for tags, record in draws[:100]:
        assert record["log_joint"] == pytest.approx(np.log(posterior[tags]))


@pytest.mark.parametrize("collapsed", [True, False])
def test_known_tags_condition_the_posterior(collapsed):
    examples = Corpus.from_tokens(SENTENCES[1:], upos=[["_", "X"]])
    posterior = {tags: weight for tags, weight in exact().items() if tags[5] == 0}
    draws = walk(Gibbs(collapsed, warmup=50), 6000, replace(MODEL, examples=examples), SENTENCES[:1])
    assert distance_from(posterior, [tags for tags, _ in draws]) < 0.04
