"""The features of Grave and Elhadad (2015) for every candidate arc, as a sparse matrix.

They are the head's tag, the dependent's tag, the pair, and the pair with each of the four neighbouring tags, all
crossed with the arc's signed length. The root is a word with a tag of its own, at no distance from any other.
"""

import numpy as np

from gramzoo.corpora import Vocabulary
from gramzoo.models.parser import Tagged
from gramzoo.structures.compiled import Ints, bare_kernel, inlined
from gramzoo.structures.indicators import Indicators
from gramzoo.structures.long_vectors import map_cells, map_runs
from gramzoo.structures.ragged import offsets_of

FARTHEST = 10
_TEMPLATES, _PAIR = 7, 2


def feature_codes(tagged: Tagged, tags: Vocabulary) -> Ints:
    """For each arc and template, the feature's number among all that the tag set allows."""
    words, arcs, numbers = offsets_of(tagged.lengths), offsets_of(tagged.lengths**2), tags.encode(tagged.tags)
    codes = np.empty((arcs[-1], _TEMPLATES), np.int32)

    def fill(first: int, end: int) -> None:
        _fill_codes(tagged.lengths[first:end], numbers[words[first] :], _symbols(tags), codes[arcs[first] :])

    map_runs(fill, arcs)
    return codes


def _symbols(tags: Vocabulary) -> int:
    return len(tags) + 2  # Any other tag, and the root or the edge of the sentence.


def _all_codes(tags: Vocabulary) -> int:
    return _TEMPLATES * (2 * FARTHEST + 1) * _symbols(tags) ** 3


def occurring(tags: Vocabulary, *codes: Ints) -> Ints:
    """The sorted codes that occur. Only those get a weight."""
    seen = np.zeros(_all_codes(tags), bool)
    for table in codes:
        _mark(table, seen)
    return np.flatnonzero(seen)


def feature_matrix(codes: Ints, features: Ints, tags: Vocabulary) -> Indicators:
    """X, with a row for each arc and a column for each of ``features``, made in the memory of ``codes``."""
    numbers = np.full(_all_codes(tags), len(features), np.int32)
    numbers[features] = np.arange(len(features))
    map_cells(lambda arcs: _renumber(codes[arcs], numbers), len(codes))
    return Indicators(codes, len(features), key=_PAIR)


@bare_kernel
def _mark(codes: Ints, seen: np.ndarray) -> None:
    for arc in range(len(codes)):
        for template in range(_TEMPLATES):
            seen[codes[arc, template]] = True


@bare_kernel
def _renumber(codes: Ints, numbers: Ints) -> None:
    for arc in range(len(codes)):
        for template in range(_TEMPLATES):
            codes[arc, template] = numbers[codes[arc, template]]


@inlined
def _tag_at(tags: Ints, position: int, edge: int) -> int:
    return tags[position] if 0 <= position < len(tags) else edge


@bare_kernel
def _fill_codes(lengths: Ints, all_tags: Ints, symbols: int, codes: Ints) -> None:
    arc, first, edge = 0, 0, symbols - 1
    for length in lengths:
        tags = all_tags[first : first + length]
        first += length
        for row in range(length):
            for dependent in range(length):
                distance = max(-FARTHEST, min(FARTHEST, dependent - row)) + FARTHEST
                head = -2 if row == dependent else row
                head_tag, pair = _tag_at(tags, head, edge), _tag_at(tags, head, edge) * symbols + tags[dependent]
                values = (
                    head_tag,
                    _tag_at(tags, dependent, edge),
                    pair,
                    pair * symbols + _tag_at(tags, head - 1, edge),
                    pair * symbols + _tag_at(tags, head + 1, edge),
                    pair * symbols + _tag_at(tags, dependent - 1, edge),
                    pair * symbols + _tag_at(tags, dependent + 1, edge),
                )
                for template, value in enumerate(values):
                    codes[arc, template] = (distance * _TEMPLATES + template) * symbols**3 + value
                arc += 1
