"""The first pass of parsing: a PCFG chart, boiled down to the forest of rules that are likely enough to matter."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.count_table import add, count_of, empty_table, extend, with_room
from gramzoo.structures.fragments.rules import Rules
from gramzoo.structures.hypergraph import HEAD, NONE, POSITION, empty_edges, put_edge
from gramzoo.structures.ragged import offsets_of

LONGEST_CHAIN = 6
"""The most unary rules that a parse stacks over one span, however many the treebank does."""


class RuleIndex(NamedTuple):
    """Rules grouped by one of their labels: those of label ``l`` are the entries ``offsets[k, l]:offsets[k, l + 1]``.

    Binary rules are listed for each kind ``k`` of split that they can make; see ``_kind``. Most have a tag on one side,
    and so are of no use to most splits. Unary rules have the one kind 0.
    """

    offsets: Ints
    rules: Ints
    parents: Ints
    lefts: Ints
    rights: Ints
    probabilities: Floats

    @staticmethod
    def of(rules: Rules, probabilities: Floats, arity: int, labels: Ints) -> "RuleIndex":
        """Group the rules that have ``arity`` labelled children by their entry in ``labels``."""
        chosen = np.flatnonzero(rules.arities == arity)
        kinds = [chosen[np.argsort(labels[chosen], kind="stable")]]
        if arity == 2:
            covers = _labels_over(rules, 0), _labels_over(rules, 2)
            lefts, rights = rules.lefts[kinds[0]], rules.rights[kinds[0]]
            kinds = [kinds[0][left[lefts] & right[rights]] for left in covers for right in covers]
        chosen, starts = np.concatenate(kinds), offsets_of([len(kind) for kind in kinds])[:-1, None]
        offsets = starts + [offsets_of(np.bincount(labels[kind], minlength=rules.labels)) for kind in kinds]
        # Unsigned indices spare the innermost loops the test for counting from the end.
        parents, lefts, rights = (side[chosen].astype(np.uint32) for side in (rules.parents, rules.lefts, rules.rights))
        return RuleIndex(offsets.astype(np.uint32), chosen, parents, lefts, rights, probabilities[chosen])


def _labels_over(rules: Rules, arity: int) -> NDArray[np.bool_]:
    """Whether each label can stand, through unary rules, over a rule of this arity: one word for 0, several for 2."""
    found, unary = np.zeros(rules.labels, dtype=bool), rules.arities == 1
    found[rules.parents[rules.arities == arity]] = True
    for _ in range(LONGEST_CHAIN):
        found[rules.parents[unary][found[rules.lefts[unary]]]] = True
    return found


class Tags(NamedTuple):
    """The lexical rules open to a sentence: word ``w`` has the entries ``offsets[w]:offsets[w + 1]``."""

    offsets: Ints
    rules: Ints
    labels: Ints
    probabilities: Floats


class Chart(NamedTuple):
    """Inside probabilities by span and label, divided by ``exp(scales)``; ``bottom`` has no unary rule on top."""

    bottom: Floats
    top: Floats
    scales: Floats


@bare_kernel
def _cell(start: int, end: int) -> int:
    return end * (end - 1) // 2 + start


@bare_kernel
def _kind(start: int, middle: int, end: int) -> int:
    """Which sides of a split have more than one word."""
    return 2 * (middle > start + 1) + (end > middle + 1)


@bare_kernel
def _stack_unaries(bottom: Floats, unary: RuleIndex, layers: Floats) -> None:
    """Fill ``layers[d]`` with one span's inside probabilities for nodes that have ``d`` unary rules above them."""
    for depth in range(len(layers) - 1, -1, -1):
        for label in range(len(bottom)):
            layers[depth, label] = bottom[label]
        if depth < len(layers) - 1:
            for entry in range(len(unary.rules)):
                below = layers[depth + 1, unary.lefts[entry]]
                layers[depth, unary.parents[entry]] += unary.probabilities[entry] * below


@bare_kernel
def _add_split(
    by_left: RuleIndex,
    kind: int,
    openers: Ints,
    count: int,
    top: Floats,
    left: int,
    right: int,
    factor: float,
    sums: Floats,
) -> None:
    offsets, _, parents, _, rights, probabilities = by_left
    right_sums = top[right]
    for opener in range(count):
        label = np.int64(openers[left, opener])
        weight = factor * top[left, label]
        for entry in range(offsets[kind, label], offsets[kind, label + 1]):
            sums[parents[entry]] += weight * probabilities[entry] * right_sums[rights[entry]]


@kernel
def fill_chart(tags: Tags, by_left: RuleIndex, unary: RuleIndex, chain: int) -> Chart:
    """Run the inside algorithm over parses that stack at most ``chain`` unary rules."""
    words, labels = len(tags.offsets) - 1, by_left.offsets.shape[1] - 1
    cells = words * (words + 1) // 2
    bottom, top, scales = np.zeros((cells, labels)), np.zeros((cells, labels)), np.full(cells, -np.inf)
    layers = np.empty((chain + 1, labels))
    # For each span, the labels found there that can be a left child.
    openers, opener_counts = np.empty((cells, labels), dtype=np.uint32), np.zeros(cells, dtype=np.int64)
    offsets = by_left.offsets
    for end in range(1, words + 1):
        for start in range(end - 1, -1, -1):
            cell = _cell(start, end)
            sums, scale = bottom[cell], -np.inf
            if end == start + 1:
                scale = 0.0
                for option in range(tags.offsets[start], tags.offsets[end]):
                    sums[tags.labels[option]] += tags.probabilities[option]
            for middle in range(start + 1, end):
                scale = max(scale, scales[_cell(start, middle)] + scales[_cell(middle, end)])
            if scale == -np.inf:
                continue
            for middle in range(start + 1, end):
                left, right = _cell(start, middle), _cell(middle, end)
                factor, kind = np.exp(scales[left] + scales[right] - scale), _kind(start, middle, end)
                _add_split(by_left, kind, openers, opener_counts[left] if factor else 0, top, left, right, factor, sums)
            total = sums.sum()
            if total > 0.0:
                scales[cell] = scale + np.log(total)
                for label in range(labels):
                    sums[label] /= total
                _stack_unaries(sums, unary, layers)
                kind = 2 * (end > start + 1)
                for label in range(labels):
                    top[cell, label] = layers[0, label]
                    if layers[0, label] > 0.0 and (
                        offsets[kind, label + 1] > offsets[kind, label]
                        or offsets[kind + 1, label + 1] > offsets[kind + 1, label]
                    ):
                        openers[cell, opener_counts[cell]] = label
                        opener_counts[cell] += 1
    return Chart(bottom, top, scales)


@bare_kernel
def _list_splits(
    top: Floats,
    factors: Floats,
    by_parent: RuleIndex,
    start: int,
    end: int,
    label: int,
    least: float,
    ways: Ints,
    masses: Floats,
    found: int,
) -> int:
    """Append ways to build a label over a span by a binary rule: all with a mass of ``least``, and the likeliest."""
    largest = 0.0
    for middle in range(start + 1, end):
        left, right, kind = top[_cell(start, middle)], top[_cell(middle, end)], _kind(start, middle, end)
        factor = factors[middle]
        for entry in range(by_parent.offsets[kind, label], by_parent.offsets[kind, label + 1]):
            mass = factor * (left[by_parent.lefts[entry]] * right[by_parent.rights[entry]])
            mass *= by_parent.probabilities[entry]
            if mass >= least or mass > largest:
                ways[found, 0], ways[found, 1], masses[found] = entry, middle, mass
                found, largest = found + 1, max(largest, mass)
    return found


@kernel
def prune(
    chart: Chart, tags: Tags, by_parent: RuleIndex, unary: RuleIndex, chain: int, root: int, floor: float, room: int
) -> Ints:
    """The forest of the rules whose posterior is at least ``floor``; empty if it needs more than ``room`` edges.

    An item is a span, a label and the number of unary rules above it. Each item that is reached keeps its likeliest
    rule, so every one has a parse. The position of a lexical edge is its entry in ``tags``.
    """
    words, labels = len(tags.offsets) - 1, by_parent.offsets.shape[1] - 1
    forest, size = empty_edges(room), 0
    layer_size = len(chart.scales) * labels
    reached, is_reached = np.zeros((len(chart.scales), labels)), np.zeros(len(chart.scales), dtype=np.bool_)
    reached[-words, root], is_reached[-words], factors = 1.0, True, np.empty(words)
    layers, reached_here = np.empty((chain + 1, labels)), np.zeros((chain + 1, labels))
    by_place = reached_here.ravel()
    # A way to build an item is an entry of an index with a split point: the start for a word, the end for a unary.
    most = words * len(by_parent.rules) + len(unary.rules) + len(tags.rules) + 1
    ways, masses = np.empty((most, 2), dtype=np.int64), np.empty(most)
    for end in range(words, 0, -1):
        for start in range(end):
            cell = _cell(start, end)
            if not is_reached[cell]:
                continue
            for middle in range(start + 1, end):
                scale = chart.scales[_cell(start, middle)] + chart.scales[_cell(middle, end)]
                factors[middle] = np.exp(scale - chart.scales[cell])
            _stack_unaries(chart.bottom[cell], unary, layers)
            for label in range(labels):
                reached_here[0, label] = reached[cell, label]
            for place in range(layers.size):
                if by_place[place] == 0.0:
                    continue
                depth, label = divmod(place, labels)
                share, reached_here[depth, label] = reached_here[depth, label] / layers[depth, label], 0.0
                found = 0
                for entry in range(unary.offsets[0, label], unary.offsets[0, label + 1] if depth < chain else 0):
                    ways[found, 0], ways[found, 1] = entry, end
                    masses[found] = unary.probabilities[entry] * layers[depth + 1, unary.lefts[entry]]
                    found += 1
                for entry in range(tags.offsets[start], tags.offsets[end] if end == start + 1 else 0):
                    ways[found, 0], ways[found, 1] = entry, start
                    masses[found] = tags.probabilities[entry] / np.exp(chart.scales[cell])
                    found += tags.labels[entry] == label
                least = max(0.99 * floor / share, 1e-300)
                found = _list_splits(chart.top, factors, by_parent, start, end, label, least, ways, masses, found)
                if size + found > room:
                    return forest[:0]

                head, likeliest = depth * layer_size + cell * labels + label, masses[:found].argmax()
                for way in range(found):
                    entry, middle, posterior = ways[way, 0], ways[way, 1], share * masses[way]
                    if way != likeliest and (posterior < floor or posterior == 0.0):
                        continue
                    left = right = position = NONE
                    if middle == start:
                        rule, position = tags.rules[entry], entry
                    elif middle == end:
                        rule, child = unary.rules[entry], unary.lefts[entry]
                        reached_here[depth + 1, child] += posterior
                        left = (depth + 1) * layer_size + cell * labels + child
                    else:
                        rule = by_parent.rules[entry]
                        left = _cell(start, middle) * labels + by_parent.lefts[entry]
                        right = _cell(middle, end) * labels + by_parent.rights[entry]
                        reached[divmod(left, labels)] += posterior
                        reached[divmod(right, labels)] += posterior
                        is_reached[_cell(start, middle)] = is_reached[_cell(middle, end)] = True
                    size = put_edge(forest, size, head, left, right, position, rule)
    return forest[:size]


@kernel
def numbered(forest: Ints) -> Ints:
    """A copy of a forest from ``prune``, with its items numbered in order from its goal, 0."""
    numbers, copy, items = with_room(empty_table(), len(forest)), forest.copy(), 0.0
    for row in range(len(forest)):
        if row == 0 or forest[row, HEAD] != forest[row - 1, HEAD]:
            items += 1.0
            add(numbers, _item_key(forest[row, HEAD]), items)
    for row in range(len(forest)):
        for column in range(POSITION):
            copy[row, column] = int(count_of(numbers, _item_key(forest[row, column]))) - 1
    return copy


@bare_kernel
def _item_key(item: int) -> int:
    return extend(np.int64(item), np.int64(item))  # type: ignore[arg-type]
