"""Small tables that users type or save from a spreadsheet."""

import csv
import math
import re
from collections import Counter

from gramzoo.corpora.files import PathLike, extension, name_of, read_text
from gramzoo.corpora.vocabulary import canonical

_SPACE_FIRST = re.compile(r"\s*(\S|[^\s,;]+) +[^\s]")

Row = tuple[str, list[str]]
"""The place of a row, for messages, and its cells."""


def parse_table(text: str, path: PathLike) -> list[Row]:
    """The rows that are not empty. Cells are separated by tabs, semicolons, commas or, failing those, spaces."""
    lines = text.split("\n")
    if lines[0].strip() in ("sep=;", "sep=,"):  # Spreadsheets' own note of the separator.
        lines[0] = ""
    filled = [line for line in lines if line.strip()]
    is_csv = extension(path) == ".csv"
    lines_with = Counter({mark: sum(mark in line for line in filled) for mark in "\t;,"})
    separator = next((mark for mark in "\t;," if lines_with[mark] > 0.8 * len(filled)), None)
    if separator is None and (is_csv or lines_with["\t"]):
        separator = lines_with.most_common(1)[0][0] if is_csv else "\t"
    if separator in (",", ";") and not is_csv and all(_SPACE_FIRST.match(line) for line in filled):
        separator = None  # As in "can AUX,NOUN", where commas only divide tags.
    rows = []
    for number, line in enumerate(lines, 1):
        cells = [canonical(cell.strip()) for cell in _split(line, separator)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((f"{name_of(path)}, line {number}", cells))
    if not rows:
        raise ValueError(f"{name_of(path)}: the file is empty")
    return rows


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return line.split()
    try:
        return next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True), [])
    except csv.Error:  # A quotation mark is also a word, and in a typed table nobody quotes it.
        return line.split(separator)


def read_weights(path: PathLike) -> dict[str, float | dict[str, float]]:
    """Read a base distribution: rows of outcome and weight, or rows of tag, outcome and weight."""
    rows = parse_table(read_text(path), path)
    if len(rows) > 1 and not any(map(str.isdigit, rows[0][1][-1])):
        rows = rows[1:]  # A header.
    width = len(rows[0][1])
    tables: dict[str, dict[str, float]] = {}
    for place, cells in rows:
        if len(cells) != width or width not in (2, 3):
            raise ValueError(f"{place}: every row needs an outcome and a weight, or a tag before those two")
        try:
            weight = float(cells[-1])
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise ValueError(f"{place}: a weight is a number such as 0.5, from 0 up, not {cells[-1]!r}")
        table = tables.setdefault(cells[0] if width == 3 else "", {})
        if cells[-2] in table:
            raise ValueError(f"{place}: {cells[-2]!r} has a weight already")
        table[cells[-2]] = weight
    return {**tables} if width == 3 else {**tables[""]}
