"""Small tables that users type or save from a spreadsheet."""

import csv
import re
from collections import Counter

from gramzoo.corpora.files import PathLike, extension, name_of
from gramzoo.corpora.vocabulary import canonical

_SPACE_FIRST = re.compile(r"\s*(\S|[^\s,;]+) +[^\s]")
_FIRST_MARK = re.compile(r'(?:"[^"]*"|[,;](?=[\t;,][^\t;,]))?[^\t;,]*([\t;,])')  # The first cell may be a mark itself.
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_MOST_LINES_IN_A_ROW = 30

Row = tuple[str, list[str]]
"""The place of a row, for messages, and its cells."""


def parse_table(text: str, path: PathLike) -> list[Row]:
    """The rows that are not empty. Cells are separated by tabs, semicolons, commas or, failing those, spaces."""
    lines = text.split("\n")
    if lines[0].strip() in ("sep=;", "sep=,"):  # Spreadsheets' own note of the separator.
        lines[0] = ""
    separator = _separator([line for line in lines if line.strip()], extension(path) == ".csv")
    rows, number, name = [], 0, name_of(path)
    while number < len(lines):
        raw, taken = _split(lines[number : number + _MOST_LINES_IN_A_ROW], separator)
        cells = [canonical(cell.strip().lstrip("\ufeff").replace("\n", " ").replace("\t", " ")) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((f"{name}, line {number + 1}", cells))
        number += taken
    if not rows:
        raise ValueError(f"{name}: the file is empty")
    return rows


def _separator(lines: list[str], is_csv: bool) -> str | None:
    """Tabs if most lines have them. Otherwise the mark that most lines have first, as ``can,AUX;NOUN`` has a comma."""
    tabbed = sum("\t" in line for line in lines)
    if tabbed > 0.8 * len(lines):
        return "\t"
    firsts = Counter(match[1] for match in map(_FIRST_MARK.match, lines) if match)
    separator, count = firsts.most_common(1)[0] if firsts else ("", 0)
    if is_csv and count:
        return separator
    if count > 0.8 * len(lines):
        # In "can AUX,NOUN", commas only divide tags.
        return None if all(map(_SPACE_FIRST.match, lines)) else separator
    return "\t" if tabbed else None


def _split(lines: list[str], separator: str | None) -> tuple[list[str], int]:
    """The cells of the first row, and how many lines it takes: a quoted cell, such as a gloss, may have several."""
    if separator is None or lines[0] == '"\t"':
        return lines[0].split(), 1
    # A quotation mark is also a word and a tag, and in a typed table nobody quotes it.
    runs_on = '"' not in _QUOTED.sub("", lines[0]).split(separator)[:2]
    source = (f"{line}\n" for line in (lines if runs_on else lines[:1]))
    reader = csv.reader(source, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return lines[0].split(separator), 1
