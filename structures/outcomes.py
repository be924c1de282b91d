"""Outcomes of a Dirichlet process with their counts: fragments and words alike are sequences of integers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, kernel
from gramzoo.structures.count_table import add, count_of, empty_table, extend, with_room
from gramzoo.structures.ragged import offsets_of, ranges, sum_by


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Outcome ``i`` is ``symbols[offsets[i]:offsets[i + 1]]`` and has ``counts[i]``, which may be a fraction.

    All three are plain arrays: ``np.savez(file, **vars(outcomes))`` saves and ``Outcomes(**np.load(file))`` loads.
    """

    symbols: Ints
    offsets: Ints
    counts: Floats

    @staticmethod
    def of(sequences: Iterable[Sequence[int]], counts: Sequence[float] | Floats | None = None) -> "Outcomes":
        """Outcomes from lists of symbols; each counts once unless ``counts`` says otherwise."""
        lists = list(sequences)
        return Outcomes(
            np.fromiter(chain.from_iterable(lists), dtype=np.int32),
            offsets_of([len(symbols) for symbols in lists]),
            np.ones(len(lists)) if counts is None else np.asarray(counts, dtype=np.float64),
        )

    @staticmethod
    def total(parts: Sequence["Outcomes"]) -> "Outcomes":
        """The summed counts of several sets of outcomes."""
        return Outcomes(
            np.concatenate([part.symbols for part in parts]),
            offsets_of(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.counts for part in parts]),
        ).merged()

    @staticmethod
    def mean(draws: Sequence["Outcomes"]) -> "Outcomes":
        """The counts averaged over draws or chains on the same data."""
        total = Outcomes.total(draws)
        return total.with_counts(total.counts / len(draws))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def sizes(self) -> Ints:
        """The number of symbols in each outcome."""
        return np.diff(self.offsets)

    def sequences(self) -> list[tuple[int, ...]]:
        """Each outcome's symbols."""
        symbols = self.symbols.tolist()
        return [tuple(symbols[start:end]) for start, end in pairwise(self.offsets.tolist())]

    def sum_over(self, values: Any) -> Floats:
        """For each outcome, the sum of an array that has a value for each entry of ``symbols``."""
        return np.add.reduceat(np.asarray(values, dtype=np.float64), self.offsets[:-1])

    def with_counts(self, counts: Floats | Ints) -> "Outcomes":
        """The same outcomes with other counts."""
        return replace(self, counts=np.asarray(counts, dtype=np.float64))

    def select(self, chosen: Any) -> "Outcomes":
        """The outcomes that a mask, a slice or an array of indices picks."""
        sizes = self.sizes[chosen]
        symbols = self.symbols[ranges(self.offsets[:-1][chosen], sizes)]
        return Outcomes(symbols, offsets_of(sizes), self.counts[chosen])

    def commonest(self, number: int | None = None) -> "Outcomes":
        """The outcomes in order of falling count, or only the first ``number`` of them."""
        return self.select(np.argsort(-self.counts, kind="stable")[:number])

    def merged(self) -> "Outcomes":
        """Each distinct outcome once, where it first appears, with the sum of its counts."""
        first = _first_appearances(self.symbols, self.offsets)
        totals = self.with_counts(sum_by(first, self.counts, len(self)))
        return totals.select(np.flatnonzero(first == np.arange(len(self))))


@kernel
def _first_appearances(symbols: Ints, offsets: Ints) -> Ints:
    first = np.empty(len(offsets) - 1, dtype=np.int64)
    table = empty_table()
    for batch in range(0, len(first), 1024):
        table = with_room(table, np.int64(1024))  # type: ignore[arg-type]
        for outcome in range(batch, min(batch + 1024, len(first))):
            key = offsets[outcome + 1] - offsets[outcome]
            for index in range(offsets[outcome], offsets[outcome + 1]):
                key = extend(key, symbols[index])
            first[outcome] = (count_of(table, key) or add(table, key, outcome + 1.0)) - 1
    return first
