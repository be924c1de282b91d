"""Frank-Wolfe steps on the convex hull of each sentence's analyses.

Between whole analyses, an energy's squared terms make the objective potentials.y - curvature y.(y - 1) / 2.
"""

import numpy as np

from gramzoo.programs.tracing import Observation
from gramzoo.structures.compiled import Floats, Ints, bare_kernel
from gramzoo.structures.long_vectors import map_cells, map_runs
from gramzoo.structures.structure import Relaxable

_OVERSHOOT = 1.8
"""The weights will follow the move, so going past the best point on the line pays. Under 2 it is still uphill."""


def frank_wolfe_step(observation: Observation, curvature: float, point: Floats) -> tuple[float, float]:
    """Move ``point`` towards the best analyses, in place. Returns the objective and duality gap before the move."""
    structure = observation.structure
    assert isinstance(structure, Relaxable)
    ((name, potentials),) = observation.potentials.items()
    gradient = np.empty_like(point)
    values = map_cells(
        lambda parts: _linearise(potentials[parts], curvature, point[parts], gradient[parts]), len(point)
    )
    corner = structure.count(structure.best({name: gradient})[1])[name]
    offsets = structure.part_offsets
    gaps = map_runs(
        lambda first, end: _line_search(offsets[first : end + 1], gradient, curvature, corner, point), offsets
    )
    return sum(values), sum(gaps)


@bare_kernel
def _linearise(potentials: Floats, curvature: float, point: Floats, gradient: Floats) -> float:
    objective = 0.0
    for part in range(len(point)):
        share = point[part]
        gradient[part] = potentials[part] - curvature * (share - 0.5)
        objective += share * (potentials[part] - curvature * (share - 1.0) / 2)
    return objective


@bare_kernel
def _line_search(offsets: Ints, gradient: Floats, curvature: float, corner: Floats, point: Floats) -> float:
    """Given the weights, sentences are independent, so each takes a step of its own size. Returns the gap."""
    total_gap = 0.0
    for sentence in range(len(offsets) - 1):
        parts = slice(offsets[sentence], offsets[sentence + 1])
        slope, here, there = gradient[parts], point[parts], corner[parts]
        gap, bend = 0.0, 0.0
        for part in range(len(here)):
            gap += slope[part] * (there[part] - here[part])
            bend += curvature * (there[part] - here[part]) ** 2
        step = 0.0 if gap <= 0.0 else min(1.0, _OVERSHOOT * gap / bend)
        for part in range(len(here)):
            here[part] += step * (there[part] - here[part])
        total_gap += gap
    return total_gap
