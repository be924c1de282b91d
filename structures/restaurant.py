"""The Chinese restaurant process, and what every sampler of one offers to a backend."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import gammaln

from gramzoo.structures.compiled import Floats, Ints, kernel
from gramzoo.structures.outcomes import Outcomes

Prior = Mapping[str, float | Floats]
"""Hyperparameters by name: each is one number, or an array with a number for each restaurant."""

Likelihood = Callable[[Floats], Floats]
"""From values of one hyperparameter to log-likelihoods, up to constants, each of which depends on one value only."""


class Restaurant(ABC):
    """A Markov chain over the analyses of a corpus, with its Dirichlet processes integrated out into counts."""

    @abstractmethod
    def sweep(self, prior: Prior, temperature: float, random: np.random.Generator) -> None:
        """Resample every part of the analysis once. Temperature 1 leaves the posterior unchanged."""

    @abstractmethod
    def log_joint(self, prior: Prior) -> float:
        """The log-probability of the corpus together with the current analysis."""

    @abstractmethod
    def likelihoods(self, prior: Prior, random: np.random.Generator) -> dict[str, Likelihood]:
        """The log joint as a function of each hyperparameter, given a draw of how customers share tables.

        Given the tables, all hyperparameters are independent and an evaluation takes microseconds, so hundreds can
        be slice-sampled side by side. Updating any of them against these functions is an exact Gibbs step. For a
        hyperparameter that the restaurants share, add up the values returned.
        """

    @abstractmethod
    def outcomes(self) -> Outcomes:
        """The distinct outcomes in the current analysis, with their counts."""

    @abstractmethod
    def boundaries(self) -> Ints:
        """For each position, whether an outcome starts there in the current analysis."""

    @abstractmethod
    def statistics(self) -> dict[str, float]:
        """``types``, ``tokens`` and ``mean_size`` of the outcomes, and the last sweep's ``acceptance`` rate."""


def positive(prior: Prior, name: str, below: float = np.inf) -> Floats:
    """A hyperparameter as an array, once it is known to lie strictly between 0 and ``below``."""
    values = np.asarray(prior[name], dtype=np.float64)
    wrong = values[~((values > 0) & (values < below))]
    if wrong.size:
        limit = f" and below {below:g}" if below < np.inf else ""
        raise ValueError(f"{name} must be above 0{limit}, not {wrong[0]:g}")
    return values


def log_dishes(counts: Floats, log_masses: Floats) -> float:
    """The numerator of the restaurant's marginal: the sum of log m (m + 1) ... (m + count - 1) over outcomes.

    An outcome's mass m is the concentration times its base probability. It comes as a logarithm, since the mass of
    a large fragment underflows.
    """
    repeated = counts > 1
    masses = np.exp(log_masses[repeated])
    return float(log_masses.sum() + (gammaln(masses + counts[repeated]) - gammaln(masses + 1)).sum())


def log_arrivals(concentration: Floats, customers: Floats | float) -> Floats:
    """The denominator of the restaurant's marginal: minus log a (a + 1) ... (a + customers - 1)."""
    return gammaln(concentration) - gammaln(concentration + customers)


def concentration_likelihood(tables: Floats | float, customers: Floats | float) -> Likelihood:
    """The likelihood of each restaurant's concentration, given its numbers of tables and customers."""
    return lambda concentration: tables * np.log(concentration) + log_arrivals(concentration, customers)


def stop_likelihood(stops: Floats | float, continuations: Floats | float) -> Likelihood:
    """The likelihood of a stop probability, given how often the base distribution stopped and went on."""
    return lambda stop: stops * np.log(stop) + continuations * np.log1p(-stop)


@kernel
def draw_tables(counts: Floats, log_masses: Floats, random: np.random.Generator) -> Ints:
    """Draw the number of tables that serve each outcome, by seating its customers again (Antoniak 1974)."""
    tables = np.ones(len(counts), dtype=np.int64)
    for outcome in range(len(counts)):
        mass = np.exp(log_masses[outcome])
        for seated in range(1, int(counts[outcome])):
            tables[outcome] += random.random() * (mass + seated) < mass
    return tables


@kernel
def log_weight(count: float, log_mass: float, temperature: float) -> float:
    """The log of count + mass, with each of the two tempered separately, as a blocked proposal has them."""
    if count == 0:
        return log_mass / temperature
    return np.logaddexp(np.log(count) / temperature, log_mass / temperature)


def summarise(counts: Floats, sizes: Floats | Ints, acceptance: float) -> dict[str, float]:
    """The statistics of a ``Restaurant``, from the counts and sizes of its distinct outcomes."""
    return {
        "types": float(len(counts)),
        "tokens": float(counts.sum()),
        "mean_size": float(np.average(sizes, weights=counts)),
        "acceptance": acceptance,
    }
