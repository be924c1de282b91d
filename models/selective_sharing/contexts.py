"""What the discriminative parser knows about each word and its surroundings.

Every property is the same in a language and in its mirror image: it is of the *inner* side, towards the other word
of an arc, or of the *outer* side. So what is learned from prepositions also serves for postpositions.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora import Corpus, Vocabulary
from gramzoo.corpora.heads import is_word
from gramzoo.corpora.ragged import Mask, firsts
from gramzoo.models.parser import Tagged
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.ragged import offsets_of

Hashes = NDArray[np.uint32]

# The names are UD's and udt's. Tags of any other set are in no group.
NOMINALS = ("NOUN", "PROPN", "PRON")
_NOUN_LIKE = (*NOMINALS, "SYM", "X")
_MODIFIERS = ("DET", "ADJ", "NUM", "ADV")
_SKIPPED = {
    "phrase": _MODIFIERS,
    "marker": (*_MODIFIERS, "NOUN", "PROPN", "SYM", "X"),
    "clause": (*_MODIFIERS, *_NOUN_LIKE, "ADP"),
}
"""Each property is the nearest tag that is none of these."""

_OWN = ("tag", "kind", "form", "ending", "last")
_SIDED = ("next", "second", *_SKIPPED, "verbs", "lean", "nominal", "verbal")
PROPERTIES = (*_OWN, *(f"{side}_{name}" for side in ("inner", "outer") for name in _SIDED))

_LEAST_COUNT = 4
_SMOOTHING = 3.0
"""How many tokens' worth of its tag's habits a word's own start from."""
_LEVELS = {"lean": (-2, -1, -0.3, 0.3, 1, 2), "nominal": (0.1, 0.25, 0.45, 0.65, 0.8), "verbal": (0.05, 0.15, 0.3, 0.6)}


class Words:
    """A corpus without its punctuation. Tables by side are [word, left or right]."""

    def __init__(self, corpus: Corpus, tags: Vocabulary) -> None:
        self._corpus, self._tagged, self._kept = corpus, Tagged.of(corpus), is_word(corpus)
        self.lengths, self.tags, self.classes = self._tagged.lengths, tags.encode(self._tagged.tags), len(tags) + 1
        self.edge, self._mark = self.classes, self.classes + 1
        self.marks: Ints = np.cumsum(~self._kept, dtype=np.int64)[self._kept]
        """How much punctuation precedes each word."""
        self._first = firsts(offsets_of(self.lengths))
        self._end = self._first + np.repeat(self.lengths, self.lengths)
        self._places = np.arange(len(self.tags))

    def among(self, names: tuple[str, ...]) -> Mask:
        return self._tagged.tags.isin(names)

    def _at(self, values: np.ndarray, places: Ints, outside: int) -> np.ndarray:
        inside = (self._first[:, None] <= places) & (places < self._end[:, None])
        return np.where(inside, values.take(places, mode="clip"), outside)

    def beside(self, values: np.ndarray, outside: int, distance: int = 1) -> np.ndarray:
        """By side, the value of the word so far away, if the sentence has one."""
        return self._at(values, np.stack([self._places - distance, self._places + distance], axis=1), outside)

    def _nearest(self, wanted: Mask) -> Ints:
        found, before = np.concatenate([[-1], np.flatnonzero(wanted), [len(wanted)]]), offsets_of(wanted.astype(int))
        return self._at(self.tags, np.stack([found[before[:-1]], found[before[1:] + 1]], axis=1), self.edge)

    def _spelled(self, part: Callable[[str], str]) -> Ints:
        forms = self._corpus.column("form")
        used, ids = np.unique(forms.ids[self._kept], return_inverse=True)
        return np.array([zlib.crc32(part(forms.types[each].lower()).encode()) for each in used.tolist()], int)[ids]

    @cached_property
    def keys(self) -> Ints:
        """A number for each form with its tag."""
        return self._spelled(str) * self.classes + self.tags

    @cached_property
    def tokens(self) -> Ints:
        """By side, the next tag, the edge of the sentence, or punctuation."""
        marks = self.beside(self.marks, -1)
        return np.where((marks >= 0) & (marks != self.marks[:, None]), self._mark, self.beside(self.tags, self.edge))

    def properties(self, habits: "Habits | None") -> Hashes:
        """[word, side on which an arc's other word lies, property]"""
        verbs = offsets_of(self.among(("VERB",)).astype(int))
        verbs = np.stack([verbs[:-1] - verbs[self._first], verbs[self._end] - verbs[1:]], axis=1)
        sided = [self.tokens, self.beside(self.tags, self.edge, 2)]
        sided += [self._nearest(~self.among(skipped)) for skipped in _SKIPPED.values()]
        sided += [np.minimum(verbs, 2), *(habits.levels_of(self) if habits else [0 * verbs] * len(_LEVELS))]
        kinds = np.where(self.among(_NOUN_LIKE), self.classes, self.tags)
        spellings = (self._spelled(part) for part in (str, lambda form: form[-2:], lambda form: form[-1:]))
        own, inner = np.stack([self.tags, kinds, *spellings], axis=1), np.stack(sided, axis=2)
        parts = [np.stack([own, own], axis=1), inner, inner[:, ::-1]]
        return np.concatenate(parts, axis=2, dtype=np.uint32, casting="unsafe")


@dataclass(frozen=True, eq=False)
class Habits:
    """What a language's frequent words tend to stand beside. This needs no trees, and means the same in every
    language: a preposition seldom ends a sentence, and one like "of" usually follows a noun.
    """

    keys: np.ndarray
    """Of the frequent words, sorted. Any other word has the habits of its tag."""
    rates: np.ndarray
    """[frequent word or else tag, boundary or nominal or verbal, side]: how often that is the neighbour."""

    @classmethod
    def of(cls, words: Words) -> Self:
        boundary = words.tokens >= words.edge
        groups = (words.beside(words.among(names), False) & ~boundary for names in (NOMINALS, ("VERB", "AUX")))
        events = np.stack([boundary, *groups], axis=1)
        keys, types, counts = np.unique(words.keys, return_inverse=True, return_counts=True)
        tokens = np.bincount(words.tags, minlength=words.classes)
        by_tag = (_sums(events, words.tags, words.classes) + 0.5) / (tokens[:, None, None] + 1)
        by_word = _sums(events, types, len(keys)) + _SMOOTHING * by_tag[keys % words.classes]
        by_word /= counts[:, None, None] + _SMOOTHING
        frequent = counts >= _LEAST_COUNT
        return cls(keys[frequent], np.concatenate([by_word[frequent], by_tag]))

    def levels_of(self, words: Words) -> list[Ints]:
        """For each habit, its level by side."""
        rows = np.where(np.isin(words.keys, self.keys), self.keys.searchsorted(words.keys), len(self.keys) + words.tags)
        boundary, nominal, verbal = self.rates.swapaxes(0, 1)
        lean = np.log((boundary + 0.01) / (boundary[:, ::-1] + 0.01))
        habits = zip((lean, nominal, verbal), _LEVELS.values(), strict=True)
        return [np.digitize(habit, levels)[rows] for habit, levels in habits]


def _sums(events: Mask, groups: Ints, size: int) -> Floats:
    sums = np.zeros((size, *events.shape[1:]))
    np.add.at(sums, groups, events.astype(np.float64))
    return sums
