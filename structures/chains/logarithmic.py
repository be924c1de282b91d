"""The chain recursion on log-weights: Viterbi, and the exact answers for scores too extreme to scale."""

import numpy as np

from gramzoo.structures.chains.weights import ChainTables, Sums
from gramzoo.structures.compiled import Floats, Ints, bare_kernel, choose, kernel
from gramzoo.structures.vectors import WIDTH, larger, load, repeated, store


@bare_kernel
def _forward(words: Ints, tables: ChainTables, soft: bool, scores: Floats) -> float:
    """Score every prefix by its best tagging or, if ``soft``, by the sum over taggings. Returns the whole's."""
    start, transition, emission = tables
    states, width = transition.shape
    for position, word in enumerate(words):
        for j in range(0, width, WIDTH):
            best = repeated(-np.inf) if position else load(start, 0, j)
            for tag in range(states if position else 0):
                best = larger(best, repeated(scores[position - 1, tag]) + load(transition, tag, j))
            store(scores, position, j, best + load(emission, word, j))
        for following in range(states if soft and position else 0):
            best_score, total = scores[position, following], 0.0
            if best_score > -np.inf:
                rest = emission[word, following] - best_score
                for tag in range(states):
                    total += np.exp(scores[position - 1, tag] + transition[tag, following] + rest)
                scores[position, following] += np.log(total)
    last = scores[len(words) - 1, :states]
    peak, total = -np.inf, 0.0
    for score in last:
        peak = max(peak, score)
    for score in last:
        total += np.exp(score - peak) if soft else 0.0
    return peak + np.log(total) if soft and peak > -np.inf else peak


@bare_kernel
def _predecessors(scores: Floats, transition: Floats, following: int, soft: bool, weights: Floats) -> int:
    """The best tag before ``following`` (-1 at the end), and if ``soft`` every tag's probability of being it."""
    best, total = 0, 0.0
    for tag in range(len(weights)):
        weights[tag] = scores[tag] + (transition[tag, following] if following >= 0 else 0.0)
        if weights[tag] > weights[best]:
            best = tag
    if soft:
        peak = weights[best]
        for tag in range(len(weights)):
            weights[tag] = np.exp(weights[tag] - peak)
            total += weights[tag]
        for tag in range(len(weights)):
            weights[tag] /= total
    return best


@kernel
def trace_back(offsets: Ints, words: Ints, uniforms: Floats, tables: ChainTables, totals: Floats, tags: Ints) -> None:
    """Find each sentence's best tags or, given a uniform number for each word, draw them."""
    transition = tables[1]
    states, width = transition.shape
    soft, weights = len(uniforms) > 0, np.empty(states)
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        if first == end:
            continue
        scores = np.empty((end - first, width))
        totals[sentence] = _forward(words[first:end], tables, soft, scores)
        tag = -1
        for token in range(end - 1, first - 1, -1):
            tag = _predecessors(scores[token - first], transition, tag, soft, weights)
            tags[token] = tag = choose(weights, states, uniforms[token]) if soft else tag


@kernel
def forward_backward(offsets: Ints, words: Ints, slots: Ints, tables: ChainTables, sums: Sums) -> None:
    """Add each word's tag posterior to ``posteriors[slots[word position]]``, passing probability backwards."""
    transition = tables[1]
    states, width = transition.shape
    weights = np.empty(states)
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        if first == end:
            continue
        scores, posterior = np.empty((end - first, width)), np.zeros((end - first, states))
        sums.log_partition[sentence] = _forward(words[first:end], tables, True, scores)
        _predecessors(scores[-1], transition, -1, True, posterior[-1])
        for position in range(end - first - 1, -1, -1):
            for following in range(states):
                probability = posterior[position, following]
                sums.posteriors[slots[first + position], following] += probability
                if not position:
                    sums.start[0, following] += probability
                elif probability > 0.0:
                    _predecessors(scores[position - 1], transition, following, True, weights)
                    for tag in range(states):
                        posterior[position - 1, tag] += probability * weights[tag]
                        sums.transition[tag, following] += probability * weights[tag]
