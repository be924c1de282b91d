"""Tag dictionaries: which tags a word allows, never how often."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora import conll
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.files import PathLike, name_of, read_text
from gramzoo.corpora.formats import is_conll
from gramzoo.corpora.tables import Row, parse_table
from gramzoo.corpora.tagsets import UNIVERSAL, standard_case
from gramzoo.corpora.vocabulary import BLANK, Vocabulary, canonical

TagColumn = Literal["upos", "xpos"]

_MOST_TITLE_ROWS = 10
_WORD_HEADING = re.compile(r"(word|form|token|headword|word ?form)s?", re.IGNORECASE)
_TAG_HEADING = re.compile(r"([ux]?pos|(pos.?)?tag|part.of.speech|category|(word )?class)s?.?\d*", re.IGNORECASE)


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
    def read(cls, *paths: PathLike, column: TagColumn = "upos") -> Self:
        """From CoNLL files, or tables in which each row has a word and then its tags."""
        return cls._from_pairs((pair for path in paths for pair in _file_pairs(path, column)), column)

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


def _file_pairs(path: PathLike, column: TagColumn) -> Iterator[tuple[str, str]]:
    text = read_text(path)
    if is_conll(path, text):
        yield from _corpus_pairs(conll.parse(text, name_of(path)), column)
        return
    # Treebanks' own tags contain bars and slashes, and Penn's include the comma itself.
    between_tags = re.compile(r"\s*[,;|/]\s*|\s+" if column == "upos" else r"(?<=[\w$])[,;]\s*(?=\w)|\s+")
    rows = _word_then_tags(parse_table(text, path), column)
    if not rows:
        raise ValueError(f"{name_of(path)}: the table has a header and no words")
    for place, (word, *cells) in rows:
        tags = [tag for cell in cells for tag in [*filter(None, between_tags.split(cell))] or cell.split()]
        if not word or not tags:
            raise ValueError(f"{place}: a dictionary row needs a word and then its tags")
        if len(tags) > 1 and any(tag.replace(".", "").isdecimal() for tag in tags):
            raise ValueError(f"{place}: a number among the tags; add a header, such as word, tag, count")
        yield from ((word, tag) for tag in tags if tag != BLANK)


def _word_then_tags(rows: list[Row], column: TagColumn) -> list[Row]:
    """Drop a header with any title above it, and the columns that are neither the word nor its tags."""
    for above, (_, heading) in enumerate(rows[:_MOST_TITLE_ROWS]):
        words = [number for number, cell in enumerate(heading) if _WORD_HEADING.fullmatch(cell)]
        tags = [number for number, cell in enumerate(heading) if _TAG_HEADING.fullmatch(cell)]
        if words and tags:
            named = {heading[number].lower() for number in tags}
            if named <= {"upos", "xpos"} and column not in named:
                raise ValueError(f"{rows[above][0]}: the tags are {named.pop().upper()}; choose that with --column")
            wanted = [words[0], *([number for number in tags if heading[number].lower() == column] or tags)]
            return [(place, [cells[i] if i < len(cells) else "" for i in wanted]) for place, cells in rows[above + 1 :]]
    tags_of_words = {cell for _, cells in rows if cells[0] != "#" for cell in cells[1:]}
    rows = [row for row in rows if not _is_comment(row[1], tags_of_words)]
    if rows:
        _refuse_if_ambiguous(rows)
    return rows


def _is_comment(cells: list[str], tags: set[str]) -> bool:
    """``#`` is also a word, so a row that starts with it is a comment only if no tag follows."""
    if cells[0] == "#" and len(cells) > 1:
        return not (cells[1] == "#" or cells[1] in tags or cells[1].isupper() or _is_universal(cells[1]))
    return cells[0].startswith("#") and len(cells) == 1


def _refuse_if_ambiguous(rows: list[Row]) -> None:
    """Without a header, a table must be a word and then tags. Refuse what looks otherwise."""
    (place, first), advice = rows[0], "add a header row that names the columns word and tag"
    below = {cell for _, cells in rows[1:] for cell in cells[1:]}
    strange = [cell for cell in first[1:] if cell.upper() not in below and not _is_universal(cell)]
    if below and all(cell == cell.upper() for cell in below) and any(cell != cell.upper() for cell in strange):
        raise ValueError(f"{place}: this looks like a header; name the columns word and tag, or delete the row")
    later = _filled_columns(rows)[2:]
    if any(2 * sum(map(str.islower, cells)) > len(cells) for cells in later) and first[1:] and first[1].isupper():
        raise ValueError(f"{place}: a later column looks like lemmas or glosses, not tags; {advice}")
    shares = [np.mean([*map(_is_universal, cells)]) for cells in _filled_columns(rows)]
    if max(shares) > 0.9 and (shares[0] > 0.9 or min(shares[1:]) < 0.1):
        raise ValueError(f"{place}: some columns hold tags and it is unclear what the others are; {advice}")


def _filled_columns(rows: list[Row]) -> list[list[str]]:
    return [cells for column in zip_longest(*(cells for _, cells in rows)) if (cells := [*filter(None, column)])]


def _is_universal(cell: str) -> bool:
    return re.split(r"[\s,;|/]", cell)[0].upper() in UNIVERSAL
