"""Running a program forwards."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.programs.model import Model
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace


class Simulation(NamedTuple):
    """What ``generate`` returns."""

    corpus: Corpus
    """The generated sentences, with their true analyses."""
    values: Values
    """The parameters that generated them."""


def generate(
    model: Model[Any, Any],
    like: Corpus | Sequence[Sequence[str]],
    seed: int = 0,
    values: Values | None = None,
) -> Simulation:
    """Draw parameters from the prior, except those in ``values``, and then text from the parameters.

    ``like`` supplies what the program takes as given: the vocabulary and the number of sentences, and for a
    tagger their lengths.
    """
    random = np.random.default_rng(seed)
    inventory, data = model.prepare(model.usable(like))
    trace = Trace(model.program, data, values, random)
    return Simulation(model.generate(inventory, trace.target, random), trace.values)
