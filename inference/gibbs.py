"""Gibbs sampling."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from gramzoo.inference.backend import Backend, Record, warmup_steps
from gramzoo.inference.gibbs_moves import Blocked, Collapsed, Move
from gramzoo.inference.problem import Problem
from gramzoo.inference.slice_sampling import resample_hyperparameters
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats

_COOLING_SHARE = 0.8
"""Cooling takes this share of the warm-up, so that the chain settles at temperature 1 before draws count."""


@dataclass
class Walk:
    move: Move
    steps: int = 0
    totals: dict[str, Floats] = field(default_factory=dict)
    """Sums over the draws after warm-up."""


@dataclass(frozen=True)
class Gibbs(Backend[Walk]):
    """Sample analyses from the posterior, and predict from their average counts.

    - ``collapsed``: integrate the Dirichlet rows out and move one word at a time, or else draw parameters and
      whole sentences in turn. By default collapsed wherever the program allows it.
    - ``warmup``: the steps that do not count as draws; by default half of them.
    - ``anneal``: the temperature at which warm-up starts; by default the model's choice.
    - ``resample``: slice-sample the hyperparameters at every step.
    """

    collapsed: bool | None = None
    warmup: int | None = None
    anneal: float | None = None
    resample: bool = False

    name = "gibbs"
    objective = "log_joint"
    default_steps = 1000
    default_chains = 2
    sampler = True

    def __post_init__(self) -> None:
        if self.anneal is not None and not 1 <= self.anneal <= 1000:
            raise ValueError(f"anneal must be a starting temperature from 1 to 1000, not {self.anneal!r}")

    def resolve(self, problem: Problem, steps: int) -> Self:
        obstacle = Collapsed.obstacle(problem)
        warmup = warmup_steps(self.warmup, steps)
        if self.collapsed and obstacle:
            raise ValueError(f"this model cannot be collapsed, because {obstacle}; blocked Gibbs works")
        if self.resample and not problem.hyperparameters:
            raise ValueError("this model has no hyperparameters to resample")
        if not warmup and (self.anneal or 1) > 1:
            raise ValueError("annealing happens during warm-up, and there is none")
        anneal = self.anneal or (problem.model.defaults.anneal if warmup else 1.0)
        return replace(self, collapsed=not obstacle and self.collapsed is not False, warmup=warmup, anneal=anneal)

    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> Walk:
        return Walk(Collapsed(problem, start, random) if self.collapsed else Blocked(start, random))

    def step(self, problem: Problem, state: Walk, random: np.random.Generator) -> tuple[Walk, Record]:
        move, warming = state.move, state.steps < (self.warmup or 0)
        heat = max(0.0, 1 - state.steps / (_COOLING_SHARE * self.warmup)) if self.warmup else 0.0
        temperature = (self.anneal or 1.0) ** heat
        if state.steps == 0 or (warming and state.steps.bit_count() == 1):  # At intervals that double.
            move.tune(problem, random)
        move.advance(problem, temperature, random)
        hyperparameters = problem.hyperparameters if self.resample else {}
        if hyperparameters:
            move.trace = resample_hyperparameters(problem, move.trace, partial(move.log_joint, problem), random)
        drawn = {name: move.trace.values[name] for name in hyperparameters}
        hyperprior = sum(site.log_density(drawn[name]) for name, site in hyperparameters.items())
        state.steps += 1
        if not warming:
            for values in (drawn, *(block.sufficient(move.trace, move.counts) for block in problem.blocks)):
                for name, value in values.items():
                    if name not in state.totals:
                        state.totals[name] = np.zeros_like(value)
                    state.totals[name] += value
        return state, {
            "log_joint": move.log_joint(problem, move.trace) + hyperprior,
            **{name: float(value) for name, value in drawn.items()},
            **problem.model.statistics(problem.data, move.counts),
            "temperature": temperature,
            "warmup": warming,
        }

    def snapshot(self, problem: Problem, state: Walk, random: np.random.Generator) -> Trace | None:
        return state.move.snapshot(problem, random)

    def estimate(self, problem: Problem, state: Walk) -> Values:
        averages = {name: total / (state.steps - (self.warmup or 0)) for name, total in state.totals.items()}
        hyperparameters = {name: averages[name] for name in problem.hyperparameters if name in averages}
        trace = problem.run({**state.move.trace.values, **hyperparameters})
        trace = problem.update(trace, lambda block, trace: block.posterior_mean(trace, averages))
        return {name: trace.values[name] for name in trace.sites}
