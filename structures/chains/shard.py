"""One thread's share of a corpus, and the choice between the scaled and the logarithmic kernels."""

from functools import cached_property

import numpy as np

from gramzoo.structures.chains import logarithmic, scaled
from gramzoo.structures.chains.weights import Sums, Weights
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.vectors import aligned_zeros


class Shard:
    """Consecutive sentences with at least one word among them."""

    def __init__(self, words: Ints, offsets: Ints) -> None:
        self.words, self.offsets = words[offsets[0] : offsets[-1]], offsets - offsets[0]
        self.tokens = slice(offsets[0], offsets[-1])
        self._lengths = np.diff(offsets)
        self._filled = np.flatnonzero(self._lengths)
        self._packing = scaled.pack(self.offsets)
        self._packed_words = self.words[self._packing.tokens]

    @cached_property
    def types(self) -> Ints:
        """The words that occur here. Counting only those keeps a shard's table small."""
        return np.flatnonzero(np.bincount(self.words))

    @cached_property
    def _type_slots(self) -> tuple[Ints, Ints]:
        slots = (np.cumsum(np.bincount(self.words) > 0) - 1)[self.words]
        return slots, slots[self._packing.tokens]

    def sum(self, weights: Weights, by_type: bool) -> Sums:
        slots = self._type_slots if by_type else (np.arange(len(self.words)), self._packing.tokens)
        sums = self._scaled_sums(weights, slots[1])
        if sums is None:
            sums = self._zeros(weights, slots[0])
            logarithmic.forward_backward(self.offsets, self.words, slots[0], weights.logarithmic.tables, sums)
        self._unshift(sums.log_partition, weights)
        return sums

    def sample(self, weights: Weights, uniforms: Floats) -> tuple[Floats, Ints]:
        if not weights.cannot_underflow and self._scaled_sums(weights, self._type_slots[1]) is None:
            return self.trace_back(weights.logarithmic, uniforms)
        totals, tags = np.zeros(len(self._lengths)), np.empty(len(self.words), np.int32)
        space = scaled.workspace(self._packing, weights.tables[1])
        scaled.filter_and_sample(self._packing, self._packed_words, uniforms, weights.tables, space, totals, tags)
        return self._unshift(totals, weights), tags

    def trace_back(self, weights: Weights, uniforms: Floats) -> tuple[Floats, Ints]:
        """The best tags under logarithmic weights, or drawn ones unless ``uniforms`` is empty."""
        totals, tags = np.zeros(len(self._lengths)), np.empty(len(self.words), np.int32)
        logarithmic.trace_back(self.offsets, self.words, uniforms, weights.tables, totals, tags)
        return self._unshift(totals, weights), tags

    def _scaled_sums(self, weights: Weights, slots: Ints) -> Sums | None:
        """The sums, unless underflow may have spoilt them."""
        sums, space = self._zeros(weights, slots), scaled.workspace(self._packing, weights.tables[1])
        sound = scaled.forward_backward(self._packing, self._packed_words, slots, weights.tables, space, sums)
        return sums if sound else None

    def _zeros(self, weights: Weights, slots: Ints) -> Sums:
        rows = 1, weights.states, slots.max() + 1
        return Sums(np.zeros(len(self._lengths)), *(aligned_zeros(count, weights.states) for count in rows))

    def _unshift(self, totals: Floats, weights: Weights) -> Floats:
        shifts = np.add.reduceat(weights.emission_shifts.take(self.words), self.offsets[self._filled])
        if weights.transition_shift > -np.inf:
            shifts += (self._lengths[self._filled] - 1) * weights.transition_shift
        totals[self._filled] += shifts + weights.start_shift
        totals[np.isnan(totals)] = -np.inf  # Scaling divides zero by zero where a word has no allowed tag.
        return totals
