"""Unsegmented text as one stream of numbered characters."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gramzoo.structures.compiled import Ints
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import offsets_of

END = 0
"""The symbol after each utterance. It is a word of its own, which is how the models end an utterance."""

END_SPELLING = "</s>"

SEPARATOR = -1
"""Stands between the two words of an outcome that is a pair."""

_JOINER = "\u200d"


def _attaches(character: str) -> bool:
    """Whether a code point belongs to the one before: a mark, joiner, skin tone, or Hangul vowel or final."""
    return (
        unicodedata.category(character)[0] == "M"
        or character in ("\u200c", _JOINER)
        or "\u1160" <= character <= "\u11ff"
        or "\U0001f3fb" <= character <= "\U0001f3ff"
    )


def split_characters(line: str) -> list[str]:
    """A line's characters as a reader sees them, each with its accents and vowel signs, and without spaces."""
    characters: list[str] = []
    for point in "".join(line.split()):
        if characters and (_attaches(point) or (characters[-1][-1] == _JOINER and unicodedata.category(point) == "So")):
            characters[-1] += point
        else:
            characters.append(point)
    return characters


@dataclass(frozen=True, eq=False)
class Characters:
    """Utterance ``u`` is ``symbols[offsets[u]:offsets[u + 1]]``, ending in ``END``. Blank lines are no utterances.

    Symbol ``s`` is ``alphabet[s - 1]``, in NFC, and the symbol after those is any character outside the alphabet.
    ``lines`` keeps the characters as given, and nothing of where the spaces were.
    """

    alphabet: tuple[str, ...]
    symbols: Ints
    offsets: Ints
    lines: list[list[str]]

    @staticmethod
    def of(lines: Iterable[str], alphabet: Sequence[str] | None = None) -> "Characters":
        """Number the characters of some lines, by the alphabet of a trained model or else by their own."""
        split = [split_characters(line) for line in lines]
        normal = {given: unicodedata.normalize("NFC", given) for line in split for given in line}
        letters = tuple(sorted(set(normal.values())) if alphabet is None else alphabet)
        numbers = {letter: number for number, letter in enumerate(letters, 1)}
        unseen = len(letters) + 1
        stream = Outcomes.of([*(numbers.get(normal[given], unseen) for given in line), END] for line in split if line)
        return Characters(letters, stream.symbols, stream.offsets, split)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def words(self, starts: Ints) -> Outcomes:
        """Every word in order, ``END`` included, given a flag on each symbol that starts one."""
        offsets = np.append(np.flatnonzero(starts), len(self.symbols))
        return Outcomes(self.symbols, offsets, np.ones(len(offsets) - 1))

    def pairs(self, starts: Ints) -> Outcomes:
        """Every word in order, after the word before it and a ``SEPARATOR``. The first follows ``END``."""
        words = self.words(starts)
        parts = Outcomes(
            np.append(self.symbols, np.int32(SEPARATOR)), offsets_of([*words.sizes, 1]), np.ones(len(words) + 1)
        )
        numbers = np.arange(len(words))
        spelled = parts.select(
            np.column_stack([np.roll(numbers, 1), np.full_like(numbers, len(words)), numbers]).ravel()
        )
        return Outcomes(spelled.symbols, spelled.offsets[::3].copy(), words.counts)

    def with_spaces(self, starts: Ints) -> list[str]:
        """The lines as given, blank ones included, with a space before each character that starts a word."""
        flags, offsets = np.asarray(starts).tolist(), iter(self.offsets.tolist())
        spaced = []
        for line in self.lines:
            marked = enumerate(line, next(offsets) if line else 0)
            spaced.append("".join(" " + given if flags[place] else given for place, given in marked).lstrip(" "))
        return spaced


def spell_words(words: Outcomes, alphabet: Sequence[str]) -> list[str]:
    """Words as text. ``END`` is spelled ``</s>``, and a space separates the two words of a pair."""
    letters = [END_SPELLING, *alphabet, "\ufffd", " "]
    return ["".join(letters[symbol] for symbol in word) for word in words.sequences()]
