"""The two ways in which Gibbs sampling moves the analyses: blocked and collapsed."""

from abc import ABC, abstractmethod

import numpy as np

from gramzoo.inference.blocks.rows import log_marginal, rows_of
from gramzoo.inference.problem import Problem, score
from gramzoo.programs.model import Counts
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Ints
from gramzoo.structures.structure import Collapsible


class Move(ABC):
    """One chain's analyses with their counts, and its parameters, held in ``trace``."""

    trace: Trace
    assignments: dict[str, Ints]
    counts: Counts

    def tune(self, problem: Problem, random: np.random.Generator) -> None:  # noqa: B027
        """Adapt the moves of any parameters that have no exact draw."""

    def snapshot(self, problem: Problem, random: np.random.Generator) -> Trace | None:
        """The program at a posterior draw of all its sites."""
        return self.trace

    @abstractmethod
    def advance(self, problem: Problem, temperature: float, random: np.random.Generator) -> None:
        """Resample the parameters that are not integrated out, and then every analysis."""

    @abstractmethod
    def log_joint(self, problem: Problem, trace: Trace) -> float:
        """The log density of the text and the current analyses under a trace, Dirichlet rows integrated out."""


class Blocked(Move):
    """Draw the parameters given the counts, and then whole sentences given the parameters."""

    def __init__(self, start: Trace, random: np.random.Generator) -> None:
        self.trace = start
        self._draw_analyses(1.0, random)

    def tune(self, problem: Problem, random: np.random.Generator) -> None:
        self.trace = problem.update(self.trace, lambda block, trace: block.tune(trace, self.counts, random))

    def advance(self, problem: Problem, temperature: float, random: np.random.Generator) -> None:
        self.trace = problem.update(self.trace, lambda block, trace: block.draw(trace, self.counts, random))
        self._draw_analyses(temperature, random)

    def _draw_analyses(self, temperature: float, random: np.random.Generator) -> None:
        counts, self.assignments, self._offset = {}, {}, 0.0
        for name, observation in self.trace.observations.items():
            potentials = observation.potentials
            if temperature != 1:
                potentials = {key: table / temperature for key, table in potentials.items()}
            self.assignments[name] = assignment = observation.structure.sample(potentials, random)[1]
            counts[name] = observation.structure.count(assignment)
            self._offset += observation.structure.offset(assignment)
        self.counts = counts

    def log_joint(self, problem: Problem, trace: Trace) -> float:
        blocks = sum(block.log_joint(trace, self.counts) for block in problem.blocks)
        return score(trace, self.counts) + self._offset + blocks


class Collapsed(Move):
    """Let the structure resample one part at a time from count tables, with the rows integrated out."""

    def __init__(self, problem: Problem, start: Trace, random: np.random.Generator) -> None:
        structure = start.target.structure
        assert problem.rows and isinstance(structure, Collapsible)
        self.trace = start
        (self._name,) = start.observations
        self._sites = {wire.potential: wire.site for wire in problem.rows.wires}
        self.sweeper = structure.sweeper(structure.sample(start.target.potentials, random)[1])
        self.assignments = {self._name: self.sweeper.assignment}

    @staticmethod
    def obstacle(problem: Problem) -> str | None:
        """Why a program cannot be sampled in this way, if it cannot."""
        first = problem.first
        if not (problem.rows and problem.blocks == [problem.rows]):
            return "it has parameters other than Dirichlet rows"
        if len(first.observations) > 1 or not isinstance(first.target.structure, Collapsible):
            return "its structure has no sweep over count tables"
        untied = {wire.site for wire in problem.rows.wires if wire.cells is None}
        if len(untied) != len(first.target.potentials):
            return "its potentials are not each a table of their own"
        return None

    def advance(self, problem: Problem, temperature: float, random: np.random.Generator) -> None:
        rows = rows_of(self.trace)
        self.sweeper.sweep({key: rows[site].pseudo_counts for key, site in self._sites.items()}, temperature, random)
        self.counts = {self._name: self.sweeper.counts}

    def snapshot(self, problem: Problem, random: np.random.Generator) -> Trace:
        return problem.update(self.trace, lambda block, trace: block.draw(trace, self.counts, random))

    def log_joint(self, problem: Problem, trace: Trace) -> float:
        assert problem.rows
        return trace.log_factor + log_marginal(trace, problem.rows.cell_counts(trace, self.counts))
