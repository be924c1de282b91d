"""Word lists as people type them or save them from a spreadsheet, and maps from their tags to UPOS."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean
from typing import Self

from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.files import PathLike, name_of, read_text
from gramzoo.corpora.tables import Row, parse_table
from gramzoo.corpora.tagsets import UD_TAGS, UNIVERSAL
from gramzoo.corpora.vocabulary import BLANK, canonical

_MOST_TITLE_ROWS = 10
_WORD_HEADINGS = [  # A word as it stands in a text is preferred to its citation form.
    re.compile(r"(word|form|token|word.?form)s?", re.IGNORECASE),
    re.compile(r"(head.?word|lexeme(.form)?|lemma|entry|citation.form|\\?lx)s?", re.IGNORECASE),
]
_TAG_HEADINGS = [  # Beside a part of speech, the later ones are something else, such as a noun class.
    re.compile(rf"({names})(s|\(s\))?.?\d*", re.IGNORECASE)
    for names in (
        r"[ux]?pos|pos.?tag|parts?.of.speech|grammatical.category|word.?class|grammatical.info\.?|\\?ps",
        "tag",
        "category|class",
    )
]
_BETWEEN_TAGS = {
    "upos": re.compile(r"\s*[,;|/]\s*"),
    # Treebanks' own tags contain bars and slashes, and Penn's include the comma itself.
    "xpos": re.compile(r"(?<=[\w$])[,;]\s*(?=\w)"),
}
_ADD_A_HEADER = "add a header row that names the columns word and tag"


@dataclass(frozen=True)
class TagMap:
    """The universal tags that each of a user's own tags stands for."""

    name: str
    entries: Mapping[str, list[str]]

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Each row has a tag and then its universal tags, or ``_`` for none. Any later column is a remark."""
        rows = parse_table(read_text(path), path)
        rows = [(place, cells) for place, cells in rows if _is_target(cells) or not cells[0].startswith("#")]
        header = next((number for number, (_, cells) in enumerate(rows) if len(cells) > 1), 0)
        if len(rows) > header + 1 and re.search("pos|ud|universal|tag|^to$", "".join(rows[header][1][1:2]).lower()):
            rows = rows[header + (not _is_target(rows[header][1])) :]
        entries: dict[str, list[str]] = {}
        for place, cells in rows:
            if not _is_target(cells):
                raise ValueError(
                    f"{place}: a row of a tag map has your tag and then a universal one ({' '.join(UD_TAGS)}), "
                    f"not {' '.join(cells[:2])!r}"
                )
            further = [cell for cell in cells[2:] if cell.isupper() and _is_universal(cell)]  # "noun" is a remark.
            entries.setdefault(cells[0], []).extend(
                tag for tag in _pieces(" ".join([cells[1], *further])) if tag != BLANK
            )
        return cls(name_of(path), entries)

    def find(self, tag: str) -> list[str] | None:
        """The entry for a tag as it is spelled or, failing that, but for capitals and a final full stop."""
        tag = canonical(tag)
        if tag in self.entries:
            return self.entries[tag]
        alike = [tags for own, tags in self.entries.items() if own.lower().rstrip(".") == tag.lower().rstrip(".")]
        return [each for tags in alike for each in tags] if alike else None

    def universal(self, tag: str, place: str) -> list[str]:
        """A tag that is universal already needs no entry."""
        found = self.find(tag)
        if found is None and tag.upper() not in UNIVERSAL:
            raise ValueError(f"{place}: the tag {tag!r} is not in {self.name}; add a row for it there")
        return [tag] if found is None else found

    def relabel(self, corpus: Corpus, column: str) -> Corpus:
        """With UPOS from the tags in a column. A tag that stands for several leaves its word unlabelled."""

        def spell(tag: str) -> str:
            found = [] if tag == BLANK else self.universal(tag, corpus.name)
            return found[0] if len(found) == 1 else BLANK

        return corpus.annotated(upos=corpus.column(column).respelled(spell))


def listed_pairs(text: str, path: PathLike, column: str, tag_map: TagMap | None) -> Iterator[tuple[str, str]]:
    """Each word of a table with each of its tags."""
    rows = _word_then_tags(parse_table(text, path), column, tag_map)
    if not rows:
        raise ValueError(f"{name_of(path)}: the table has no words with tags")
    meanings: dict[str, list[str]] = {}
    for place, (word, *cells) in rows:
        if not word or not any(cells):
            raise ValueError(f"{place}: a dictionary row needs a word and then its tags")
        for cell in set(cells) - meanings.keys():
            meanings[cell] = _tags(cell, place, column, tag_map)
        tags = [tag for cell in cells for tag in meanings[cell]]
        if len(tags) > 1 and any(tag.replace(".", "").isdecimal() for tag in tags):
            raise ValueError(f"{place}: a number among the tags; add a header, such as word, tag, count")
        yield from ((word, tag) for tag in tags)


def _tags(cell: str, place: str, column: str, tag_map: TagMap | None) -> list[str]:
    """The tags in a cell. What a map lists stays whole, such as "proper noun" or "n/a"."""
    tags, spelled_out = [cell], cell.replace(" ", "").isalpha() and not cell.isupper()
    if column == "upos" and not tag_map and spelled_out and len({w in UNIVERSAL for w in cell.upper().split()}) > 1:
        raise ValueError(f"{place}: is {cell!r} one tag or several? Use commas, or map it to UPOS with a tag map")
    for divide in (_BETWEEN_TAGS[column].split, str.split):
        tags = [
            part
            for tag in filter(None, tags)
            for part in ([tag] if tag_map and tag_map.find(tag) is not None else [*filter(None, divide(tag))] or [tag])
        ]
    return [each for tag in tags if tag != BLANK for each in (tag_map.universal(tag, place) if tag_map else [tag])]


def _word_then_tags(rows: list[Row], column: str, tag_map: TagMap | None) -> list[Row]:
    """Drop a header with any title above it, and the columns that are neither the word nor its tags."""
    for above, (place, heading) in enumerate(rows[:_MOST_TITLE_ROWS]):
        words = [number for name in _WORD_HEADINGS for number, cell in enumerate(heading) if name.fullmatch(cell)]
        ranked = ([n for n, cell in enumerate(heading) if name.fullmatch(cell)] for name in _TAG_HEADINGS)
        tags: list[int] = next(filter(None, ranked), [])
        if words and tags:
            named = {heading[number].lower() for number in tags}
            if named <= {"upos", "xpos"} and column not in named:
                raise ValueError(f"{place}: the tags are {named.pop().upper()}; choose that with --column")
            wanted = [words[0], *([number for number in tags if heading[number].lower() == column] or tags)]
            return _columns(rows[above + 1 :], heading, wanted)
    tags_of_words = {cell for _, cells in rows if cells[0] != "#" for cell in cells[1:]}
    rows = [row for row in rows if not _is_comment(row[1], tags_of_words)]
    if rows and not (tag_map and all(tag_map.find(cell) is not None for cell in rows[0][1][1:])):
        _refuse_if_ambiguous(rows)
    return rows


def _columns(rows: list[Row], heading: list[str], wanted: list[int]) -> list[Row]:
    """Some columns of the rows under a header, without its repeats and without words that have no tag yet."""
    if wanted[-1] == len(heading) - 1:  # Further tags may run on into columns that have no name.
        wanted = wanted + list(range(len(heading), max((len(cells) for _, cells in rows), default=0)))
    chosen = [
        (place, [cells[i] if i < len(cells) else "" for i in wanted]) for place, cells in rows if cells != heading
    ]
    return [(place, cells) for place, cells in chosen if any(cells[1:])]


def _is_comment(cells: list[str], tags: set[str]) -> bool:
    """``#`` is also a word, so a row that starts with it is a comment only if no tag follows."""
    if cells[0] == "#" and len(cells) > 1:
        return not (cells[1] == "#" or cells[1] in tags or cells[1].isupper() or _opens_universal(cells[1]))
    return cells[0].startswith("#") and len(cells) == 1


def _refuse_if_ambiguous(rows: list[Row]) -> None:
    """Without a header, a table must be a word and then tags. Refuse what looks otherwise."""
    (place, first), columns = rows[0], _filled_columns(rows)
    below = {cell for _, cells in rows[1:] for cell in cells[1:]}
    strange = [cell for cell in first[1:] if cell.upper() not in map(str.upper, below) and not _opens_universal(cell)]
    cases = [case for case in (str.upper, str.lower) if below and all(cell == case(cell) for cell in below)]
    names_words = any(name.fullmatch(cell) for name in _WORD_HEADINGS for cell in first)
    if any(cell != case(cell) for case in [*cases, *[str.upper] * names_words] for cell in strange):
        raise ValueError(f"{place}: this looks like a header; name the columns word and tag, or delete the row")
    if len(columns) > 2:
        in_capitals = "".join(first[1:2]).isupper()
        for cells in columns[2:]:
            lower_case = in_capitals and 2 * sum(map(str.islower, cells)) > len(cells)
            unlike = 2 * len(cells) > len(rows) > 2 and 2 * len(set(cells) - set(columns[1])) > len(cells)
            if lower_case or (unlike and not all(map(str.isupper, cells))):
                raise ValueError(f"{place}: a later column looks like lemmas or glosses, not tags; {_ADD_A_HEADER}")
    shares = [fmean(map(_opens_universal, cells)) for cells in columns]
    if max(shares) > 0.9 and (shares[0] > 0.9 or min(shares[1:]) < 0.1):
        raise ValueError(f"{place}: some columns hold tags and it is unclear what the others are; {_ADD_A_HEADER}")
    if len(rows) >= 20 and columns[1:] and len({*filter(str.islower, columns[1])}) > 0.8 * len(rows):
        raise ValueError(f"{place}: nearly every word has a tag of its own, as if a gloss; {_ADD_A_HEADER}")


def _filled_columns(rows: list[Row]) -> list[list[str]]:
    return [cells for column in zip_longest(*(cells for _, cells in rows)) if (cells := [*filter(None, column)])]


def _pieces(cell: str) -> list[str]:
    return re.findall(r"[^\s,;|/]+", cell.upper())


def _opens_universal(cell: str) -> bool:
    return not UNIVERSAL.isdisjoint(_pieces(cell)[:1])


def _is_universal(cell: str) -> bool:
    return _opens_universal(cell) and UNIVERSAL.issuperset(_pieces(cell))


def _is_target(cells: list[str]) -> bool:
    """Whether a row is a tag and then what it maps to."""
    return len(cells) > 1 and bool(cells[0]) and (cells[1] == BLANK or _is_universal(cells[1]))
