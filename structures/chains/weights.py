"""The tables that chain kernels read and fill: rows padded, emissions by word, the largest weight one."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, bare_kernel
from gramzoo.structures.structure import Tables
from gramzoo.structures.threads import map_threads
from gramzoo.structures.vectors import WIDTH, aligned, exp, load, store

_CELLS_PER_TASK = 100_000

_NEGLIGIBLE = -345.0
"""Scaled weights below 1e-150 of the largest count as zero. That keeps slow subnormal numbers away."""

_HARMLESS = 1e-60
"""While every start and transition weight is above this, no negligible weight can come to matter."""

ChainTables = tuple[Floats, Floats, Floats]
"""Start, transition and emission."""


class Sums(NamedTuple):
    """What forward-backward adds to. Posteriors are summed by word type, or kept for each word."""

    log_partition: Floats
    start: Floats
    transition: Floats
    posteriors: Floats


@bare_kernel
def _shift_rows(table: Floats, scaled: bool, out: Floats, shifts: Floats) -> None:
    """Copy each row less its maximum, with minus infinity for padding; and if ``scaled``, exponentiate it."""
    floor = _NEGLIGIBLE if scaled else -np.inf
    for row in range(len(table)):
        peak, valid = -np.inf, True
        for cell in table[row]:
            peak = cell if cell > peak else peak
            valid &= cell < np.inf
        shifts[row] = peak if valid else np.nan
        for column, cell in enumerate(table[row]):
            out[row, column] = cell - peak if cell - peak >= floor else -np.inf
        for column in range(table.shape[1], out.shape[1]):
            out[row, column] = -np.inf
    for row in range(len(table) if scaled else 0):
        for column in range(0, out.shape[1], WIDTH):
            store(out, row, column, exp(load(out, row, column)))


def _shifted(table: Floats, scaled: bool) -> tuple[Floats, Floats]:
    table = np.ascontiguousarray(table, np.float64)
    out, shifts = aligned(*table.shape), np.empty(len(table))

    def convert(rows: slice) -> None:
        _shift_rows(table[rows], scaled, out[rows], shifts[rows])

    if table.size <= _CELLS_PER_TASK:
        convert(slice(None))
    else:
        stride = -(-len(table) // (2 * -(-table.size // (2 * _CELLS_PER_TASK))))
        map_threads(convert, [slice(first, first + stride) for first in range(0, len(table), stride)])
    if np.isnan(shifts).any():
        raise ValueError("a log-potential is NaN or plus infinity")
    return out, shifts


class Weights:
    """Start, transition and emission tables as weights if ``scaled``, else as their logarithms."""

    def __init__(self, potentials: Tables, scaled: bool) -> None:
        self._potentials = potentials
        self.states = states = len(potentials["start"])
        start, (self.start_shift,) = _shifted(potentials["start"][None], scaled)
        joined, (self.transition_shift,) = _shifted(potentials["transition"].reshape(1, -1), scaled)
        transition = aligned(states, states)
        transition[:, :states] = joined[0, : states**2].reshape(states, states)
        transition[:, states:] = 0.0 if scaled else -np.inf
        emission, self.emission_shifts = _shifted(potentials["emission"].T, scaled)
        self.tables = start, transition, emission

    @cached_property
    def logarithmic(self) -> "Weights":
        return Weights(self._potentials, scaled=False)

    @property
    def cannot_underflow(self) -> bool:
        return all(table[:, : self.states].min() > _HARMLESS for table in self.tables[:2])
