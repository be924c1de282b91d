"""An exact collapsed sampler for the word models of Goldwater, Griffiths and Johnson (2009).

Each utterance's words are proposed together from the counts of the rest (Mochihashi, Yamada and Ueda 2009), and a
Metropolis-Hastings step corrects for their effect on one another.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.count_table import CountTable, add, count_of, empty_table, extend, with_room
from gramzoo.structures.hypergraph import HEAD, NONE, POSITION, derive, inside
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import ranges
from gramzoo.structures.restaurant import (
    Likelihood,
    Prior,
    Restaurant,
    concentration_likelihood,
    draw_tables,
    log_arrivals,
    log_dishes,
    stop_likelihood,
    summarise,
)
from gramzoo.structures.segmentation.characters import END, Characters
from gramzoo.structures.segmentation.lattice import TOTAL, Process, lattice, log_bigram, log_unigram, word_key
from gramzoo.structures.segmentation.segmenter import WordModel, outcome_keys
from gramzoo.structures.segmentation.spelling import Spelling, log_spelling

BLOCK = 64
"""Longer utterances are resampled in blocks of about this many characters, or proposals would seldom be accepted."""


class WordSampler(Restaurant):
    """Samples the segmentation of a text. ``WordModel`` says what the prior holds.

    The outcomes of the unigram model are words. Those of the bigram model are words, counted by the tables that
    serve them, and pairs of words; its state, and so its log joint, includes how pairs are seated. A learned
    spelling is redrawn in each sweep, and the log joint is conditional on it.

    The bigram model can explain pieces of words by their pairs, and is then very slow to join them. So it
    needs good ``starts``, such as those of ``first_words``, and should not be heated much above temperature 1.
    Without any, words start as long as they may be, since those split more easily than short ones join.
    """

    def __init__(self, text: Characters, model: WordModel, starts: Ints | None = None) -> None:
        if not len(text):
            raise ValueError("there is no text to learn from")
        self.text, self.model = text, model
        self.starts = _longest_words(text, model.longest) if starts is None else starts.copy()
        """For each symbol, whether a word starts there."""
        words = text.words(self.starts)
        self._table = _seat_all(outcome_keys(words)[:, 0].copy(), model.order == 2)
        self._acceptance = 1.0
        self._recount()
        self._learned = Spelling.learned(
            self._words.with_counts(np.ones(len(self._words))), len(text.alphabet), model.longest
        )

    def _recount(self) -> None:
        self._tokens = self.text.words(self.starts).merged()
        self._words = self._tokens.with_counts(_counts(self._table, outcome_keys(self._tokens)[:, 0].copy()))

    def _spelling(self, prior: Prior) -> Spelling:
        return self._learned if self.model.learns_spelling else self.model.spelling(self.text.alphabet, prior)

    def _log_masses(self, prior: Prior) -> Floats:
        return np.log(prior["concentration"]) + self._spelling(prior).log_base(self._words)

    def _base_draws(self, prior: Prior, random: np.random.Generator) -> Outcomes:
        return self._words.with_counts(draw_tables(self._words.counts, self._log_masses(prior), random))

    def sweep(self, prior: Prior, temperature: float, random: np.random.Generator) -> None:
        text, model = self.text, self.model
        process = Process.of(model.order, prior, self._spelling(prior), model.bias)
        block = max(BLOCK, 2 * model.longest)
        self._table, self._acceptance = _sweep(
            text.symbols, text.offsets, self.starts, self._table, process, block, float(temperature), random
        )
        self._recount()
        if model.learns_spelling:
            self._learned = Spelling.learned(self._base_draws(prior, random), len(text.alphabet), model.longest, random)

    def outcomes(self) -> Outcomes:
        if self.model.order == 1:
            return self._words
        return Outcomes.total([self._words, self.text.pairs(self.starts)])

    def boundaries(self) -> Ints:
        return self.starts[self.text.symbols != END]

    def _bigram_likelihood(self) -> Likelihood:
        """A word starts as many pairs as it has tokens, so those are the customers of its restaurant."""
        sizes, words = np.unique(self._tokens.counts, return_counts=True)
        tables = self._words.counts.sum()
        return lambda value: tables * np.log(value) + log_arrivals(np.asarray(value)[..., None], sizes) @ words

    def log_joint(self, prior: Prior) -> float:
        total = log_dishes(self._words.counts, self._log_masses(prior))
        total += float(log_arrivals(np.asarray(prior["concentration"]), self._words.counts.sum()))
        if self.model.order == 2:
            pairs = self.text.pairs(self.starts).merged()
            total += gammaln(_table_sizes(self._table, outcome_keys(pairs)[:, 0].copy(), len(self.starts))).sum()
            total += float(self._bigram_likelihood()(np.asarray(prior["bigram_concentration"])))
        return float(total + self._tokens.counts @ self.model.word_bias(self._tokens))

    def likelihoods(self, prior: Prior, random: np.random.Generator) -> dict[str, Likelihood]:
        draws = self._base_draws(prior, random)
        found = {"concentration": concentration_likelihood(draws.counts.sum(), self._words.counts.sum())}
        if self.model.order == 2:
            found["bigram_concentration"] = self._bigram_likelihood()
        if not self.model.learns_spelling:
            spelled = _without_end(draws)
            found["stop"] = stop_likelihood(spelled.counts.sum(), spelled.counts @ (spelled.sizes - 1))
        return found

    def statistics(self) -> dict[str, float]:
        words = _without_end(self._tokens)
        return summarise(words.counts, words.sizes, self._acceptance)


def _longest_words(text: Characters, longest: int) -> Ints:
    sizes = np.diff(text.offsets)
    starts = (ranges(np.zeros_like(sizes), sizes) % longest == 0) | (text.symbols == END)
    return starts.astype(np.int8)


def _without_end(words: Outcomes) -> Outcomes:
    return words.select(words.symbols[words.offsets[:-1]] != END)


@kernel
def _counts(table: CountTable, keys: Ints) -> Floats:
    counts = np.empty(len(keys))
    for index in range(len(keys)):
        counts[index] = count_of(table, keys[index])
    return counts


@kernel
def _table_sizes(table: CountTable, pairs: Ints, most: int) -> Floats:
    sizes, found = np.empty(most), 0
    for pair in pairs:
        unseen, seat = count_of(table, pair), 0
        while unseen:
            size = count_of(table, extend(pair, seat))
            if size:
                sizes[found] = size
                found += 1
            unseen, seat = unseen - size, seat + 1
    return sizes[:found]


@bare_kernel
def _seat(table: CountTable, previous: int, word: int, seat: int, change: float) -> None:
    """Add a word at table number ``seat`` of its pair, or take it away. The unigram model has the seat ``NONE``."""
    if seat != NONE:
        pair = extend(previous, word)
        add(table, pair, change)
        add(table, ~previous, change)
        if add(table, extend(pair, seat), change) != max(change, 0.0):
            return  # No table was opened or closed.
    add(table, word, change)
    add(table, TOTAL, change)


@kernel
def _seat_all(words: Ints, bigrams: bool) -> CountTable:
    table = empty_table()
    for index in range(len(words)):
        table = with_room(table, np.int64(5))  # type: ignore[arg-type]
        _seat(table, words[index - 1], words[index], 0 if bigrams else NONE, 1.0)
    return table


@kernel
def _draw_seat(table: CountTable, pair: int, new_weight: float, random: np.random.Generator) -> int:
    """Draw one of a pair's tables by its size, or with the weight ``new_weight`` the first that is free."""
    customers, seat = count_of(table, pair), 0
    threshold = random.random() * (customers + new_weight)
    if threshold >= customers:
        while count_of(table, extend(pair, seat)):
            seat += 1
        return seat
    while True:
        threshold -= count_of(table, extend(pair, seat))
        if threshold < 0.0:
            return seat
        seat += 1


class _Block(NamedTuple):
    """The words of a block, between the word before and the word after it."""

    keys: Ints
    log_bases: Floats
    seats: Ints


@kernel
def _read_block(symbols: Ints, starts: Ints, start: int, end: int, previous: int, spelling: Spelling) -> _Block:
    size = starts[start:end].sum() + 1
    block = _Block(np.full(size, previous), np.empty(size), np.full(size, NONE))
    for word in range(1, size):
        word_end = _next_start(starts, start + 1)
        block.keys[word] = word_key(symbols, start, word_end)
        block.log_bases[word] = log_spelling(spelling, symbols, start, word_end)
        start = word_end
    return block


@kernel
def _move_block(
    block: _Block, table: CountTable, process: Process, change: float, random: np.random.Generator
) -> float:
    """Seat a block's words one by one, or unseat them in reverse, and return their log-probability given the rest."""
    keys, log_bases, seats = block
    concentration, bigram_concentration = process.concentration, process.bigram_concentration
    total = 0.0
    for step in range(1, len(keys)):
        word = step if change > 0 else len(keys) - step
        previous, key = keys[word - 1], keys[word]
        if change < 0:
            if bigram_concentration < np.inf:
                seats[word] = _draw_seat(table, extend(previous, key), 0.0, random)
            _seat(table, previous, key, seats[word], change)
        unigram = log_unigram(table, key, log_bases[word], concentration)
        total += log_bigram(table, previous, key, unigram, bigram_concentration, 1.0)
        if change > 0:
            if bigram_concentration < np.inf:
                seats[word] = _draw_seat(table, extend(previous, key), bigram_concentration * np.exp(unigram), random)
            _seat(table, previous, key, seats[word], change)
    return total


@bare_kernel
def _log_proposal(block: _Block, table: CountTable, process: Process, temperature: float) -> float:
    """The lattice's weight for a block that is not in the counts. The length bias cancels, so it is left out."""
    keys, log_bases, _ = block
    total = 0.0
    for word in range(1, len(keys)):
        unigram = log_unigram(table, keys[word], log_bases[word], process.concentration)
        total += log_bigram(table, keys[word - 1], keys[word], unigram, process.bigram_concentration, temperature)
    return total


@bare_kernel
def _next_start(starts: Ints, position: int) -> int:
    while position < len(starts) and not starts[position]:
        position += 1
    return position


@bare_kernel
def _last_start(starts: Ints, position: int) -> int:
    while not starts[position]:
        position -= 1
    return position


@kernel
def _resample(
    symbols: Ints,
    starts: Ints,
    start: int,
    end: int,
    table: CountTable,
    process: Process,
    temperature: float,
    random: np.random.Generator,
) -> bool:
    """Resegment the text between two word starts, and say whether the proposal was accepted."""
    previous_end = start or len(symbols)  # The first word follows the last END.
    previous = word_key(symbols, _last_start(starts, previous_end - 1), previous_end)
    following_end = _next_start(starts, end + 1)
    old_starts = starts[start:end].copy()
    old = _read_block(symbols, starts, start, following_end, previous, process.spelling)
    before = _move_block(old, table, process, -1.0, random) / temperature
    before -= _log_proposal(old, table, process, temperature)

    edges, weights = lattice(symbols, start, end, previous, following_end, table, process)
    weights /= temperature
    goals = np.full(1, np.int64(edges[-1, HEAD]))
    starts[start:end] = 0
    for row in derive(edges, weights, inside(edges, weights, np.bool_(False)), goals, random):  # type: ignore[arg-type]
        if edges[row, POSITION] != NONE:
            starts[edges[row, POSITION]] = 1

    new = _read_block(symbols, starts, start, following_end, previous, process.spelling)
    after = -_log_proposal(new, table, process, temperature)
    after += _move_block(new, table, process, 1.0, random) / temperature
    if random.standard_exponential() >= before - after:
        return True
    for block, change in ((new, -1.0), (old, 1.0)):
        for word in range(1, len(block.keys)):
            _seat(table, block.keys[word - 1], block.keys[word], block.seats[word], change)
    for position in range(start, end):
        starts[position] = old_starts[position - start]
    return False


@kernel
def _sweep(
    symbols: Ints,
    offsets: Ints,
    starts: Ints,
    table: CountTable,
    process: Process,
    block: int,
    temperature: float,
    random: np.random.Generator,
) -> tuple[CountTable, float]:
    accepted = proposed = 0
    for utterance in range(len(offsets) - 1):
        first, last = offsets[utterance], offsets[utterance + 1] - 1
        # A window's outermost word starts stay put, so the move that undoes this one has the same block.
        shift = int(random.random() * block) if last - first > block else 0
        for window in range(first - shift, last, block):
            start, end = _next_start(starts, max(window, first)), _last_start(starts, min(window + block, last))
            if start < end:
                table = with_room(table, 5 * (end - start + 1))
                accepted += _resample(symbols, starts, start, end, table, process, temperature, random)
                proposed += 1
    return table, accepted / max(proposed, 1)
