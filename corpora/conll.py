"""CoNLL-U and CoNLL-X, which share ten tab-separated columns."""

import re
from itertools import pairwise, repeat

import numpy as np

from gramzoo.corpora.corpus import FIELDS, Corpus, Origin
from gramzoo.corpora.ragged import Ints, positions, ranges
from gramzoo.corpora.vocabulary import BLANK, Column

_NOTE = "# gramzoo_"
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # The ID of a multiword token or an empty node.
_WORD_ROW = re.compile(r"(?:[\s\ufeff]*+#.*\n)*+\s*1(?:-\d+)?(?:\t(?:[^\t\n]*\t){5}|(?: +\S+){8} +_ *\n)")
_WORD_ID = re.compile(r"[ \ufeff]*[0-9]+ *\t")
_KEY_BYTES = 8
_KEY_MASKS = np.array([256**size - 1 for size in range(_KEY_BYTES)], np.uint64)


def looks_like_conll(text: str) -> bool:
    """Also with spaces in place of tabs, so that the mistake is named and the rows are not taken for sentences."""
    return _WORD_ROW.match(text) is not None


def last_break(text: str) -> int:
    """Just after the blank line that closes the last sentence to have a word after it, or 0."""
    end, cut, word_follows = len(text), 0, False
    while end:
        start = text.rfind("\n", 0, end - 1) + 1
        if _WORD_ID.match(text, start):
            if cut:
                return cut
            word_follows = True
        elif word_follows and not text[start:end].lstrip(" \ufeff").strip():
            cut = end
        end = start
    return 0


class _Lines:
    """Where the lines and cells of a text lie, found for the whole text at once because a loop is slow."""

    def __init__(self, text: str) -> None:
        self.content = text.encode() + b"\n" * _KEY_BYTES
        self.bytes = np.frombuffer(self.content, np.uint8)
        self._windows = np.ndarray(len(self.content) - _KEY_BYTES + 1, "<u8", self.content, strides=(1,))
        controls = np.flatnonzero(self.bytes <= ord("\n"))
        self.cell_starts = np.concatenate([[0], controls[self.bytes[controls] >= ord("\t")] + 1])
        self.first_cells = np.flatnonzero(self.bytes[self.cell_starts - 1] == ord("\n"))
        self.starts = self.cell_starts[self.first_cells]
        self.widths = np.diff(self.first_cells)
        opening = self.bytes[self.starts[:-1]]
        self.blank = opening == ord("\n")
        self.comment = opening == ord("#")
        self.row = (self.widths == len(FIELDS)) & (opening >= ord("0")) & (opening <= ord("9"))
        self.untidy = np.flatnonzero(~(self.blank | self.comment & (self.widths == 1) | self.row))

    def column(self, name: str, lines: Ints) -> Column:
        cells = self.first_cells[lines] + FIELDS.index(name)
        starts = self.cell_starts[cells]
        sizes = self.cell_starts[cells + 1] - starts  # Each cell is taken with the tab after it.
        if sizes.max(initial=0) <= _KEY_BYTES:  # Tags and numbers fit in one integer each, which is quicker to sort.
            keys = self._windows[starts] & _KEY_MASKS[sizes - 1]
            distinct = np.unique(keys)
            types = [key.to_bytes(_KEY_BYTES, "little").rstrip(b"\0").decode() for key in distinct.tolist()]
            raw = Column(types, np.searchsorted(distinct, keys))
        else:
            raw = Column.of(self.bytes[ranges(starts, sizes)].tobytes().decode().split("\t")[:-1])
        if all(cell and cell[0] != " " != cell[-1] for cell in raw.types):
            return raw
        return raw.respelled(lambda cell: cell.strip(" ") or ("" if name == "form" else BLANK))


def parse(text: str, file: str, first_line: int = 1) -> Corpus:
    """Read the columns that models use, and keep every sentence's lines for writing back."""
    lines = _Lines(text)
    if lines.untidy.size:
        lines = _Lines(_tidied(text, lines.untidy, file, first_line))
    rows = np.flatnonzero(lines.row)
    identifiers = lines.column("id", rows)
    is_word = ~identifiers.isin(filter(_NOT_A_WORD.fullmatch, identifiers.types))
    words = rows[is_word]
    blanks = np.flatnonzero(lines.blank)
    ends = np.searchsorted(words, blanks)
    offsets, closing = np.unique(np.concatenate([[0], ends]), return_index=True)
    _check_identifiers(Column(identifiers.types, identifiers.ids[is_word]), offsets, words + first_line, file)

    columns = {name: lines.column(name, words) for name in ("form", "upos", "xpos", "head")}
    if "" in columns["form"].types:
        raise ValueError(f"{file}, line {words[columns['form'].isin([''])][0] + first_line}: the FORM column is empty")
    # A sentence owns all lines since the last one closed, so a comment that stands alone is kept too.
    filled = np.flatnonzero(~lines.blank)
    firsts = filled[np.searchsorted(filled, np.concatenate([[0], blanks[closing[1:] - 1]])[:-1])]
    spans = pairwise([*lines.starts[firsts].tolist(), len(lines.content)])
    origins = [
        Origin(file, first + first_line, lines.content[start:end].decode())
        for first, (start, end) in zip(firsts.tolist(), spans, strict=True)
    ]
    notes = re.findall(rb"\n%b(\w+) = (.*)" % _NOTE.encode(), b"\n" + lines.content) if _NOTE in text else []
    return Corpus(offsets, columns, origins, file, notes={key.decode(): note.decode().strip() for key, note in notes})


def _tidied(text: str, untidy: Ints, file: str, first_line: int) -> str:
    """Remove the padding that editors leave, and the byte-order marks of joined files. Refuse other oddities."""
    lines = text.split("\n")
    for number in untidy.tolist():
        line = lines[number].lstrip(" \ufeff").rstrip()
        if line and not line.startswith("#"):
            width = line.count("\t") + 1
            if not width <= len(FIELDS) <= lines[number].count("\t") + 1:
                hint = "; they are separated by spaces" if width < len(FIELDS) <= len(line.split()) else ""
                raise ValueError(
                    f"{file}, line {number + first_line}: a CoNLL row has 10 tab-separated columns, not {width}{hint}"
                )
            if line[0] not in "0123456789":
                raise ValueError(f"{file}, line {number + first_line}: a CoNLL row opens with the word's number")
            line += "\t" * (len(FIELDS) - width)
        lines[number] = line
    return "\n".join(lines)


def _check_identifiers(identifiers: Column, offsets: Ints, lines: Ints, file: str) -> None:
    numbers = np.array([int(cell) if cell.isdecimal() and len(cell) < 10 else 0 for cell in identifiers.types])
    expected = positions(np.diff(offsets)) + 1
    for word in np.flatnonzero(numbers[identifiers.ids] != expected)[:1]:
        found = identifiers.types[identifiers.ids[word]]
        hint = "; is the blank line between two sentences missing?" if found == "1" else ""
        raise ValueError(f"{file}, line {lines[word]}: the ID should be {expected[word]}, not {found!r}{hint}")


def serialise(corpus: Corpus) -> str:
    """CoNLL-U text. Sentences of no words are left out, because the format cannot hold them."""
    columns = {FIELDS.index(name): column.tolist() for name, column in corpus.columns.items()}
    predicted = [FIELDS.index(name) for name in corpus.predicted]
    notes = [f"{_NOTE}{key} = {value}" for key, value in corpus.new_notes.items()]
    outdated = tuple(f"{_NOTE}{key} = " for key in corpus.new_notes)
    new_rows = [] if all(origin.rows for origin in corpus.origins) else _new_rows(corpus, columns)
    replaced = list(columns.items())
    lines: list[str] = []
    for origin, (word, end) in zip(corpus.origins, pairwise(corpus.offsets.tolist()), strict=True):
        if word == end:
            continue
        if not origin.rows:
            lines += [*notes, *new_rows[word:end], ""]
            continue
        pending = notes
        for row in filter(None, origin.rows.split("\n")):
            if row[0] == "#":
                if not row.startswith(outdated):
                    lines.append(row)
                continue
            if pending:
                lines += pending
                pending = []
            cells = row.split("\t")
            cells[0] = cells[0].rstrip(" ")
            if cells[0].isdecimal():
                for place, column in replaced:
                    cells[place] = column[word]
                word += 1
            else:
                for place in predicted:
                    cells[place] = BLANK
            lines.append("\t".join([cell or BLANK for cell in cells] if "" in cells else cells))
        lines.append("")
    return "\n".join([*lines, ""]) if lines else ""


def _new_rows(corpus: Corpus, columns: dict[int, list[str]]) -> list[str]:
    """A row for each word, for sentences that were not read from rows."""
    numbers = [str(number + 1) for number in range(corpus.lengths.max())]
    identifiers = Column(numbers, positions(corpus.lengths)).tolist()
    cells = [columns.get(place, repeat(BLANK)) for place in range(1, len(FIELDS))]
    return list(map("\t".join, zip(identifiers, *cells, strict=False)))
