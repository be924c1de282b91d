"""The word sampler above temperature 1, where an annealed fit spends its first sweeps."""

from itertools import product
from math import exp

import numpy as np
import pytest

from gramzoo.structures.segmentation import Characters, WordModel, WordSampler
from support.restaurants import assert_visits_match

CONCENTRATION, STOP, PENALTY, END = 0.5, 0.4, 0.3, "</s>"
SPLITS = {"aab": ["aab", "a ab", "aa b", "a a b"], "ab": ["ab", "a b"]}


def unigram_joint(lines):
    """The Chinese restaurant's probability of some spaced lines over two letters, times the penalty on length."""
    stream, weight = [word for line in lines for word in (*line.split(), END)], 1.0
    for seen, word in enumerate(stream):
        base = 0.5 if word == END else 0.5 * STOP * (1 - STOP) ** (len(word) - 1) / 2 ** len(word)
        weight *= (stream[:seen].count(word) + CONCENTRATION * base) / (seen + CONCENTRATION)
    return weight * exp(-PENALTY * sum(len(word) ** 1.6 for word in stream if word != END))


@pytest.mark.parametrize("temperature", [2.0, 5.0])
def test_the_unigram_sampler_reproduces_the_tempered_posterior(temperature):
    text, random, visits = Characters.of(list(SPLITS)), np.random.default_rng(0), []
    sampler = WordSampler(text, WordModel(1, longest=3, length_penalty=PENALTY))
    for _ in range(3000):
        sampler.sweep({"concentration": CONCENTRATION, "stop": STOP}, temperature, random)
        visits.append(tuple(text.with_spaces(sampler.starts)))
    weights = {lines: unigram_joint(lines) ** (1 / temperature) for lines in product(*SPLITS.values())}
    assert_visits_match(visits, weights, 0.05)
