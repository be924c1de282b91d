"""Where a chain of the bigram model starts. It stays near that segmentation, so the start sets how long words are."""

import numpy as np

from gramzoo.structures.compiled import Ints
from gramzoo.structures.segmentation.characters import Characters
from gramzoo.structures.segmentation.sampler import WordSampler
from gramzoo.structures.segmentation.segmenter import WordModel

PENALTIES = (0.0, 0.3, 0.7)
"""A unigram model joins words that often go together. How hard that must be resisted depends on the text."""

_SWEEPS, _TRIAL_SWEEPS, _JUDGING_SWEEPS = 60, 20, 4
_CONCENTRATIONS = np.geomspace(1.0, 1e5, 60)


def first_words(text: Characters, model: WordModel, random: np.random.Generator) -> Ints | None:
    """For a bigram model, the starts of the words that a unigram model with a length penalty finds.

    A model that learns its spelling tries each of ``PENALTIES`` briefly, and takes the one whose words it finds
    likeliest. The published model always takes the last.
    """
    if model.order == 1:
        return None

    def fitness(penalty: float) -> float:
        return _log_joint(text, model, _unigram_words(text, model.longest, penalty, _TRIAL_SWEEPS, random), random)

    penalty = max(PENALTIES, key=fitness) if model.learns_spelling else PENALTIES[-1]
    return _unigram_words(text, model.longest, penalty, _SWEEPS, random)


def _unigram_words(text: Characters, longest: int, penalty: float, sweeps: int, random: np.random.Generator) -> Ints:
    sampler = WordSampler(text, WordModel(1, longest, learns_spelling=True, length_penalty=penalty))
    for temperature in np.maximum(np.linspace(2.0, 0.6, sweeps), 1.0):
        sampler.sweep({"concentration": 500.0}, temperature, random)
    return sampler.starts


def _log_joint(text: Characters, model: WordModel, starts: Ints, random: np.random.Generator) -> float:
    """After a few sweeps, with the concentrations that suit these words; fixed ones would favour long words."""
    sampler, prior = WordSampler(text, model, starts), {"concentration": 1000.0, "bigram_concentration": 100.0}
    for _ in range(_JUDGING_SWEEPS):
        sampler.sweep(prior, 1.0, random)
        likelihoods = sampler.likelihoods(prior, random)
        prior = {name: float(_CONCENTRATIONS[likelihoods[name](_CONCENTRATIONS).argmax()]) for name in prior}
    return sampler.log_joint(prior)
