"""The one fitting loop: chains, seeds, stopping and progress."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from gramzoo.inference.backend import Backend, Record
from gramzoo.inference.draws import DrawKeeper, sample_of
from gramzoo.inference.methods import method_named
from gramzoo.inference.problem import Problem
from gramzoo.inference.progress import Report, progress_bars
from gramzoo.inference.result import Chain, Result
from gramzoo.programs.model import Model, Sentences, require_count
from gramzoo.programs.sites import Values
from gramzoo.structures.threads import map_threads, use_threads


def fit(
    model: Model[Any, Any],
    corpus: Sentences,
    method: Backend[Any] | str | None = None,
    *,
    chains: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    start: Values | None = None,
    keep: Collection[str] = (),
    threads: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Fit a model to a corpus, or to lists of words. Settings left out are the model's, or else the method's.

    ``steps`` runs exactly that many, warm-up included; without it an optimiser stops once it has converged.
    For optimisers ``chains`` counts restarts, of which the one with the best objective predicts. ``start`` gives
    starting values by site. ``keep`` names large tables, such as "emission", whose draws a sampler should keep.
    One seed gives one result, whatever the number of ``threads``.

    >>> from gramzoo.models import BayesianHMM
    >>> sentences = [[article, noun] for article in ("a", "the") for noun in ("cat", "dog", "hen")] * 20
    >>> result = fit(BayesianHMM(states=2), sentences, "gibbs", steps=100)
    >>> first, second = result.predict([["the", "hen"], ["a", "cat"]]).sentences("xpos")
    >>> first == second and first[0] != first[1]
    True
    """
    if not isinstance(model, Model):
        raise ValueError("fit takes a model first, such as BayesianHMM(states=17), and then the corpus")
    if not hasattr(model, "inventory_type"):
        raise ValueError(f"{type(model).__name__} must set inventory_type, or its runs could not be opened")
    defaults = model.defaults
    method = method if isinstance(method, Backend) else method_named(method or defaults.method)
    model.check_method(method.name)
    chains = method.default_chains if chains is None else chains
    most_steps = defaults.steps.get(method.name, method.default_steps) if steps is None else steps
    require_count("chains", chains)
    require_count("steps", most_steps)
    require_count("seed", seed, least=0)
    keep = [keep] if isinstance(keep, str) else keep
    if keep and not method.sampler:
        raise ValueError(f"{method.name} has no draws to keep")

    began = time.perf_counter()
    corpus = model.usable(corpus)
    seeds = np.random.SeedSequence(seed)
    with use_threads(threads):
        inventory, data = model.prepare(corpus)
        while data is not None:
            problem = Problem(model, data, truncated=not method.sampler)
            method = method.resolve(problem, most_steps)
            with progress_bars(progress, method.name, chains, most_steps) as report:
                keeper = partial(DrawKeeper, problem, inventory, corpus, keep, chains)
                job = _Job(problem, method, most_steps, steps is None, start, chains > 1, keeper, report)
                try:
                    numbered = list(enumerate(seeds.spawn(chains)))
                    finished = tuple(map_threads(job.run, numbered) if method.concurrent else map(job.run, numbered))
                finally:
                    job.abandoned.set()
            size, seconds = (len(corpus), corpus.size), time.perf_counter() - began
            result = Result(model, inventory, method, int(seed), finished, *size, seconds)
            data = model.revise(data, result.values)
    return result


@dataclass(frozen=True)
class _Job:
    problem: Problem
    method: Backend[Any]
    steps: int
    stop_early: bool
    start: Values | None
    compared: bool
    keeper: Callable[[np.random.Generator], DrawKeeper]
    report: Report
    abandoned: threading.Event = field(default_factory=threading.Event)

    def run(self, numbered_seed: tuple[int, np.random.SeedSequence]) -> Chain:
        try:
            return self._run(*numbered_seed)
        except BaseException:
            self.abandoned.set()
            raise

    def _run(self, number: int, seed: np.random.SeedSequence) -> Chain:
        problem, method, random = self.problem, self.method, np.random.default_rng(seed)
        keeper = self.keeper(random.spawn(1)[0]) if method.sampler else None
        state = method.init(problem, problem.start(random, self.start), random)
        records: list[Record] = []
        warmup = 0
        while len(records) < self.steps and not (self.stop_early and method.converged(records)):
            if self.abandoned.is_set():
                return Chain({}, {}, False)  # Another chain has failed, and its error is on its way.
            state, record = method.step(problem, state, random)
            if not np.isfinite(record[method.objective]):
                raise ValueError(f"the {method.objective} is not a finite number at step {len(records) + 1}")
            if keeper and not record["warmup"]:
                keeper.offer(len(records) - warmup, self.steps - warmup, partial(method.snapshot, problem, state))
            warmup += bool(record.get("warmup"))
            records.append(record)
            self.report(number, len(records), record[method.objective])
        history = {name: np.array([record[name] for record in records]) for name in records[0]}
        if method.sampler:
            history["warmup"] = history["warmup"].astype(bool)
        values = {name: np.asarray(value) for name, value in method.estimate(problem, state).items()}
        analysis = self._analyse(state, values) if self.compared else None
        return Chain(values, history, method.converged(records), keeper.finish() if keeper else None, analysis)

    def _analyse(self, state: Any, values: Values) -> np.ndarray:
        if (own := self.method.analysis(state)) is not None:
            return own
        target = self.problem.run(values).target
        return target.structure.select(sample_of(len(target.structure))).best(target.potentials)[1]
