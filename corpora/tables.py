"""Small tables that users type or save from a spreadsheet."""

import csv
import math
import re
from collections import Counter

from gramzoo.corpora.files import PathLike, extension, name_of, read_text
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


def read_weights(path: PathLike) -> dict[str, float | dict[str, float]]:
    """Read a base distribution: rows of outcome and weight, or rows of tag, outcome and weight."""
    rows = parse_table(read_text(path), path)
    if len(rows) > 1 and not any(map(str.isdigit, rows[0][1][-1])):
        rows = rows[1:]  # A header.
    width = len(rows[0][1])
    tables: dict[str, dict[str, float]] = {}
    for place, cells in rows:
        if len(cells) != width or width not in (2, 3) or not all(cells):
            raise ValueError(f"{place}: every row needs an outcome and a weight, or a tag before those two")
        try:
            weight = float(cells[-1])
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise ValueError(f"{place}: a weight is a number such as 0.5, from 0 up, not {cells[-1]!r}")
        table = tables.setdefault(cells[0] if width == 3 else "", {})
        if cells[-2].lower() == "total" and len(table) > 1 and math.isclose(weight, sum(table.values())):
            raise ValueError(f"{place}: this looks like a spreadsheet's total, not an outcome; delete the row")
        if cells[-2] in table:
            raise ValueError(f"{place}: {cells[-2]!r} has a weight already")
        table[cells[-2]] = weight
    return {**tables} if width == 3 else {**tables[""]}
