"""What the tree kernels are asked, and what they write back."""

from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency.layout import Layout

PARTITION, MARGINALS, BEST, SAMPLE = range(4)
"""The queries."""

NO_FACTORS = np.empty((1, 0))
"""The ``[class, factor]`` table of a first-order model."""


class Question(NamedTuple):
    """A corpus and its scores, as the projective kernels read them."""

    word_starts: Ints
    cell_starts: Ints
    arcs: Floats
    classes: Ints
    factors: Floats
    seeds: Ints
    """For sampling, one per sentence."""


class Answer(NamedTuple):
    """What a query found; the parts that it did not ask for are empty."""

    scores: Floats
    heads: Ints
    marginals: Floats
    factor_counts: Floats


def blank_answer(layout: Layout, query: int, factors: Floats = NO_FACTORS) -> Answer:
    """Room for a query's answer: already right for sentences without words, and for words under the root."""
    heads = np.zeros(layout.words if query in (BEST, SAMPLE) else 0, np.int64)
    marginals = np.empty(layout.cells if query == MARGINALS else 0)
    return Answer(np.zeros(len(layout)), heads, marginals, np.zeros(factors.shape))
