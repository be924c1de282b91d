"""The kinds of parameter that a program can declare, with their priors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gramzoo.programs.dirichlet import draw_log_dirichlet, log_normalised
from gramzoo.programs.process import Process
from gramzoo.structures.compiled import Floats

Values = Mapping[str, Floats]
"""A value for each site, by name. Rows are held as log-probabilities."""

HYPERPRIOR_SCALE = 2.0
"""The standard deviation of a hyperparameter's logarithm around that of its stated value."""


def log_hyperprior(shift: Floats) -> Floats:
    """The density, without the constant, of how far a logarithm or log-odds is from that of the stated value."""
    return -0.5 * (shift / HYPERPRIOR_SCALE) ** 2


@dataclass(frozen=True, eq=False)
class Rows:
    """Probability rows, each from Dirichlet(concentration x base). Outcomes lie along the last axis."""

    concentration: Floats
    base: Floats

    @cached_property
    def pseudo_counts(self) -> Floats:
        return self.concentration[..., None] * self.base

    def centre(self) -> Floats:
        return log_normalised(self.base)

    def draw(self, random: np.random.Generator) -> Floats:
        return draw_log_dirichlet(self.pseudo_counts, random)


@dataclass(frozen=True)
class Weights:
    """Real numbers, each from a Normal around zero."""

    shape: tuple[int, ...]
    precision: float

    def centre(self) -> Floats:
        return np.zeros(self.shape)

    def draw(self, random: np.random.Generator) -> Floats:
        return random.standard_normal(self.shape) / np.sqrt(self.precision)

    def log_density(self, value: Floats) -> float:
        """Without the constant."""
        return -0.5 * self.precision * float(np.vdot(value, value))


@dataclass(frozen=True, eq=False)
class Choice:
    """One option for each row, held as a one-hot vector or, while it is uncertain, as the options' probabilities."""

    probabilities: Floats

    def centre(self) -> Floats:
        return self.probabilities

    def draw(self, random: np.random.Generator) -> Floats:
        return one_hot(log_normalised(self.probabilities) + random.gumbel(size=self.probabilities.shape))


def one_hot(scores: Floats) -> Floats:
    """One for the highest score of each row, else zero."""
    return (np.arange(scores.shape[-1]) == scores.argmax(axis=-1, keepdims=True)).astype(np.float64)


@dataclass(frozen=True)
class Hyperparameter:
    """A positive number that keeps its stated value unless a sampler is asked to resample it."""

    value: float

    def centre(self) -> Floats:
        return np.array(self.value)

    def draw(self, random: np.random.Generator) -> Floats:
        return self.centre()

    def log_density(self, value: Floats) -> float:
        """The density of the value's logarithm, without the constant."""
        return float(log_hyperprior(np.log(value / self.value)))


Site = Rows | Weights | Choice | Hyperparameter | Process
