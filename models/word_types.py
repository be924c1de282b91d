"""What the tagger knows of a word type before it has any tag: its capitals, its spelling and its frequency."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Sequence

import numpy as np

from gramzoo.corpora import Column, TagDictionary, Vocabulary
from gramzoo.corpora.ragged import firsts
from gramzoo.corpora.vocabulary import canonical
from gramzoo.corpora.word_classes import shape
from gramzoo.models.lexicon import Lexicon
from gramzoo.structures.compiled import Ints

TRAITS = ("shape", "ending", "beginning", "frequency")

_LETTERS = 3
_FEWEST_PER_ENDING = 10
_FEWEST_PER_BEGINNING = 3
_BANDS = 8
_LOWER_CASE_LEAD = 3


def lower_case(word: str, known: Container[str] = ()) -> str:
    """Turkish has an i with a dot and one without. A capital I is the latter if that gives a ``known`` word."""
    word = word.replace("İ", "i")
    return dotless if "I" in word and (dotless := word.replace("I", "ı").lower()) in known else word.lower()


def headwords(words: Sequence[str], tokens: Ints, offsets: Ints, listed: Iterable[str] = ()) -> list[str]:
    """Each word, or its lower-case form if the capital seems to be an accident of position or emphasis.

    >>> headwords(["Ann", "The", "dog"], np.array([1, 2, 0]), np.array([0, 3]))
    ['Ann', 'the', 'dog']
    """
    inner = np.bincount(np.delete(tokens, firsts(offsets)), minlength=len(words)).tolist()
    seen = dict.fromkeys(listed, 0) | dict(zip(words, inner, strict=True))
    return [
        lower if not count or seen.get(lower, 0) > _LOWER_CASE_LEAD * count else word
        for word, lower, count in zip(words, (lower_case(word, seen) for word in words), inner, strict=True)
    ]


def without_new_capitals(forms: Column, offsets: Ints, seen: Vocabulary, dictionary: TagDictionary | None) -> Column:
    """Read an unknown word as a known lower-case one, if it opens a sentence or is all in capitals."""
    spellings = {*seen.items, *(dictionary.entries if dictionary else ())}

    def known(words: Sequence[str]) -> np.ndarray:
        return np.array([canonical(word) in spellings for word in words], bool)

    lower = [lower_case(word, spellings) for word in forms.types]
    accidental = np.array([word.isupper() for word in forms.types], bool)[forms.ids]
    accidental[firsts(offsets)] = True
    lowered = accidental & (known(lower) & ~known(forms.types))[forms.ids]
    return Column([*forms.types, *lower], forms.ids + len(lower) * lowered)


def coverage(dictionary: TagDictionary, lexicon: Lexicon) -> tuple[float, float]:
    """The shares of running and of distinct words, punctuation aside, that the tagger can look up."""
    words = lexicon.words.items
    listed = np.array([word in dictionary.entries for word in words]) if lexicon.listed is None else lexicon.listed
    counted = listed | [shape(word) != "." for word in words]
    return float(np.average(listed[counted], weights=lexicon.frequencies[counted])), float(listed[counted].mean())


def traits(words: Sequence[str], frequencies: np.ndarray) -> dict[str, Column]:
    """A value of each trait for each word. An affix that too few of the words share is shortened or dropped.

    >>> found = traits([stem + "ing" for stem in "bdfhjklmnp"] + ["Ann"], np.arange(1, 12))
    >>> {name: values.tolist()[0] for name, values in found.items()}
    {'shape': 'a', 'ending': '-ing', 'beginning': '-', 'frequency': '1+'}
    """
    letters = [_letters(word) for word in words]
    endings = [[word[-size:] for size in range(min(_LETTERS, len(word) - 1), 0, -1)] for word in letters]
    beginnings = [word[:_LETTERS] if len(word) > _LETTERS + 1 else "" for word in letters]
    ends, begins = Counter(ending for own in endings for ending in own), Counter(beginnings)
    bands = np.log2(frequencies).astype(int).clip(max=_BANDS - 1)
    values = {
        "shape": [shape(word) for word in words],
        "ending": ["-" + next((end for end in own if ends[end] >= _FEWEST_PER_ENDING), "") for own in endings],
        "beginning": [own * (begins[own] >= _FEWEST_PER_BEGINNING) + "-" for own in beginnings],
        "frequency": [f"{2**band}+" for band in bands.tolist()],
    }
    return {name: Column.of(cells) for name, cells in values.items()}


def _letters(word: str) -> str:
    """A Hangul character is a whole syllable, and an ending may be just its last letter."""
    return unicodedata.normalize("NFD", word) if "가" <= word[-1] <= "힣" else lower_case(word)
