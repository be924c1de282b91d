"""Analyses made of outcomes from an unbounded set, such as the fragments of a tree or the words of an utterance."""

from abc import abstractmethod
from copy import copy
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.hypergraph import Tilings
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.restaurant import Prior, Restaurant
from gramzoo.structures.structure import Forwarding, Tables


class Unbounded(Forwarding):
    """Sentences, with the base distribution over the outcomes that they may be cut into.

    A sampler asks for a ``restaurant``, which knows no bound. Every other question is answered over a bounded set
    of ``candidates``, which is built only when first needed, and has one potential for each.
    """

    contexts: int = 1
    """The number of processes: an outcome is drawn from that of its context, such as its root label."""

    chances: ClassVar[tuple[str, ...]] = ("stop",)
    """The hyperparameters that are probabilities. The others are positive numbers."""

    has_blocked_sampler: ClassVar[bool] = False
    """Whether there is a second restaurant, whose moves are larger than those of the usual one."""

    @abstractmethod
    def restaurant(self, random: np.random.Generator, blocked: bool) -> Restaurant:
        """A sampler at its starting point."""

    @abstractmethod
    def find_candidates(self) -> Outcomes:
        """Enough outcomes to cover every sentence, in the order of their contexts, with how often each occurs."""

    @abstractmethod
    def tile(self, candidates: Outcomes) -> Tilings:
        """All ways to cut the sentences into candidates."""

    @abstractmethod
    def log_base(self, outcomes: Outcomes, prior: Prior) -> Floats:
        """The base log-probability of each outcome, given its context."""

    def contexts_of(self, outcomes: Outcomes) -> Ints:
        return np.zeros(len(outcomes), np.int64)

    def over(self, outcomes: Outcomes) -> Self | None:
        """The same sentences with a sampler's outcomes as candidates; ``None`` if those do not fix the posterior."""
        other = copy(self)
        other.candidates, other.truncated = outcomes, self.tile(outcomes)
        return other

    @cached_property
    def candidates(self) -> Outcomes:
        return self.find_candidates()

    @cached_property
    def truncated(self) -> Tilings:
        return self.tile(self.candidates)

    @property
    def inner(self) -> Tilings:
        return self.truncated

    def log_partition(self, potentials: Tables) -> Floats:
        return self.truncated.log_partition(potentials)

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        return self.truncated.expected_counts(potentials)

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        return self.truncated.best(potentials)
