"""Gibbs sampling."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gramzoo.inference.backend import Backend, Record, warmup_steps
from gramzoo.inference.gibbs_moves import Blocked, Collapsed, Move
from gramzoo.inference.problem import Problem
from gramzoo.inference.seating import Seated
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Ints

_COOLING_SHARE = 0.8
"""Cooling takes this share of the warm-up, so that the chain settles at temperature 1 before draws count."""


@dataclass
class Walk:
    """A chain: its move, which holds the state, and how far it has come."""

    move: Move
    steps: int = 0


@dataclass(frozen=True)
class Gibbs(Backend[Walk]):
    """Sample analyses from the posterior, and predict from their average counts.

    - ``collapsed``: integrate the Dirichlet rows out and move one word at a time, or else draw parameters and
      whole sentences in turn. By default collapsed wherever the program allows it. A Dirichlet process is always
      integrated out, and this chooses between its local moves and those of whole sentences.
    - ``warmup``: the steps that do not count as draws; by default half of them.
    - ``anneal``: the temperature at which warm-up starts; by default the model's choice.
    - ``resample``: slice-sample the hyperparameters at every step; by default the model's choice.
    """

    collapsed: bool | None = None
    warmup: int | None = None
    anneal: float | None = None
    resample: bool | None = None

    name = "gibbs"
    objective = "log_joint"
    default_steps = 1000
    default_chains = 2
    sampler = True

    def __post_init__(self) -> None:
        if self.anneal is not None and not 1 <= self.anneal <= 1000:
            raise ValueError(f"anneal must be a starting temperature from 1 to 1000, not {self.anneal!r}")

    def resolve(self, problem: Problem, steps: int) -> Self:
        defaults = problem.model.defaults
        obstacle = None if problem.processes else Collapsed.obstacle(problem)
        warmup = warmup_steps(self.warmup, steps)
        if problem.processes:
            Seated.check(problem, blocked=self.collapsed is False)
        if self.collapsed and obstacle:
            raise ValueError(f"this model cannot be collapsed, because {obstacle}; blocked Gibbs works")
        if self.resample and not (problem.hyperparameters or problem.processes):
            raise ValueError("this model has no hyperparameters to resample")
        if not warmup and (self.anneal or 1) > 1:
            raise ValueError("annealing happens during warm-up, and there is none")
        anneal = self.anneal or (defaults.anneal if warmup else 1.0)
        resample = defaults.resample if self.resample is None else self.resample
        collapsed = not obstacle and self.collapsed is not False
        return replace(self, collapsed=collapsed, warmup=warmup, anneal=anneal, resample=resample)

    def can_spread(self, problem: Problem) -> bool:
        return not (self.collapsed or problem.processes)

    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> Walk:
        if problem.processes:
            return Walk(Seated(problem, not self.collapsed, random))
        return Walk(Collapsed(problem, start, random) if self.collapsed else Blocked(start, random, problem.spread))

    def step(self, problem: Problem, state: Walk, random: np.random.Generator) -> tuple[Walk, Record]:
        move, warming = state.move, state.steps < (self.warmup or 0)
        heat = max(0.0, 1 - state.steps / (_COOLING_SHARE * self.warmup)) if self.warmup else 0.0
        temperature = (self.anneal or 1.0) ** heat
        if state.steps == 0 or (warming and state.steps.bit_count() == 1):  # At intervals that double.
            move.tune(problem, random)
        move.advance(problem, temperature, random)
        if self.resample:
            move.resample(problem, random)
        state.steps += 1
        if not warming:
            move.keep(problem, bool(self.resample))
        return state, {**move.record(problem, bool(self.resample)), "temperature": temperature, "warmup": warming}

    def snapshot(self, problem: Problem, state: Walk, random: np.random.Generator) -> Trace | None:
        return state.move.snapshot(problem, random)

    def estimate(self, problem: Problem, state: Walk) -> Values:
        return state.move.estimate(problem)

    def analysis(self, state: Walk) -> Ints | None:
        return state.move.analysis()
