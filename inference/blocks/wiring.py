"""Finding which Dirichlet cell feeds which potential, and so proving that a conjugate update is right."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Rows, Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats, Ints


@dataclass(frozen=True)
class Wire:
    """Entries of a potential that are each one cell of a site, plus something that is no Dirichlet cell."""

    observation: str
    potential: str
    site: str
    entries: Ints | None = None
    cells: Ints | None = None
    """Flat positions in the potential and in the site; ``None`` if the potential is the site itself."""

    def carry(self, counts: Counts, shape: tuple[int, ...]) -> Floats:
        table = counts[self.observation][self.potential]
        if self.cells is None:
            return table
        return np.bincount(self.cells, table.ravel()[self.entries], math.prod(shape)).astype(float).reshape(shape)


def find_wires(run: Callable[[Values], Trace], first: Trace, rows: dict[str, Rows]) -> list[Wire]:
    """Run the program with every cell zero, then with cells numbered, and check the reading on random values."""
    shapes = {name: site.base.shape for name, site in rows.items()}
    firsts = np.cumsum([0, *(site.base.size for site in rows.values())])

    def run_on(cells: np.ndarray) -> Trace:
        tables = zip(shapes.items(), np.split(cells, firsts[1:-1]), strict=True)
        return run({**first.values, **{name: table.reshape(shape) for (name, shape), table in tables}})

    trial = -np.random.default_rng(0).random(firsts[-1])
    zero, numbered, tried = (run_on(cells) for cells in (0 * trial, -1.0 - np.arange(len(trial)), trial))
    for name, site in rows.items():
        other = tried.sites[name]
        if not (isinstance(other, Rows) and np.array_equal(site.pseudo_counts, other.pseudo_counts)):
            raise _refusal(f"the prior of {name!r} depends on Dirichlet rows")
    if not np.isclose(zero.log_factor, tried.log_factor, rtol=1e-12, atol=1e-9):
        raise _refusal("a factor depends on Dirichlet rows")

    wires = []
    for observation, seen in tried.observations.items():
        for potential, table in seen.potentials.items():
            if same := [name for name in rows if table is tried.values[name]]:
                wires.append(Wire(observation, potential, same[0]))
                continue
            offset, numbers = (t.observations[observation].potentials[potential].ravel() for t in (zero, numbered))
            entries = np.flatnonzero(np.isfinite(offset) & (numbers != offset))
            with np.errstate(invalid="ignore"):
                cells = np.rint(offset[entries] - numbers[entries] - 1).astype(np.int64).clip(0, len(trial) - 1)
            predicted = offset.astype(np.float64)
            predicted[entries] += trial[cells]
            if not np.allclose(table.ravel(), predicted, rtol=1e-12, atol=1e-9):
                raise _refusal(f"the potential {potential!r} of {observation!r} scales or mixes Dirichlet cells")
            for name, start, end in zip(rows, firsts, firsts[1:], strict=False):
                if (inside := (cells >= start) & (cells < end)).any():
                    wires.append(Wire(observation, potential, name, entries[inside], cells[inside] - start))
    return wires


def _refusal(cause: str) -> ValueError:
    return ValueError(f"{cause}, so no conjugate update exists; fit this program with Pyro, through pyro_model")
