"""The questions that every latent structure answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from gramzoo.structures.compiled import Floats, Ints

Tables = Mapping[str, Floats]
"""Named arrays: log-potentials, in which minus infinity forbids a part, or counts of the same shapes."""

Charged = tuple[Floats, Tables, Floats]
"""Under a price on some cost: each sentence's log-partition, the expected counts, and each sentence's expected cost."""


class Tally(NamedTuple):
    """One analysis of every sentence, reduced to what a step needs."""

    score: float
    """The total of the scores that ``best`` or ``sample`` gives."""
    counts: Tables
    offset: float
    assignment: Ints


class Structure(ABC):
    """All analyses of a batch of sentences, laid out once and then queried under changing log-potentials.

    An analysis scores the sum of the log-potentials of its parts. An *assignment* is one analysis of every
    sentence, as one flat integer array. A sentence with no allowed analysis raises ``ValueError``.
    """

    @abstractmethod
    def __len__(self) -> int:
        """The number of sentences."""

    @abstractmethod
    def select(self, sentences: Ints) -> Self:
        """A minibatch: some of the sentences, under potentials of unchanged shapes."""

    @abstractmethod
    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        """Each sentence's log-partition, and the gradient of their sum: how often each potential is used."""

    @abstractmethod
    def marginals(self, potentials: Tables) -> Floats:
        """The posterior probability of each choice at each position."""

    @abstractmethod
    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        """Each sentence's highest score, and the assignment that has it."""

    @abstractmethod
    def sample(self, potentials: Tables, random: np.random.Generator) -> tuple[Floats, Ints]:
        """Each sentence's log-partition, and an assignment drawn from the posterior."""

    @abstractmethod
    def count(self, assignment: Ints) -> Tables:
        """How often an assignment uses each potential."""

    @abstractmethod
    def decode(self, marginals: Floats) -> Ints:
        """The assignment with the most choices expected to be right."""

    def log_partition(self, potentials: Tables) -> Floats:
        """For each sentence, the log of the summed weights of its analyses."""
        return self.expected_counts(potentials)[0]

    def log_likelihood(self, potentials: Tables) -> Floats:
        """Each sentence's log-probability, without anything that is observed besides its words."""
        return self.log_partition(potentials)

    def tally(self, potentials: Tables, random: np.random.Generator | None = None) -> Tally:
        """Draw an assignment or, with no generator, take the best; and count it."""
        scores, assignment = self.sample(potentials, random) if random else self.best(potentials)
        return Tally(float(scores.sum()), self.count(assignment), self.offset(assignment), assignment)

    def unconstrained(self) -> Self:
        """Without any posterior constraint on ``expected_counts``, so that they belong to the model's own density."""
        return self

    def offset(self, assignment: Ints) -> float:
        """The part of an assignment's score that the structure itself adds, such as a bias towards short arcs."""
        return 0.0


class Forwarding(Structure):
    """A structure that leaves these questions to another, and answers the rest in its own way."""

    @property
    @abstractmethod
    def inner(self) -> Structure: ...

    def select(self, sentences: Ints) -> Structure:  # type: ignore[override]
        return self.inner.select(sentences)

    def marginals(self, potentials: Tables) -> Floats:
        return self.inner.marginals(potentials)

    def sample(self, potentials: Tables, random: np.random.Generator) -> tuple[Floats, Ints]:
        return self.inner.sample(potentials, random)

    def count(self, assignment: Ints) -> Tables:
        return self.inner.count(assignment)

    def offset(self, assignment: Ints) -> float:
        return self.inner.offset(assignment)

    def decode(self, marginals: Floats) -> Ints:
        return self.inner.decode(marginals)


class Sweeper(Protocol):
    """An assignment and its counts, resampled in place with the rows of every potential integrated out."""

    assignment: Ints

    @property
    def counts(self) -> Tables: ...

    def sweep(self, pseudo_counts: Tables, temperature: float, random: np.random.Generator) -> None: ...


@runtime_checkable
class Collapsible(Protocol):
    """A structure that collapsed Gibbs can sample."""

    def sweeper(self, assignment: Ints) -> Sweeper: ...

    def can_sweep(self, potentials: Tables) -> bool:
        """Whether moves of one part at a time connect all the analyses that these potentials allow."""


@runtime_checkable
class Relaxable(Protocol):
    """A structure with one flat potential whose cells each belong to one sentence, as Frank-Wolfe steps need."""

    @property
    def part_offsets(self) -> Ints: ...


@runtime_checkable
class Constrained(Protocol):
    """A structure that meets a constraint on the whole corpus by finding a price, given which sentences are apart."""

    def charged(self, potentials: Tables, price: float) -> Charged: ...

    def project(self, charged: Callable[[float], Charged]) -> tuple[float, Floats, Tables]:
        """The price, and then what ``expected_counts`` gives."""


def require_analyses(scores: Floats) -> Floats:
    """Pass per-sentence scores through, unless one of them is not finite."""
    failed = np.flatnonzero(~np.isfinite(scores))
    if failed.size:
        cause = "has no allowed analysis" if scores[failed[0]] < 0 else "has a score that is not a finite number"
        raise ValueError(f"sentence {failed[0] + 1} {cause}")
    return scores
