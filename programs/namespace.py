"""The statements that programs are written in."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from gramzoo.programs.energy import Energy, Matrix
from gramzoo.programs.process import Process
from gramzoo.structures.compiled import Floats
from gramzoo.structures.structure import Structure
from gramzoo.structures.unbounded import Unbounded

Array = Any
"""An array of the library that the namespace is bound to. Indexing, arithmetic and ``reshape`` work in all."""


class Namespace(ABC):
    """The ``p`` of ``program(p, data)``. It is bound to Pyro or NumPyro, or to NumPy for the zoo's own backends."""

    @abstractmethod
    def rows(self, name: str, concentration: float | Array, base: Floats) -> Array:
        """Log-probabilities of rows drawn from Dirichlet(concentration x base).

        ``base`` has the shape (..., outcomes); each row sums to one, and a zero forbids an outcome.
        ``concentration`` is one number, or one for each row.
        """

    @abstractmethod
    def weights(self, name: str, shape: tuple[int, ...], precision: float) -> Array:
        """Real weights, each drawn from a Normal with mean zero and variance 1 / precision.

        They may enter potentials in any smooth way. Fitting is fastest if those that interact share the last axis.
        """

    @abstractmethod
    def choice(self, name: str, probabilities: Floats) -> Array:
        """A one-hot vector for each row of ``probabilities``, which has the shape (..., options).

        Potentials and factors must be linear in it, as ``choice @ table`` is. Then the options' probabilities can
        stand in for it, and give the expected potentials.
        """

    @abstractmethod
    def hyperparameter(self, name: str, value: float) -> float | Array:
        """A positive number that stays at ``value`` unless resampled, under a log-normal prior centred there."""

    @abstractmethod
    def observe(self, name: str, structure: Structure, **potentials: Array) -> None:
        """Observe the sentences of a structure, with their analyses summed out under these log-potentials."""

    @abstractmethod
    def factor(self, name: str, log_weight: float | Array) -> None:
        """Add a number to the log density."""

    @abstractmethod
    def array(self, constant: float | Floats) -> Array:
        """A NumPy constant as an array that can be combined with sites."""

    @abstractmethod
    def product(self, matrix: Matrix, vector: Array) -> Array:
        """A constant matrix, usually sparse, times a vector."""

    @abstractmethod
    def logsumexp(self, array: Array, axis: int = -1) -> Array:
        """The log of the summed exponentials along an axis, which stays, with length one."""

    def log_softmax(self, scores: Array, axis: int = -1) -> Array:
        """The log-probabilities of a log-linear distribution along an axis."""
        return scores - self.logsumexp(scores, axis)

    def process(self, name: str, structure: Unbounded, concentration: float | Floats, **base: float | Floats) -> Array:
        """Log-probabilities of outcomes from a Dirichlet process for each context, over a structure's base.

        ``concentration`` and the settings of the base, such as ``stop``, are each one number or one for each
        context. Gibbs sampling integrates the processes out, and can resample those numbers. Anywhere else they
        are constants, and the statement gives a log-probability for each of ``structure.candidates``.
        """
        prior = {key: np.asarray(value, np.float64) for key, value in {"concentration": concentration, **base}.items()}
        return self._process(name, Process(structure, prior))

    def _process(self, name: str, site: Process) -> Array:
        # Parts of one Dirichlet row, each normalised, are independent Dirichlet rows. So nothing needs padding.
        total, contexts = float(site.pseudo_counts.sum()), site.structure.contexts
        cells = self.rows(name, total, site.pseudo_counts / total)
        order = np.argsort(site.rows, kind="stable")
        by_row, edges = cells[order], np.searchsorted(site.rows[order], np.arange(contexts + 1))
        normalisers: Array = sum(
            self.array(np.eye(1, contexts, row)[0]) * self.logsumexp(by_row[first:end])
            for row, (first, end) in enumerate(pairwise(edges.tolist()))
        )
        return (cells - normalisers[site.rows])[:-contexts]

    @contextmanager
    def energy(self, scale: float) -> Iterator[Energy]:
        """Declare, term by term, the unnormalised density exp(-scale x energy)."""
        energy = Energy(self, scale)
        yield energy
        energy.close()
