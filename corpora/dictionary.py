"""Tag dictionaries: which tags a word allows, never how often."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora import conll
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.files import PathLike, name_of, read_text
from gramzoo.corpora.formats import is_conll
from gramzoo.corpora.tagsets import standard_case
from gramzoo.corpora.vocabulary import BLANK, Vocabulary, canonical
from gramzoo.corpora.word_lists import TagMap, listed_pairs

TagColumn = Literal["upos", "xpos"]


@dataclass(frozen=True, repr=False)
class TagDictionary:
    """The tags that each listed word may take. Any other word may take any tag.

    ``column`` says where in CoNLL-U the tags belong. Words match exactly, capitals included.

    >>> TagDictionary.of({"can": ["NOUN", "AUX"], "the": ["DET"]}).allowed(["can", "dog"]).tolist()
    [[True, False, True], [True, True, True]]
    """

    entries: dict[str, tuple[str, ...]]
    column: TagColumn = "upos"

    @classmethod
    def of(cls, entries: Mapping[str, str | Iterable[str]], column: TagColumn = "upos") -> Self:
        """From a mapping of each word to its tag or tags."""
        lists = {word: tags.split() if isinstance(tags, str) else tags for word, tags in entries.items()}
        return cls._from_pairs(((word, tag) for word, tags in lists.items() for tag in tags), column)

    @classmethod
    def from_corpus(cls, corpus: Corpus, column: TagColumn = "upos") -> Self:
        """From every pair of word and tag in a tagged corpus."""
        return cls._from_pairs(_corpus_pairs(corpus, column), column)

    @classmethod
    def read(cls, *paths: PathLike, column: TagColumn = "upos", tag_map: PathLike | None = None) -> Self:
        """From CoNLL files, or tables in which each row has a word and then its tags.

        ``tag_map`` is a table from the tags in ``column`` to UPOS. With it, the dictionary is one of UPOS.
        """
        mapping = None if tag_map is None else TagMap.read(tag_map)
        pairs = (pair for path in paths for pair in _file_pairs(path, column, mapping))
        return cls._from_pairs(pairs, "upos" if mapping else column)

    @classmethod
    def _from_pairs(cls, pairs: Iterable[tuple[str, str]], column: TagColumn) -> Self:
        if column not in ("upos", "xpos"):
            raise ValueError(f"a dictionary's column is upos or xpos, not {column!r}")
        entries: dict[str, set[str]] = {}
        for word, tag in pairs:
            tag = canonical(tag)
            entries.setdefault(canonical(word), set()).add(standard_case(tag) if column == "upos" else tag)
        if not entries:
            raise ValueError("the dictionary has no entries")
        return cls({word: tuple(sorted(tags)) for word, tags in sorted(entries.items())}, column)

    def __repr__(self) -> str:
        return f"<{len(self.entries):,} words, {len(self.tags)} {self.column.upper()} tags>"

    @cached_property
    def tags(self) -> Vocabulary:
        return Vocabulary.of({tag for tags in self.entries.values() for tag in tags})

    def allowed(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """Whether each word may take each tag; shape (words, tags)."""
        choices = [self.entries.get(canonical(word), self.tags.items) for word in words]
        kinds = {tags: number for number, tags in enumerate(dict.fromkeys(choices))}
        masks = np.array([[tag in tags for tag in self.tags.items] for tags in kinds], dtype=bool)
        return masks.reshape(len(kinds), len(self.tags))[[kinds[tags] for tags in choices]]


def _corpus_pairs(corpus: Corpus, column: TagColumn) -> list[tuple[str, str]]:
    words, tags = corpus.column("form"), corpus.column(column)
    pairs = np.divmod(np.unique(words.ids.astype(np.int64) * len(tags.types) + tags.ids), len(tags.types))
    found = [(words.types[word], tags.types[tag]) for word, tag in zip(*pairs, strict=True)]
    tagged = [(word, tag) for word, tag in found if tag != BLANK]
    if not tagged:
        raise ValueError(f"{corpus.name}: the {column.upper()} column is all _, so it gives no dictionary")
    return tagged


def _file_pairs(path: PathLike, column: TagColumn, tag_map: TagMap | None) -> Iterator[tuple[str, str]]:
    text, name = read_text(path), name_of(path)
    if is_conll(path, text):
        for word, tag in _corpus_pairs(conll.parse(text, name), column):
            yield from ((word, each) for each in (tag_map.universal(tag, name) if tag_map else [tag]))
    else:
        yield from listed_pairs(text, path, column, tag_map)
