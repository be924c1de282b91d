"""Sentences as flat columns plus offsets."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from gramzoo.corpora.ragged import Ints, offsets_of, ranges
from gramzoo.corpora.tokenizer import Tokenizer
from gramzoo.corpora.vocabulary import BLANK, Column

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
"""The ten CoNLL-U columns. CoNLL-X has its coarse tag, fine tag and head in the same places."""

UNNAMED = "the corpus"


class Origin(NamedTuple):
    """Where a sentence came from, and for CoNLL its lines as they stood, so that nothing is lost on writing."""

    file: str
    line: int
    rows: str = ""


class Corpus:
    """Sentences, each a run of words in flat columns: sentence ``i`` is ``offsets[i]:offsets[i + 1]``.

    A corpus never changes; methods return new ones. A blank line of plain text is a sentence of no words.

    >>> corpus = Corpus.from_tokens([["dogs", "bark"], ["run"]], upos=[["NOUN", "VERB"], ["VERB"]])
    >>> corpus[1:].sentences("upos")
    [['VERB']]
    """

    def __init__(
        self,
        offsets: Ints,
        columns: Mapping[str, Column],
        origins: Sequence[Origin],
        name: str = UNNAMED,
        predicted: frozenset[str] = frozenset(),
        notes: Mapping[str, str] | None = None,
        new_notes: Mapping[str, str] | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        self.offsets, self.columns, self.origins, self.name = offsets, columns, origins, name
        self.predicted = predicted
        """Columns whose earlier content is gone, also from rows that are not words."""
        self.notes = notes or {}
        """What a model says of its output. CoNLL-U holds each as a comment ``# gramzoo_KEY = VALUE``."""
        self.new_notes = new_notes or {}
        """Those of the notes that are not in the sentences' own lines yet."""
        self.tokenizer = tokenizer
        """What divided the text into words, if it did not come divided."""

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{**vars(self), **changes})

    @classmethod
    def from_tokens(cls, sentences: Iterable[Sequence[str]], **columns: Iterable[Sequence[str | int]]) -> Self:
        """Make a corpus from lists of words, and optionally parallel lists for ``upos``, ``head`` and so on."""
        words = list(sentences)
        if any(isinstance(sentence, str) for sentence in words):
            raise ValueError("each sentence must be a list of words, not a string; split it first")
        lengths = [len(sentence) for sentence in words]
        cells = {"form": Column.of(list(chain.from_iterable(words)))}
        for name, given in columns.items():
            lists = list(given)
            if [len(sentence) for sentence in lists] != lengths:
                raise ValueError(f"{name} must have one entry for each word of each sentence")
            cells[_field(name)] = Column.of([str(cell) for cell in chain.from_iterable(lists)])
        for name, column in cells.items():
            for cell in column.types:
                if not isinstance(cell, str) or not cell.strip() or any(mark in cell for mark in "\t\n\r"):
                    raise ValueError(f"{cell!r} cannot be a {name}: give text, without tabs or line breaks")
        return cls.from_column(cells["form"], offsets_of(lengths)).replace(columns=cells)

    @classmethod
    def from_column(cls, words: Column, offsets: Ints, file: str = "") -> Self:
        """Sentences that have only words, each from one line of ``file`` if there is one."""
        origins = [Origin(file, line) for line in range(1, len(offsets))]
        return cls(offsets, {"form": words}, origins, file or UNNAMED)

    @classmethod
    def joined(cls, corpora: Sequence["Corpus"]) -> Self:
        """Several corpora, one after another."""
        names = dict.fromkeys(name for corpus in corpora for name in corpus.columns)
        return cls(
            np.concatenate([[0], *(corpus.lengths for corpus in corpora)]).cumsum(),
            {name: Column.joined([corpus.column(name) for corpus in corpora]) for name in names},
            [origin for corpus in corpora for origin in corpus.origins],
            " + ".join(dict.fromkeys(corpus.name for corpus in corpora)),
            frozenset().union(*(corpus.predicted for corpus in corpora)),
            {key: value for corpus in corpora for key, value in corpus.notes.items()},
            {key: value for corpus in corpora for key, value in corpus.new_notes.items()},
            next((corpus.tokenizer for corpus in corpora if corpus.tokenizer), None),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences and {self.size:,} words: {self.name}>"

    def __getitem__(self, sentences: int | slice | Sequence[int] | np.ndarray) -> Self:
        """Some of the sentences, by number, slice, list of numbers or mask."""
        chosen = np.atleast_1d(np.arange(len(self))[sentences])
        lengths = self.lengths[chosen]
        offsets = offsets_of(lengths)
        words = ranges(self.offsets[chosen], lengths)
        columns = {name: Column(column.types, column.ids[words]) for name, column in self.columns.items()}
        return self.replace(offsets=offsets, columns=columns, origins=[self.origins[i] for i in chosen.tolist()])

    @property
    def size(self) -> int:
        """The number of words."""
        return int(self.offsets[-1])

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def column(self, name: str) -> Column:
        """A CoNLL-U column by its lower-case name; all ``_`` if the corpus lacks it."""
        if name in self.columns:
            return self.columns[name]
        place = FIELDS.index(_field(name))
        cells: list[str] = []
        for origin, length in zip(self.origins, self.lengths.tolist(), strict=True):
            rows = (row.split("\t") for row in origin.rows.split("\n"))
            cells += [row[place] for row in rows if row[0].rstrip(" ").isdecimal()] or [BLANK] * length
        return Column.of(cells)

    def sentences(self, column: str = "form") -> list[list[str]]:
        """A column as one list per sentence."""
        cells = self.column(column).tolist()
        return [cells[first:end] for first, end in pairwise(self.offsets.tolist())]

    def annotated(self, notes: Mapping[str, str] | None = None, **columns: Column) -> Self:
        """A copy in which a model's output replaces some columns."""
        return self.replace(
            columns={**self.columns, **columns},
            predicted=self.predicted | set(columns),
            notes={**self.notes, **(notes or {})},
            new_notes={**self.new_notes, **(notes or {})},
        )

    def locate(self, word: int) -> str:
        """For messages, the file and line of the word at a flat position."""
        sentence = int(np.searchsorted(self.offsets, word, side="right")) - 1
        origin, number = self.origins[sentence], word - int(self.offsets[sentence]) + 1
        if not origin.file:
            return f"{self.name}, sentence {origin.line}"
        rows = origin.rows.split("\n")
        below = next((line for line, row in enumerate(rows) if row.startswith(f"{number}\t")), 0)
        return f"{origin.file}, line {origin.line + below}"

    def require_at_most(self, most: int, lengths: Ints) -> None:
        """Refuse the first sentence of over ``most`` words, as ``lengths`` counts them."""
        for sentence in np.flatnonzero(lengths > most)[:1]:
            raise ValueError(
                f"{self.locate(self.offsets[sentence])}: this sentence has {lengths[sentence]:,} words, and "
                f"the limit is {most:,}; split it"
            )


def _field(name: str) -> str:
    if name not in FIELDS:
        raise ValueError(f"there is no column {name!r}; the columns are {', '.join(FIELDS)}")
    return name


def as_corpus(sentences: Corpus | Iterable[Sequence[str]]) -> Corpus:
    """Accept lists of words wherever a corpus is wanted."""
    if isinstance(sentences, Corpus):
        return sentences
    if not isinstance(sentences, Iterable) or isinstance(sentences, str):
        raise ValueError("give a corpus or lists of words; gramzoo.corpora.read makes a corpus from a file")
    return Corpus.from_tokens(sentences)
