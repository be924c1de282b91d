"""A bounded lexicon of candidate words, and all the ways to segment a text into them."""

import numpy as np

from gramzoo.structures.compiled import Ints, kernel
from gramzoo.structures.count_table import add, count_of, empty_table, extend, with_room
from gramzoo.structures.hypergraph import NONE, Tilings, empty_edges, put_edge, with_rows
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import ranges
from gramzoo.structures.segmentation.characters import END, Characters
from gramzoo.structures.segmentation.segmenter import WordModel, outcome_keys


def candidate_words(text: Characters, longest: int = 12, limit: int = 50_000, fewest: int = 2) -> Outcomes:
    """``END``, every character, and the ``limit`` commonest longer strings that occur at least ``fewest`` times.

    The counts say how often each candidate occurs.
    """
    candidates = [text.words(np.ones(len(text.symbols), dtype=np.int8)).merged(), Outcomes.of([])]
    starts = np.flatnonzero(text.symbols != END)
    strings = text.symbols[starts].astype(np.int64)
    for length in range(2, longest + 1):
        last = text.symbols[starts + length - 1]
        starts, keys = starts[last != END], (strings * (len(text.alphabet) + 2) + last)[last != END]
        _, first, strings, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        repeated = counts >= fewest
        symbols = text.symbols[ranges(starts[first[repeated]], np.full(repeated.sum(), length))]
        candidates.append(Outcomes(symbols, length * np.arange(repeated.sum() + 1), counts[repeated].astype(float)))
        # A string repeats only where its beginning does.
        starts, strings = starts[repeated[strings]], strings[repeated[strings]]
    return Outcomes.total([candidates[0], Outcomes.total(candidates[1:]).commonest(limit)])


def segmentations(text: Characters, lexicon: Outcomes, model: WordModel) -> Tilings:
    """The structure of all segmentations into a lexicon's distinct words, under the model's length bias.

    Its positions are the text's symbols, so ``text.with_spaces(assignment >= 0)`` spells an assignment.
    """
    model.require_unigram()
    edges = _place_words(text.symbols, text.offsets, outcome_keys(lexicon)[:, 0].copy(), int(lexicon.sizes.max()))
    return Tilings("words", edges, text.offsets[1:] - 1, text.offsets, model.word_bias(lexicon))


@kernel
def _place_words(symbols: Ints, offsets: Ints, keys: Ints, longest: int) -> Ints:
    """An edge for each occurrence of a word. Item ``n`` stands for an utterance up to and including symbol ``n``."""
    numbers = with_room(empty_table(), len(keys))
    for word in range(len(keys)):
        add(numbers, keys[word], word + 1.0)
    edges, rows = empty_edges(len(symbols)), 0
    for utterance in range(len(offsets) - 1):
        first, end = offsets[utterance], offsets[utterance + 1]
        for start in range(first, end):
            edges, key = with_rows(edges, rows + longest), 0
            for last in range(start, min(start + longest, end)):
                key = extend(key, symbols[last])
                number = int(count_of(numbers, key))
                if number:
                    rows = put_edge(edges, rows, last, start - 1 if start > first else NONE, NONE, start, number - 1)
    return edges[:rows]
