"""Coordinate descent between analyses and parameters."""

from dataclasses import dataclass

import numpy as np

from gramzoo.inference.backend import Optimizer, Record
from gramzoo.inference.problem import Problem
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace


@dataclass(frozen=True)
class CoordinateDescent(Optimizer[Trace]):
    """Alternate the best analysis of each sentence with the posterior mode of the parameters: Viterbi training."""

    name = "cd"
    objective = "objective"
    default_steps = 200

    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> Trace:
        # At flat starting values the best analysis is arbitrary, and this method would never leave it.
        counts = problem.expect(start)[1]
        return problem.update(start, lambda block, trace: block.maximize(trace, counts, prior=True))

    def step(self, problem: Problem, state: Trace, random: np.random.Generator) -> tuple[Trace, Record]:
        objective, counts = state.log_factor + problem.log_prior(state, prior=True), {}
        for name, observation in state.observations.items():
            scores, assignment = observation.structure.best(observation.potentials)
            counts[name] = observation.structure.count(assignment)
            objective += float(scores.sum())
        trace = problem.update(state, lambda block, trace: block.maximize(trace, counts, prior=True))
        return trace, {"objective": objective}

    def estimate(self, problem: Problem, state: Trace) -> Values:
        return state.values
