"""Tables of weights, for a base distribution."""

import math

from gramzoo.corpora.files import PathLike, read_text
from gramzoo.corpora.tables import parse_table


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
