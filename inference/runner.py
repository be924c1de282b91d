"""One chain, from its first step to its outcome."""

import logging
import time
from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gramzoo.inference.backend import Backend
from gramzoo.inference.checkpoints import Saved
from gramzoo.inference.draws import DrawKeeper, Excerpt, sample_of
from gramzoo.inference.freezing import Freezer, Unfreezable
from gramzoo.inference.history import History
from gramzoo.inference.problem import Problem
from gramzoo.inference.regression import fit_regressions
from gramzoo.inference.result import Chain
from gramzoo.programs.sites import Values


@dataclass(frozen=True)
class Job:
    """All that decides the chains of one round of a fit."""

    problem: Problem
    inventory: Any
    text: Excerpt
    method: Backend[Any]
    seeds: list[np.random.SeedSequence]
    steps: int
    stop_early: bool
    start: Values | None
    keep: Collection[str]


@dataclass
class _Position:
    """All that changes from step to step."""

    state: Any
    random: np.random.Generator
    keeper: DrawKeeper | None
    history: History
    warmup: int = 0


class Runner:
    """A chain that can be stopped between steps and, if it is ``saving``, taken up again by another process."""

    def __init__(self, job: Job, number: int, saving: bool, saved: Saved | None = None) -> None:
        problem, method, random = job.problem, job.method, np.random.default_rng(deepcopy(job.seeds[number]))
        keeper = None
        if method.sampler:
            keeper = DrawKeeper(problem, job.inventory, job.text, job.keep, len(job.seeds), random.spawn(1)[0])
        state = method.init(problem, problem.start(random, job.start), random)
        self._job, self._at = job, _Position(state, random, keeper, History())
        self._freezer = Freezer((problem, job.inventory), self._at, (problem.model, method)) if saving else None
        if saved and self._freezer:
            self._at = self._freezer.thaw(saved.frozen)

    @property
    def done(self) -> bool:
        job, history = self._job, self._at.history
        return len(history) >= job.steps or (job.stop_early and job.method.converged(history))

    def advance(self, seconds: float, stopped: Callable[[], bool], report: Callable[[int, float], None]) -> None:
        """Take steps until the time is up, and at least one unless ``stopped``."""
        deadline = time.monotonic() + seconds
        while not (self.done or stopped()):
            objective = self._step()
            report(len(self._at.history), objective)
            if self._freezer and time.monotonic() >= deadline:
                return

    def _step(self) -> float:
        problem, method, at = self._job.problem, self._job.method, self._at
        at.state, record = method.step(problem, at.state, at.random)
        if not np.isfinite(record[method.objective]):
            raise ValueError(f"the {method.objective} is not a finite number at step {len(at.history) + 1}")
        if at.keeper and not record["warmup"]:
            snapshot = partial(method.snapshot, problem, at.state)
            at.keeper.offer(len(at.history) - at.warmup, self._job.steps - at.warmup, snapshot)
        at.warmup += bool(record.get("warmup"))
        at.history.append(record)
        return record[method.objective]

    def save(self) -> Saved | None:
        """The chain as it stands; ``None`` if that cannot be written down."""
        try:
            return Saved(self._freezer.freeze(self._at), finished=False) if self._freezer else None
        except Unfreezable as error:
            logging.getLogger(__name__).warning("This chain will be saved only once it has finished: %s.", error)
            self._freezer = None
            return None

    def finish(self) -> Chain:
        problem, method, at = self._job.problem, self._job.method, self._at
        history = at.history.arrays()
        if method.sampler:
            history["warmup"] = history["warmup"].astype(bool)
        values = {name: np.asarray(value) for name, value in method.estimate(problem, at.state).items()}
        values |= fit_regressions(problem.model, problem.data, values, at.random)
        analysis = self._analyse(values) if len(self._job.seeds) > 1 else None
        return Chain(values, history, method.converged(at.history), at.keeper.finish() if at.keeper else None, analysis)

    def _analyse(self, values: Values) -> np.ndarray:
        if (own := self._job.method.analysis(self._at.state)) is not None:
            return own
        target = self._job.problem.run(values).target
        return target.structure.select(sample_of(len(target.structure))).best(target.potentials)[1]


def saved_outcome(chain: Chain) -> Saved:
    return Saved(Freezer().freeze(chain), finished=True)


def outcome_of(saved: Saved) -> Chain:
    return Freezer().thaw(saved.frozen)
