"""What Gibbs sampling asks of a move, and the two moves for a fixed set of parameters: blocked and collapsed."""

from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from gramzoo.inference.backend import Record
from gramzoo.inference.blocks.rows import log_marginal, rows_of
from gramzoo.inference.problem import Problem, Spread, in_place, score
from gramzoo.inference.slice_sampling import resample_hyperparameters
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.structure import Collapsible


class Move(ABC):
    """One chain's state, and the average of its draws."""

    def tune(self, problem: Problem, random: np.random.Generator) -> None:  # noqa: B027
        """Adapt the moves of any parameters that have no exact draw."""

    @abstractmethod
    def advance(self, problem: Problem, temperature: float, random: np.random.Generator) -> None:
        """Resample the parameters that are not integrated out, and then every analysis."""

    @abstractmethod
    def resample(self, problem: Problem, random: np.random.Generator) -> None:
        """Redraw the hyperparameters."""

    @abstractmethod
    def record(self, problem: Problem, resampled: bool) -> Record:
        """The ``log_joint`` and other statistics, with the hyperparameters if they are ``resampled``."""

    @abstractmethod
    def keep(self, problem: Problem, resampled: bool) -> None:
        """Count the current state as a draw."""

    @abstractmethod
    def estimate(self, problem: Problem) -> Values:
        """The values to predict with, from the draws."""

    def snapshot(self, problem: Problem, random: np.random.Generator) -> Trace | None:
        """The program at a posterior draw of all its sites, if they are finitely many."""
        return None

    def analysis(self) -> Ints | None:
        """The current analysis, if the program cannot be run on the estimate to find one."""
        return None


class Tabulated(Move):
    """Analyses with their counts, which are tables of fixed shapes, and parameters held in ``trace``."""

    assignments: dict[str, Ints]
    counts: Counts

    def __init__(self, start: Trace) -> None:
        self.trace = start
        self._totals: dict[str, Floats] = {}
        self._draws = 0

    @abstractmethod
    def log_joint(self, problem: Problem, trace: Trace) -> float:
        """The log density of the text and the current analyses under a trace, Dirichlet rows integrated out."""

    def resample(self, problem: Problem, random: np.random.Generator) -> None:
        self.trace = resample_hyperparameters(problem, self.trace, partial(self.log_joint, problem), random)

    def _drawn(self, problem: Problem, resampled: bool) -> Values:
        return {name: self.trace.values[name] for name in problem.hyperparameters if resampled}

    def record(self, problem: Problem, resampled: bool) -> Record:
        drawn = self._drawn(problem, resampled)
        hyperprior = sum(problem.hyperparameters[name].log_density(value) for name, value in drawn.items())
        return {
            "log_joint": self.log_joint(problem, self.trace) + hyperprior,
            **{name: float(value) for name, value in drawn.items()},
            **problem.model.statistics(problem.data, self.counts),
        }

    def keep(self, problem: Problem, resampled: bool) -> None:
        self._draws += 1
        sufficient = (block.sufficient(self.trace, self.counts) for block in problem.blocks)
        for values in (self._drawn(problem, resampled), *sufficient):
            for name, value in values.items():
                if name not in self._totals:
                    self._totals[name] = np.zeros_like(value)
                self._totals[name] += value

    def estimate(self, problem: Problem) -> Values:
        averages = {name: total / self._draws for name, total in self._totals.items()}
        hyperparameters = {name: averages[name] for name in problem.hyperparameters if name in averages}
        trace = problem.run({**self.trace.values, **hyperparameters})
        trace = problem.update(trace, lambda block, trace: block.posterior_mean(trace, averages))
        return {name: trace.values[name] for name in trace.sites}

    def snapshot(self, problem: Problem, random: np.random.Generator) -> Trace:
        return self.trace


class Blocked(Tabulated):
    """Draw the parameters given the counts, and then whole sentences given the parameters."""

    def __init__(self, start: Trace, random: np.random.Generator, spread: Spread = in_place) -> None:
        super().__init__(start)
        self._draw_analyses(spread, 1.0, random)

    def tune(self, problem: Problem, random: np.random.Generator) -> None:
        self.trace = problem.update(self.trace, lambda block, trace: block.tune(trace, self.counts, random))

    def advance(self, problem: Problem, temperature: float, random: np.random.Generator) -> None:
        self.trace = problem.update(self.trace, lambda block, trace: block.draw(trace, self.counts, random))
        self._draw_analyses(problem.spread, temperature, random)

    def _draw_analyses(self, spread: Spread, temperature: float, random: np.random.Generator) -> None:
        counts, self.assignments, self._offset = {}, {}, 0.0
        for name, observation in self.trace.observations.items():
            potentials = observation.potentials
            if temperature != 1:
                potentials = {key: table / temperature for key, table in potentials.items()}
            _, counts[name], offset, self.assignments[name] = spread(observation.structure).tally(potentials, random)
            self._offset += offset
        self.counts = counts

    def log_joint(self, problem: Problem, trace: Trace) -> float:
        blocks = sum(block.log_joint(trace, self.counts) for block in problem.blocks)
        return score(trace, self.counts) + self._offset + blocks


class Collapsed(Tabulated):
    """Let the structure resample one part at a time from count tables, with the rows integrated out."""

    def __init__(self, problem: Problem, start: Trace, random: np.random.Generator) -> None:
        structure = start.target.structure
        assert problem.rows and isinstance(structure, Collapsible)
        super().__init__(start)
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
        if not first.target.structure.can_sweep(first.target.potentials):
            return "it forbids some transitions, which moves of one word cannot get around"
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
