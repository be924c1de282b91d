"""A tagger's words and tags, and its rule for words that it has never seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gramzoo.corpora import Vocabulary
from gramzoo.corpora.word_classes import WordClasses
from gramzoo.structures.compiled import Floats, Ints

UNSEEN = "<unseen>"
"""The last column of an emission table: the prior's remainder, for all words outside the training text."""

_SHARED_ACROSS_CLASSES = 0.1
_LEAST_NEW = 1e-7
"""The chance of a new word from a tag to which maximum likelihood gives neither rare words nor a remainder."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A tagger's inventory."""

    tags: tuple[str, ...]
    words: Vocabulary
    frequencies: np.ndarray
    punctuation: tuple[str, ...] | None = None
    """The tags kept for unlisted punctuation; ``None`` if the tagger makes nothing of how a word is written."""
    traits: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The names of each trait's values."""
    listed: np.ndarray | None = None
    """Which words took their tags from the dictionary, where that is not just those that it spells the same."""

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The names of the columns of an emission table."""
        return (*self.words.items, UNSEEN)

    def likeliest(self, emission: Floats, count: int) -> list[list[str]]:
        """Each tag's most probable words, without those far behind its first."""
        lists = []
        for row in emission[:, :-1]:
            top = np.argsort(-row, kind="stable")[:count]
            lists.append([self.words.items[word] for word in top[row[top] > row[top[0]] - np.log(200)]])
        return lists

    @cached_property
    def _rare(self) -> Ints:
        return np.flatnonzero(self.frequencies == 1)

    @cached_property
    def _classes(self) -> tuple[WordClasses, Ints]:
        words = [self.words.items[word] for word in self._rare.tolist()]
        classes = WordClasses.of(words)
        return classes, classes.classify(words)

    def extend(self, emission: Floats, unseen: Sequence[str]) -> Floats:
        """Add a column of log-probabilities for each unseen word: those of its class of spelling.

        A tag is about as likely to emit a new word as a word seen once (Good 1953). So each word seen once gives
        half of its probability to the unseen words that look like it. Rows still sum to one over words and
        classes, and since all tags give the same share, no known word's tag posterior changes.
        """
        known = emission.copy(order="F")
        known[:, self._rare] -= np.log(2)
        if not unseen:
            return known
        classes, members = self._classes
        given = np.exp(known[:, self._rare])
        by_class = np.array([np.bincount(members, row, len(classes)) for row in given], np.float64)
        sizes = np.bincount(members, minlength=len(classes)) + 1.0
        shared = _SHARED_ACROSS_CLASSES * given.sum(axis=1) + np.maximum(np.exp(emission[:, -1]), _LEAST_NEW)
        table = (1 - _SHARED_ACROSS_CLASSES) * by_class + np.outer(shared, sizes / sizes.sum())
        return np.vstack([known.T, np.log(table).T[classes.classify(unseen)]]).T
