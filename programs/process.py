"""Dirichlet processes as a site, and the counts that fitting one leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gramzoo.programs.dirichlet import draw_log_dirichlet
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import sum_by
from gramzoo.structures.unbounded import Unbounded

_LEAST_MASS = 1e-200
"""The base probability of a large outcome underflows, and zero would forbid it."""

_ROUNDING = 1e-12
_NEGLIGIBLE_COUNT = 1e-3


@dataclass(frozen=True, eq=False)
class Process:
    """A Dirichlet process for each context. ``prior`` has the ``concentration`` and the base's own settings.

    Truncated, each process is a Dirichlet row over its candidates and a remainder. Rows differ in length, so their
    cells lie in one flat array: all the candidates, and then each context's remainder.
    """

    structure: Unbounded
    prior: Mapping[str, Floats]

    @cached_property
    def rows(self) -> Ints:
        """The row of each cell."""
        structure = self.structure
        return np.append(structure.contexts_of(structure.candidates), np.arange(structure.contexts))

    @cached_property
    def pseudo_counts(self) -> Floats:
        structure = self.structure
        base = np.maximum(np.exp(structure.log_base(structure.candidates, self.prior)), _LEAST_MASS)
        remainders = 1.0 - sum_by(self.rows[: len(base)], base, structure.contexts)
        concentration = np.broadcast_to(self.prior["concentration"], structure.contexts)
        return concentration[self.rows] * np.append(base, remainders * (remainders > _ROUNDING))

    def cells(self, counts: Floats) -> Floats:
        """The candidates' counts as a count for each cell. No analysis uses a remainder."""
        return np.append(counts, np.zeros(self.structure.contexts))

    def totals(self, cells: Floats) -> Floats:
        return sum_by(self.rows, cells, self.structure.contexts)

    def log_normalised(self, weights: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(weights / self.totals(weights)[self.rows])

    def centre(self) -> Floats:
        """In proportion to how often candidates occur. Under the base alone, large ones would never get a count."""
        return self.log_normalised(self.cells(self.structure.candidates.counts) + self.pseudo_counts)

    def draw(self, random: np.random.Generator, counts: Floats | float = 0.0) -> Floats:
        draws = draw_log_dirichlet(self.pseudo_counts + counts, random)
        normalisers = np.full(self.structure.contexts, -np.inf)
        np.logaddexp.at(normalisers, self.rows, draws)
        return draws - normalisers[self.rows]


@dataclass(frozen=True, eq=False)
class Cache:
    """What any method learns of a process. An outcome, seen or not, has the probability

    (its count + concentration x base) / (its context's total + concentration)
    """

    outcomes: Outcomes
    prior: Mapping[str, Floats]

    def as_values(self, site: str) -> dict[str, np.ndarray]:
        """Plain arrays to keep among a chain's values, such as "words.counts" and "words.prior.stop"."""
        arrays = {**vars(self.outcomes), **{f"prior.{name}": value for name, value in self.prior.items()}}
        return {f"{site}.{name}": np.asarray(array) for name, array in arrays.items()}

    @classmethod
    def of(cls, site: str, values: Mapping[str, np.ndarray]) -> Self:
        prefix = f"{site}.prior."
        prior = {name.removeprefix(prefix): value for name, value in values.items() if name.startswith(prefix)}
        return cls(Outcomes(*(values[f"{site}.{name}"] for name in ("symbols", "offsets", "counts"))), prior)

    @classmethod
    def mean(cls, caches: Sequence["Cache"]) -> Self:
        """Counts and hyperparameters, averaged over draws or chains on the same text."""
        prior = {name: np.mean([cache.prior[name] for cache in caches], axis=0) for name in caches[0].prior}
        return cls(Outcomes.mean([cache.outcomes for cache in caches]), prior)

    @classmethod
    def pooled(cls, site: str, chains: Sequence[Mapping[str, np.ndarray]]) -> Self:
        """The mean over chains, without the candidates that an optimiser has all but given up."""
        cache = cls.mean([cls.of(site, values) for values in chains])
        return cls(cache.outcomes.select(cache.outcomes.counts > _NEGLIGIBLE_COUNT), cache.prior)
