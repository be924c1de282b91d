"""Running a program on NumPy arrays and recording what it declares. This is all that backends see of a model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from gramzoo.programs.energy import Energy, Matrix
from gramzoo.programs.namespace import Namespace
from gramzoo.programs.process import Process
from gramzoo.programs.sites import Choice, Hyperparameter, Rows, Site, Values, Weights
from gramzoo.structures.compiled import Floats
from gramzoo.structures.structure import Structure, Tables

Program = Callable[[Namespace, Any], None]


@dataclass(frozen=True)
class Observation:
    """A structure, with the log-potentials that one run of a program gave it."""

    structure: Structure
    potentials: Tables


class Trace(Namespace):
    """One run of a program. A site without a given value is drawn from its prior, or else takes its centre.

    Unless they are ``truncated``, processes have no candidates and no value, which is how samplers want them.
    """

    def __init__(
        self,
        program: Program,
        data: Any,
        values: Values | None = None,
        random: np.random.Generator | None = None,
        truncated: bool = True,
    ) -> None:
        self.values: dict[str, Floats] = dict(values or {})
        self.sites: dict[str, Site] = {}
        self.observations: dict[str, Observation] = {}
        self.energies: list[Energy] = []
        self.log_factor = 0.0
        self._random, self._truncated = random, truncated
        program(self, data)
        if not self.observations:
            raise ValueError("the program observes nothing")

    @property
    def target(self) -> Observation:
        """The first observation, which is the text that the model annotates."""
        return next(iter(self.observations.values()))

    def _declare(self, name: str, site: Site) -> Floats:
        self._claim(name)
        self.sites[name] = site
        if name not in self.values:
            self.values[name] = site.centre() if self._random is None else site.draw(self._random)
        return self.values[name]

    def _claim(self, name: str) -> None:
        if name in self.sites or name in self.observations:
            raise ValueError(f"the program uses the name {name!r} twice")

    def rows(self, name: str, concentration: float | Floats, base: Floats) -> Floats:
        return self._declare(name, Rows(self.array(concentration), self.array(base)))

    def weights(self, name: str, shape: tuple[int, ...], precision: float) -> Floats:
        return self._declare(name, Weights(shape, precision))

    def choice(self, name: str, probabilities: Floats) -> Floats:
        return self._declare(name, Choice(self.array(probabilities)))

    def hyperparameter(self, name: str, value: float) -> float:
        return float(self._declare(name, Hyperparameter(float(value))))

    def _process(self, name: str, site: Process) -> Floats:
        if not self._truncated:
            self.values.setdefault(name, np.empty(0))
        return self._declare(name, site)[: -site.structure.contexts]

    def observe(self, name: str, structure: Structure, **potentials: Floats) -> None:
        self._claim(name)
        self.observations[name] = Observation(structure, potentials)

    def factor(self, name: str, log_weight: float | Floats) -> None:
        self.log_factor += float(log_weight)

    def array(self, constant: float | Floats) -> Floats:
        return np.asarray(constant, np.float64)

    def product(self, matrix: Matrix, vector: Floats) -> Floats:
        return matrix @ vector

    def logsumexp(self, array: Floats, axis: int = -1) -> Floats:
        return np.logaddexp.reduce(array, axis, keepdims=True)

    @contextmanager
    def energy(self, scale: float) -> Iterator[Energy]:
        with super().energy(scale) as energy:
            self.energies.append(energy)
            yield energy
