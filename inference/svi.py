"""Stochastic variational inference."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from gramzoo.inference.backend import Optimizer, Record
from gramzoo.inference.problem import Problem, blend
from gramzoo.programs.checks import require_count
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats
from gramzoo.structures.structure import Structure

_BATCHES = 8
_SMALLEST_BATCH = 128


@dataclass
class Variational:
    """The approximate posterior, and the minibatches that update it."""

    trace: Trace
    counts: Counts
    """A running average over minibatches. Natural parameters are linear in it."""
    batches: dict[str, list[Structure]]
    mean: dict[str, Floats]
    updates: int = 0


@dataclass(frozen=True)
class SVI(Optimizer[Variational]):
    """Mean-field variational inference by natural gradients on minibatches (Hoffman et al. 2013).

    A step is one pass over the corpus, after which the exact evidence lower bound is recorded. ``batch_size``
    counts sentences, and is by default an eighth of the corpus but at least 128. Update t moves a share
    (t + 1) ** -``forgetting`` of the way. With ``batch_size="full"`` every update goes all the way, which is
    variational Bayes and never lowers the bound.
    """

    batch_size: int | Literal["full"] | None = None
    forgetting: float = 0.6

    name = "svi"
    objective = "elbo"
    default_steps = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch_size not in (None, "full"):
            require_count("batch_size", self.batch_size)
        if not 0.5 < self.forgetting <= 1:
            raise ValueError(f"forgetting must be above 0.5 and at most 1, not {self.forgetting!r}")

    def resolve(self, problem: Problem, steps: int) -> Self:
        batches = max(self._batches(len(seen.structure)) for seen in problem.first.observations.values())
        if batches == 1 and self.forgetting != SVI.forgetting:
            raise ValueError("forgetting has no effect when one batch holds the whole text; lower the batch size")
        return self

    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> Variational:
        batches = {name: self._split(seen.structure, random) for name, seen in start.observations.items()}
        state = Variational(start, problem.expect(start)[1], batches, {})
        _approximate(problem, state, random)
        return state

    def step(self, problem: Problem, state: Variational, random: np.random.Generator) -> tuple[Variational, Record]:
        most = max(len(batches) for batches in state.batches.values())
        for index in random.permutation(most) if most > 1 else ():
            counts, scales = {}, {}
            for name, observation in state.trace.observations.items():
                batch = state.batches[name][index % len(state.batches[name])]
                counts[name] = problem.spread(batch).expected_counts(observation.potentials)[1]
                scales[name] = len(observation.structure) / len(batch)
            state.updates += 1
            state.counts = blend(state.counts, counts, (state.updates + 1) ** -self.forgetting, scales)
            _approximate(problem, state, random)
        expected, all_counts = problem.expect(state.trace)
        elbo = expected - sum(block.divergence(state.trace, state.counts) for block in problem.blocks)
        if most == 1:
            state.counts = all_counts
            _approximate(problem, state, random)
        return state, {"elbo": elbo}

    def estimate(self, problem: Problem, state: Variational) -> Values:
        return {**{name: state.trace.values[name] for name in state.trace.sites}, **state.mean}

    def _batches(self, sentences: int) -> int:
        size = sentences if self.batch_size == "full" else self.batch_size
        return -(-sentences // (size or max(_SMALLEST_BATCH, -(-sentences // _BATCHES))))

    def _split(self, structure: Structure, random: np.random.Generator) -> list[Structure]:
        sentences = len(structure)
        count = self._batches(sentences)
        if count == 1:
            return [structure]
        return [structure.select(np.sort(part)) for part in np.array_split(random.permutation(sentences), count)]


def _approximate(problem: Problem, state: Variational, random: np.random.Generator) -> None:
    for block in problem.blocks:
        guide = block.approximate(state.trace, state.counts, random)
        state.mean.update(guide.mean)
        state.trace = problem.run({**state.trace.values, **guide.effective})
