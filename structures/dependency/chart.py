"""Inside, outside and traceback for a ``Grammar``, on a batch of sentences laid side by side.

The chart is one flat array with a row per item and width. Within a row, the span that starts at word ``start`` of
the batch's sentence ``slot`` is at ``start * slots + slot``. The spans that a rule reads are then as contiguous as
the ones that it writes, so one vector covers many short sentences or many spans of one long sentence. Positions
beyond a sentence's end hold words of weight zero.

The kernels share one file because numba's cache does not notice changes to a callee in another.
"""

from typing import Any

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, choose, inlined, kernel
from gramzoo.structures.dependency.grammar import FIRST_WORD_FACTOR, LEFT, NO_ARC, ONE, RIGHT, ROOT, Records
from gramzoo.structures.dependency.lanes import LANES, exp, load, log, maximum, repeat, store

PARTITION, MARGINALS, BEST, SAMPLE = range(4)
"""The queries."""

# What a chart holds: summed weights, scaled so that no arc exceeds 1; their logarithms; or the best log-weight.
_SCALED, _LOG, _MAX = range(3)

# Underflow loses at most exp(-708) from a cell, and no cell counts for more than exp(headroom) in the total.
# So a scaled total above exp(_SAFE_LOG_TOTAL + headroom) is right to the last digit.
_SAFE_LOG_TOTAL = -650.0
_MOST_HEADROOM = 400.0


@kernel
def _lay_out(items: Records, length: int, slots: int, rows: Ints) -> int:
    """Set where each row begins, and return the chart's size. Rows end in a spare vector for overhanging lanes."""
    size = 0
    for item in range(len(items)):
        for width in range(length):
            rows[item, width] = size
            if items[item].narrowest <= width <= items[item].widest:
                starts = 1 if items[item].prefix_only else length - width
                size += -(-starts * slots // LANES) * LANES + (LANES if slots % LANES else 0)
    return size


@inlined
def _arc_index(rows: Ints, slots: int, head: int, dependent: int) -> int:
    """Where the batch's first sentence keeps an arc."""
    if head < dependent:
        return rows[RIGHT, dependent - head] + head * slots
    return rows[ROOT if head == dependent else LEFT, head - dependent] + dependent * slots


@kernel
def _fill(
    chart: Floats,
    rows: Ints,
    slots: int,
    slot: int,
    arcs: Floats,
    classes: Ints,
    factors: Floats,
    shift: bool,
) -> float:
    """Copy one sentence's log-potentials to the leaves, and return what was taken off every tree's score."""
    length, removed = len(classes), 0.0
    for word in range(length):
        peak = 0.0
        if shift:
            # Every tree has exactly one arc into each word, so shifting those arcs together changes no posterior.
            peak = -np.finfo(np.float64).max
            for head in range(length):
                peak = max(peak, arcs[head * length + word])
        removed += peak
        for head in range(length):
            chart[_arc_index(rows, slots, head, word) + slot] = arcs[head * length + word] - peak
        position = word * slots + slot
        chart[rows[ONE, 0] + position] = 0.0
        for factor in range(factors.shape[1]):
            chart[rows[FIRST_WORD_FACTOR + factor, 0] + position] = factors[classes[word], factor]
    return removed


@kernel
def _collect(
    posterior: Floats, rows: Ints, slots: int, slot: int, arcs: Floats, classes: Ints, counts: Floats
) -> None:
    """Read one sentence's arc marginals off the leaves, and add its words' expected factors to ``counts``."""
    length = len(classes)
    for word in range(length):
        for head in range(length):
            arcs[head * length + word] = posterior[_arc_index(rows, slots, head, word) + slot]
        for factor in range(counts.shape[1]):
            counts[classes[word], factor] += posterior[
                rows[FIRST_WORD_FACTOR + factor, 0] + word * slots + slot
            ]


@inlined
def _splits(items: Records, rule: Records, width: int) -> range:
    """The widths that a rule's first item can have within a span."""
    first, second, shared = items[rule.first], items[rule.second], width - rule.gap
    return range(
        max(first.narrowest, shared - second.widest), min(first.widest, shared - second.narrowest) + 1
    )


@inlined
def _parts(rows: Ints, slots: int, rule: Records, width: int, split: int) -> tuple[int, int]:
    """Where a rule's two items are, for the span at the start of a row."""
    skipped = split + rule.gap
    # Unsigned indices spare the innermost loops numba's test for negative ones.
    first = rows[np.uintp(rule.first), np.uintp(split)]
    return first, rows[np.uintp(rule.second), np.uintp(width - skipped)] + skipped * slots


@inlined
def _positions(item: Records, length: int, slots: int, width: int) -> range:
    """Where the vectors of an item's row begin."""
    starts = 1 if item.prefix_only else length - width
    needed = item.first_rule < item.end_rule and item.narrowest <= width <= item.widest
    return range(0, starts * slots if needed else 0, LANES)


@kernel
def _inside(
    items: Records, rules: Records, chart: Floats, rows: Ints, length: int, slots: int, holds: int
) -> None:
    """Fill in every item from the leaves."""
    for width in range(length):
        for number in range(len(items)):
            item = items[number]
            for position in _positions(item, length, slots, width):
                total = peak = repeat(0.0 if holds == _SCALED else -np.inf)
                # Logarithms take two sweeps: one finds the largest term, and one sums the terms relative to it.
                for sweep in range(2 if holds == _LOG else 1):
                    if sweep:
                        peak, total = total, repeat(0.0)
                    for index in range(item.first_rule, item.end_rule):
                        rule = rules[index]
                        for split in _splits(items, rule, width):
                            first, second = _parts(rows, slots, rule, width, split)
                            left, right = load(chart, first + position), load(chart, second + position)
                            if holds == _SCALED:
                                total = total + left * right
                            elif sweep:
                                total = total + exp(left + right - peak)
                            else:
                                total = maximum(left + right, total)
                if holds == _LOG:
                    total = peak + log(total)
                if item.arc != NO_ARC:
                    arc = load(chart, rows[item.arc, width] + position)
                    total = total * arc if holds == _SCALED else total + arc
                store(chart, rows[number, width] + position, total)


@inlined
def _add(array: Floats, index: int, amount: Any) -> None:
    store(array, index, load(array, index) + amount)


@kernel
def _outside(
    items: Records,
    rules: Records,
    chart: Floats,
    rows: Ints,
    length: int,
    slots: int,
    holds: int,
    posterior: Floats,
) -> None:
    """Hand each item's posterior probability down to its parts, in proportion to their share of its value."""
    smallest = repeat(np.finfo(np.float64).tiny)
    for width in range(length - 1, -1, -1):
        for number in range(len(items) - 1, -1, -1):
            item = items[number]
            for position in _positions(item, length, slots, width):
                cell = rows[number, width] + position
                mass, total = load(posterior, cell), load(chart, cell)
                arc = repeat(1.0 if holds == _SCALED else 0.0)
                if item.arc != NO_ARC:
                    arc = load(chart, rows[item.arc, width] + position)
                    _add(posterior, rows[item.arc, width] + position, mass)
                scale = mass * arc / maximum(total, smallest) if holds == _SCALED else arc
                for index in range(item.first_rule, item.end_rule):
                    rule = rules[index]
                    for split in _splits(items, rule, width):
                        first, second = _parts(rows, slots, rule, width, split)
                        left, right = load(chart, first + position), load(chart, second + position)
                        if holds == _SCALED:
                            share = scale * (left * right)
                        else:
                            share = mass * exp(left + right + arc - total)
                        _add(posterior, first + position, share)
                        _add(posterior, second + position, share)


@inlined
def _uniform(seed: Any, draw: int) -> float:
    """A sentence's own stream of random numbers (SplitMix64), which no other sentence or thread advances."""
    bits = seed + np.uint64(draw) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def _trace(
    items: Records,
    rules: Records,
    chart: Floats,
    rows: Ints,
    slots: int,
    slot: int,
    holds: int,
    seed: Any,
    heads: Ints,
    pending: Ints,
    weights: Floats,
) -> None:
    """Follow the best split, or a random one, from the whole tree down, and write the arcs met to ``heads``."""
    length = len(heads)
    pending[0, 0], pending[0, 1], pending[0, 2] = len(items) - 1, 0, length - 1
    waiting, draws = int(length > 1), 0
    while waiting:
        waiting -= 1
        item, start, width = items[pending[waiting, 0]], pending[waiting, 1], pending[waiting, 2]
        if item.arc == RIGHT:
            heads[start + width] = start + 1
        elif item.arc == LEFT:
            heads[start] = start + width + 1

        position, options, chosen, peak = start * slots + slot, 0, 0, -np.inf
        for index in range(item.first_rule, item.end_rule):
            rule = rules[index]
            for split in _splits(items, rule, width):
                first, second = _parts(rows, slots, rule, width, split)
                left, right = chart[np.uintp(first + position)], chart[np.uintp(second + position)]
                weight = left * right if holds == _SCALED else left + right
                if weight > peak:
                    chosen, peak = options, weight
                weights[options] = weight
                options += 1
        if holds != _MAX and options > 1:
            total = 0.0
            for option in range(options):
                if holds == _LOG:
                    weights[option] = np.exp(weights[option] - peak)
                total += weights[option]
            draws += 1
            chosen = choose(weights, options, total * _uniform(seed, draws))

        for index in range(item.first_rule, item.end_rule):
            rule = rules[index]
            splits = _splits(items, rule, width)
            if chosen < splits.stop - splits.start:
                split = splits.start + chosen
                skipped = split + rule.gap
                # A single word holds no arc, so only wider parts are kept.
                pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = rule.first, start, split
                waiting += split > 0
                pending[waiting, 0], pending[waiting, 1] = rule.second, start + skipped
                pending[waiting, 2] = width - skipped
                waiting += width > skipped
                break
            chosen -= max(0, splits.stop - splits.start)


@kernel
def parse_batches(
    items: Records,
    rules: Records,
    query: int,
    sentences: Ints,
    batch_starts: Ints,
    word_starts: Ints,
    cell_starts: Ints,
    arcs: Floats,
    classes: Ints,
    factors: Floats,
    seeds: Ints,
    scores: Floats,
    heads: Ints,
    marginals: Floats,
    counts: Floats,
) -> None:
    """Answer ``query`` for the batches that ``batch_starts`` cuts from ``sentences``, which go longest first.

    Writes ``scores``, and either ``heads`` (given as zeros) or ``marginals`` and the ``counts`` of ``factors``.
    """
    # There are fewer than exp(2) ** length trees, and each uses at most four factors per word.
    headroom_per_word = 2.0
    for factor in factors.flat:
        headroom_per_word = max(headroom_per_word, 2.0 + 4.0 * factor)
    tree, leaves = len(items) - 1, FIRST_WORD_FACTOR + factors.shape[1]

    for batch in range(len(batch_starts) - 1):
        members = sentences[batch_starts[batch] : batch_starts[batch + 1]]
        slots, length = len(members), word_starts[members[0] + 1] - word_starts[members[0]]
        rows = np.empty((len(items), length), np.int64)
        size = _lay_out(items, length, slots, rows)
        chart, goals = _aligned(size), np.empty(slots, np.int64)
        headroom = headroom_per_word * length
        holds = _MAX if query == BEST else _SCALED if headroom < _MOST_HEADROOM else _LOG

        while True:
            chart[: rows[leaves, 0]] = -np.inf
            chart[rows[leaves, 0] :] = 0.0 if holds == _SCALED else -np.inf
            for slot, sentence in enumerate(members):
                words = classes[word_starts[sentence] : word_starts[sentence + 1]]
                cells = arcs[cell_starts[sentence] : cell_starts[sentence + 1]]
                scores[sentence] = _fill(chart, rows, slots, slot, cells, words, factors, holds != _MAX)
                goals[slot] = rows[tree, len(words) - 1] + slot
            if holds == _SCALED:
                for position in range(0, rows[leaves, 0], LANES):
                    store(chart, position, exp(load(chart, position)))
            _inside(items, rules, chart, rows, length, slots, holds)
            least = np.inf
            for goal in goals:
                least = min(least, chart[goal])
            if holds != _SCALED or np.log(least) > _SAFE_LOG_TOTAL + headroom:
                break
            holds = _LOG
        for slot, sentence in enumerate(members):
            scores[sentence] += np.log(chart[goals[slot]]) if holds == _SCALED else chart[goals[slot]]

        if query == MARGINALS:
            posterior = _aligned(size)
            posterior[:] = 0.0
            for goal in goals:
                posterior[goal] = 1.0
            _outside(items, rules, chart, rows, length, slots, holds, posterior)
            for slot, sentence in enumerate(members):
                words = classes[word_starts[sentence] : word_starts[sentence + 1]]
                cells = marginals[cell_starts[sentence] : cell_starts[sentence + 1]]
                _collect(posterior, rows, slots, slot, cells, words, counts)
        elif query != PARTITION:
            pending, weights = np.empty((length + 1, 3), np.int64), np.empty(len(rules) * length)
            for slot, sentence in enumerate(members):
                if np.isfinite(scores[sentence]):
                    found = heads[word_starts[sentence] : word_starts[sentence + 1]]
                    _trace(
                        items,
                        rules,
                        chart,
                        rows,
                        slots,
                        slot,
                        holds,
                        seeds[sentence],
                        found,
                        pending,
                        weights,
                    )


@inlined
def _aligned(size: int) -> Floats:
    """An empty array that begins on a cache line, so that its vectors straddle as few lines as they can."""
    memory = np.empty(size + 8)
    skipped = -np.int64(memory.ctypes.data) % 64 // 8
    return memory[skipped : skipped + size]
