"""What a backend may ask of the sites of one kind, once it has counts from the structures."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats


class Guide(NamedTuple):
    """A block's variational distribution, through what is needed of it."""

    effective: Values
    """Values under which the potentials equal their expectations."""
    mean: Values


class Block(ABC):
    """Updates take the current trace and return new values.

    Blocks hold no state, so chains share them. What one must remember for a chain, such as a step size, it returns
    among the values under a name that is no site's.
    """

    names: list[str]

    @abstractmethod
    def scatter(self, trace: Trace, random: np.random.Generator) -> Values:
        """Random values near the current ones, which break symmetry and make restarts differ."""

    @abstractmethod
    def maximize(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        """The values that make the counts most probable; with ``prior``, Dirichlet priors count as well."""

    @abstractmethod
    def log_prior(self, trace: Trace, prior: bool) -> float:
        """The block's term in the objective that ``maximize`` raises, up to a constant."""

    @abstractmethod
    def draw(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        """A move that leaves the conditional distribution given the counts unchanged."""

    @abstractmethod
    def approximate(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Guide:
        """The variational distribution that suits the counts."""

    @abstractmethod
    def divergence(self, trace: Trace, counts: Counts) -> float:
        """What the evidence lower bound loses for that distribution, given the trace at its effective values."""

    def ascend(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        """EM's update. It differs from ``maximize`` for sites that EM keeps a distribution over."""
        return self.maximize(trace, counts, prior)

    def tune(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        """Adapt ``draw`` to the counts. This need not preserve the posterior, so no draw that counts comes before."""
        return {}

    def log_joint(self, trace: Trace, counts: Counts) -> float:
        """What to add to the score of an assignment to get the log joint that samplers record."""
        return self.log_prior(trace, prior=True)

    def sufficient(self, trace: Trace, counts: Counts) -> Values:
        """What a sampler averages over its draws."""
        return {name: trace.values[name] for name in self.names}

    def posterior_mean(self, trace: Trace, averages: dict[str, Floats]) -> Values:
        """The values to predict with, from those averages."""
        return {name: averages[name] for name in self.names}

    def smooth(self, trace: Trace) -> Values:
        """The values to predict with after maximum likelihood."""
        return {}
