"""Coordinate descent between analyses and parameters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gramzoo.inference.backend import Optimizer, Record
from gramzoo.inference.frank_wolfe import frank_wolfe_step
from gramzoo.inference.problem import Problem
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Observation, Trace
from gramzoo.structures.structure import Tables

_GAP = 0.001


@dataclass
class Descent:
    """The parameters, and the counts of the analyses that they were fitted to."""

    trace: Trace
    counts: dict[str, Tables]


@dataclass(frozen=True)
class CoordinateDescent(Optimizer[Descent]):
    """Alternate between each sentence's analysis and the posterior mode of the parameters.

    For a generative program the analysis is the best one, which is Viterbi training. For an energy it is a point
    in the convex hull of analyses, moved by a Frank-Wolfe step. The duality gap then bounds how far the energy is
    above its minimum, and the fit has converged when that is under ``tolerance``, by default 0.001.
    """

    name = "cd"
    objective = "objective"
    default_steps = 500

    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> Descent:
        # At flat starting values the best analysis is arbitrary, and Viterbi training would never leave it.
        return _maximize(problem, start, dict(problem.expect(start)[1]))

    def step(self, problem: Problem, state: Descent, random: np.random.Generator) -> tuple[Descent, Record]:
        trace, counts = state.trace, state.counts
        curvatures = {name: energy.curvature(name) for energy in trace.energies for name in energy.latents}
        objective, gap = trace.log_factor + problem.log_prior(trace, prior=True), 0.0
        for name, observation in trace.observations.items():
            spread = Observation(problem.spread(observation.structure), observation.potentials)
            if name in curvatures:
                value, its_gap = frank_wolfe_step(spread, curvatures[name], *counts[name].values())
                objective, gap = objective + value, gap + its_gap
            else:
                value, counts[name], _, _ = spread.structure.tally(spread.potentials)
                objective += value
        record = {"objective": objective}
        for energy in trace.energies[:1]:
            record = {"objective": objective / energy.scale, "duality_gap": gap / energy.scale}
        return _maximize(problem, trace, counts), record

    def estimate(self, problem: Problem, state: Descent) -> Values:
        return state.trace.values

    def converged(self, records: Sequence[Record]) -> bool:
        if not records or "duality_gap" not in records[-1]:
            return super().converged(records)
        return records[-1]["duality_gap"] <= (_GAP if self.tolerance is None else self.tolerance)


def _maximize(problem: Problem, trace: Trace, counts: dict[str, Tables]) -> Descent:
    return Descent(problem.update(trace, lambda block, trace: block.maximize(trace, counts, prior=True)), counts)
