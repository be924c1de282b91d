"""Collapsed Gibbs sampling of tags, one word at a time, over count tables."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, choose, inlined
from gramzoo.structures.structure import Tables
from gramzoo.structures.vectors import WIDTH, aligned, aligned_zeros, exp, load, log, prefetch, repeated, store, summed


class Caches(NamedTuple):
    """Counts or pseudo-counts, with the tag being chosen along each padded row."""

    following: Floats  # [previous tag, tag]; the last row is the start of a sentence.
    preceding: Floats  # [next tag, tag]: the transitions again, transposed.
    emitting: Floats  # [word, tag]
    totals: Floats  # [0, tag] over words and [1, tag] over next tags.

    @classmethod
    def zeros(cls, states: int, vocabulary_size: int) -> "Caches":
        return cls(*(aligned_zeros(rows, states) for rows in (states + 1, states, vocabulary_size, 2)))

    def tables(self) -> dict[str, Floats]:
        states = len(self.preceding)
        following, emitting = self.following[:, :states], self.emitting[:, :states]
        return {"start": following[states], "transition": following[:states], "emission": emitting.T}


class TagSweeper:
    """A tagging and its counts, resampled with the tables of the HMM integrated out."""

    def __init__(self, words: Ints, offsets: Ints, assignment: Ints, counts: Caches) -> None:
        self._words, self._offsets, self.caches = words, offsets, counts
        self.assignment = assignment
        self._pseudo_counts: Tables = {}
        self.prior, self.open_words = counts, np.empty(0, np.bool_)

    @property
    def counts(self) -> Tables:
        """Views of the tables, which each sweep changes."""
        return self.caches.tables()

    def sweep(self, pseudo_counts: Mapping[str, Floats], temperature: float, random: np.random.Generator) -> None:
        self.set_prior(pseudo_counts)
        uniforms = random.random(len(self._words))
        state = self._words, self._offsets, self.assignment, self.caches
        states = len(self.caches.preceding)
        _sweep(*state, self.prior, self.open_words, 1.0 / temperature, uniforms, unit_rows(states), aligned(1, states))

    def set_prior(self, pseudo_counts: Tables) -> bool:
        """Lay the pseudo-counts out for the kernels, and say whether they are new."""
        if all(table is self._pseudo_counts.get(name) for name, table in pseudo_counts.items()):
            return False
        states = len(self.caches.preceding)
        prior = Caches.zeros(states, len(self.caches.emitting))
        for name, table in prior.tables().items():
            table[...] = pseudo_counts[name]
        prior.preceding[:, :states] = pseudo_counts["transition"].T
        prior.totals[:] = 1.0  # Padding must not divide zero by zero.
        prior.totals[:, :states] = (
            pseudo_counts["emission"].sum(axis=1),
            pseudo_counts["transition"].sum(axis=1),
        )
        self._pseudo_counts, self.prior = pseudo_counts, prior
        self.open_words = np.count_nonzero(prior.emitting, axis=1) > 1
        return True


def unit_rows(states: int) -> Floats:
    """A one-hot row for each tag, and a last row of zeros for the edge of the sentence."""
    unit = aligned_zeros(states + 1, states)
    unit[:states, :states] = np.eye(states)
    return unit


def count_tags(words: Ints, offsets: Ints, tags: Ints, states: int, vocabulary_size: int) -> TagSweeper:
    counts = Caches.zeros(states, vocabulary_size)
    _count(words, offsets, tags, counts)
    return TagSweeper(words, offsets, tags, counts)


@inlined
def _add_word(counts: Caches, previous: int, tag: int, word: int, change: float) -> None:
    """Count a tag with the transition into it and the word that it emits."""
    add_emission(counts, tag, word, change)
    add_transition(counts, previous, tag, change)


@inlined
def add_emission(counts: Caches, tag: int, word: int, change: float) -> None:
    counts.emitting[word, tag] += change
    counts.totals[0, tag] += change


@inlined
def add_transition(counts: Caches, previous: int, tag: int, change: float) -> None:
    counts.following[previous, tag] += change
    if previous < len(counts.preceding):
        counts.preceding[tag, previous] += change
        counts.totals[1, previous] += change


@bare_kernel
def _count(words: Ints, offsets: Ints, tags: Ints, counts: Caches) -> None:
    for sentence in range(len(offsets) - 1):
        previous = len(counts.preceding)
        for token in range(offsets[sentence], offsets[sentence + 1]):
            _add_word(counts, previous, tags[token], words[token], 1.0)
            previous = tags[token]


@bare_kernel
def _sweep(
    words: Ints,
    offsets: Ints,
    tags: Ints,
    counts: Caches,
    prior: Caches,
    open_words: np.ndarray,
    power: float,
    uniforms: Floats,
    unit: Floats,
    weights: Floats,
) -> None:
    """A word's own counts are taken off in registers, so the tables are written only when its tag changes."""
    states, width = counts.preceding.shape
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        for token in range(first, end):
            word, tag = words[token], tags[token]
            if not open_words[word]:
                continue
            previous = tags[token - 1] if token > first else states
            following = tags[token + 1] if token + 1 < end else states
            # The transition out of this word is in the previous tag's row if the two tags are the same.
            also_after = following if previous == tag else states
            # Likewise that into it, in the next tag's column. A candidate that repeats the previous tag puts a new
            # first transition in the cache that scores the second, and so does not lose the old one from its total.
            change_before = repeated(1.0 * (previous == following) - 1.0 * (tag == following))
            ahead = words[min(token + 4, len(words) - 1)]
            for j in range(0, width, WIDTH):
                prefetch(counts.emitting, ahead, j)
                prefetch(prior.emitting, ahead, j)
                own = load(unit, tag, j)
                arriving = load(counts.following, previous, j) - own - load(unit, also_after, j)
                weight = arriving + load(prior.following, previous, j)
                weight = weight * (load(counts.emitting, word, j) - own + load(prior.emitting, word, j))
                seen = load(counts.totals, 0, j) - own + load(prior.totals, 0, j)
                if following < states:
                    leaving = load(counts.preceding, following, j) - own + change_before * load(unit, previous, j)
                    weight = weight * (leaving + load(prior.preceding, following, j))
                    seen = seen * (load(counts.totals, 1, j) - own + load(prior.totals, 1, j))
                weight = weight / seen
                store(weights, 0, j, weight if power == 1.0 else exp(log(weight) * repeated(power)))

            # Most words keep their tag, so try it first.
            threshold = uniforms[token] * row_sum(weights) - weights[0, tag]
            if threshold > 0.0:
                weights[0, tag] = 0.0
                tags[token] = chosen = choose(weights[0], states, threshold)
                for change in (-1.0, 1.0):
                    moved = chosen if change > 0 else tag
                    _add_word(counts, previous, moved, word, change)
                    if following < states:
                        add_transition(counts, moved, following, change)


@inlined
def row_sum(weights: Floats) -> float:
    lanes = repeated(0.0)
    for j in range(0, weights.shape[1], WIDTH):
        lanes = lanes + load(weights, 0, j)
    return summed(lanes)
