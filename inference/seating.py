"""Gibbs sampling of a Dirichlet process with no bound on its outcomes: the Chinese restaurant."""

import numpy as np
from scipy.special import expit, logit

from gramzoo.inference.backend import Record
from gramzoo.inference.gibbs_moves import Move
from gramzoo.inference.problem import Problem
from gramzoo.inference.slice_sampling import slice_step
from gramzoo.programs.namespace import Namespace
from gramzoo.programs.process import Cache, Process
from gramzoo.programs.sites import Values, log_hyperprior
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.restaurant import Likelihood

_MOST_DRAWS = 16
"""Each draw that is averaged adds rare outcomes, which slow prediction down for little gain."""


class Seated(Move):
    """Let a restaurant resample the analyses from its counts, with the process integrated out."""

    def __init__(self, problem: Problem, blocked: bool, random: np.random.Generator) -> None:
        ((self._name, self._site),) = problem.processes.items()
        self.restaurant = self._site.structure.restaurant(random, blocked)
        self.prior = dict(self._site.prior)
        self._draws: list[Cache] = []
        self._offered, self._interval = 0, 1

    @staticmethod
    def check(problem: Problem, blocked: bool) -> None:
        """Refuse what a restaurant cannot sample."""
        first, site = problem.first, next(iter(problem.processes.values()))
        if len(first.sites) > 1 or len(first.observations) > 1 or first.target.structure is not site.structure:
            raise ValueError("gibbs needs a process to be a program's only site and observation; use em, svi or cd")
        if blocked and not site.structure.has_blocked_sampler:
            raise ValueError("this model has one sampler, which is collapsed and already moves whole sentences")

    def advance(self, problem: Problem, temperature: float, random: np.random.Generator) -> None:
        self.restaurant.sweep(self.prior, temperature, random)

    def resample(self, problem: Problem, random: np.random.Generator) -> None:
        likelihoods = self.restaurant.likelihoods(self.prior, random)
        self.prior = {name: self._redraw(name, likelihoods[name], random) for name in self.prior}

    def _redraw(self, name: str, likelihood: Likelihood, random: np.random.Generator) -> Floats:
        restore = expit if name in self._site.structure.chances else np.exp
        centre = self._unconstrained(name, self._site.prior[name])

        def log_density(point: Floats) -> Floats:
            by_context = likelihood(restore(point))
            return log_hyperprior(point - centre) + (by_context if centre.ndim else np.sum(by_context))

        return np.asarray(restore(slice_step(log_density, self._unconstrained(name, self.prior[name]), random)))

    def _unconstrained(self, name: str, value: Floats) -> Floats:
        return logit(value) if name in self._site.structure.chances else np.log(value)

    def record(self, problem: Problem, resampled: bool) -> Record:
        log_joint, drawn = self.restaurant.log_joint(self.prior), {}
        for name, value in self.prior.items() if resampled else ():
            shift = self._unconstrained(name, value) - self._unconstrained(name, self._site.prior[name])
            log_joint += float(np.sum(log_hyperprior(shift)))
            drawn[f"median_{name}" if value.ndim else name] = float(np.median(value))
        return {"log_joint": log_joint, **drawn, **self.restaurant.statistics()}

    def keep(self, problem: Problem, resampled: bool) -> None:
        """The draws stay evenly spaced, however many are to come."""
        self._offered += 1
        if self._offered % self._interval == 0:
            self._draws.append(Cache(self.restaurant.outcomes(), self.prior))
        if len(self._draws) == _MOST_DRAWS:
            self._draws, self._interval = self._draws[1::2], 2 * self._interval

    def estimate(self, problem: Problem) -> Values:
        return Cache.mean(self._draws).as_values(self._name)

    def snapshot(self, problem: Problem, random: np.random.Generator) -> Trace | None:
        """An exact draw of the current outcomes' probabilities. Analyses that use any other outcome are left out."""
        if (structure := self._site.structure.over(self.restaurant.outcomes())) is None:
            return None
        site = Process(structure, self.prior)
        values = {self._name: site.draw(random, site.cells(structure.candidates.counts))}

        def program(p: Namespace, _: None) -> None:
            weights = p.process(self._name, site.structure, **site.prior)
            p.observe("text", site.structure, **dict.fromkeys(problem.first.target.potentials, weights))

        return Trace(program, None, values)

    def analysis(self) -> Ints:
        return self.restaurant.boundaries()
