"""Conjugate updates of a Dirichlet process that is truncated to candidates."""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma

from gramzoo.inference.blocks.block import Block, Guide
from gramzoo.inference.blocks.rows import SCATTER
from gramzoo.programs import dirichlet
from gramzoo.programs.model import Counts
from gramzoo.programs.process import Cache, Process
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats

_FAINT_CONCENTRATION = 1e-6
"""What a maximum-likelihood cache backs off with, so that new text is never impossible."""


class ProcessBlock(Block):
    """The updates of Dirichlet rows, for ragged ones. Each also leaves the ``Cache`` that predicts."""

    def __init__(self, run: Callable[[Values], Trace], first: Trace, name: str, site: Process) -> None:
        self.names, self._name, self._site = [name], name, site
        moved = run({**first.values, name: first.values[name] - 1.0})
        self._uses = [
            (observation, key)
            for observation, seen in moved.observations.items()
            for key, table in seen.potentials.items()
            if not np.array_equal(table, first.observations[observation].potentials[key])
        ]
        weights = moved.values[name][: len(site.structure.candidates)]
        untouched = (np.array_equal(moved.observations[seen].potentials[key], weights) for seen, key in self._uses)
        if not (self._uses and all(untouched)):
            raise ValueError(f"the process {name!r} must be observed as it is, or no conjugate update exists")

    def _cells(self, counts: Counts) -> Floats:
        return self._site.cells(np.sum([counts[observation][key] for observation, key in self._uses], axis=0))

    def _estimate(self, cells: Floats, prior: bool) -> Values:
        site, candidates = self._site, self._site.structure.candidates
        settings = site.prior if prior else {**site.prior, "concentration": np.array(_FAINT_CONCENTRATION)}
        cache = Cache(candidates.with_counts(cells[: len(candidates)]), settings)
        backs_off = prior | (site.totals(cells) < 1e-300)[site.rows]
        return {self._name: site.log_normalised(cells + backs_off * site.pseudo_counts), **cache.as_values(self._name)}

    def scatter(self, trace: Trace, random: np.random.Generator) -> Values:
        return {self._name: self._site.log_normalised(np.exp(random.normal(trace.values[self._name], SCATTER)))}

    def maximize(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        return self._estimate(self._cells(counts), prior)

    def log_prior(self, trace: Trace, prior: bool) -> float:
        return dirichlet.total_score(self._site.pseudo_counts, trace.values[self._name]) if prior else 0.0

    def draw(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        return {self._name: self._site.draw(random, self._cells(counts))}

    def approximate(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Guide:
        site, cells = self._site, self._cells(counts)
        posterior = cells + site.pseudo_counts
        expected_log = digamma(posterior) - digamma(site.totals(posterior))[site.rows]
        return Guide({self._name: expected_log}, self._estimate(cells, prior=True))

    def divergence(self, trace: Trace, counts: Counts) -> float:
        site, cells = self._site, self._cells(counts)
        marginal = dirichlet.log_rising(cells, site.pseudo_counts)
        marginal -= dirichlet.log_rising(site.totals(cells), site.totals(site.pseudo_counts))
        return dirichlet.total_score(cells, trace.values[self._name]) - marginal
