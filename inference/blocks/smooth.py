"""Normal weights that enter the potentials in any smooth way, as those of a log-linear distribution do."""

import math
from collections.abc import Mapping

import numpy as np
import pyro
import torch
from pyro.distributions import Normal
from pyro.infer import SVI, Trace_ELBO
from pyro.optim import ClippedAdam

from gramzoo.inference.blocks.block import Block, Guide
from gramzoo.inference.blocks.conditional import Conditional, Frame
from gramzoo.inference.blocks.gradients import Scorer, tensors, torch_alone
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Values, Weights
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats

_SCATTER = 0.01
"""The spread of starting weights, as a share of the prior's."""

_STEP_SIZE = "/step size"
_AXES = "/axes of "

_PATH = math.pi / 2
"""The time after which a trajectory through a standard Normal has forgotten its start."""
_SMALLEST_STEP = 0.01
_TRIALS = 8
_LEAST_ACCEPTANCE = 0.75

_GUIDE_STEPS = 20
_GUIDE_RATE = {"lr": 0.1, "lrd": 0.9}
_BOUND_DRAWS = 8


class SmoothBlock(Block):
    """Given the counts: L-BFGS to maximise, Hamiltonian Monte Carlo to draw, and Pyro's SVI to approximate.

    The curvature within each group of weights along a site's last axis serves as L-BFGS's preconditioner, as the
    mass matrix, and as the correlations of the Normal guide.
    """

    def __init__(self, scorer: Scorer, sites: Mapping[str, Weights]) -> None:
        self.names, self._scorer, self._sites = list(sites), scorer, sites

    def _conditional(self, trace: Trace, counts: Counts) -> Conditional:
        return Conditional(self._sites, self._scorer.given({name: trace.values[name] for name in trace.sites}, counts))

    def _remembered(self, values: Values) -> Frame:
        origin = tensors({name: values[name] for name in self.names})
        return Frame(origin, tensors({name: values[_AXES + name] for name in self.names}))

    def scatter(self, trace: Trace, random: np.random.Generator) -> Values:
        return {name: trace.values[name] + _SCATTER * site.draw(random) for name, site in self._sites.items()}

    @torch_alone()
    def maximize(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        return {name: mode.numpy() for name, mode in self._conditional(trace, counts).mode(trace.values).origin.items()}

    def log_prior(self, trace: Trace, prior: bool) -> float:
        return sum(site.log_density(trace.values[name]) for name, site in self._sites.items())

    @torch_alone()
    def tune(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        """Take the mass matrix at the mode, and shrink the step until most trajectories are accepted.

        They start from a Normal draw around the mode. At the mode itself the errors of all dimensions add up.
        """
        conditional = self._conditional(trace, counts)
        mode = conditional.mode(trace.values)
        values = {**_to_remember(mode), **mode.values(random.standard_normal(mode.size))}
        step = float(trace.values.get(_STEP_SIZE, _PATH / 4)) * 1.25
        while True:
            acceptance = 0.0
            for _ in range(_TRIALS):
                moved, chance = _hamiltonian_move(conditional, self._remembered(values), step, random)
                values, acceptance = {**values, **moved}, acceptance + chance / _TRIALS
            if acceptance >= _LEAST_ACCEPTANCE or step <= _SMALLEST_STEP:
                return {**values, _STEP_SIZE: np.array(min(step, _PATH / 2))}
            step *= 0.7

    @torch_alone()
    def draw(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        frame, step = self._remembered(trace.values), float(trace.values[_STEP_SIZE])
        return _hamiltonian_move(self._conditional(trace, counts), frame, step, random)[0]

    @torch_alone()
    def approximate(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Guide:
        """No weights give exactly the expected potentials, so the analyses see those of the guide's mean."""
        conditional = self._conditional(trace, counts)
        guide = _to_remember(_fit_guide(conditional, conditional.mode(trace.values), random))
        return Guide(guide, {name: guide[name] for name in self.names})

    @torch_alone()
    def divergence(self, trace: Trace, counts: Counts) -> float:
        """Includes what the score loses away from the mean, estimated from the same pairs of draws every time."""
        conditional, guide = self._conditional(trace, counts), self._remembered(trace.values)
        noise = torch.from_numpy(np.random.default_rng(0).standard_normal((_BOUND_DRAWS, guide.size)))
        expected = np.mean([conditional.score(guide.weights(point)).item() for point in (*noise, *-noise)])
        divergence = conditional.score(guide.origin).item() - expected - self.log_prior(trace, prior=True)
        for name, site in self._sites.items():
            axes = trace.values[_AXES + name] * math.sqrt(site.precision)
            divergence += (np.square(axes).sum() - math.prod(site.shape)) / 2 - np.linalg.slogdet(axes)[1].sum()
        return float(divergence)


def _to_remember(frame: Frame) -> dict[str, Floats]:
    named = {**frame.origin, **{_AXES + name: axes for name, axes in frame.axes.items()}}
    return {name: tensor.numpy() for name, tensor in named.items()}


def _hamiltonian_move(
    conditional: Conditional, frame: Frame, step: float, random: np.random.Generator
) -> tuple[Values, float]:
    """One trajectory from the frame's origin (Neal 2011): any new values, and their chance of being accepted."""
    leaps = math.ceil(_PATH / step)
    step *= random.uniform(0.7, 1.1)  # A fixed step can be stuck where the density is steep, or go round in a cycle.
    point, momentum = np.zeros(frame.size), random.standard_normal(frame.size)
    density, gradient = conditional.slope(frame, point)
    before = density - momentum @ momentum / 2
    for _ in range(leaps):
        momentum = momentum + step / 2 * gradient
        point = point + step * momentum
        density, gradient = conditional.slope(frame, point)
        if not density > before - 1e3 - frame.size:
            return {}, 0.0  # The trajectory has diverged.
        momentum = momentum + step / 2 * gradient
    chance = math.exp(min(0.0, float(density - momentum @ momentum / 2 - before)))
    return frame.values(point) if random.random() < chance else {}, chance


def _fit_guide(conditional: Conditional, frame: Frame, random: np.random.Generator) -> Frame:
    """Start from the Laplace approximation, and return the frame in which the fitted guide is a standard Normal."""
    zeros = torch.zeros(frame.size, dtype=torch.float64)

    def model() -> None:
        point = pyro.sample("point", Normal(zeros, 1.0).to_event(1).mask(False))
        pyro.factor("density", conditional.log_density(frame.weights(point)))

    def guide() -> None:
        mean, log_scale = pyro.param("mean", zeros.clone), pyro.param("log_scale", zeros.clone)
        pyro.sample("point", Normal(mean, log_scale.exp()).to_event(1))

    with pyro.get_param_store().scope(), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.integers(2**62)))
        svi = SVI(model, guide, ClippedAdam(dict(_GUIDE_RATE)), Trace_ELBO())
        for _ in range(_GUIDE_STEPS):
            svi.step()
        mean, scale = pyro.param("mean").detach(), pyro.param("log_scale").detach().exp()
    scales = scale.split([origin.numel() for origin in frame.origin.values()])
    axes = {
        name: axes * part.reshape(len(axes), 1, -1)
        for (name, axes), part in zip(frame.axes.items(), scales, strict=True)
    }
    return Frame(frame.weights(mean), axes)
