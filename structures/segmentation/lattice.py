"""The predictive probabilities of the unigram and bigram word models, and the lattice of segmentations under them.

One count table holds all the counts. A word's key counts its customers in the restaurant of words, and ``TOTAL`` all
of those. In the bigram model each word also has a restaurant of the words that follow it, whose tables are the
customers of the first: ``extend(previous, word)`` counts a pair, and ``~previous`` all pairs that start alike.
"""

from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.count_table import CountTable, count_of, extend
from gramzoo.structures.hypergraph import NONE, empty_edges, put_edge, with_rows
from gramzoo.structures.restaurant import Prior, log_weight, positive
from gramzoo.structures.segmentation.spelling import Spelling, log_spelling

TOTAL = 0


class Process(NamedTuple):
    """The prior in the form that kernels read. The unigram model has an infinite ``bigram_concentration``."""

    concentration: float
    bigram_concentration: float
    spelling: Spelling
    bias: Floats

    @staticmethod
    def of(order: int, prior: Prior, spelling: Spelling, bias: Floats) -> "Process":
        """Check the concentrations that a model of this order needs."""
        bigram = float(positive(prior, "bigram_concentration")) if order == 2 else np.inf
        return Process(float(positive(prior, "concentration")), bigram, spelling, bias)


@bare_kernel
def word_key(symbols: Ints, start: int, end: int) -> int:
    """The key of the word ``symbols[start:end]``."""
    key = 0
    for position in range(start, end):
        key = extend(key, symbols[position])
    return key


@bare_kernel
def log_unigram(table: CountTable, word: int, log_base: float, concentration: float) -> float:
    """A word's log-probability in the restaurant of words."""
    weight = log_weight(count_of(table, word), np.log(concentration) + log_base, 1.0)
    return weight - np.log(count_of(table, TOTAL) + concentration)


@bare_kernel
def log_bigram(
    table: CountTable, previous: int, word: int, unigram: float, concentration: float, temperature: float
) -> float:
    """A word's log-probability after another, given its ``log_unigram``, tempered as in the lattice."""
    if concentration == np.inf:
        return unigram / temperature
    weight = log_weight(count_of(table, extend(previous, word)), np.log(concentration) + unigram, temperature)
    return weight - np.log(count_of(table, ~previous) + concentration) / temperature


@kernel
def lattice(
    symbols: Ints, start: int, end: int, previous: int, following_end: int, table: CountTable, process: Process
) -> tuple[Ints, Floats]:
    """The edges and log-weights of all segmentations of ``symbols[start:end]``, with the counts frozen.

    They follow the word with the key ``previous``, and lead to the word ``symbols[end:following_end]``. The head of
    the last edge is the goal. An edge that places a word has its start as position.
    """
    concentration, bigram_concentration, spelling, bias = process
    longest, size = min(len(bias), end - start), end - start
    following = word_key(symbols, end, following_end)
    total = count_of(table, TOTAL) + concentration
    log_mass = np.log(concentration / total)
    # Item n has reached start + n and backed off to the unigram. Only a word with counts matters to the next one,
    # so only such words get items of their own: those that end at start + n are listed from contexts[n] on.
    keys, totals = np.empty(size * longest + 1, dtype=np.int64), np.empty(size * longest + 1)
    contexts, listed, first_item = np.zeros(size + 3, dtype=np.int64), 0, size + 2
    growing = np.zeros(size, dtype=np.int64)  # The key of the text from each position up to the one reached.
    edges, weights, rows = empty_edges(len(keys)), np.empty(len(keys)), 0

    for reached in range(size + 2):
        if rows + longest * (longest + 2) > len(edges):
            edges = with_rows(edges, rows + longest * (longest + 2))
            weights = np.concatenate((weights, np.empty(len(edges) - len(weights))))
        # The word before the block is the only one to end at 0, and the word after it the only one to end last.
        is_first, is_last = reached == 0, reached == size + 1
        for source in range(reached - 1 if is_first or is_last else max(reached - longest, 0), reached):
            key, word_end, offset = previous if is_first else following, following_end, 0.0
            if not (is_first or is_last):
                key = growing[source] = extend(growing[source], symbols[start + reached - 1])
                word_end, offset = start + reached, bias[reached - source - 1]
            count = count_of(table, key)
            is_context = bigram_concentration < np.inf and not is_last and (count > 0 or key == following or is_first)
            head = first_item + listed if is_context else reached
            unigram = 0.0
            if not is_first:
                unigram = log_mass + log_spelling(spelling, symbols, start + source, word_end)
                if count:
                    unigram = np.log(count / total + np.exp(unigram))
            weights[rows] = offset + unigram
            rows = put_edge(edges, rows, head, source, NONE, NONE if is_first else start + source, NONE)
            if count and not is_first:
                for context in range(contexts[source], contexts[source + 1]):
                    together = count_of(table, extend(keys[context], key))
                    if together:
                        weights[rows] = offset + np.log(together / totals[context])
                        rows = put_edge(edges, rows, head, first_item + context, NONE, start + source, NONE)
            if is_context:
                keys[listed], totals[listed] = key, count_of(table, ~key) + bigram_concentration
                weights[rows] = np.log(bigram_concentration / totals[listed])
                rows = put_edge(edges, rows, reached, head, NONE, NONE, NONE)
                listed += 1
        contexts[reached + 1] = listed
    return edges[:rows], weights[:rows]
