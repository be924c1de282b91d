"""A program on its data, as every backend sees it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gramzoo.inference.blocks.block import Block
from gramzoo.inference.blocks.process import ProcessBlock
from gramzoo.inference.blocks.quadratic import QuadraticBlock
from gramzoo.inference.blocks.rows import RowsBlock, rows_of
from gramzoo.inference.settling import settle_choices
from gramzoo.programs.dirichlet import total_score
from gramzoo.programs.model import Counts, Model
from gramzoo.programs.process import Process
from gramzoo.programs.sites import Choice, Hyperparameter, Values, Weights
from gramzoo.programs.tracing import Trace
from gramzoo.structures.structure import Structure

Spread = Callable[[Structure], Structure]


def in_place(structure: Structure) -> Structure:
    return structure


class Problem:
    """The two halves of a step: asking the structures for counts, and updating each block of sites from them."""

    def __init__(self, model: Model[Any, Any], data: Any, truncated: bool = True) -> None:
        self.model, self.data, self._truncated = model, data, truncated
        self.first = first = self.run({})
        self.rows = RowsBlock(self.run, first) if rows_of(first) else None
        self.blocks: list[Block] = [self.rows] if self.rows else []
        self.processes = {name: site for name, site in first.sites.items() if isinstance(site, Process)}
        self.blocks += [ProcessBlock(self.run, first, *named) for named in self.processes.items() if truncated]
        self.blocks += [QuadraticBlock(energy, first) for energy in first.energies]
        self.blocks += self._differentiated_blocks()
        self.hyperparameters = {name: site for name, site in first.sites.items() if isinstance(site, Hyperparameter)}
        self.spread: Spread = in_place
        """Gives what to ask in a structure's place at every step. On a cluster, that is its shards."""

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """A worker builds the blocks for itself, since a matrix's factors cannot travel."""
        return type(self), (self.model, self.data, self._truncated)

    def _differentiated_blocks(self) -> list[Block]:
        """Blocks for the sites that have no closed form. They load torch, so only programs with such sites do."""
        taken = {name for block in self.blocks for name in block.names}
        sites = {name: site for name, site in self.first.sites.items() if name not in taken}
        weights = {name: site for name, site in sites.items() if isinstance(site, Weights)}
        choices = {name: site for name, site in sites.items() if isinstance(site, Choice)}
        if not (weights or choices):
            return []
        from gramzoo.inference.blocks.choices import ChoiceBlock
        from gramzoo.inference.blocks.gradients import Scorer
        from gramzoo.inference.blocks.smooth import SmoothBlock

        scorer = Scorer(self.model.program, self.data)
        blocks: list[Block] = [SmoothBlock(scorer, weights)] if weights else []
        return blocks + [ChoiceBlock(scorer, self.first, name, site) for name, site in choices.items()]

    def run(self, values: Values) -> Trace:
        return Trace(self.model.program, self.data, values, truncated=self._truncated)

    def start(self, random: np.random.Generator, given: Values | None = None) -> Trace:
        """The model's starting values, scattered at random; any that are given are taken exactly."""
        # Names that begin with a slash are no site's, so that a result's values can start another fit.
        given = {name: np.asarray(value, np.float64) for name, value in (given or {}).items() if name[:1] != "/"}
        for name, value in given.items():
            if name not in self.first.sites or value.shape != self.first.values[name].shape:
                shapes = {name: value.shape for name, value in self.first.values.items()}
                raise ValueError(f"the starting value of {name!r} fits none of the program's sites: {shapes}")
            if name in rows_of(self.first) and not np.allclose(np.exp(value).sum(axis=-1), 1.0):
                raise ValueError(f"the starting value of {name!r} must be rows of log-probabilities")
        trace = self.run({**self.first.values, **self.model.start(self.data)})
        trace = self.update(trace, lambda block, trace: block.scatter(trace, random))
        trace = settle_choices(self, trace, random)
        return self.run({**trace.values, **given}) if given else trace

    def update(self, trace: Trace, change: Callable[[Block, Trace], Values]) -> Trace:
        """Change each block in turn, each seeing the new values of those before it."""
        for block in self.blocks:
            trace = self.run({**trace.values, **change(block, trace)})
        return trace

    def expect(self, trace: Trace) -> tuple[float, Counts]:
        """The log density of the observations and factors with analyses summed out, and the expected counts."""
        total, counts = trace.log_factor, {}
        for name, observation in trace.observations.items():
            log_partition, counts[name] = self.spread(observation.structure).expected_counts(observation.potentials)
            total += float(log_partition.sum())
        return total, counts

    def log_prior(self, trace: Trace, prior: bool) -> float:
        return sum(block.log_prior(trace, prior) for block in self.blocks)


def score(trace: Trace, counts: Counts) -> float:
    """The factors, plus the potentials summed over counts."""
    return trace.log_factor + sum(
        total_score(counts[name][key], table)
        for name, observation in trace.observations.items()
        for key, table in observation.potentials.items()
    )


def blend(old: Counts, new: Counts, rate: float, scales: Mapping[str, float] | None = None) -> Counts:
    """Move a share ``rate`` of the way from old counts to new ones, which are first scaled by observation."""
    return {
        name: {key: (1 - rate) * old[name][key] + rate * (scales or {}).get(name, 1) * new[name][key] for key in tables}
        for name, tables in old.items()
    }
