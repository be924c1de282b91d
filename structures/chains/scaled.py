"""Forward-backward in probability space, on sentences side by side, so that each step is a matrix product."""

from typing import NamedTuple

import numpy as np

from gramzoo.structures.chains.weights import ChainTables, Sums
from gramzoo.structures.compiled import Floats, Ints, bare_kernel, choose, inlined
from gramzoo.structures.vectors import WIDTH, aligned, aligned_zeros, load, prefetch, repeated, store, summed

LANES = 32
"""Sentences side by side: enough to fill the matrix products, few enough to stay in the first-level cache."""

_AMPLIFICATION = 1e130
"""A weight that was dropped as negligible matters only if the rest of the sentence multiplies it by more."""


class Packing(NamedTuple):
    """Sentences in batches, longest first. A batch holds all first words, then all second words, and so on."""

    sentences: Ints
    batches: Ints  # The first step of each batch.
    steps: Ints  # The first row of each step.
    tokens: Ints  # The word position that each row stands for.


def pack(offsets: Ints) -> Packing:
    lengths = np.diff(offsets)
    sentences = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    batches = np.concatenate([[0], lengths[sentences[::LANES]].cumsum()])
    first_step = np.zeros(len(lengths), np.int64)
    first_step[sentences] = batches[np.arange(len(sentences)) // LANES]
    lengths = lengths[sentences]
    position = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    step = np.repeat(first_step[sentences], lengths) + position
    tokens = (np.repeat(offsets[sentences], lengths) + position)[np.argsort(step, kind="stable")]
    return Packing(sentences, batches, np.concatenate([[0], np.bincount(step).cumsum()]), tokens)


@bare_kernel
def _add_product(left: Floats, right: Floats, out: Floats) -> None:
    """``out += left @ right``, eight rows at a time so that the sums stay in registers."""
    rows, inner = left.shape
    whole = rows - rows % 8
    for j in range(0, out.shape[1], WIDTH):
        for i in range(0, whole, 8):
            a, b, c, d = load(out, i, j), load(out, i + 1, j), load(out, i + 2, j), load(out, i + 3, j)
            e, f, g, h = load(out, i + 4, j), load(out, i + 5, j), load(out, i + 6, j), load(out, i + 7, j)
            for k in range(inner):
                factor = load(right, k, j)
                a, b = a + repeated(left[i, k]) * factor, b + repeated(left[i + 1, k]) * factor
                c, d = c + repeated(left[i + 2, k]) * factor, d + repeated(left[i + 3, k]) * factor
                e, f = e + repeated(left[i + 4, k]) * factor, f + repeated(left[i + 5, k]) * factor
                g, h = g + repeated(left[i + 6, k]) * factor, h + repeated(left[i + 7, k]) * factor
            for row, total in enumerate((a, b, c, d, e, f, g, h)):
                store(out, i + row, j, total)
        for i in range(whole, rows):
            a = load(out, i, j)
            for k in range(inner):
                a = a + repeated(left[i, k]) * load(right, k, j)
            store(out, i, j, a)


class Workspace(NamedTuple):
    """What the kernels need for one batch, which they reuse for the next."""

    reverse: Floats  # Transitions by next tag, with a last row of ones for the end of the sentence.
    forward: Floats  # Each row's tag distribution given the words so far.
    scale: Floats  # The factor that normalised it.
    backward: Floats
    arriving: Floats
    product: Floats


def workspace(packing: Packing, transition: Floats) -> Workspace:
    states = len(transition)
    reverse = aligned_zeros(states + 1, states)
    reverse[:states, :states], reverse[states] = transition[:, :states].T, 1.0
    rows = packing.steps[packing.batches[1]]  # The first batch has the longest sentences.
    backward, arriving = aligned(LANES, states), aligned(LANES, states)
    return Workspace(reverse, aligned(rows, states), np.empty(rows), backward, arriving, np.empty(LANES))


@inlined
def _steps(packing: Packing, batch: int) -> Ints:
    return packing.steps[packing.batches[batch] : packing.batches[batch + 1] + 1]


@bare_kernel
def _forward(
    packing: Packing, batch: int, words: Ints, tables: ChainTables, space: Workspace, log_partition: Floats
) -> None:
    """Filter one batch into the workspace, which counts rows from the batch's first."""
    start, transition, emission = tables
    states, width = transition.shape
    forward, product = space.forward, space.product
    steps = _steps(packing, batch)
    base = steps[0]
    for step in range(len(steps) - 1):
        first, end = steps[step] - base, steps[step + 1] - base
        for row in range(first, end):
            for j in range(0, width, WIDTH):
                prefetch(emission, words[base + row], j)
                store(forward, row, j, repeated(0.0) if step else load(start, 0, j))
        if step:
            before = steps[step - 1] - base
            _add_product(forward[before : before + end - first, :states], transition, forward[first:end])
        continuing = steps[step + 2] - steps[step + 1] if step + 2 < len(steps) else 0
        for row in range(first, end):
            word, lane, lanes = words[base + row], row - first, repeated(0.0)
            for j in range(0, width, WIDTH):
                lanes = lanes + load(forward, row, j) * load(emission, word, j)
            total = summed(lanes)
            space.scale[row] = scale = 1.0 / total
            for j in range(0, width, WIDTH):
                store(forward, row, j, load(forward, row, j) * load(emission, word, j) * repeated(scale))
            # A logarithm at every word would cost as much as all the rest.
            product[lane] = product[lane] * total if step else total
            if lane >= continuing or not 1e-100 < product[lane] < 1e100:
                log_partition[packing.sentences[batch * LANES + lane]] += np.log(product[lane])
                product[lane] = 1.0


@bare_kernel
def forward_backward(
    packing: Packing, words: Ints, slots: Ints, tables: ChainTables, space: Workspace, sums: Sums
) -> bool:
    """Add each row's tag posterior to ``posteriors[slots[row]]``. Returns whether underflow was harmless."""
    _, transition, emission = tables
    states, width = transition.shape
    forward, backward, arriving = space.forward, space.backward, space.arriving
    amplification = repeated(0.0)
    for batch in range(len(packing.batches) - 1):
        steps = _steps(packing, batch)
        _forward(packing, batch, words, tables, space, sums.log_partition)
        base, continuing = steps[0], 0
        for step in range(len(steps) - 2, -1, -1):
            active = steps[step + 1] - steps[step]
            for lane in range(active):
                row = steps[step] + lane
                word, slot, scale = words[row], slots[row], repeated(space.scale[row - base])
                for j in range(0, width, WIDTH):
                    prefetch(sums.posteriors, slots[max(0, row - active)], j)
                    future = load(backward, lane, j) if lane < continuing else repeated(1.0)
                    posterior = load(forward, row - base, j) * future
                    store(sums.posteriors, slot, j, load(sums.posteriors, slot, j) + posterior)
                    if not step:
                        store(sums.start, 0, j, load(sums.start, 0, j) + posterior)
                    amplification = amplification + future * scale
                    store(arriving, lane, j, future * scale * load(emission, word, j))
                    store(backward, lane, j, repeated(0.0))
            if step:
                before = steps[step - 1] - base
                _add_product(forward[before : before + active, :states].T, arriving, sums.transition)
                _add_product(arriving[:active, :states], space.reverse, backward)
            continuing = active
    for tag in range(states):
        for j in range(0, width, WIDTH):
            store(sums.transition, tag, j, load(sums.transition, tag, j) * load(transition, tag, j))
    return summed(amplification) < _AMPLIFICATION


@bare_kernel
def filter_and_sample(
    packing: Packing,
    words: Ints,
    uniforms: Floats,
    tables: ChainTables,
    space: Workspace,
    log_partition: Floats,
    tags: Ints,
) -> None:
    """Draw each sentence's tags from the last to the first."""
    states, width = tables[1].shape
    forward = space.forward
    for batch in range(len(packing.batches) - 1):
        steps = _steps(packing, batch)
        _forward(packing, batch, words, tables, space, log_partition)
        base, continuing = steps[0], 0
        for step in range(len(steps) - 2, -1, -1):
            active = steps[step + 1] - steps[step]
            for lane in range(active):
                row, token = steps[step] + lane - base, packing.tokens[steps[step] + lane]
                following, lanes = tags[token + 1] if lane < continuing else states, repeated(0.0)
                for j in range(0, width, WIDTH):
                    weights = load(forward, row, j) * load(space.reverse, following, j)
                    store(forward, row, j, weights)
                    lanes = lanes + weights
                tags[token] = choose(forward[row], states, uniforms[token] * summed(lanes))
            continuing = active
