"""Classes of spelling, by which a word that was never seen borrows from rare words that look like it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from gramzoo.corpora.ragged import Ints
from gramzoo.corpora.vocabulary import canonical

_LONGEST_SUFFIX = 3
_FEWEST_MEMBERS = 10


def shape(word: str) -> str:
    """One of ``9`` for a word with a digit, ``.`` for one with no letter, ``A`` for a capitalised one, and ``a``."""
    if not word.isalpha():
        if any(map(str.isdigit, word)):
            return "9"
        if not any(map(str.isalpha, word)):
            return "."
    return "A" if word[0].isupper() else "a"


def _signatures(word: str) -> list[str]:
    """Descriptions of a word, from the most detailed to one that fits every word."""
    word = canonical(word)
    kind, longest = shape(word), min(_LONGEST_SUFFIX, len(word) - 1)
    return [*(kind + word[-length:].lower() for length in range(longest, 0, -1)), kind, ""]


@dataclass(frozen=True)
class WordClasses:
    """A partition of all possible words by shape and ending, as fine as some example words support.

    >>> classes = WordClasses.of(stem + "ing" for stem in "abcdefghij")
    >>> [classes.signatures[number] for number in classes.classify(["singing", "1984"])]
    ['aing', '']
    """

    signatures: tuple[str, ...]

    @classmethod
    def of(cls, examples: Iterable[str]) -> Self:
        members = Counter(signature for word in examples for signature in _signatures(word))
        return cls(tuple(sorted({"", *(name for name, count in members.items() if count >= _FEWEST_MEMBERS)})))

    def __len__(self) -> int:
        return len(self.signatures)

    def classify(self, words: Iterable[str]) -> Ints:
        index = {signature: number for number, signature in enumerate(self.signatures)}
        return np.array([next(index[s] for s in _signatures(word) if s in index) for word in words], np.int32)
