"""The No-U-Turn sampler, with the analyses summed out."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from gramzoo.inference.backend import Backend, Record, warmup_steps
from gramzoo.inference.gibbs_moves import Blocked
from gramzoo.inference.problem import Problem
from gramzoo.programs.checks import require_count
from gramzoo.programs.dirichlet import log_normalised
from gramzoo.programs.sites import Choice, Hyperparameter, Rows, Values, Weights
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats

if TYPE_CHECKING:
    from gramzoo.inference.hamiltonian import Hamiltonian

_SETTLING_SWEEPS = 50
"""Blocked Gibbs sweeps before the first step. Far from the posterior they gain much more than trajectories do."""


@dataclass
class Flight:
    """A chain: its sampler, and the program at the latest draw."""

    sampler: "Hamiltonian"
    trace: Trace
    steps: int = 0
    totals: dict[str, Floats] = field(default_factory=dict)
    """Sums over the draws after warm-up, of rows as probabilities."""


@dataclass(frozen=True)
class NUTS(Backend[Flight]):
    """NumPyro's No-U-Turn sampler (Hoffman and Gelman 2014) over all rows and weights.

    A step is a trajectory of up to 2 ** ``depth`` gradients, each of which costs about as much as a step of EM.
    Warm-up, by default half of the steps, tunes the step size towards ``acceptance``, and a diagonal mass matrix.
    Discrete choices are redrawn by Gibbs between trajectories.
    """

    warmup: int | None = None
    depth: int = 8
    acceptance: float = 0.8

    name = "nuts"
    objective = "log_joint"
    default_steps = 600
    default_chains = 2
    sampler = True
    concurrent = False  # Calls from JAX back into the kernels can deadlock when several are in flight.

    def __post_init__(self) -> None:
        require_count("depth", self.depth, most=15)
        if not 0 < self.acceptance < 1:
            raise ValueError(f"acceptance must lie between 0 and 1, not {self.acceptance!r}")

    def resolve(self, problem: Problem, steps: int) -> Self:
        for name, site in problem.first.sites.items():
            if not isinstance(site, Rows | Weights | Choice | Hyperparameter):
                raise ValueError(
                    f"nuts needs a fixed set of parameters, and {name!r} has none; use gibbs, em, svi or cd"
                )
        return replace(self, warmup=warmup_steps(self.warmup, steps))

    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> Flight:
        from gramzoo.inference.hamiltonian import Hamiltonian

        move = Blocked(start, random)
        move.tune(problem, random)
        for _ in range(_SETTLING_SWEEPS):
            move.advance(problem, 1.0, random)
        return Flight(
            Hamiltonian(problem, move.trace, self.warmup or 0, self.depth, self.acceptance, random), move.trace
        )

    def step(self, problem: Problem, state: Flight, random: np.random.Generator) -> tuple[Flight, Record]:
        values, statistics = state.sampler.advance(state.trace)
        trace = problem.run({**state.trace.values, **values})
        counts = Blocked(trace, random).counts
        for block in problem.blocks:
            if isinstance(trace.sites[block.names[0]], Choice):
                trace = problem.run({**trace.values, **block.draw(trace, counts, random)})
        warming = state.steps < (self.warmup or 0)
        state.trace, state.steps = trace, state.steps + 1
        for name, site in {} if warming else trace.sites.items():
            value = np.exp(trace.values[name]) if isinstance(site, Rows) else trace.values[name]
            state.totals[name] = state.totals.get(name, 0.0) + value
        return state, {**statistics, **problem.model.statistics(problem.data, counts), "warmup": warming}

    def snapshot(self, problem: Problem, state: Flight, random: np.random.Generator) -> Trace:
        return state.trace

    def estimate(self, problem: Problem, state: Flight) -> Values:
        means = {name: total / (state.steps - (self.warmup or 0)) for name, total in state.totals.items()}
        rows = {name: log_normalised(means[name]) for name, site in state.trace.sites.items() if isinstance(site, Rows)}
        # Under a sparse prior, a rare outcome can underflow in every draw.
        return problem.update(problem.run({**means, **rows}), lambda block, trace: block.smooth(trace)).values
