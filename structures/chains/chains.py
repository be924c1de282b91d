"""All taggings of a corpus, as a structure."""

from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from gramzoo.structures.chains.collapsed import TagSweeper, count_tags
from gramzoo.structures.chains.shard import Shard
from gramzoo.structures.chains.weights import Weights
from gramzoo.structures.compiled import Floats, Ints, choose, kernel
from gramzoo.structures.ragged import offsets_of, ranges
from gramzoo.structures.structure import Structure, Tables, require_analyses
from gramzoo.structures.threads import map_threads

_WORDS_PER_SHARD = 60_000
_WORDS_WORTH_A_THREAD = 8_000


class Chains(Structure):
    """Tag sequences under a first-order chain (Rabiner 1989).

    Potentials are ``start`` (states), ``transition`` (states, next states) and ``emission`` (states, words);
    emissions are read fastest in Fortran order. An assignment has one tag for each word, and marginals have the
    shape (word positions, states).

    >>> chains = Chains(words=np.array([0, 1, 1]), offsets=np.array([0, 3]), states=2, vocabulary_size=2)
    >>> tables = {"start": [0.5, 0.5], "transition": [[0.5, 0.5]] * 2, "emission": [[0.9, 0.1], [0.2, 0.8]]}
    >>> chains.best({name: np.log(table) for name, table in tables.items()})[1].tolist()
    [0, 1, 1]
    """

    def __init__(self, words: Ints, offsets: Ints, states: int, vocabulary_size: int) -> None:
        self.words, self.offsets = np.asarray(words, np.int32), np.asarray(offsets, np.int64)
        self.states, self.vocabulary_size = states, vocabulary_size
        # The kernels do not check their indices.
        if self.offsets[0] != 0 or self.offsets[-1] != len(self.words) or (np.diff(self.offsets) < 0).any():
            raise ValueError("offsets must rise from 0 to the number of words")
        if ((self.words < 0) | (self.words >= vocabulary_size)).any():
            raise ValueError(f"words must be numbers from 0 to {vocabulary_size - 1}")

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def select(self, sentences: Ints) -> Self:
        lengths = np.diff(self.offsets)[sentences]
        tokens = ranges(self.offsets[sentences], lengths)
        return type(self)(self.words[tokens], offsets_of(lengths), self.states, self.vocabulary_size)

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        weights, states = self._weights(potentials), self.states
        sums = map_threads(lambda shard: shard.sum(weights, by_type=True), self._shards)
        start, transition = np.zeros(states), np.zeros((states, states))
        emission = np.zeros((self.vocabulary_size, states))
        for shard, part in zip(self._shards, sums, strict=True):
            start += part.start[0, :states]
            transition += part.transition[:, :states]
            _add_rows(part.posteriors, shard.types, emission)
        counts = {"start": start, "transition": transition, "emission": emission.T}
        return self._totals([part.log_partition for part in sums]), counts

    def marginals(self, potentials: Tables) -> Floats:
        weights = self._weights(potentials)
        sums = map_threads(lambda shard: shard.sum(weights, by_type=False), self._shards)
        self._totals([part.log_partition for part in sums])
        return np.concatenate([np.empty((0, self.states)), *(part.posteriors[:, : self.states] for part in sums)])

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        weights = self._weights(potentials, scaled=False)
        return self._joined(map_threads(lambda shard: shard.trace_back(weights, np.empty(0)), self._shards))

    def sample(self, potentials: Tables, random: np.random.Generator) -> tuple[Floats, Ints]:
        weights, uniforms = self._weights(potentials), random.random(len(self.words))
        return self._joined(map_threads(lambda shard: shard.sample(weights, uniforms[shard.tokens]), self._shards))

    def count(self, assignment: Ints) -> Tables:
        return self.sweeper(assignment).counts

    def decode(self, marginals: Floats) -> Ints:
        return marginals.argmax(axis=1)

    def can_sweep(self, potentials: Tables) -> bool:
        return bool(np.isfinite(potentials["transition"]).all())

    def sweeper(self, assignment: Ints) -> TagSweeper:
        tags = np.array(assignment, np.int32)
        if tags.shape != self.words.shape or ((tags < 0) | (tags >= self.states)).any():
            raise ValueError(f"an assignment has one tag, from 0 to {self.states - 1}, for each word")
        return count_tags(self.words, self.offsets, tags, self.states, self.vocabulary_size)

    def generate(self, potentials: Tables, random: np.random.Generator) -> tuple["Chains", Ints]:
        """New words and their tags, in sentences of the same lengths. Rows of potentials must be normalised."""
        self._weights(potentials)
        transition = np.exp(np.vstack([potentials["transition"], potentials["start"]]))
        tags = _walk(self.offsets, transition, random.random(len(self.words)))
        words = np.empty_like(self.words)
        for tag, row in enumerate(np.exp(potentials["emission"])):
            words[tags == tag] = random.choice(len(row), np.count_nonzero(tags == tag), p=row / row.sum())
        return Chains(words, self.offsets, self.states, self.vocabulary_size), tags

    @cached_property
    def _shards(self) -> list[Shard]:
        size = len(self.words)
        count = 1 if size < _WORDS_WORTH_A_THREAD else min(64, 2 * -(-size // (2 * _WORDS_PER_SHARD)))
        inner = np.searchsorted(self.offsets, size * np.arange(1, count) / count)
        cuts = [0, *np.unique(inner[self.offsets[inner] < size]).tolist(), len(self)] if size else []
        return [Shard(self.words, self.offsets[first : last + 1]) for first, last in pairwise(cuts)]

    def _weights(self, potentials: Tables, scaled: bool = True) -> Weights:
        states = self.states
        wanted = {
            "start": (states,),
            "transition": (states, states),
            "emission": (states, self.vocabulary_size),
        }
        given = {name: np.shape(table) for name, table in potentials.items()}
        if given != wanted:
            raise ValueError(f"these chains need potentials of the shapes {wanted}, not {given}")
        return Weights(potentials, scaled)

    def _totals(self, parts: list[Floats]) -> Floats:
        return require_analyses(np.concatenate(parts)) if parts else np.zeros(len(self))

    def _joined(self, parts: list[tuple[Floats, Ints]]) -> tuple[Floats, Ints]:
        tags = np.concatenate([self.words[:0], *(tags for _, tags in parts)])
        return self._totals([totals for totals, _ in parts]), tags


@kernel
def _add_rows(rows: Floats, destinations: Ints, out: Floats) -> None:
    for row, destination in enumerate(destinations):
        for column in range(out.shape[1]):
            out[destination, column] += rows[row, column]


@kernel
def _walk(offsets: Ints, transition: Floats, uniforms: Floats) -> Ints:
    states = transition.shape[1]
    tags = np.empty(len(uniforms), np.int32)
    for sentence in range(len(offsets) - 1):
        tag = states
        for token in range(offsets[sentence], offsets[sentence + 1]):
            tags[token] = tag = choose(transition[tag], states, uniforms[token])
    return tags
