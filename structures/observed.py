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
