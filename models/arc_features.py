"""The features of Grave and Elhadad (2015) for every candidate arc, as a sparse matrix.

They are the head's tag, the dependent's tag, the pair, and the pair with each of the four neighbouring tags, all
crossed with the arc's signed length. The root is a word with a tag of its own, at no distance from any other.
"""

import numpy as np
from scipy import sparse

from gramzoo.corpora import Vocabulary
from gramzoo.models.parser import Tagged
from gramzoo.structures.compiled import Ints, bare_kernel, inlined

FARTHEST = 10
_TEMPLATES = 7


def feature_codes(tagged: Tagged, tags: Vocabulary) -> Ints:
    """For each arc and template, the feature's number among all that the tag set allows."""
    codes = np.empty((int((tagged.lengths**2).sum()), _TEMPLATES), np.int32)
    _fill_codes(tagged.lengths, tags.encode(tagged.tags), _symbols(tags), codes)
    return codes


def _symbols(tags: Vocabulary) -> int:
    return len(tags) + 2  # Any other tag, and the root or the edge of the sentence.


def _all_codes(tags: Vocabulary) -> int:
    return _TEMPLATES * (2 * FARTHEST + 1) * _symbols(tags) ** 3


def occurring(tags: Vocabulary, *codes: Ints) -> Ints:
    """The sorted codes that occur. Only those get a weight."""
    seen = np.zeros(_all_codes(tags), bool)
    for table in codes:
        seen[table] = True
    return np.flatnonzero(seen)


def feature_matrix(codes: Ints, features: Ints, tags: Vocabulary) -> sparse.csr_array:
    """X, with a row for each arc and a column for each of ``features``. Other codes are left out."""
    numbers = np.zeros(_all_codes(tags), np.int32)
    numbers[features] = np.arange(1, len(features) + 1)
    columns = numbers[codes].ravel()
    present = (columns > 0).astype(np.float64)
    np.subtract(columns, 1, out=columns, where=columns > 0)
    starts = np.arange(0, codes.size + 1, _TEMPLATES, dtype=np.int32 if codes.size < 2**31 else np.int64)
    return sparse.csr_array((present, columns, starts), shape=(len(codes), len(features)))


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
