"""Analyses that are known, such as the trees of a treebank."""

from typing import Self

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.structure import Structure, Tables


class Observed(Structure):
    """Any number of known analyses, reduced to how often they use each potential. They count as one sentence.

    >>> coins = Observed({"sides": np.array([3.0, 1.0, 0.0])})
    >>> coins.log_partition({"sides": np.array([-1.0, -2.0, -np.inf])})
    array([-5.])
    """

    def __init__(self, counts: Tables) -> None:
        self.counts = counts

    def __len__(self) -> int:
        return 1

    def select(self, sentences: Ints) -> Self:
        return self

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        shapes = [{name: table.shape for name, table in tables.items()} for tables in (self.counts, potentials)]
        if shapes[0] != shapes[1]:
            raise ValueError(f"the potentials must have the shapes {shapes[0]}, not {shapes[1]}")
        score = sum(counts[counts != 0] @ potentials[name][counts != 0] for name, counts in self.counts.items())
        return np.array([score]), self.counts

    def marginals(self, potentials: Tables) -> Floats:
        return np.empty(0)

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        return self.log_partition(potentials), np.empty(0, np.int64)

    def sample(self, potentials: Tables, random: np.random.Generator) -> tuple[Floats, Ints]:
        return self.best(potentials)

    def count(self, assignment: Ints) -> Tables:
        return self.counts

    def decode(self, marginals: Floats) -> Ints:
        return np.empty(0, np.int64)


class Weighted(Structure):
    """Sentences that count ``weight`` times: each analysis uses its potentials that many times over.

    >>> coins = Weighted(Observed({"sides": np.array([3.0, 1.0])}), 2.0)
    >>> coins.expected_counts({"sides": np.array([-1.0, -2.0])})
    (array([-10.]), {'sides': array([6., 2.])})
    """

    def __init__(self, structure: Structure, weight: float) -> None:
        self.structure, self.weight = structure, weight

    def _scaled(self, tables: Tables) -> Tables:
        return {name: self.weight * table for name, table in tables.items()}

    def __len__(self) -> int:
        return len(self.structure)

    def select(self, sentences: Ints) -> Self:
        return type(self)(self.structure.select(sentences), self.weight)

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        scores, counts = self.structure.expected_counts(self._scaled(potentials))
        return scores, self._scaled(counts)

    def marginals(self, potentials: Tables) -> Floats:
        return self.structure.marginals(self._scaled(potentials))

    def best(self, potentials: Tables) -> tuple[Floats, Ints]:
        return self.structure.best(self._scaled(potentials))

    def sample(self, potentials: Tables, random: np.random.Generator) -> tuple[Floats, Ints]:
        return self.structure.sample(self._scaled(potentials), random)

    def count(self, assignment: Ints) -> Tables:
        return self._scaled(self.structure.count(assignment))

    def decode(self, marginals: Floats) -> Ints:
        return self.structure.decode(marginals)

    def offset(self, assignment: Ints) -> float:
        return self.structure.offset(assignment)
