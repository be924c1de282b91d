"""CoNLL-U and CoNLL-X, which share ten tab-separated columns."""

import re

import numpy as np

from gramzoo.corpora.corpus import FIELDS, Corpus, Origin
from gramzoo.corpora.vocabulary import BLANK, Column

_NOTE = "# gramzoo_"
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # The ID of a multiword token or an empty node.
_WORD_ROW = re.compile(r"(?:[\s\ufeff]*#.*\n)*\s*1(?:-\d+)?\t(?:.*\t){5}")


def looks_like_conll(text: str) -> bool:
    return _WORD_ROW.match(text) is not None


def parse(text: str, file: str) -> Corpus:
    """Read the columns that models use, and keep every sentence's lines for writing back."""
    forms: list[str] = []
    upos: list[str] = []
    xpos: list[str] = []
    heads: list[str] = []
    offsets, origins, notes = [0], [], {}
    lines = text.split("\n")
    lines.append("")
    identifiers = [str(number) for number in range(64)]
    first, word = 0, 1
    for number, line in enumerate(lines):
        cells = line.split("\t")
        if len(cells) != 10 or cells[0] != identifiers[word] or not cells[1]:
            cells = _tidy(line)
            lines[number] = line = "\t".join(cells)
            if not line:
                if word > 1:
                    rows = "\n".join(filter(None, lines[first:number]))
                    origins.append(Origin(file, first + 1, rows))
                    offsets.append(len(forms))
                if word > 1 or first == number:  # Comments that stand alone join the next sentence.
                    first, word = number + 1, 1
                continue
            if line.startswith(_NOTE):
                key, _, value = line.removeprefix(_NOTE).partition("=")
                notes[key.strip()] = value.strip()
            if line.startswith("#") or not _is_word(cells, word, f"{file}, line {number + 1}"):
                continue
        forms.append(cells[1])
        upos.append(cells[3])
        xpos.append(cells[4])
        heads.append(cells[6])
        word += 1
        if word == len(identifiers):
            identifiers.append(str(word))
    if origins and any(lines[first:]):
        last = origins[-1]
        origins[-1] = Origin(file, last.line, "\n".join([last.rows, *filter(None, lines[first:])]))
    columns = {"form": forms, "upos": upos, "xpos": xpos, "head": heads}
    cleaned = {name: _stripped(Column.of(cells)) for name, cells in columns.items()}
    return Corpus(np.array(offsets), cleaned, origins, file, notes=notes)


def _tidy(line: str) -> list[str]:
    """The cells of an unusual line, less the padding of editors and the byte-order marks of joined files."""
    line = line.lstrip(" \ufeff")
    if line.startswith("#"):
        return [line.rstrip("\t")]
    cells = [cell.strip(" ") for cell in line.split("\t")] if line.strip() else []
    while len(cells) > len(FIELDS) and not cells[-1]:
        cells.pop()
    return cells


def _is_word(cells: list[str], expected: int, place: str) -> bool:
    """Whether a row is the next word, as against a multiword token or an empty node. Refuses anything else."""
    if len(cells) != len(FIELDS):
        hint = "; the columns are separated by spaces" if len(" ".join(cells).split()) >= 10 > len(cells) else ""
        raise ValueError(f"{place}: a CoNLL row has 10 tab-separated columns, and this has {len(cells)}{hint}")
    if _NOT_A_WORD.fullmatch(cells[0]):
        return False
    if cells[0] != str(expected):
        hint = "; is the blank line between two sentences missing?" if cells[0] == "1" else ""
        raise ValueError(f"{place}: the word's ID should be {expected}, not {cells[0]!r}{hint}")
    if not cells[1]:
        raise ValueError(f"{place}: the FORM column is empty")
    return True


def _stripped(column: Column) -> Column:
    merged = Column.of([cell.strip(" ") or BLANK for cell in column.types])
    return Column(merged.types, merged.ids[column.ids])


def serialise(corpus: Corpus) -> str:
    """CoNLL-U text. Sentences of no words are left out, because the format cannot hold them."""
    columns = [(FIELDS.index(name), column.tolist()) for name, column in corpus.columns.items()]
    predicted = [FIELDS.index(name) for name in corpus.predicted]
    notes = [f"{_NOTE}{key} = {value}" for key, value in corpus.notes.items()]
    lines: list[str] = []
    word = 0
    for origin, length in zip(corpus.origins, corpus.lengths.tolist(), strict=True):
        if not length:
            continue
        rows = origin.rows.split("\n") if origin.rows else [f"{i + 1}" + "\t_" * 9 for i in range(length)]
        pending = notes
        for row in rows:
            if row.startswith("#"):
                if not row.startswith(_NOTE):
                    lines.append(row)
                continue
            lines += pending
            pending = []
            cells = row.split("\t")
            if cells[0].isdecimal():
                for place, column in columns:
                    cells[place] = column[word]
                word += 1
            else:
                for place in predicted:
                    cells[place] = BLANK
            lines.append("\t".join([cell or BLANK for cell in cells] if "" in cells else cells))
        lines.append("")
    return "\n".join([*lines, ""]) if lines else ""
