"""Discriminative terms: the probability of known analyses given their sentences, under a log-linear model.

Such a term says nothing about text, and has far too many weights to sample. So whatever the method, each chain ends
by taking a point estimate of them, given what it has learned about the program's sites.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from gramzoo.programs.sites import Values
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.structure import Structure


@dataclass(frozen=True, eq=False)
class Batch:
    """A few sentences of one task, such as a language. Their structures have the single potential "arcs"."""

    analyses: Structure
    allowed: Structure
    """The analyses that agree with the annotation, which may be partial."""
    features: Ints
    """[part, slot]: a part scores the sum of these cells of the task's weights, flattened."""
    loadings: Floats
    """[view, column]: the task's weights, by [view, feature], are ``loadings @ table``."""


@dataclass(frozen=True, eq=False)
class Regression:
    """Tasks that share one table of weights, by [column, feature]. Each mixes the columns in its own way."""

    features: int
    rates: Floats
    """For each column, the size of a weight's first steps."""
    stages: Sequence[Sequence[Callable[[], Batch]]]
    """Learned from one after another. Batches are made when needed, since together they would fill memory."""
    loadings: Floats
    """Of the task whose weights are wanted."""


@runtime_checkable
class Discriminative(Protocol):
    """A model with such terms."""

    def regressions(self, data: Any, values: Values, random: np.random.Generator) -> Mapping[str, Regression]:
        """By the name that the weights get among the chain's values. It starts with a slash, being no site's."""
