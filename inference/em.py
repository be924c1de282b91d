"""Expectation maximisation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gramzoo.inference.backend import Optimizer, Record
from gramzoo.inference.problem import Problem
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace


@dataclass(frozen=True)
class EM(Optimizer[Trace]):
    """Alternate expected counts with the parameters that best explain them (Dempster, Laird and Rubin 1977).

    Dirichlet rows are fitted by maximum likelihood or, with ``map=True``, to their posterior mode in log-weights.
    Normal weights always keep their prior, and discrete choices keep a mean-field distribution. Each step records
    the objective at the values that it started from.
    """

    map: bool = False

    name = "em"
    objective = "objective"
    default_steps = 300

    def resolve(self, problem: Problem, steps: int) -> Self:
        if self.map and not (problem.rows or problem.processes):
            raise ValueError("this model has no Dirichlet rows, so MAP is what EM does anyway")
        return self

    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> Trace:
        return start

    def step(self, problem: Problem, state: Trace, random: np.random.Generator) -> tuple[Trace, Record]:
        log_likelihood, counts = problem.expect(state)
        record = {"objective": log_likelihood + problem.log_prior(state, self.map)}
        return problem.update(state, lambda block, trace: block.ascend(trace, counts, self.map)), record

    def estimate(self, problem: Problem, state: Trace) -> Values:
        return state.values if self.map else problem.update(state, lambda block, trace: block.smooth(trace)).values
