"""Slice sampling of hyperparameters (Neal 2003)."""

from collections.abc import Callable

import numpy as np

from gramzoo.inference.problem import Problem
from gramzoo.programs.tracing import Trace

_WINDOW = 3.0
"""The width, in log units, of the interval that is placed at random around the current point."""


def slice_step(log_density: Callable[[float], float], point: float, random: np.random.Generator) -> float:
    level = log_density(point) - random.standard_exponential()
    low = point - _WINDOW * random.random()
    high = low + _WINDOW
    while True:
        proposal = random.uniform(low, high)
        if proposal == point or log_density(proposal) > level:
            return proposal
        low, high = (proposal, high) if proposal < point else (low, proposal)


def resample_hyperparameters(
    problem: Problem, trace: Trace, log_likelihood: Callable[[Trace], float], random: np.random.Generator
) -> Trace:
    """Redraw each hyperparameter in turn, on the log scale."""
    values = dict(trace.values)
    for name, site in problem.hyperparameters.items():

        def log_density(point: float, name: str = name, prior: Callable[..., float] = site.log_density) -> float:
            return prior(np.exp(point)) + log_likelihood(problem.run({**values, name: np.exp(point)}))

        values[name] = np.exp(slice_step(log_density, float(np.log(values[name])), random))
    return problem.run(values)
