"""Base distributions over words: a length, and then each character given its place in the word."""

from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import ranges
from gramzoo.structures.segmentation.characters import END

ALONE, FIRST, MIDDLE, LAST = range(4)

LOG_END = float(np.log(0.5))
"""The base gives half its probability to ``END`` and half to real words."""


class Spelling(NamedTuple):
    """Log-probabilities: ``lengths[n - 1]`` of ``n`` characters, and ``characters[place, symbol]``."""

    lengths: Floats
    characters: Floats

    @staticmethod
    def uniform(letters: int, longest: int, stop: float) -> "Spelling":
        """The published base: each of ``letters`` characters is as likely, and ends the word with ``stop``."""
        lengths = np.log(stop) + np.arange(longest) * np.log1p(-stop)
        return Spelling(lengths, np.full((LAST + 1, letters + 2), -np.log(letters)))

    @staticmethod
    def learned(words: Outcomes, letters: int, longest: int, random: np.random.Generator | None = None) -> "Spelling":
        """The posterior given words drawn from the base, under uniform Dirichlet priors: a draw, or the mean."""
        words = words.select(words.symbols[words.offsets[:-1]] != END)
        before, sizes = ranges(np.zeros_like(words.sizes), words.sizes), np.repeat(words.sizes, words.sizes)
        places = np.select([sizes == 1, before == 0, before == sizes - 1], [ALONE, FIRST, LAST], MIDDLE)
        characters = np.ones((LAST + 1, letters + 2))
        np.add.at(characters, (places, words.symbols), np.repeat(words.counts, words.sizes))
        lengths = 1.0 + np.bincount(words.sizes - 1, words.counts, longest)
        if random is not None:
            lengths, characters = random.standard_gamma(lengths), random.standard_gamma(characters)
        # A character outside the alphabet costs as much as one that was never seen in its place.
        totals = characters[:, 1:-1].sum(axis=1, keepdims=True)
        return Spelling(np.log(lengths / lengths.sum()), np.log(characters / totals))

    def log_base(self, words: Outcomes) -> Floats:
        """The base log-probability of each word."""
        return _log_bases(self, words.symbols, words.offsets)


@bare_kernel
def log_spelling(spelling: Spelling, symbols: Ints, start: int, end: int) -> float:
    """The base log-probability of the word ``symbols[start:end]``."""
    lengths, characters = spelling
    if symbols[start] == END:
        return LOG_END
    total = LOG_END + lengths[end - start - 1]
    if end == start + 1:
        return total + characters[ALONE, symbols[start]]
    for position in range(start + 1, end - 1):
        total += characters[MIDDLE, symbols[position]]
    return total + characters[FIRST, symbols[start]] + characters[LAST, symbols[end - 1]]


@kernel
def _log_bases(spelling: Spelling, symbols: Ints, offsets: Ints) -> Floats:
    log_bases = np.empty(len(offsets) - 1)
    for word in range(len(log_bases)):
        log_bases[word] = log_spelling(spelling, symbols, offsets[word], offsets[word + 1])
    return log_bases


def length_bias(longest: int, penalty: float) -> Floats:
    """A constant log-weight for each use of a word, by its length less one (Liang and Klein 2009)."""
    return -penalty * np.arange(1.0, longest + 1) ** 1.6
