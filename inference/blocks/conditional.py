"""The density of some Normal weights given the counts, and the coordinates in which it is nearly a standard Normal.

Counts that range from none to many thousands, and features that always occur together, make such a density far
narrower in some directions than in others. L-BFGS, HMC and SVI all work in coordinates that undo this.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from scipy import optimize

from gramzoo.inference.blocks.gradients import Tensors, tensors, with_gradient
from gramzoo.programs.sites import Values, Weights
from gramzoo.structures.compiled import Floats

_WIDEST_GROUP = 256
"""Curvature costs a gradient for each weight of a group. A longer last axis is taken as groups of one."""

_NUDGE = 1e-5
_ROUNDS = 20
_ITERATIONS = 15
"""Of L-BFGS, before the curvature is measured again."""
_FLAT = 1e-3
"""A slope, per standard deviation, that counts as none."""


@dataclass(frozen=True)
class Frame:
    """Weights as ``origin + axes @ point``, with one square matrix of axes for each group of weights."""

    origin: Tensors
    axes: Tensors

    @property
    def size(self) -> int:
        return sum(origin.numel() for origin in self.origin.values())

    def weights(self, point: torch.Tensor) -> Tensors:
        parts = point.split([origin.numel() for origin in self.origin.values()])
        return {
            name: origin + (self.axes[name] @ part.reshape(len(self.axes[name]), -1, 1)).reshape(origin.shape)
            for (name, origin), part in zip(self.origin.items(), parts, strict=True)
        }

    def values(self, point: Floats) -> dict[str, Floats]:
        return {name: weights.numpy() for name, weights in self.weights(torch.from_numpy(point)).items()}


@dataclass(frozen=True)
class Conditional:
    """The density of some Normal weights, with everything else held fixed."""

    sites: Mapping[str, Weights]
    score: Callable[[Tensors], torch.Tensor]

    def log_density(self, weights: Tensors) -> torch.Tensor:
        """Up to a constant."""
        penalty = sum(site.precision * weights[name].square().sum() for name, site in self.sites.items())
        return self.score(weights) - penalty / 2

    def slope(self, frame: Frame, point: Floats) -> tuple[float, Floats]:
        """The log density and its gradient at a point of a frame."""
        return with_gradient(lambda leaf: self.log_density(frame.weights(leaf)), point)

    def frame(self, values: Values) -> Frame:
        """The frame at some values in which the curvature within each group is the identity."""
        origin = tensors({name: values[name] for name in self.sites})
        return Frame(origin, {name: torch.from_numpy(self._axes(origin, name)) for name in self.sites})

    def _axes(self, origin: Tensors, name: str) -> Floats:
        """One place is nudged in all groups at once. Groups that do interact only make the frame less apt."""
        site = self.sites[name]
        width = math.prod(site.shape[-1:])
        width = width if width <= _WIDEST_GROUP else 1
        groups = origin[name].numpy().reshape(-1, width)

        def gradient(at: Floats) -> Floats:
            return with_gradient(lambda leaf: self.score({**origin, name: leaf.reshape(site.shape)}), at)[1]

        here = gradient(groups)
        curvature = np.stack([here - gradient(groups + nudge) for nudge in _NUDGE * np.eye(width)], axis=-1) / _NUDGE
        sharpness, directions = np.linalg.eigh((curvature + curvature.swapaxes(1, 2)) / 2)
        return directions / np.sqrt(site.precision + np.abs(sharpness))[:, None, :]

    def mode(self, values: Values) -> Frame:
        """A frame at the nearest maximum, which L-BFGS climbs to from some values."""
        for _ in range(_ROUNDS):
            frame = self.frame(values)
            values, arrived = self._climb(frame)
            if arrived:
                break
        return Frame(tensors(values), frame.axes)

    def _climb(self, frame: Frame) -> tuple[Values, bool]:
        def loss(point: Floats) -> tuple[float, Floats]:
            value, gradient = self.slope(frame, point)
            return -value, -gradient

        options = {"maxiter": _ITERATIONS, "gtol": _FLAT, "ftol": 1e-13}
        found = optimize.minimize(loss, np.zeros(frame.size), jac=True, method="L-BFGS-B", options=options)
        return frame.values(found.x), found.nit < _ITERATIONS
