"""Taggings in which some tags are known, and groups of words share one."""

from collections.abc import Mapping
from copy import copy
from typing import Self

import numpy as np

from gramzoo.structures.chains.chains import Chains
from gramzoo.structures.chains.groups import Groups, GroupSweeper, unstacked
from gramzoo.structures.chains.weights import Weights
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.structure import Tables

UNKNOWN = -1


class TiedChains(Chains):
    """Chains in which each position may have a ``known`` tag, and may belong to a group, such as a word type.

    ``groups`` has a number for each position, or -1. A group has one tag, which is drawn from the potential
    ``size`` (states) and emits the group's value of each of the ``traits`` from the potential of that name
    (states, values). With no groups there is no ``size``.

    Only the sweeper can keep the positions of a group on one tag: summing over such taggings is intractable. All
    other queries relax the tie. Each position then has its own tag, and an equal share of its group's potentials.
    A tagging that keeps the ties has the same score either way.

    >>> chains = Chains(words=np.array([0, 1, 0]), offsets=np.array([0, 3]), states=2, vocabulary_size=2)
    >>> tied = TiedChains(chains, known=np.array([-1, 1, -1]), groups=np.array([0, -1, 0]), traits={"end": [0]})
    >>> tied.count(np.array([0, 1, 0]))["size"].tolist()
    [1.0, 0.0]
    """

    def __init__(self, chains: Chains, known: Ints, groups: Ints, traits: Mapping[str, Ints]) -> None:
        from scipy.sparse import csr_array  # Slow to load, and prediction has no ties.

        if known.shape != chains.words.shape or ((known < UNKNOWN) | (known >= chains.states)).any():
            raise ValueError(f"known has a tag from 0 to {chains.states - 1}, or -1, for each word")
        self.untied, self._groups = chains, Groups(chains.words, chains.offsets, known, groups, traits)
        # The kernels see one column of emissions for each distinct triple of word, known tag and group.
        triples = ((groups + 1) * (chains.states + 1) + known + 1) * chains.vocabulary_size + chains.words
        _, firsts, columns = np.unique(triples, return_index=True, return_inverse=True)
        super().__init__(columns, chains.offsets, chains.states, len(firsts))

        tags, own = known[firsts, None], groups[firsts]
        self._forbidden = np.nonzero((tags != UNKNOWN) & (tags != np.arange(self.states)))
        self._spans = {"emission": (0, chains.vocabulary_size)}
        for name, (first, end) in self._groups.spans.items():
            self._spans[name] = chains.vocabulary_size + first, chains.vocabulary_size + end
        tied = np.flatnonzero(own >= 0)
        values = chains.vocabulary_size + self._groups.values[own[tied]]
        shares = 1 / np.bincount(groups[groups >= 0])[own[tied]]
        weights = np.r_[np.ones(len(firsts)), shares.repeat(values.shape[1])]
        cells = np.r_[np.arange(len(firsts)), tied.repeat(values.shape[1])], np.r_[chains.words[firsts], values.ravel()]
        self._parts = csr_array((weights, cells), (len(firsts), max(end for _, end in self._spans.values())))

    def select(self, sentences: Ints) -> Self:
        """The sentences keep their shares of each group's potentials, and cannot be swept."""
        part, chains = copy(self), Chains(self.words, self.offsets, self.states, self.vocabulary_size).select(sentences)
        vars(part).pop("_shards", None)
        vars(part).pop("_groups", None)
        part.words, part.offsets, part.untied = chains.words, chains.offsets, self.untied.select(sentences)
        return part

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        log_partition, counts = super().expected_counts(potentials)
        return log_partition, self._folded(counts)

    def log_likelihood(self, potentials: Tables) -> Floats:
        return self.untied.log_partition(chain_potentials(potentials))

    def count(self, assignment: Ints) -> Tables:
        return self._folded(super().sweeper(assignment).counts)

    def sweeper(self, assignment: Ints) -> GroupSweeper:  # type: ignore[override]
        """Each group starts on the tag of its first position."""
        return GroupSweeper(self.untied.sweeper(self._groups.tied(np.asarray(assignment))), self._groups)

    def generate(self, potentials: Tables, random: np.random.Generator) -> tuple[Chains, Ints]:
        return self.untied.generate(chain_potentials(potentials), random)

    def _weights(self, potentials: Tables, scaled: bool = True) -> Weights:
        stacked = np.vstack([potentials[name].reshape(self.states, -1).T for name in self._spans])
        emission = self._parts @ stacked
        emission[self._forbidden] = -np.inf
        return super()._weights({**chain_potentials(potentials), "emission": emission.T}, scaled)

    def _folded(self, counts: Tables) -> Tables:
        return {**counts, **unstacked(self._parts.T @ counts["emission"].T, self._spans)}


def with_known(chains: Chains, known: Ints) -> Chains:
    """The same chains with some tags given, and no groups."""
    return chains if (known == UNKNOWN).all() else TiedChains(chains, known, np.full_like(known, -1), {})


def chain_potentials(potentials: Tables) -> Tables:
    """Those of a plain chain, without the groups'."""
    return {name: potentials[name] for name in ("start", "transition", "emission")}
