"""A fitted segmenter at work."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gramzoo.corpora import Corpus, Treebank
from gramzoo.corpora.corpus import as_corpus
from gramzoo.models.lengths import require_lengths
from gramzoo.programs.model import Sentences
from gramzoo.programs.prediction import Decoding, Predictor
from gramzoo.programs.process import Cache
from gramzoo.structures.compiled import Floats
from gramzoo.structures.segmentation import Characters, WordDecoder, WordModel, spell_words
from gramzoo.structures.segmentation.characters import END, END_SPELLING


@dataclass(frozen=True)
class Alphabet:
    """The segmenter's inventory: the characters of the training text."""

    characters: tuple[str, ...]


def as_words(sentences: Sentences) -> Corpus:
    """A corpus as it is, or one made from lines or from lists of words."""
    if isinstance(sentences, Treebank):
        return as_corpus(sentences.sentences())
    if isinstance(sentences, Corpus | str):
        return as_corpus(sentences)
    return as_corpus([line.split() if isinstance(line, str) else line for line in sentences])


def lines_of(corpus: Corpus) -> list[str]:
    return [" ".join(words) for words in corpus.sentences()]


class WordFinder(Predictor):
    """What ``result.predictor`` is for a segmenter."""

    def __init__(self, model: WordModel, alphabet: Alphabet, cache: Cache) -> None:
        self._alphabet, self._outcomes = alphabet.characters, cache.outcomes
        self._decoder = WordDecoder(model, self._alphabet, cache.outcomes, cache.prior)
        self._longest_utterance = model.longest_utterance

    def _characters(self, corpus: Corpus) -> Characters:
        require_lengths(corpus, self._longest_utterance, "characters")
        return Characters.of(lines_of(corpus), self._alphabet)

    def predict(self, corpus: Corpus, decoding: Decoding) -> Corpus:
        return as_words(self._decoder.segment(self._characters(corpus), best=decoding == "best"))

    def probabilities(self, corpus: Corpus) -> list[Floats]:
        """For each character, the probability that a word starts there."""
        text = self._characters(corpus)
        starts = self._decoder.read(text).starts[text.symbols != END]
        return [starts[first:end] for first, end in pairwise(corpus.offsets.tolist())]

    def log_likelihood(self, corpus: Corpus) -> Floats:
        scores = np.zeros(len(corpus))
        scores[corpus.lengths > 0] = self._decoder.read(self._characters(corpus)).scores
        return scores

    def lexicon(self) -> dict[str, float]:
        """Each word with its mean count in the training text, the commonest first."""
        spelled = [outcome.split() for outcome in spell_words(self._outcomes, self._alphabet)]
        order = max(map(len, spelled))  # The bigram model counts a word's tokens in the pairs that it ends.
        counts: Counter[str] = Counter()
        for words, count in zip(spelled, self._outcomes.counts.tolist(), strict=True):
            if len(words) == order and words[-1] != END_SPELLING:
                counts[words[-1]] += count
        return dict(counts.most_common())
