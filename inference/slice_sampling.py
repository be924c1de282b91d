"""Slice sampling of hyperparameters (Neal 2003)."""

from collections.abc import Callable

import numpy as np

from gramzoo.inference.problem import Problem
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats

_WINDOW = 3.0
"""The width, in log units, of the interval that is placed at random around the current point."""


def slice_step(log_density: Callable[[Floats], Floats | float], point: Floats, random: np.random.Generator) -> Floats:
    """Move an array of independent variables side by side; ``log_density`` gives each its own value."""
    level = log_density(point) - random.standard_exponential(point.shape)
    low = point - _WINDOW * random.random(point.shape)
    high = low + _WINDOW
    found, settled = point, np.zeros(point.shape, bool)
    while not settled.all():
        proposal = np.asarray(random.uniform(low, high))
        found = np.where(settled, found, proposal)
        settled = settled | (proposal == point) | (log_density(proposal) > level)
        low, high = np.where(proposal < point, proposal, low), np.where(proposal < point, high, proposal)
    return found


def resample_hyperparameters(
    problem: Problem, trace: Trace, log_likelihood: Callable[[Trace], float], random: np.random.Generator
) -> Trace:
    """Redraw each hyperparameter in turn, on the log scale."""
    values = dict(trace.values)
    for name, site in problem.hyperparameters.items():

        def log_density(point: Floats, name: str = name, prior: Callable[..., float] = site.log_density) -> float:
            return prior(np.exp(point)) + log_likelihood(problem.run({**values, name: np.exp(point)}))

        values[name] = np.exp(slice_step(log_density, np.asarray(np.log(values[name])), random))
    return problem.run(values)
