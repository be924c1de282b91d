"""The discriminative parser's features of every candidate arc, hashed into a table of fixed size.

A saved run's weights mean something only under these templates and this hash, so neither may change.
"""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from gramzoo.corpora.ragged import Mask
from gramzoo.models.selective_sharing.contexts import NOMINALS, PROPERTIES, Habits, Hashes, Words
from gramzoo.structures.compiled import Floats, Ints, inlined, kernel
from gramzoo.structures.ragged import offsets_of, ranges

_COUNTED = {
    "verbs": ("VERB",),
    "nominals": NOMINALS,
    "adpositions": ("ADP",),
    "conjunctions": ("CCONJ", "CONJ"),
    "subordinators": ("SCONJ",),
    "auxiliaries": ("AUX",),
}
_OF_PAIRS = ("length", "adjacent", "marks", "like_head", "like_dependent", "rhyme", *_COUNTED)
"""Counts are of what lies between the two words."""

_LENGTHS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7, 7, 8])
_TAG, _ENDING, _LAST = (PROPERTIES.index(name) for name in ("tag", "ending", "last"))

_TAGS, _KINDS = "h.tag d.tag", "h.kind d.kind"
_SIDES = ("inner", "outer")
_AROUND = [f"{word}.{side}" for word in "hd" for side in _SIDES]

TEMPLATES = {
    "basic": [
        *("h.tag length", "d.tag length", _TAGS, f"{_TAGS} length"),
        *(f"{_TAGS} {place}_next" for place in _AROUND),
    ],
    "between": [
        *(f"{_TAGS} {name}" for name in (*_COUNTED, "marks", "like_head like_dependent")),
        *(f"{_KINDS} {names}" for names in ("verbs marks", "nominals", "conjunctions marks")),
        f"{_KINDS} h.inner_verbs h.outer_verbs",
    ],
    "context": [
        *(f"{_KINDS} h.{one}_next d.{other}_next" for one in _SIDES for other in _SIDES),
        *(f"{word}.tag {word}.inner_next {word}.outer_next adjacent" for word in "hd"),
        *(f"{_KINDS} {place}_next {place}_second" for place in _AROUND),
        *(f"{_KINDS} {place}_{name}" for place in _AROUND[:2] + _AROUND[3:] for name in ("phrase", "marker")),
        *(f"{_KINDS} {word}.inner_clause verbs" for word in "hd"),
        *(f"{_KINDS} {word}.outer_clause" for word in "hd"),
        *(f"{_KINDS} d.inner_{names}" for names in ("phrase adjacent", "marker nominals", "phrase h.outer_phrase")),
    ],
    "habits": [
        *(f"h.kind d.tag d.{side}_{name}" for side in _SIDES for name in ("nominal", "verbal")),
        *(f"h.tag d.kind h.{side}_nominal" for side in _SIDES),
        *("d.tag d.inner_lean adjacent", "h.kind d.tag d.inner_lean", "h.tag h.inner_lean adjacent"),
    ],
    "words": [
        *("h.kind d.tag d.form", "h.tag h.form d.kind", "d.tag d.form adjacent"),
        *(f"{_KINDS} d.ending", f"{_KINDS} h.ending", f"{_TAGS} rhyme"),
    ],
}
"""By group. A template names properties of the head (h), of the dependent (d) and of the pair."""

_BATCH_WORDS = 500


class ArcFeatures:
    """A feature's hash is the sum of its properties, each times a number that belongs to the template."""

    def __init__(self, words: Words, habits: Habits | None, groups: Sequence[str], features: int) -> None:
        """``features`` is a power of two."""
        self.lengths, self._starts, self._shift = words.lengths, offsets_of(words.lengths), 33 - features.bit_length()
        self._properties, self._marks = words.properties(habits), words.marks
        self._counted = np.stack([words.among(names) for names in _COUNTED.values()], axis=1)
        templates = [template for group in groups for template in TEMPLATES[group]]
        names = [f"h.{name}" for name in PROPERTIES], [f"d.{name}" for name in PROPERTIES], _OF_PAIRS
        self._multipliers = tuple(
            np.array([[_hash(each, name) * (name in each.split()) for each in templates] for name in own], np.uint32)
            for own in names
        )
        self._salts = np.array([[_hash(each, kind) for each in templates] for kind in ("word", "root")], np.uint32)

    def batches(self, sentences: Ints) -> list[Ints]:
        """Some sentences in runs of a few hundred words."""
        runs = offsets_of(self.lengths[sentences])[:-1] // _BATCH_WORDS
        return np.split(sentences, np.flatnonzero(np.diff(runs)) + 1)

    def cells(self, sentences: Ints) -> Hashes:
        """[arc, template]: a cell of a table of weights by [side of the dependent, feature], flattened."""
        lengths = self.lengths[sentences]
        words = ranges(self._starts[sentences], lengths)
        own = self._properties[words], self._marks[words], self._counted[words]
        return _cells(lengths, *own, self._multipliers, self._salts, self._shift)

    def scores(self, weights: Floats) -> Floats:
        """Of all arcs."""
        batches = self.batches(np.arange(len(self.lengths)))
        return np.concatenate([weights.take(self.cells(sentences)).sum(axis=1) for sentences in batches])


@cache
def _hash(template: str, name: str) -> int:
    return int.from_bytes(hashlib.blake2s(f"{template}/{name}".encode(), digest_size=4).digest()) | 1


@kernel
def _word_hashes(properties: Hashes, multipliers: Hashes) -> Hashes:
    hashes = np.zeros((len(properties), 2, multipliers.shape[1]), np.uint32)
    for word in range(len(properties)):
        for side in range(2):
            for name in range(len(multipliers)):
                value = properties[word, side, name]
                for template in range(multipliers.shape[1]):
                    hashes[word, side, template] += value * multipliers[name, template]
    return hashes


@inlined
def _describe_pair(properties: Hashes, marks: Ints, counted: Ints, head: int, word: int, pair: Hashes) -> None:
    distance, low, high = abs(head - word), min(head, word) + 1, max(head, word)
    like_head = like_dependent = 0
    for between in range(low, high):
        like_head += properties[between, 0, _TAG] == properties[head, 0, _TAG]
        like_dependent += properties[between, 0, _TAG] == properties[word, 0, _TAG]
    pair[0], pair[1] = _LENGTHS[min(distance, len(_LENGTHS) - 1)], min(distance, 2)
    pair[2], pair[3], pair[4] = min(abs(marks[head] - marks[word]), 2), min(like_head, 2), min(like_dependent, 2)
    pair[5] = properties[head, 0, _LAST] == properties[word, 0, _LAST]
    pair[5] += properties[head, 0, _ENDING] == properties[word, 0, _ENDING]
    for group in range(counted.shape[1]):
        pair[6 + group] = min(counted[max(low, high), group] - counted[low, group], 2)


@kernel
def _cells(
    lengths: Ints,
    properties: Hashes,
    marks: Ints,
    members: Mask,
    multipliers: tuple[Hashes, ...],
    salts: Hashes,
    shift: int,
) -> Hashes:
    of_heads, of_dependents, of_pairs = multipliers
    heads, dependents = _word_hashes(properties, of_heads), _word_hashes(properties, of_dependents)
    counted = np.zeros((len(members) + 1, members.shape[1]), np.int64)
    for word in range(len(members)):
        counted[word + 1] = counted[word] + members[word]
    templates = salts.shape[1]
    cells, pair = np.empty(((lengths**2).sum(), templates), np.uint32), np.empty(len(of_pairs), np.uint32)
    arc = first = 0
    for length in lengths:
        for head in range(first, first + length):
            for word in range(first, first + length):
                side, root = int(word > head), int(word == head)
                _describe_pair(properties, marks, counted, head, word, pair)
                for slot in range(templates):
                    cells[arc, slot] = salts[root, slot] + heads[head, side, slot] + dependents[word, 1 - side, slot]
                for name in range(len(pair)):
                    value = pair[name]
                    for slot in range(templates if value else 0):
                        cells[arc, slot] += value * of_pairs[name, slot]
                for slot in range(templates):
                    cells[arc, slot] = (cells[arc, slot] >> shift) + (side << (32 - shift))
                arc += 1
        first += length
    return cells
