"""Collapsed Gibbs sampling of tags a whole group at a time (Liang, Jordan and Klein 2010; Blunsom and Cohn 2011)."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gramzoo.structures.chains.collapsed import Caches, TagSweeper, add_emission, add_transition, row_sum, unit_rows
from gramzoo.structures.compiled import Floats, Ints, bare_kernel, choose, inlined
from gramzoo.structures.structure import Tables
from gramzoo.structures.vectors import WIDTH, aligned_zeros, exp, load, log, repeated, store

_FACTORS = 6
"""A rising factorial has this many factors multiplied out. Stirling's series gives the rest to 2e-9."""


class Links(NamedTuple):
    """For each unit, what it is linked to and how many times: entries ``offsets[unit]:offsets[unit + 1]``."""

    offsets: Ints
    others: Ints
    times: Floats

    @classmethod
    def of(cls, units: Ints, others: Ints, size: int) -> "Links":
        width = int(others.max(initial=0)) + 1
        pairs, times = np.unique(units * width + others, return_counts=True)
        offsets = np.searchsorted(pairs, np.arange(size + 1) * width)
        return cls(offsets, (pairs % width).astype(np.int32), times.astype(np.float64))


class Groups:
    """The *units* that are resampled: the groups, and then each position outside them. One more is a sentence's start.

    ``values`` has each group's row, for "size" and for each trait, in one table that stacks them all.
    """

    def __init__(self, words: Ints, offsets: Ints, known: Ints, groups: Ints, traits: Mapping[str, Ints]) -> None:
        count, loose = int(groups.max(initial=-1)) + 1, groups < 0
        self.units = np.where(loose, count + loose.cumsum() - 1, groups).astype(np.int64)
        numbers, self.firsts = np.unique(self.units, return_index=True)
        size, self.known = len(numbers), known[self.firsts]
        if size != count + loose.sum() or any(len(values) != count for values in traits.values()):
            raise ValueError("groups are numbered from 0 with no gaps, and each has one value of each trait")
        if (self.known[self.units] != known).any():
            raise ValueError("the positions of a group have the same known tag, or none")

        columns = {"size": np.zeros(count, int), **traits} if count else {}
        edges = np.cumsum([0, *(np.max(values, initial=0) + 1 for values in columns.values())])
        self.spans = dict(zip(columns, pairwise(edges.tolist()), strict=True))
        self.values = np.array([*columns.values()], np.int64).reshape(len(columns), count).T + edges[:-1]

        previous = np.roll(self.units, 1)
        previous[offsets[:-1][np.diff(offsets) > 0]] = size
        other, inner = previous != self.units, previous < size
        self.before = Links.of(self.units[other], previous[other], size)
        self.after = Links.of(previous[other & inner], self.units[other & inner], size)
        self.repeats = np.bincount(self.units[~other], minlength=size).astype(np.float64)
        self.words = Links.of(self.units, words, size)

    def tied(self, assignment: Ints) -> Ints:
        return assignment[self.firsts][self.units]


def unstacked(stacked: Floats, spans: Mapping[str, tuple[int, int]]) -> dict[str, Floats]:
    """Views, in the shapes of the potentials, of runs of rows over tags."""
    return {name: stacked[first] if name == "size" else stacked[first:end].T for name, (first, end) in spans.items()}


class _Layout(NamedTuple):
    before: Links
    after: Links
    repeats: Floats
    words: Links
    values: Ints


class _Scratch(NamedTuple):
    """Rows over tags."""

    unit: Floats
    around: Floats  # How often each tag comes [0] before and [1] after the unit that is being moved.
    scores: Floats


class GroupSweeper:
    """A tagging that keeps its ties, and its counts, resampled with all tables integrated out."""

    def __init__(self, plain: TagSweeper, groups: Groups) -> None:
        self._plain, self._groups, self._states = plain, groups, len(plain.caches.preceding)
        self.assignment = plain.assignment
        self._tags = np.append(self.assignment[groups.firsts], self._states).astype(np.int32)
        self._traits = aligned_zeros(int(groups.values.max(initial=0)) + 1, self._states)
        np.add.at(self._traits, (groups.values, self._tags[: len(groups.values), None]), 1.0)
        self._trait_prior, self._trait_totals = np.zeros_like(self._traits), np.ones((1, 1))
        self._movable = np.empty(0, np.int64)

    @property
    def counts(self) -> Tables:
        """Views of the tables, which each sweep changes."""
        return {**self._plain.counts, **self._tables(self._traits)}

    def _tables(self, stacked: Floats) -> dict[str, Floats]:
        return unstacked(stacked[:, : self._states], self._groups.spans)

    def sweep(self, pseudo_counts: Tables, temperature: float, random: np.random.Generator) -> None:
        groups, plain, states = self._groups, self._plain, self._states
        if plain.set_prior(pseudo_counts):
            self._trait_totals = aligned_zeros(len(groups.spans), states) + 1.0
            for row, (name, table) in enumerate(self._tables(self._trait_prior).items()):
                table[...] = pseudo_counts[name]
                self._trait_totals[row, :states] = table.sum(axis=-1)
            first_words = groups.words.others[groups.words.offsets[:-1]]
            self._movable = np.flatnonzero((groups.known < 0) & plain.open_words[first_words])
        layout = _Layout(groups.before, groups.after, groups.repeats, groups.words, groups.values)
        scratch = _Scratch(unit_rows(states), aligned_zeros(2, states + 1), aligned_zeros(1, states))
        traits, uniforms = (self._traits, self._trait_prior, self._trait_totals), random.random(len(self._movable))
        _sweep(layout, self._movable, self._tags, plain.caches, plain.prior, traits, 1 / temperature, uniforms, scratch)
        self._tags.take(groups.units, out=self.assignment, mode="clip")


@bare_kernel
def _sweep(
    layout: _Layout,
    movable: Ints,
    tags: Ints,
    counts: Caches,
    prior: Caches,
    traits: tuple[Floats, Floats, Floats],
    power: float,
    uniforms: Floats,
    scratch: _Scratch,
) -> None:
    states, width = counts.preceding.shape
    around, scores = scratch.around, scratch.scores
    for turn, unit in enumerate(movable):
        around[:] = 0.0
        for link in range(layout.before.offsets[unit], layout.before.offsets[unit + 1]):
            around[0, tags[layout.before.others[link]]] += layout.before.times[link]
        for link in range(layout.after.offsets[unit], layout.after.offsets[unit + 1]):
            around[1, tags[layout.after.others[link]]] += layout.after.times[link]
        _count(layout, unit, tags[unit], around, counts, traits[0], -1.0)

        _score_transitions(layout.repeats[unit], counts, prior, scratch)
        _score_emissions(layout, unit, counts, prior, traits, scores)
        highest = -np.inf
        for tag in range(states):
            highest = max(highest, scores[0, tag])
        for j in range(0, width, WIDTH):
            store(scores, 0, j, exp((load(scores, 0, j) - repeated(highest)) * repeated(power)))
        tags[unit] = choose(scores[0], states, uniforms[turn] * row_sum(scores))
        _count(layout, unit, tags[unit], around, counts, traits[0], 1.0)


@inlined
def _count(layout: _Layout, unit: int, tag: int, around: Floats, counts: Caches, traits: Floats, sign: float) -> None:
    for other in range(len(counts.following)):
        if around[0, other]:
            add_transition(counts, other, tag, sign * around[0, other])
        if around[1, other]:
            add_transition(counts, tag, other, sign * around[1, other])
    if layout.repeats[unit]:
        add_transition(counts, tag, tag, sign * layout.repeats[unit])
    for link in range(layout.words.offsets[unit], layout.words.offsets[unit + 1]):
        add_emission(counts, tag, layout.words.others[link], sign * layout.words.times[link])
    if unit < len(layout.values):
        for trait in range(layout.values.shape[1]):
            traits[layout.values[unit, trait], tag] += sign


@inlined
def _score_transitions(repeats: float, counts: Caches, prior: Caches, scratch: _Scratch) -> None:
    """Transitions into the unit, out of it, and within it. All three meet in the cell from a tag to itself."""
    states, width = counts.preceding.shape
    unit, around, scores = scratch
    scores[:] = 0.0
    leaving = repeats
    for other in range(states + 1):
        if around[0, other]:
            for j in range(0, width, WIDTH):
                cached = load(counts.following, other, j) + load(prior.following, other, j)
                _add(scores, j, _log_rising(cached, around[0, other]))
        if around[1, other]:
            leaving += around[1, other]
            for j in range(0, width, WIDTH):
                cached = load(counts.preceding, other, j) + load(prior.preceding, other, j)
                _add(scores, j, _log_rising(cached + load(unit, other, j) * load(around, 0, j), around[1, other]))
    if repeats:
        for tag in range(states):
            own = counts.following[tag, tag] + prior.following[tag, tag] + around[0, tag] + around[1, tag]
            scores[0, tag] += math.lgamma(own + repeats) - math.lgamma(own)
    if leaving:
        for j in range(0, width, WIDTH):
            total = load(counts.totals, 1, j) + load(prior.totals, 1, j) + load(around, 0, j)
            _add(scores, j, repeated(0.0) - _log_rising(total, leaving))


@inlined
def _score_emissions(
    layout: _Layout, unit: int, counts: Caches, prior: Caches, traits: tuple[Floats, Floats, Floats], scores: Floats
) -> None:
    cached, pseudo_counts, concentrations = traits
    for j in range(0, scores.shape[1], WIDTH):
        score, size = repeated(0.0), 0.0
        for link in range(layout.words.offsets[unit], layout.words.offsets[unit + 1]):
            word, times = layout.words.others[link], layout.words.times[link]
            score = score + _log_rising(load(counts.emitting, word, j) + load(prior.emitting, word, j), times)
            size += times
        score = score - _log_rising(load(counts.totals, 0, j) + load(prior.totals, 0, j), size)
        if unit < len(layout.values):
            above = below = repeated(1.0)
            for trait in range(layout.values.shape[1]):
                value = layout.values[unit, trait]
                above = above * (load(cached, value, j) + load(pseudo_counts, value, j))
                if trait:  # Row 0 counts each tag's groups, and so is every trait's total.
                    below = below * (load(cached, 0, j) + load(concentrations, trait, j))
            score = score + log(above / below)
        _add(scores, j, score)


@inlined
def _add(scores: Floats, j: int, vector: Any) -> None:
    store(scores, 0, j, load(scores, 0, j) + vector)


@bare_kernel
def _log_rising(base: Any, count: float) -> Any:
    """In each lane, the log of base (base + 1) ... (base + count - 1)."""
    product = base
    for step in range(1, min(int(count), _FACTORS)):
        product = product * (base + repeated(1.0 * step))
    if count <= _FACTORS:
        return log(product)
    return log(product) + _stirling(base + repeated(count)) - _stirling(base + repeated(1.0 * _FACTORS))


@inlined
def _stirling(x: Any) -> Any:
    """The log of the gamma function, less a constant."""
    inverse = repeated(1.0) / x
    square = inverse * inverse
    series = inverse * (repeated(1 / 12) - square * (repeated(1 / 360) - square * repeated(1 / 1260)))
    return (x - repeated(0.5)) * log(x) - x + series
