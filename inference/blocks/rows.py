"""Conjugate updates of Dirichlet rows."""

from collections.abc import Callable

import numpy as np

from gramzoo.inference.blocks.block import Block, Guide
from gramzoo.inference.blocks.wiring import find_wires
from gramzoo.programs import dirichlet
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Rows, Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats

SCATTER = 0.3
"""The spread of starting log-probabilities."""

_FLOOR = 1e-9
"""The share of the base that maximum-likelihood rows get afterwards, so that new text is never impossible."""


def rows_of(trace: Trace) -> dict[str, Rows]:
    return {name: site for name, site in trace.sites.items() if isinstance(site, Rows)}


class RowsBlock(Block):
    """The mode is taken in log-weights, as count plus pseudo-count: under sparse priors no other exists."""

    def __init__(self, run: Callable[[Values], Trace], first: Trace) -> None:
        rows = rows_of(first)
        for name, site in rows.items():
            normalised = (site.base >= 0).all() and np.allclose(site.base.sum(axis=-1), 1.0)
            if not (normalised and np.isfinite(site.concentration).all() and (site.concentration > 0).all()):
                raise ValueError(f"the rows {name!r} need a positive concentration, and bases that sum to one")
        self.names = list(rows)
        self.wires = find_wires(run, first, rows)

    def cell_counts(self, trace: Trace, counts: Counts) -> dict[str, Floats]:
        """How often each cell of each site is used."""
        totals = {}
        for name, site in rows_of(trace).items():
            carried = [wire.carry(counts, site.base.shape) for wire in self.wires if wire.site == name]
            totals[name] = sum(carried[1:], carried[0]) if carried else np.zeros_like(site.base)
        return totals

    def _with_prior(self, trace: Trace, cells: Values) -> dict[str, Floats]:
        return {name: site.pseudo_counts + cells[name] for name, site in rows_of(trace).items()}

    def scatter(self, trace: Trace, random: np.random.Generator) -> Values:
        scattered = {}
        for name in self.names:
            weights = trace.values[name].copy(order="K")
            weights += random.normal(0.0, SCATTER, weights.shape)
            scattered[name] = dirichlet.log_normalised(np.exp(weights))
        return scattered

    def maximize(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        cells = self.cell_counts(trace, counts)
        if prior:
            return self.posterior_mean(trace, cells)
        values = {}
        for name, site in rows_of(trace).items():
            unused = dirichlet.row_totals(cells[name]) < 1e-300
            values[name] = dirichlet.log_normalised(cells[name] + unused * site.base if unused.any() else cells[name])
        return values

    def log_prior(self, trace: Trace, prior: bool) -> float:
        rows = rows_of(trace).items() if prior else ()
        return sum(dirichlet.total_score(site.pseudo_counts, trace.values[name]) for name, site in rows)

    def draw(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        posterior = self._with_prior(trace, self.cell_counts(trace, counts))
        return {name: dirichlet.draw_log_dirichlet(table, random) for name, table in posterior.items()}

    def approximate(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Guide:
        posterior = self._with_prior(trace, self.cell_counts(trace, counts))
        return Guide(
            {name: dirichlet.expected_log(table) for name, table in posterior.items()},
            {name: dirichlet.log_normalised(table) for name, table in posterior.items()},
        )

    def divergence(self, trace: Trace, counts: Counts) -> float:
        return -self.log_joint(trace, counts)

    def log_joint(self, trace: Trace, counts: Counts) -> float:
        """Replaces the current rows' share of the score by its integral over the prior."""
        cells = self.cell_counts(trace, counts)
        return log_marginal(trace, cells) - sum(dirichlet.total_score(cells[n], trace.values[n]) for n in cells)

    def sufficient(self, trace: Trace, counts: Counts) -> Values:
        return self.cell_counts(trace, counts)

    def posterior_mean(self, trace: Trace, averages: dict[str, Floats]) -> Values:
        return {name: dirichlet.log_normalised(table) for name, table in self._with_prior(trace, averages).items()}

    def smooth(self, trace: Trace) -> Values:
        rows = rows_of(trace).items()
        return {name: dirichlet.log_normalised(np.exp(trace.values[name]) + _FLOOR * site.base) for name, site in rows}


def log_marginal(trace: Trace, cells: Values) -> float:
    """The log-probability of all draws from the rows, with the rows integrated out."""
    return sum(dirichlet.log_marginal(cells[name], site.pseudo_counts) for name, site in rows_of(trace).items())
