"""The choices that make up a word model, and segmenting any text with the counts that one has learned."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, kernel
from gramzoo.structures.count_table import CountTable, add, empty_table, extend, with_room
from gramzoo.structures.hypergraph import HEAD, NONE, POSITION, derive, inside, posteriors
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.restaurant import Prior, positive
from gramzoo.structures.segmentation.characters import END, SEPARATOR, Characters
from gramzoo.structures.segmentation.lattice import TOTAL, Process, lattice, word_key
from gramzoo.structures.segmentation.spelling import Spelling, length_bias
from gramzoo.structures.threads import map_threads

_BATCH = 500
_LONGEST_UTTERANCE, _LATTICE_WORDS = 1_000_000, 12_000_000


@dataclass(frozen=True)
class WordModel:
    """A unigram (``order`` 1) or bigram (2) model of words of at most ``longest`` characters.

    The prior holds ``concentration``, for order 2 also ``bigram_concentration``, and ``stop`` unless the model
    ``learns_spelling``. ``length_penalty`` scales a constant bias against long words. With no penalty and no learned
    spelling, the models are those of Goldwater, Griffiths and Johnson (2009).
    """

    order: int = 2
    longest: int = 12
    learns_spelling: bool = False
    length_penalty: float = 0.0

    def __post_init__(self) -> None:
        if self.order not in (1, 2):
            raise ValueError(f"the order must be 1 or 2, not {self.order}")
        if self.longest < 1:
            raise ValueError(f"the longest word must have at least 1 character, not {self.longest}")

    def require_unigram(self) -> None:
        if self.order != 1:
            raise ValueError("only the unigram model (order 1) can be run over a bounded lexicon")

    @property
    def longest_utterance(self) -> int:
        """In characters. An utterance's lattice has every word that could start at each."""
        return min(_LONGEST_UTTERANCE, _LATTICE_WORDS // self.longest)

    @property
    def bias(self) -> Floats:
        """The log-weight added at each use of a word, by its length less one."""
        return length_bias(self.longest, self.length_penalty)

    def word_bias(self, words: Outcomes) -> Floats:
        """The log-weight added at each use of each word."""
        return self.bias[words.sizes - 1] * (words.symbols[words.offsets[:-1]] != END)

    def spelling(self, alphabet: Sequence[str], prior: Prior, words: Outcomes | None = None) -> Spelling:
        """The base distribution. If it is learned, it is estimated from ``words``, each counted once at most."""
        if not self.learns_spelling:
            return Spelling.uniform(len(alphabet), self.longest, float(positive(prior, "stop", below=1)))
        words = Outcomes.of([]) if words is None else words
        return Spelling.learned(words.with_counts(np.minimum(words.counts, 1.0)), len(alphabet), self.longest)


class Reading(NamedTuple):
    starts: Floats
    """For each symbol, the probability that a word starts there."""
    scores: Floats
    """Each utterance's log-probability."""


class WordDecoder:
    """Segments text with the outcomes of a ``WordSampler``, their mean over draws, or a lexicon with counts."""

    def __init__(self, model: WordModel, alphabet: Sequence[str], outcomes: Outcomes, prior: Prior) -> None:
        self._longest = model.longest
        outcomes = outcomes.select(outcomes.counts > 0)
        self.words = outcomes.select(outcomes.sum_over(outcomes.symbols == SEPARATOR) == 0)
        """The outcomes that are single words."""
        self._process = Process.of(model.order, prior, model.spelling(alphabet, prior, self.words), model.bias)
        self._table = _count_table(outcome_keys(outcomes), outcomes.counts)

    def read(self, text: Characters, best: bool = False) -> Reading:
        """Sum over the segmentations of a text in this alphabet, or with ``best`` take the likeliest derivation."""
        reading = Reading(np.zeros(len(text.symbols)), np.zeros(len(text)))
        map_threads(
            lambda first: _read(text.symbols, text.offsets, first, self._table, self._process, best, reading),
            range(0, len(text), _BATCH),
        )
        return reading

    def segment(self, text: Characters, best: bool = False) -> list[str]:
        """The lines with a space wherever a boundary is likelier than not, and where a word would be too long."""
        return text.with_spaces(likely_starts(self.read(text, best).starts, self._longest))


@kernel
def likely_starts(probabilities: Floats, longest: int) -> Ints:
    """Flags for the starts of words of at most ``longest`` symbols, with the fewest flags expected to be wrong."""
    size = len(probabilities)
    gains, ends = np.zeros(size + 1), np.empty(size, dtype=np.int64)  # Of the best words from each start on.
    for start in range(size - 1, -1, -1):  # Gains are whole numbers, so that ties do not depend on other lines.
        ends[start] = min(start + longest, size)
        for end in range(ends[start] - 1, start, -1):
            if gains[end] > gains[ends[start]]:
                ends[start] = end
        gains[start] = gains[ends[start]] + np.rint((probabilities[start] - 0.5) * 2**20)
    starts, start = np.zeros(size, dtype=np.int8), 0
    while start < size:
        starts[start], start = 1, ends[start]
    return starts


def outcome_keys(outcomes: Outcomes) -> Ints:
    """For each word or pair, its key in a count table, and the key of the total that it counts towards."""
    return _outcome_keys(outcomes.symbols, outcomes.offsets)


@kernel
def _outcome_keys(symbols: Ints, offsets: Ints) -> Ints:
    keys = np.empty((len(offsets) - 1, 2), dtype=np.int64)
    for outcome in range(len(keys)):
        start, middle, end = offsets[outcome], offsets[outcome], offsets[outcome + 1]
        while middle < end and symbols[middle] != SEPARATOR:
            middle += 1
        first = word_key(symbols, start, middle)
        keys[outcome, 0] = first if middle == end else extend(first, word_key(symbols, middle + 1, end))
        keys[outcome, 1] = TOTAL if middle == end else ~first
    return keys


@kernel
def _count_table(keys: Ints, counts: Floats) -> CountTable:
    table = with_room(empty_table(), 2 * len(counts))
    for outcome in range(len(counts)):
        add(table, keys[outcome, 0], counts[outcome])
        add(table, keys[outcome, 1], counts[outcome])
    return table


@kernel
def _read(
    symbols: Ints, offsets: Ints, first: int, table: CountTable, process: Process, best: bool, reading: Reading
) -> None:
    for utterance in range(first, min(first + _BATCH, len(offsets) - 1)):
        start, end = offsets[utterance], offsets[utterance + 1] - 1
        edges, weights = lattice(symbols, start, end, word_key(symbols, end, end + 1), end + 1, table, process)
        scores, goals = inside(edges, weights, best), np.full(1, np.int64(edges[-1, HEAD]))
        reading.scores[utterance] = scores[goals[0]]
        used = np.zeros(len(edges)) if best else posteriors(edges, weights, scores, goals)
        if best:
            for row in derive(edges, weights, scores, goals, None):
                used[row] = 1.0
        for row in range(len(edges)):
            if edges[row, POSITION] != NONE:
                reading.starts[edges[row, POSITION]] += used[row]
