"""A text's segmentations, as a program observes them."""

from typing import Self

import numpy as np

from gramzoo.structures.compiled import Floats
from gramzoo.structures.hypergraph import Tilings
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.restaurant import Prior, Restaurant
from gramzoo.structures.segmentation.characters import Characters
from gramzoo.structures.segmentation.first_words import first_words
from gramzoo.structures.segmentation.lexicon import candidate_words, segmentations
from gramzoo.structures.segmentation.sampler import WordSampler
from gramzoo.structures.segmentation.segmenter import WordModel
from gramzoo.structures.unbounded import Unbounded


class Segmentations(Unbounded):
    """Every way to cut a text into words. The candidates are those of ``candidate_words``."""

    def __init__(self, text: Characters, model: WordModel, limit: int) -> None:
        self.text, self.model, self.limit = text, model, limit

    def __len__(self) -> int:
        return len(self.text)

    def restaurant(self, random: np.random.Generator, blocked: bool) -> Restaurant:
        return WordSampler(self.text, self.model, first_words(self.text, self.model, random))

    def over(self, outcomes: Outcomes) -> Self | None:
        return None if self.model.order == 2 or self.model.learns_spelling else super().over(outcomes)

    def find_candidates(self) -> Outcomes:
        self.model.require_unigram()
        return candidate_words(self.text, self.model.longest, self.limit)

    def tile(self, candidates: Outcomes) -> Tilings:
        return segmentations(self.text, candidates, self.model)

    def log_base(self, outcomes: Outcomes, prior: Prior) -> Floats:
        return self.model.spelling(self.text.alphabet, prior).log_base(outcomes)
