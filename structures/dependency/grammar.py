"""Eisner's recursion, with or without valence, as a table of rules that ``chart`` evaluates.

An *item* has a value on each span of a sentence; a span's *width* is its last position minus its first. The value
is a sum over the item's rules and over split points of the product of two smaller items, times an arc's weight if
the item draws one. Inside, outside, best tree and sampling all read this one table.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

LEFT, RIGHT = 0, 1
"""The side of its head on which a dependent lies. These also number the leaf items that hold arc weights."""
STOP, CONTINUE = 0, 1

# The other leaves sit on single words: the arc from the root, the constant one, then a word's own potentials.
ROOT, ONE, FIRST_WORD_FACTOR = 2, 3, 4
NO_ARC = -1
_UNBOUNDED = 2**30

Records = Any
"""A NumPy record array, whose fields compiled code reads as attributes."""

_ITEM = np.dtype(
    [(name, np.int32) for name in ("narrowest", "widest", "first_rule", "end_rule", "arc", "prefix_only")]
)
_RULE = np.dtype([(name, np.int32) for name in ("first", "second", "gap")])


class Grammar(NamedTuple):
    """Items in the order of evaluation, leaves first and the whole tree last, and the rules that build them."""

    items: Records
    rules: Records


class _Rule(NamedTuple):
    """Two items in sentence order. They share a word if ``gap`` is 0, and are adjacent if it is 1."""

    first: Hashable
    second: Hashable
    gap: int = 0


class _Item(NamedTuple):
    rules: Sequence[_Rule] = ()
    arc: int = NO_ARC
    prefix_only: bool = False


def _outwards(side: int, near: Hashable, far: Hashable, gap: int = 0) -> _Rule:
    """The rule that joins an item at the head to one further out on ``side``."""
    return _Rule(near, far, gap) if side == RIGHT else _Rule(far, near, gap)


@dataclass
class _Halves:
    """The items for one side of a head, each a list over how many dependents some side has."""

    ready: dict[int, Hashable] = field(default_factory=dict)
    """About to take a dependent, by the count that it will then have."""
    inner: list[Hashable] = field(default_factory=list)
    """Finished and facing its own head, by its count."""
    outer: list[Hashable] = field(default_factory=list)
    """Finished and facing away from its own head, by the count of the word's other side."""


class _Builder:
    """Names the items of the recursion. Without valence they reduce to Eisner's four, and the root's two."""

    def __init__(self, valences: int, sizes: tuple[int, int] | None) -> None:
        self.valences, self.sizes = valences, sizes
        self.counts = [range(max(1, valences, sizes[side] if sizes else 0)) for side in (LEFT, RIGHT)]
        factors = [("decision", *cell) for cell in product((LEFT, RIGHT), range(valences), (STOP, CONTINUE))]
        if sizes:
            factors += [("size", *cell) for cell in product(*map(range, sizes))]
        self.leaves: dict[Hashable, _Item] = dict.fromkeys([LEFT, RIGHT, ROOT, ONE, *factors], _Item())
        self.weighted: dict[Hashable, _Item] = {}

    def decision(self, side: int, count: int, choice: int) -> Hashable:
        return ("decision", side, min(count, self.valences - 1), choice) if self.valences else ONE

    def size(self, side: int, count: int, other_count: int) -> Hashable:
        assert self.sizes
        left, right = (count, other_count) if side == LEFT else (other_count, count)
        return ("size", min(left, self.sizes[LEFT] - 1), min(right, self.sizes[RIGHT] - 1))

    def weigh(self, side: int, terms: list[tuple[Hashable, Hashable]]) -> Hashable:
        """The item that sums halves, each times a factor of its head word."""
        if len(terms) == 1 and terms[0][1] == ONE:
            return terms[0][0]
        name = ("weighted", *terms)
        self.weighted[name] = _Item([_outwards(side, factor, half) for half, factor in terms])
        return name

    def halves(self, side: int) -> _Halves:
        counts, halves = self.counts[side], _Halves()
        for after in counts:
            before = [count for count in counts if min(count + 1, counts[-1]) == after]
            if before:
                terms = [
                    (("complete", side, count), self.decision(side, count, CONTINUE)) for count in before
                ]
                halves.ready[after] = self.weigh(side, list(terms))
        stops = [(("complete", side, count), self.decision(side, count, STOP)) for count in counts]
        if not self.sizes:
            # Independent sides tell each other nothing, so the count is summed out at once.
            halves.inner = halves.outer = [self.weigh(side, list(stops))]
            return halves
        halves.inner = [self.weigh(side, [stop]) for stop in stops]
        halves.outer = [
            self.weigh(side, [(halves.inner[count], self.size(side, count, other)) for count in counts])
            for other in self.counts[1 - side]
        ]
        return halves

    def items(self) -> dict[Hashable, _Item]:
        halves = [self.halves(LEFT), self.halves(RIGHT)]
        incomplete: dict[Hashable, _Item] = {}
        complete: dict[Hashable, _Item] = {}
        for side in (LEFT, RIGHT):
            rules: list[list[_Rule]] = [[] for _ in self.counts[side]]
            rules[0].append(_Rule(ONE, ONE))
            for count, ready in halves[side].ready.items():
                # An incomplete item carries its dependent's inner count to where the outer half joins it.
                for inner_count, inner in enumerate(halves[1 - side].inner):
                    name = ("incomplete", side, count, inner_count)
                    incomplete[name] = _Item([_outwards(side, ready, inner, gap=1)], arc=side)
                    rules[count].append(_outwards(side, name, halves[side].outer[inner_count]))
            complete |= {("complete", side, count): _Item(rules[count]) for count in self.counts[side]}
        rooted: dict[Hashable, _Item] = {
            ("rooted", count): _Item([_Rule(inner, ROOT)], prefix_only=True)
            for count, inner in enumerate(halves[LEFT].inner)
        }
        tree = _Item(
            [_Rule(*pair) for pair in zip(rooted, halves[RIGHT].outer, strict=True)], prefix_only=True
        )
        return self.leaves | incomplete | complete | self.weighted | rooted | {"tree": tree}


def _width_ranges(items: dict[Hashable, _Item]) -> dict[Hashable, tuple[int, int]]:
    """The widths at which each item can be non-zero; a half with five dependents needs five more words."""
    ranges = {name: (_UNBOUNDED, 0) if item.rules else (0, 0) for name, item in items.items()}
    ranges[LEFT] = ranges[RIGHT] = (1, _UNBOUNDED)
    previous = None
    while ranges != previous:
        previous = dict(ranges)
        for name, item in items.items():
            for first, second, gap in item.rules:
                narrowest = min(ranges[name][0], ranges[first][0] + gap + ranges[second][0])
                grows = ranges[name][1] or ranges[first][1] or gap or ranges[second][1]
                ranges[name] = (narrowest, _UNBOUNDED if grows else 0)
    return ranges


@cache
def eisner_grammar(valences: int = 0, sizes: tuple[int, int] | None = None) -> Grammar:
    """The rules for projective trees with a single root (Eisner 1996).

    A word's factors are its ``[side, valences, stop or continue]`` decisions and then its ``sizes`` table, each
    flattened row by row.
    """
    named = _Builder(valences, sizes).items()
    numbers = {name: number for number, name in enumerate(named)}
    ranges = _width_ranges(named)
    items = []
    rules: list[tuple[int, int, int]] = []
    for name, item in named.items():
        items.append((*ranges[name], len(rules), len(rules) + len(item.rules), item.arc, item.prefix_only))
        rules += [(numbers[first], numbers[second], gap) for first, second, gap in item.rules]
    return Grammar(np.array(items, _ITEM), np.array(rules, _RULE))
