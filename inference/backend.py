"""What an inference method is: ``init`` and ``step``. The driver does everything else."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from gramzoo.inference.problem import Problem
from gramzoo.programs.checks import require_count, require_positive
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Ints

State = TypeVar("State")

Record = Mapping[str, float]
"""The statistics of one step."""


@dataclass(frozen=True)
class Backend(ABC, Generic[State]):
    """A method is a frozen dataclass of settings. It dispatches on kinds of site and structure, never on models."""

    name: ClassVar[str]
    objective: ClassVar[str]
    """The statistic, higher being better, by which chains and restarts are compared."""
    default_steps: ClassVar[int]
    default_chains: ClassVar[int] = 1
    sampler: ClassVar[bool] = False
    """A sampler's records say with ``warmup`` whether the step is not yet a draw, and have a ``log_joint``."""
    concurrent: ClassVar[bool] = True
    """Whether chains can run side by side on threads."""

    def resolve(self, problem: Problem, steps: int) -> Self:
        """A copy with every setting that was left open decided; or a refusal, before any work is done."""
        return self

    def can_spread(self, problem: Problem) -> bool:
        """Whether steps reach structures through ``problem.expect`` and ``problem.spread``, and so can use shards."""
        return False

    @abstractmethod
    def init(self, problem: Problem, start: Trace, random: np.random.Generator) -> State:
        """The state before the first step."""

    @abstractmethod
    def step(self, problem: Problem, state: State, random: np.random.Generator) -> tuple[State, Record]:
        """The next state, and its statistics. The state passed in may be changed."""

    @abstractmethod
    def estimate(self, problem: Problem, state: State) -> Values:
        """The values to predict with."""

    def snapshot(self, problem: Problem, state: State, random: np.random.Generator) -> Trace | None:
        """For a sampler, the program at a posterior draw of all its sites. The state must not change."""
        return None

    def analysis(self, state: State) -> Ints | None:
        """What to compare chains by, if it is not the best analysis under the values that they predict with."""
        return None

    def converged(self, records: Sequence[Record]) -> bool:
        return False


def warmup_steps(wanted: int | None, steps: int) -> int:
    """A sampler's warm-up, by default half of its steps."""
    if wanted is None:
        return steps // 2
    require_count("warmup", wanted, least=0)
    if wanted >= steps:
        raise ValueError(f"a warm-up of {wanted} steps leaves no draws out of {steps} steps")
    return wanted


@dataclass(frozen=True, kw_only=True)
class Optimizer(Backend[State]):
    """A method that stops when its objective has twice in a row changed by less than a relative ``tolerance``."""

    tolerance: float | None = None
    """By default 1e-6."""

    def __post_init__(self) -> None:
        if self.tolerance is not None:
            require_positive("tolerance", self.tolerance, or_zero=True)

    def can_spread(self, problem: Problem) -> bool:
        return True

    def converged(self, records: Sequence[Record]) -> bool:
        latest = [record[self.objective] for record in records[-3:]]
        tolerance = 1e-6 if self.tolerance is None else self.tolerance
        return len(latest) == 3 and bool(np.abs(np.diff(latest)).max() <= tolerance * abs(latest[-1]))
