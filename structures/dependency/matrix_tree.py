"""Sums over non-projective trees with a single root, by the matrix-tree theorem (Koo et al. 2007).

A determinant by ordinary elimination cancels catastrophically once scores differ by a few dozen. Here a word
is eliminated by rerouting the arcs that pass through it, and a pivot is the sum of the arcs that remain
(Grassmann, Taksar and Heyman 1985). That needs only sums and products, so the same code runs on weights and,
where those would underflow, on their logarithms: ``logs`` says which.

Matrices are ``[dependent, head]``, so that the inner loops are contiguous. Column 0 is the root, and word
``w`` is row and column ``w + 1``.
"""

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, choose, inlined, kernel

# Each word's arcs are scaled to sum to one, so that underflow takes less than exp(-708) from the total.
# Weights are trusted while the pivots' product and the last root arc each stay above this logarithm.
_SAFE_LOG = -300.0
# Beyond this difference in logarithms, the smaller term does not change a float64.
_NEGLIGIBLE = 37.0


@bare_kernel
def _plus(first: float, second: float, logs: bool) -> float:
    if not logs:
        return first + second
    larger, gap = max(first, second), abs(first - second)
    return larger + np.log1p(np.exp(-gap)) if gap < _NEGLIGIBLE else larger


@bare_kernel
def _times(first: float, second: float, logs: bool) -> float:
    return first + second if logs else first * second


@bare_kernel
def _inverse(value: float, logs: bool) -> float:
    return -value if logs else 1.0 / value


@bare_kernel
def _zero(logs: bool) -> float:
    return -np.inf if logs else 0.0


@bare_kernel
def _to_weight(value: float, logs: bool) -> float:
    return np.exp(value) if logs else value


@bare_kernel
def _from_weight(weight: float, logs: bool) -> float:
    return np.log(weight) if logs else weight


@bare_kernel
def _add_row(matrix: Floats, target: int, factor: float, source: int, size: int, logs: bool) -> None:
    """Add ``factor`` times the first ``size`` cells of one row to another."""
    if factor != _zero(logs):
        for column in range(size):
            matrix[target, column] = _plus(matrix[target, column], _times(factor, matrix[source, column], logs), logs)


@bare_kernel
def _read(arcs: Floats, length: int, weights: Floats, logs: bool) -> float:
    """Fill ``weights`` from a sentence's cells, and return what was taken off every tree's score."""
    removed = 0.0
    for word in range(1, length + 1):
        peak, total = -np.finfo(np.float64).max, 0.0
        for head in range(length):
            peak = max(peak, arcs[head * length + word - 1])
        for head in range(length):
            score = arcs[head * length + word - 1] - peak
            weights[word, head + 1] = score if logs else np.exp(score)
            total += weights[word, head + 1]
        weights[word, 0], weights[word, word] = weights[word, word], _zero(logs)
        removed += peak
        if not logs and total > 0.0:
            removed += np.log(total)
            for head in range(length + 1):
                weights[word, head] /= total
    return removed


@bare_kernel
def _eliminate(weights: Floats, length: int, reduced: Floats, order: Ints, logs: bool) -> float:
    """Eliminate words from the last to the second, and return the log-partition; NaN on underflow.

    Leaves in ``reduced`` each word's arcs as they were when it went, with its pivot on the diagonal. Pivots
    leave out the root's arcs, which is what restricts the sum to trees with one of them. So a word that only
    the root can head must stay to the end, and ``order`` records the swap.
    """
    for word in range(length + 1):
        order[word] = word
        for head in range(length + 1):
            reduced[word, head] = weights[word, head]
    log_pivots, word = 0.0, length
    swapped = False
    while word > 1:
        pivot = _zero(logs)
        for head in range(1, word):
            pivot = _plus(pivot, reduced[word, head], logs)
        if pivot == _zero(logs):
            if swapped:
                return -np.inf if logs else np.nan
            swapped, order[1], order[word] = True, word, 1
            for other in range(length + 1):
                reduced[1, other], reduced[word, other] = reduced[word, other], reduced[1, other]
            for other in range(length + 1):
                reduced[other, 1], reduced[other, word] = reduced[other, word], reduced[other, 1]
            continue
        reduced[word, word] = pivot
        log_pivots += pivot if logs else np.log(pivot)
        for dependent in range(1, word):
            _add_row(
                reduced,
                dependent,
                _times(reduced[dependent, word], _inverse(pivot, logs), logs),
                word,
                word,
                logs,
            )
        word -= 1
    log_root = reduced[1, 0] if logs else np.log(reduced[1, 0])
    return log_pivots + log_root if logs or (log_pivots > _SAFE_LOG and log_root > _SAFE_LOG) else np.nan


@bare_kernel
def _differentiate(reduced: Floats, length: int, gradient: Floats, logs: bool) -> None:
    """Put the words back, filling in the log-partition's derivative by each arc's weight.

    Weight times derivative is always a marginal of the graph at that stage, so the one subtraction is between
    expected counts and costs only absolute rounding error.
    """
    gradient[1, 0], gradient[1, 1] = _inverse(reduced[1, 0], logs), _zero(logs)
    for word in range(2, length + 1):
        per_pivot, children = _inverse(reduced[word, word], logs), 0.0
        for head in range(word + 1):
            gradient[word, head] = _zero(logs)
        for dependent in range(1, word):
            onward = _zero(logs)
            for head in range(word):
                onward = _plus(onward, _times(gradient[dependent, head], reduced[word, head], logs), logs)
            gradient[dependent, word] = _times(onward, per_pivot, logs)
            children += _to_weight(_times(gradient[dependent, word], reduced[dependent, word], logs), logs)
            _add_row(gradient, word, _times(reduced[dependent, word], per_pivot, logs), dependent, word, logs)
        # The word's own arc was counted once per child, and belongs in the tree exactly once.
        for head in range(1, word):
            if reduced[word, head] == _zero(logs):
                gradient[word, head] = _zero(logs)
                continue
            counted = _to_weight(_times(gradient[word, head], reduced[word, head], logs), logs)
            share = _to_weight(_times(reduced[word, head], per_pivot, logs), logs)
            marginal = _from_weight(max(counted + (1.0 - children) * share, 0.0), logs)
            gradient[word, head] = marginal - reduced[word, head] if logs else marginal / reduced[word, head]


@bare_kernel
def _bypass(weights: Floats, reach: Floats, word: int, head: int, kept: Ints, length: int, logs: bool) -> None:
    """Let walks that would stop at ``word`` go on: to ``head`` if it has one, or else along any of its arcs.

    ``kept`` lists the rows of ``reach`` at which walks still stop.
    """
    # Row ``word`` of ``reach`` is read throughout, so the word's exits go in the spare last column.
    total = _zero(logs)
    for stop in kept:
        leaving = _zero(logs)
        for other in range(head if head else 1, (head if head else length) + 1):
            leaving = _plus(leaving, _times(weights[word, other], reach[stop, other], logs), logs)
        reach[stop, length + 1] = leaving
        total = _plus(total, leaving, logs)
    for stop in kept:
        _add_row(reach, stop, _times(reach[stop, length + 1], _inverse(total, logs), logs), word, length + 1, logs)


@kernel
def _draw(weights: Floats, root: int, uniforms: Floats, heads: Ints, logs: bool) -> None:
    """Draw each word's head in turn, given the root's child and the heads already drawn.

    A head's probability is its arc's weight times the chance that a walk from it, head after head, gets to
    the root before it gets to the word. ``reach[level, stop, origin]`` is the chance that a walk first stops
    at ``stop``, when only the root and the block of ``2 ** level`` words around the current one stop it.
    Halving blocks keeps the whole cubic, where random walks (Wilson 1996) can circle a heavy cycle for ever.
    """
    length, top = len(heads), 0
    while 1 << top < length:
        top += 1
    reach = np.empty((top + 1, length + 1, length + 2))
    kept, chances = np.empty(length + 1, np.int64), np.empty(length)
    reach[top] = _zero(logs)
    for word in range(1, length + 1):
        reach[top, 0 if word == root else word, word] = _from_weight(1.0, logs)

    for position in range(length):
        for level in range(top - 1, -1, -1):
            if position % (1 << level) == 0:
                # The stops are the root, this block and then its sibling, which is bypassed from the end.
                kept[0], stops, own = 0, 1, 1
                for block in (position, position ^ (1 << level)):
                    own = stops
                    for word in range(block + 1, min(block + (1 << level), length) + 1):
                        kept[stops] = word
                        stops += word != root
                for stop in kept[:stops]:
                    for origin in range(length + 1):
                        reach[level, stop, origin] = reach[level + 1, stop, origin]
                for last in range(stops - 1, own - 1, -1):
                    _bypass(weights, reach[level], kept[last], heads[kept[last] - 1], kept[:last], length, logs)
        if position + 1 != root:
            peak, total = -np.inf, 0.0
            for head in range(length):
                chances[head] = _times(weights[position + 1, head + 1], reach[0, 0, head + 1], logs)
                peak = max(peak, chances[head])
            for head in range(length):
                chances[head] = np.exp(chances[head] - peak) if logs else chances[head]
                total += chances[head]
            heads[position] = 1 + choose(chances, length, total * uniforms[position])


@inlined
def _write_marginals(weights: Floats, gradient: Floats, order: Ints, length: int, cells: Floats, logs: bool) -> None:
    for row in range(1, length + 1):
        for column in range(length + 1):
            if row != column:
                word, head = order[row], order[column]
                marginal = _to_weight(_times(weights[word, head], gradient[row, column], logs), logs)
                cells[((head if head else word) - 1) * length + word - 1] = marginal


@kernel
def sum_trees(
    sentences: Ints,
    word_starts: Ints,
    cell_starts: Ints,
    arcs: Floats,
    uniforms: Floats,
    scores: Floats,
    heads: Ints,
    marginals: Floats,
) -> None:
    """Write the log-partitions of ``sentences``, which go longest first.

    Also writes ``marginals``, or draws ``heads`` (given as zeros) by one uniform per word, unless they are
    empty.
    """
    size = word_starts[sentences[0] + 1] - word_starts[sentences[0]] + 1
    weights, reduced, gradient = np.zeros((size, size)), np.empty((size, size)), np.empty((size, size))
    order, scratch, roots = np.empty(size, np.int64), np.empty(size * size), np.empty(size)
    for sentence in sentences:
        start, end = word_starts[sentence], word_starts[sentence + 1]
        length, first_cell, end_cell = end - start, cell_starts[sentence], cell_starts[sentence + 1]
        for logs in (False, True):
            removed = _read(arcs[first_cell:end_cell], length, weights, logs)
            scores[sentence] = removed + _eliminate(weights, length, reduced, order, logs)
            if not np.isnan(scores[sentence]):
                break
        if not np.isfinite(scores[sentence]) or len(marginals) + len(heads) == 0:
            continue
        _differentiate(reduced, length, gradient, logs)
        cells = marginals[first_cell:end_cell] if len(marginals) else scratch
        _write_marginals(weights, gradient, order, length, cells, logs)
        if len(heads):
            for word in range(length):
                roots[word] = cells[word * length + word]
            # The first word's uniform picks the root's child, which draws no head and so has one to give
            # back.
            root = choose(roots, length, uniforms[start])
            uniforms[start] = uniforms[start + root]
            _draw(weights, root + 1, uniforms[start:end], heads[start:end], logs)
