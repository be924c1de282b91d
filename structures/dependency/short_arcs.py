"""A posterior constraint on the length of dependencies (Graça, Ganchev and Taskar 2008)."""

import copy
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Self

import numpy as np
from scipy import optimize

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency.layout import arc_lengths
from gramzoo.structures.dependency.valence import Valence
from gramzoo.structures.structure import Charged, Tables

_HIGHEST_PRICE = 64.0
_TOLERANCE = 1e-4
"""How far from the bound the mean length may be, as a share of it. The scores' error is of second order in this."""


class ShortArcs(Valence):
    """Trees whose expected counts come from the distribution nearest the posterior whose arcs are short enough.

    That distribution charges a price for each word of arc length: the lowest at which the mean length of all
    arcs between words is at most ``bound``. The scores that come with the counts sum to the log-likelihood less the
    divergence from the posterior, which EM then never lowers, and the counts are still their gradient.

    The constraint is on an expectation, so best trees, samples and marginals are those of ``Valence``.

    >>> trees = ShortArcs([9], classes=[0] * 9, class_count=1).within(1.5)
    >>> potentials = {name: np.zeros(shape) for name, shape in trees.shapes.items()}
    >>> trees.price(potentials) > 0, trees.within(8.0).price(potentials)
    (True, 0.0)
    """

    bound = np.inf

    def within(self, bound: float) -> Self:
        """The same sentences under another bound."""
        other = copy.copy(self)
        other.bound = bound
        return other

    def unconstrained(self) -> Self:
        return self.within(np.inf)

    def select(self, sentences: Ints) -> Self:
        return super().select(sentences).within(self.bound)

    def price(self, potentials: Tables) -> float:
        return self.project(partial(self.charged, potentials))[0]

    def expected_counts(self, potentials: Tables) -> tuple[Floats, Tables]:
        return self.project(partial(self.charged, potentials))[1:]

    @cached_property
    def _arc_lengths(self) -> Ints:
        return arc_lengths(self.layout.lengths)

    def charged(self, potentials: Tables, price: float) -> Charged:
        if not price:
            return self.expected_counts_and_lengths(potentials)
        offsets = (0.0 if self.offsets is None else self.offsets) - price * self._arc_lengths
        return self.with_offsets(offsets).expected_counts_and_lengths(potentials)

    def project(self, charged: Callable[[float], Charged]) -> tuple[float, Floats, Tables]:
        if self.bound == np.inf:
            return 0.0, *charged(0.0)[:2]
        allowances = self.bound * np.maximum(self.layout.lengths - 1, 0)
        charged = cache(charged)

        def excess(price: float) -> float:
            words = float((charged(price)[2] - allowances).sum())
            return words if abs(words) > _TOLERANCE * allowances.sum() else 0.0

        price = 0.0
        if excess(price) > 0:
            high = 0.125
            while excess(high) > 0:
                if high >= _HIGHEST_PRICE:
                    raise ValueError(f"no trees have arcs of mean length {self.bound:g}; raise the length bound")
                price, high = high, 2 * high
            price = optimize.brentq(excess, price, high)
        scores, counts, _ = charged(price)
        return price, scores + price * allowances, counts
