"""A program's score under fixed counts, as a function that torch can differentiate."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from gramzoo.programs.model import Counts
from gramzoo.programs.pyro_binding import PyroNamespace
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Program
from gramzoo.structures.compiled import Floats
from gramzoo.structures.structure import Structure

Tensors = Mapping[str, torch.Tensor]

_TURN = threading.RLock()


@contextmanager
def torch_alone() -> Iterator[None]:
    """Chains take turns, because Pyro's handlers are global; and torch gets one thread, so sums keep their order."""
    with _TURN, torch.enable_grad():
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


class _Scoring(PyroNamespace):
    """Sites take given values, and an observation adds its potentials summed over given counts."""

    def __init__(self, values: Tensors, counts: Mapping[str, Tensors]) -> None:
        self.values, self.counts, self.total = values, counts, self.array(0.0)

    def _given(self, name: str, *prior: Any, **named: Any) -> torch.Tensor:
        return self.values[name]

    rows = weights = choice = hyperparameter = _given

    def observe(self, name: str, structure: Structure, **potentials: torch.Tensor) -> None:
        for key, table in potentials.items():
            counts = self.counts[name][key]
            self.factor(name, (counts * self.array(table).where(counts != 0, 0.0)).sum())

    def factor(self, name: str, log_weight: float | torch.Tensor) -> None:
        self.total = self.total + log_weight


@dataclass(frozen=True)
class Scorer:
    """Runs a program on torch tensors, so that its score has gradients."""

    program: Program
    data: Any

    def given(self, values: Values, counts: Counts) -> Callable[[Tensors], torch.Tensor]:
        """The factors plus the potentials summed over counts, as a function of some sites; the rest stay fixed."""
        fixed, tallies = tensors(values), {name: tensors(tables) for name, tables in counts.items()}

        def score(free: Tensors) -> torch.Tensor:
            namespace = _Scoring({**fixed, **free}, tallies)
            self.program(namespace, self.data)
            return namespace.total

        return score


def tensors(arrays: Values) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array, dtype=torch.float64) for name, array in arrays.items()}


def with_gradient(function: Callable[[torch.Tensor], torch.Tensor], point: Floats) -> tuple[float, Floats]:
    """A function's value and gradient at a point."""
    leaf = torch.tensor(point, requires_grad=True)
    value = function(leaf) + 0.0 * leaf.sum()  # A program need not use every site.
    return value.item(), torch.autograd.grad(value, leaf)[0].numpy()
