"""Inside, outside and traceback for a ``Grammar``, on a batch of sentences laid side by side.

The chart is one flat array of the grammar's rows. Within a row, the span that starts at word ``start`` of the
batch's sentence ``slot`` is at ``start * slots + slot``. The spans that a product reads are then as
contiguous as the ones that it writes, so one vector covers many short sentences, or many spans of one long
sentence. Positions beyond a sentence's end hold words of weight zero.

The kernels share one file because numba's cache does not notice changes to a callee in another.
"""

from typing import Any, NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, choose, inlined, kernel
from gramzoo.structures.dependency.grammar import (
    FIRST_WORD_FACTOR,
    LEFT,
    NO_ARC,
    ONE,
    RIGHT,
    ROOT,
    Grammar,
    Records,
)
from gramzoo.structures.dependency.queries import BEST, MARGINALS, PARTITION, Answer, Question
from gramzoo.structures.vectors import LANES, exp, in_lanes, larger, load_lanes, log, store_lanes

# What a chart holds: summed weights, scaled so that no arc exceeds 1; their logarithms; or the best score.
_SCALED, _LOG, _MAX = range(3)

# Underflow loses at most exp(-708) from a cell, and no cell counts for more than exp(headroom) in the total.
# So a scaled total above exp(_SAFE_LOG_TOTAL + headroom) is right to the last digit.
_SAFE_LOG_TOTAL = -650.0
_MOST_HEADROOM = 400.0


class _Batch(NamedTuple):
    """The shape of one chart."""

    sentences: Ints
    length: int
    slots: int
    offsets: Ints
    """Where each row begins."""
    places: Ints
    """By head and dependent, where the first sentence keeps each arc."""


@inlined
def _length(question: Question, sentence: int) -> int:
    return question.word_starts[sentence + 1] - question.word_starts[sentence]


@inlined
def _tree_row(grammar: Grammar, question: Question, sentence: int) -> int:
    return grammar.tree + _length(question, sentence) - 1


@inlined
def _row_cells(batch: _Batch, row: Records) -> int:
    return (1 if row.prefix_only else batch.length - row.width) * batch.slots


@inlined
def _word_cell(grammar: Grammar, batch: _Batch, item: int, word: int, slot: int) -> int:
    return batch.offsets[item * grammar.longest] + word * batch.slots + slot


@inlined
def _aligned(size: int) -> Floats:
    """An empty array that begins on a cache line, so that its vectors straddle as few lines as they can."""
    memory = np.empty(size + 8)
    skipped = -np.int64(memory.ctypes.data) % 64 // 8
    return memory[skipped : skipped + size]


@inlined
def _set(array: Floats, start: int, end: int, value: float) -> None:
    for position in range(start, end, LANES):
        store_lanes(array, position, in_lanes(value))


@bare_kernel
def _lay_out(grammar: Grammar, batch: _Batch, factors: int) -> tuple[int, int, int]:
    """Place the rows and arcs. Return where the given rows end, where all end, and how many are computed."""
    # Rows are rounded up to whole vectors. Unless that is exact, a vector read from within one can overhang.
    spare, size = LANES - 1 + (LANES if batch.slots % LANES else 0), 0
    for item in range(FIRST_WORD_FACTOR + factors):
        for width in range(1, batch.length) if item in (LEFT, RIGHT) else range(1):
            batch.offsets[item * grammar.longest + width] = size
            size += ((batch.length - width) * batch.slots + spare) // LANES * LANES
    given, steps = size, 0
    for number in grammar.order:
        if grammar.rows[number].width == batch.length:
            break
        batch.offsets[number] = size
        size += (_row_cells(batch, grammar.rows[number]) + spare) // LANES * LANES
        steps += 1
    for head in range(batch.length):
        for word in range(batch.length):
            number = (RIGHT if head < word else LEFT if head > word else ROOT) * grammar.longest + abs(head - word)
            batch.places[head, word] = batch.offsets[number] + min(head, word) * batch.slots
    return given, size, steps


@bare_kernel
def _fill(
    grammar: Grammar,
    batch: _Batch,
    question: Question,
    chart: Floats,
    given: int,
    holds: int,
    removed: Floats,
) -> None:
    """Set the given rows, and note for each sentence what was taken off the scores of all its trees."""
    _set(chart, 0, given, -np.inf)
    if batch.slots % LANES:
        _set(chart, given, len(chart), 0.0 if holds == _SCALED else -np.inf)
    for slot, sentence in enumerate(batch.sentences):
        arcs, length = question.arcs[question.cell_starts[sentence] :], _length(question, sentence)
        removed[sentence] = 0.0
        for word in range(length):
            peak = 0.0
            if holds != _MAX:
                # Every tree has exactly one arc into each word, so shifting those changes no posterior.
                peak = -np.finfo(np.float64).max
                for head in range(length):
                    peak = max(peak, arcs[np.uintp(head * length + word)])
            removed[sentence] += peak
            for head in range(length):
                chart[np.uintp(batch.places[head, word] + slot)] = arcs[np.uintp(head * length + word)] - peak
            chart[_word_cell(grammar, batch, ONE, word, slot)] = 0.0
            own = question.classes[question.word_starts[sentence] + word]
            for column in range(question.factors.shape[1]):
                chart[_word_cell(grammar, batch, FIRST_WORD_FACTOR + column, word, slot)] = question.factors[
                    own, column
                ]
    if holds == _SCALED:
        for position in range(0, given, LANES):
            store_lanes(chart, position, exp(load_lanes(chart, position)))


@bare_kernel
def _collect(grammar: Grammar, batch: _Batch, question: Question, posterior: Floats, answer: Answer) -> None:
    """Read arc marginals and the expected counts of factors off the given rows."""
    for slot, sentence in enumerate(batch.sentences):
        arcs, length = answer.marginals[question.cell_starts[sentence] :], _length(question, sentence)
        for head in range(length):
            for word in range(length):
                arcs[np.uintp(head * length + word)] = posterior[np.uintp(batch.places[head, word] + slot)]
            own = question.classes[question.word_starts[sentence] + head]
            for column in range(question.factors.shape[1]):
                cell = _word_cell(grammar, batch, FIRST_WORD_FACTOR + column, head, slot)
                answer.factor_counts[own, column] += posterior[cell]


@inlined
def _parts(batch: _Batch, run: Records, split: int) -> tuple[int, int]:
    """Where the two parts of a product are, for the span at the start of its row."""
    # Unsigned indices, here and below, spare the inner loops numba's test for negative ones.
    first, second = batch.offsets[np.uintp(run.first + split)], batch.offsets[np.uintp(run.second - split)]
    return first + run.first_start * batch.slots, second + (run.second_start + split) * batch.slots


@inlined
def _products(grammar: Grammar, batch: _Batch, row: Records, parts: Ints) -> int:
    """List where the two parts of each of a row's products begin, and return how many products there are."""
    count = 0
    for index in range(row.first_run, row.end_run):
        run = grammar.runs[np.uintp(index)]
        for split in range(run.splits):
            parts[np.uintp(count), 0], parts[np.uintp(count), 1] = _parts(batch, run, split)
            count += 1
    return count


@bare_kernel
def _inside(grammar: Grammar, batch: _Batch, steps: int, chart: Floats, holds: int, parts: Ints) -> None:
    """Fill in every row from the given ones."""
    for step in range(steps):
        row, offset = grammar.rows[grammar.order[step]], batch.offsets[grammar.order[step]]
        arc, products = row.arc, _products(grammar, batch, row, parts)
        arc_offset = 0 if arc == NO_ARC else batch.offsets[arc * grammar.longest + row.width]
        for position in range(0, _row_cells(batch, row), LANES):
            if holds == _SCALED:
                total = in_lanes(0.0)
                for index in range(products):
                    total = total + load_lanes(chart, parts[index, 0] + position) * load_lanes(
                        chart, parts[index, 1] + position
                    )
            else:
                total = in_lanes(-np.inf)
                for index in range(products):
                    score = load_lanes(chart, parts[index, 0] + position) + load_lanes(
                        chart, parts[index, 1] + position
                    )
                    total = larger(score, total)
            if holds == _LOG:
                relative = in_lanes(0.0)
                for index in range(products):
                    score = load_lanes(chart, parts[index, 0] + position) + load_lanes(
                        chart, parts[index, 1] + position
                    )
                    relative = relative + exp(score - total)
                total = total + log(relative)
            if arc != NO_ARC:
                weight = load_lanes(chart, arc_offset + position)
                total = total * weight if holds == _SCALED else total + weight
            store_lanes(chart, offset + position, total)


@inlined
def _add(array: Floats, index: int, amount: Any) -> None:
    store_lanes(array, index, load_lanes(array, index) + amount)


@bare_kernel
def _outside(
    grammar: Grammar, batch: _Batch, steps: int, chart: Floats, holds: int, parts: Ints, posterior: Floats
) -> None:
    """Hand each span's posterior probability down to its parts, in proportion to their share of its value."""
    smallest = in_lanes(np.finfo(np.float64).tiny)
    for step in range(steps - 1, -1, -1):
        row, offset = grammar.rows[grammar.order[step]], batch.offsets[grammar.order[step]]
        arc, products = row.arc, _products(grammar, batch, row, parts)
        arc_offset = 0 if arc == NO_ARC else batch.offsets[arc * grammar.longest + row.width]
        for position in range(0, _row_cells(batch, row), LANES):
            mass, total = load_lanes(posterior, offset + position), load_lanes(chart, offset + position)
            weight = in_lanes(1.0 if holds == _SCALED else 0.0)
            if arc != NO_ARC:
                weight = load_lanes(chart, arc_offset + position)
                _add(posterior, arc_offset + position, mass)
            if holds == _SCALED:
                mass = mass * weight / larger(total, smallest)
            for index in range(products):
                first, second = parts[index, 0] + position, parts[index, 1] + position
                if holds == _SCALED:
                    share = mass * (load_lanes(chart, first) * load_lanes(chart, second))
                else:
                    share = mass * exp(load_lanes(chart, first) + load_lanes(chart, second) + weight - total)
                _add(posterior, first, share)
                _add(posterior, second, share)


@inlined
def _uniform(seed: Any, draw: int) -> float:
    """One of a sentence's own random numbers (SplitMix64), which no other sentence or thread can disturb."""
    bits = seed + np.uint64(draw) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def _trace(grammar: Grammar, batch: _Batch, question: Question, chart: Floats, holds: int, heads: Ints) -> None:
    """Follow the best product, or a random one, from each whole tree down, writing arcs to ``heads``."""
    # One queue for the whole batch lets the processor overlap spans that do not depend on each other. Each
    # waiting span holds an arc of its own, so the ring never fills.
    ring = 2 * LANES * 2 ** int(np.ceil(np.log2(batch.length))) - 1
    queue, weights = np.empty((ring + 1, 3), np.int64), np.empty(grammar.most_products)
    for slot, sentence in enumerate(batch.sentences):
        queue[slot, 0], queue[slot, 1], queue[slot, 2] = _tree_row(grammar, question, sentence), 0, slot
    taken, added = 0, batch.slots
    while taken < added:
        number, start, slot = queue[taken & ring, 0], queue[taken & ring, 1], queue[taken & ring, 2]
        row, sentence, position = grammar.rows[number], batch.sentences[slot], start * batch.slots + slot
        taken += 1
        products, chosen, peak = 0, 0, -np.inf
        for index in range(row.first_run, row.end_run):
            run = grammar.runs[np.uintp(index)]
            for split in range(run.splits):
                first, second = _parts(batch, run, split)
                left, right = chart[np.uintp(first + position)], chart[np.uintp(second + position)]
                weights[np.uintp(products)] = weight = left * right if holds == _SCALED else left + right
                chosen, peak = products if weight > peak else chosen, max(peak, weight)
                products += 1
        if holds != _MAX and products > 1:
            total = 0.0
            for index in range(products):
                if holds == _LOG:
                    weights[index] = np.exp(weights[index] - peak)
                total += weights[index]
            uniform = _uniform(question.seeds[sentence], number * grammar.longest + start)
            chosen = choose(weights, products, total * uniform)

        index = row.first_run
        while chosen >= grammar.runs[index].splits:
            chosen -= grammar.runs[index].splits
            index += 1
        run = grammar.runs[index]
        for is_second in range(2):
            number = run.second - chosen if is_second else run.first + chosen
            left_end = start + (run.second_start + chosen if is_second else run.first_start)
            part = grammar.rows[np.uintp(number)]
            if part.arc != NO_ARC:
                head = left_end if part.arc == RIGHT else left_end + part.width
                dependent = left_end + part.width if part.arc == RIGHT else left_end
                heads[question.word_starts[sentence] + dependent] = head + 1
            # Single words and bare arcs have nothing further inside.
            queue[added & ring, 0], queue[added & ring, 1], queue[added & ring, 2] = number, left_end, slot
            added += (part.width > 0) & (part.end_run > 0)


@kernel
def parse_batches(
    grammar: Grammar, question: Question, query: int, sentences: Ints, batch_starts: Ints, answer: Answer
) -> None:
    """Answer ``query`` for the batches that ``batch_starts`` cuts from ``sentences``, longest first."""
    # There are fewer than exp(2) ** length trees, and each uses at most four factors per word.
    headroom_per_word = 2.0
    for factor in question.factors.flat:
        headroom_per_word = max(headroom_per_word, 2.0 + 4.0 * factor)
    offsets = np.empty(len(grammar.rows), np.int64)
    places = np.empty((grammar.longest, grammar.longest), np.int64)
    parts, goals = np.empty((grammar.most_products, 2), np.int64), np.empty(LANES, np.int64)

    for number in range(len(batch_starts) - 1):
        members = sentences[batch_starts[number] : batch_starts[number + 1]]
        batch = _Batch(members, _length(question, members[0]), len(members), offsets, places)
        given, size, steps = _lay_out(grammar, batch, question.factors.shape[1])
        for slot, sentence in enumerate(members):
            goals[slot] = offsets[_tree_row(grammar, question, sentence)] + slot
        chart, headroom = _aligned(size), headroom_per_word * batch.length
        holds = _MAX if query == BEST else _SCALED if headroom < _MOST_HEADROOM else _LOG
        while True:
            _fill(grammar, batch, question, chart, given, holds, answer.scores)
            _inside(grammar, batch, steps, chart, holds, parts)
            least = np.inf
            for slot, sentence in enumerate(members):
                total = np.log(chart[goals[slot]]) if holds == _SCALED else chart[goals[slot]]
                answer.scores[sentence] += total
                least = min(least, total)
            if holds != _SCALED or least > _SAFE_LOG_TOTAL + headroom:
                break
            holds = _LOG

        if query == MARGINALS:
            posterior = _aligned(size)
            _set(posterior, 0, size, 0.0)
            for slot in range(batch.slots):
                posterior[goals[slot]] = 1.0
            _outside(grammar, batch, steps, chart, holds, parts, posterior)
            _collect(grammar, batch, question, posterior, answer)
        elif query != PARTITION:
            _trace(grammar, batch, question, chart, holds, answer.heads)
