"""Eisner's recursion, with or without valence, as a table of products that ``chart`` evaluates.

An *item* has a value on each span of a sentence, and a span's *width* is its last position minus its first.
An item's values at one width are a *row*. A row is a sum of products of two earlier rows, times an arc's
weight if the item draws one. Inside, outside, best tree and sampling all read this one table.
"""

from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gramzoo.structures.compiled import Ints

LEFT, RIGHT = 0, 1
"""The side of its head on which a dependent lies. These also number the items that hold arc weights."""
STOP, CONTINUE = 0, 1

# The other given items sit on single words: the arc from the root, the constant one, then the word's factors.
ROOT, ONE, FIRST_WORD_FACTOR = 2, 3, 4
NO_ARC = -1

LONGEST_BY_CONSTITUENTS = 64
"""Up to this length a size table is applied to whole constituents, which takes cubic memory but less time."""

Records = Any
"""A NumPy record array, whose fields compiled code reads as attributes."""


class Grammar(NamedTuple):
    """The recursion for sentences up to some length."""

    rows: Records
    """An item's row for a width is number ``item * longest + width``."""
    runs: Records
    order: Ints
    """The rows to compute, narrowest first."""
    longest: int
    most_products: int
    tree: int
    """The first row of the item that is a whole tree."""


class _Row(NamedTuple):
    width: int
    first_run: int
    end_run: int
    arc: int
    prefix_only: bool


class _Run(NamedTuple):
    """A product of two rows, read so many words into the span, and ``splits - 1`` more like it.

    In each next one the split point moves right: the first part is a word wider, and the second narrower.
    """

    first: int
    first_start: int
    second: int
    second_start: int
    splits: int = 1


class _Builder:
    """Defines rows one width at a time. Without valence the items reduce to Eisner's four, and the root's."""

    def __init__(self, longest: int, valences: int, sizes: tuple[int, int] | None) -> None:
        self.longest, self.valences, self.sizes = longest, valences, sizes
        self.counts = [range(max(1, valences, sizes[side] if sizes else 0)) for side in (LEFT, RIGHT)]
        decisions = product((LEFT, RIGHT), range(valences), (STOP, CONTINUE))
        factors: list[Hashable] = [("decision", *cell) for cell in decisions]
        factors += [("size", *cell) for cell in product(*map(range, sizes or (0, 0)))]
        self.items: dict[Hashable, int] = {
            name: number for number, name in enumerate([LEFT, RIGHT, ROOT, ONE, *factors])
        }
        # Rows that could only be zero are left out: a half with five dependents needs five more words.
        self.widths = dict.fromkeys(self.items, range(1))
        self.rows: dict[int, _Row] = {}
        self.runs: list[_Run] = []
        self.width = 0
        # For each side, the halves that are about to take a dependent, by the count they will then have; and
        # the finished ones. An inner half faces its word's own head and goes by its count. An outer half
        # faces away, and goes by the count of the word's other side.
        self.ready: list[dict[int, Hashable]] = [{}, {}]
        self.inner: list[list[Hashable]] = [[], []]
        self.outer: list[list[Hashable]] = [[], []]

    def row(self, name: Hashable, width: int) -> int:
        return self.items.setdefault(name, len(self.items)) * self.longest + width

    def define(self, name: Hashable, runs: Iterable[_Run], arc: int = NO_ARC, prefix: bool = False) -> None:
        first_run = len(self.runs)
        self.runs += runs
        if len(self.runs) > first_run:
            self.rows[self.row(name, self.width)] = _Row(self.width, first_run, len(self.runs), arc, prefix)
            self.widths[name] = range(self.widths.get(name, [self.width])[0], self.width + 1)

    def join(self, side: int, pairs: Iterable[tuple[Hashable, Hashable]], gap: int = 0) -> Iterator[_Run]:
        """Each way to cover the span by an item at the head and one further out on ``side``.

        The two share a word if ``gap`` is 0, and are adjacent if it is 1.
        """
        shared = self.width - gap
        for pair in pairs:
            first, second = pair if side == RIGHT else pair[::-1]
            if first in self.widths and second in self.widths:
                low = max(self.widths[first][0], shared - self.widths[second][-1])
                high = min(self.widths[first][-1], shared - self.widths[second][0])
                if low <= high:
                    yield _Run(self.row(first, low), 0, self.row(second, shared - low), low + gap, high - low + 1)

    def place(self, *parts: tuple[Hashable, int, int]) -> list[_Run]:
        """The product of two (item, start, width) parts, unless one of them is always zero."""
        (first, first_start, first_width), (second, second_start, second_width) = parts
        if first_width not in self.widths.get(first, ()) or second_width not in self.widths.get(second, ()):
            return []
        return [_Run(self.row(first, first_width), first_start, self.row(second, second_width), second_start)]

    def attach_by_halves(self, side: int, count: int) -> list[_Run]:
        """Eisner's way to a head's latest dependent: its inner half and the arc, then its outer half."""
        pairs = []
        for inner_count, inner in enumerate(self.inner[1 - side]):
            incomplete = ("incomplete", side, count, inner_count)
            facing = self.join(side, [(self.ready[side][count], inner)], gap=1)
            if self.valences or self.sizes:
                self.define(incomplete, facing, arc=side)
            else:
                # The same two halves lie under an arc in either direction, so their sum is taken once.
                self.define("facing", facing if side == LEFT else ())
                self.define(incomplete, [_Run(self.row(side, self.width), 0, self.row("facing", self.width), 0)])
            pairs.append((incomplete, self.outer[side][inner_count]))
        return list(self.join(side, pairs))

    def attach_by_constituents(self, side: int, count: int) -> list[_Run]:
        """The same sum with the dependent's halves joined first, so no item carries two words' counts."""
        runs = []
        for taken in range(self.width):
            ready = (self.ready[side][count], 0 if side == RIGHT else self.width - taken, taken)
            runs += self.place(ready, (("attached", side, taken), 0, self.width))
        return runs

    def define_attached(self, side: int, taken: int) -> None:
        """A constituent and the arc to it, filling the span beyond the head and its ``taken`` words."""
        width, start = self.width - taken - 1, taken + 1 if side == RIGHT else 0
        runs = []
        for top in range(width + 1):
            arc = self.row(RIGHT, start + top) if side == RIGHT else self.row(LEFT, self.width - top)
            runs.append(_Run(arc, 0 if side == RIGHT else top, self.row(("constituent", top), width), start))
        self.define(("attached", side, taken), runs)

    def define_constituent(self, top: int) -> None:
        """A word with all of its descendants, ``top`` of which lie on its left."""
        runs = []
        for left, right in zip(self.inner[LEFT], self.outer[RIGHT], strict=True):
            runs += self.place((left, 0, top), (right, top, self.width - top))
        self.define(("constituent", top), runs)

    def weigh(self, side: int, pairs: list[tuple[Hashable, Hashable]]) -> Hashable:
        """The item that sums halves, each paired with a factor of its head word."""
        if len(pairs) == 1 and pairs[0][0] == ONE:
            return pairs[0][1]
        name = ("weighted", *pairs)
        self.define(name, self.join(side, pairs))
        return name

    def decide(self, side: int, counts: Iterable[int], choice: int) -> Hashable:
        """The complete halves with any of these counts, after they choose to stop or to continue."""
        pairs: list[tuple[Hashable, Hashable]] = []
        for count in counts:
            factor = ("decision", side, min(count, self.valences - 1), choice) if self.valences else ONE
            pairs.append((factor, ("complete", side, count)))
        return self.weigh(side, pairs)

    def define_halves(self, side: int, needs_outer: bool) -> None:
        counts = self.counts[side]
        for after in counts[1:] or counts:
            before = [count for count in counts if min(count + 1, counts[-1]) == after]
            self.ready[side][after] = self.decide(side, before, CONTINUE)
        if not self.sizes:
            # Independent sides tell each other nothing, so the count is summed out at once.
            self.inner[side] = self.outer[side] = [self.decide(side, counts, STOP)]
            return
        self.inner[side] = [self.decide(side, [count], STOP) for count in counts]
        self.outer[side] = []
        for other in self.counts[1 - side] if needs_outer else ():
            cells = [(count, other) if side == LEFT else (other, count) for count in counts]
            factors = [("size", *map(min, cell, [size - 1 for size in self.sizes])) for cell in cells]
            self.outer[side].append(self.weigh(side, list(zip(factors, self.inner[side], strict=True))))

    def define_width(self, width: int) -> None:
        self.width = width
        by_constituents = bool(self.sizes) and self.longest <= LONGEST_BY_CONSTITUENTS
        attach = self.attach_by_constituents if by_constituents else self.attach_by_halves
        for side in (LEFT, RIGHT):
            for taken in range(width if by_constituents else 0):
                self.define_attached(side, taken)
            if width == 0:
                self.define(("complete", side, 0), self.join(side, [(ONE, ONE)]))
            for count in self.ready[side]:
                self.define(("complete", side, count), attach(side, count))
        for side in (LEFT, RIGHT):
            self.define_halves(side, needs_outer=side == RIGHT or not by_constituents)
        for top in range(width + 1 if by_constituents else 0):
            self.define_constituent(top)
        rooted = [("rooted", half) for half in self.inner[LEFT]]
        for name, half in zip(rooted, self.inner[LEFT], strict=True):
            self.define(name, self.join(LEFT, [(ROOT, half)]), prefix=True)
        self.define("tree", self.join(RIGHT, zip(rooted, self.outer[RIGHT], strict=True)), prefix=True)


def _records(values: Iterable[tuple[int, ...]], fields: tuple[str, ...]) -> Records:
    return np.array(list(values), np.dtype([(name, np.int32) for name in fields]))


@lru_cache(maxsize=32)
def eisner_grammar(longest: int, valences: int = 0, sizes: tuple[int, int] | None = None) -> Grammar:
    """The recursion for projective trees with a single root (Eisner 1996), up to ``longest`` words.

    A word's factors are its ``[side, valences, stop or continue]`` decisions and then its ``sizes`` table,
    each flattened row by row.
    """
    builder = _Builder(longest, valences, sizes)
    for width in range(longest):
        builder.define_width(width)
    # The given arcs are rows without runs. Marking them lets a traceback see an arc that is one of two parts.
    arcs = {
        builder.row(side, width): _Row(width, 0, 0, side, False) for side in (LEFT, RIGHT) for width in range(longest)
    }
    known, blank = arcs | builder.rows, _Row(0, 0, 0, NO_ARC, False)
    rows = _records((known.get(row, blank) for row in range(len(builder.items) * longest)), _Row._fields)
    runs = _records(builder.runs, _Run._fields)
    products = np.concatenate(([0], np.cumsum(runs["splits"])))
    most_products = int(np.max(products[rows["end_run"]] - products[rows["first_run"]]))
    return Grammar(rows, runs, np.array(list(builder.rows)), longest, most_products, builder.row("tree", 0))
