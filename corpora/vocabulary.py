"""Strings as numbers: a column of a corpus, and the vocabulary that a model keeps."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora.ragged import Ints, offsets_of

BLANK = "_"

canonical = partial(unicodedata.normalize, "NFC")
"""The spelling under which words are compared, so that composed and decomposed accents are one word."""


@dataclass(frozen=True, eq=False)
class Column:
    """One string per word, stored as an index into the distinct strings. Spellings are kept as given."""

    types: Sequence[str]
    ids: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        index: defaultdict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(index.__getitem__, cells), np.int32, len(cells))
        return cls(list(index), ids)

    @classmethod
    def blank(cls, size: int) -> Self:
        return cls([BLANK], np.zeros(size, np.int32))

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> Self:
        merged = cls.of([cell for column in columns for cell in column.types])
        firsts = offsets_of([len(column.types) for column in columns])
        ids = [merged.ids[first + column.ids] for first, column in zip(firsts, columns, strict=False)]
        return cls(merged.types, np.concatenate(ids))

    def tolist(self) -> list[str]:
        return np.array(self.types, dtype=object)[self.ids].tolist()

    def used(self) -> list[str]:
        """The strings that occur; after a selection, not every type does."""
        return [self.types[number] for number in np.flatnonzero(np.bincount(self.ids)).tolist()]

    @property
    def is_blank(self) -> bool:
        """Whether no word has anything but ``_``."""
        return set(self.used()) <= {BLANK}

    def respelled(self, spell: Callable[[str], str]) -> "Column":
        """With each string changed. Those that become alike become one type."""
        merged = self.of([spell(cell) for cell in self.types])
        return Column(merged.types, merged.ids[self.ids])

    def isin(self, strings: Iterable[str]) -> NDArray[np.bool_]:
        wanted = set(strings)
        return np.array([cell in wanted for cell in self.types], dtype=bool)[self.ids]


@dataclass(frozen=True)
class Vocabulary:
    """Distinct words or tags in a fixed order. Every other string has the one number ``len(vocabulary)``.

    >>> Vocabulary.of(["the", "dog", "the"]).numbers(["the", "cat"]).tolist()
    [1, 2]
    """

    items: tuple[str, ...]

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        return cls(tuple(sorted(set(map(canonical, strings)))))

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {item: number for number, item in enumerate(self.items)}

    def numbers(self, strings: Iterable[str]) -> Ints:
        index, unseen = self._index, len(self)
        return np.array([index.get(string, unseen) for string in map(canonical, strings)], np.int32)

    def encode(self, column: Column) -> Ints:
        """The number of each word of a column."""
        return self.numbers(column.types)[column.ids]
