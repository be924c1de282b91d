"""The one way to fit: settings, seeds, rounds, and where the chains run."""

import time
from collections.abc import Collection
from contextlib import nullcontext
from typing import Any

import numpy as np

from gramzoo.inference.backend import Backend
from gramzoo.inference.checkpoints import INTERVAL, Checkpoints, open_shelf
from gramzoo.inference.cluster import Client, worker_threads
from gramzoo.inference.draws import Excerpt
from gramzoo.inference.interruption import postponed_signals
from gramzoo.inference.methods import method_named
from gramzoo.inference.problem import Problem
from gramzoo.inference.progress import progress_bars
from gramzoo.inference.provenance import digest, provenance_of
from gramzoo.inference.result import Chain, Result
from gramzoo.inference.rounds import Round
from gramzoo.inference.runner import Job
from gramzoo.inference.shards import can_shard, spreader
from gramzoo.programs.checks import require_count
from gramzoo.programs.model import Model, Sentences
from gramzoo.programs.sites import Values
from gramzoo.structures.threads import use_threads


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
    checkpoints: Checkpoints | None = None,
    client: Client | None = None,
) -> Result:
    """Fit a model to a corpus, or to lists of words. Settings left out are the model's, or else the method's.

    ``steps`` runs exactly that many, warm-up included; without it an optimiser stops once it has converged.
    For optimisers ``chains`` counts restarts, of which the one with the best objective predicts. ``start`` gives
    starting values by site. ``keep`` names large tables, such as "emission", whose draws a sampler should keep.
    One seed gives one result, whatever the number of ``threads``. With ``checkpoints``, a fit that is stopped can be
    resumed. With the ``client`` of a Dask cluster, its workers run the chains, or hold shards of the corpus.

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
    keep = [keep] if isinstance(keep, str) else list(keep)
    if keep and not method.sampler:
        raise ValueError(f"{method.name} has no draws to keep")

    if not isinstance(checkpoints, Checkpoints | None):
        raise ValueError(f"checkpoints must be Checkpoints(folder), not {checkpoints!r}")

    began, corpus = time.perf_counter(), model.corpus_of(corpus)
    provenance = provenance_of(model, corpus, method, chains=chains, steps=steps, seed=seed, keep=keep, start=start)
    corpus = model.usable(corpus)
    text, seeds, stage = Excerpt.of(corpus), np.random.SeedSequence(seed), 0
    with use_threads(threads):
        inventory, data = model.prepare(corpus)
        with open_shelf(checkpoints, provenance, digest(inventory), began) if checkpoints else nullcontext() as shelf:
            began, interval = shelf.began if shelf else began, checkpoints.interval if checkpoints else INTERVAL
            while data is not None:
                problem = Problem(model, data, truncated=not method.sampler)
                method = method.resolve(problem, most_steps)
                job = Job(problem, inventory, text, method, seeds.spawn(chains), most_steps, steps is None, start, keep)
                with progress_bars(progress, method.name, chains, most_steps) as report:
                    finished = _run(Round(job, stage, shelf, interval, report), client)
                size, seconds = (len(corpus), corpus.size), time.perf_counter() - began
                result = Result(model, inventory, method, int(seed), finished, *size, seconds, provenance)
                data, stage = model.revise(data, result.values), stage + 1
    return result


def _run(round: Round, client: Client | None) -> tuple[Chain, ...]:
    """Whole chains go to the workers, unless there are too few to keep them busy and the corpus can be shared out."""
    job, workers = round.job, [] if client is None else worker_threads(client)
    problem = job.problem
    sharded = len(job.seeds) < len(workers) and job.method.can_spread(problem)
    if sharded := sharded and can_shard(problem.first.target.structure):
        problem.spread = spreader(client, workers)
    with postponed_signals(round.stop) if round.shelf else nullcontext():
        chains = round.on_workers(client) if workers and not sharded else round.on_threads()
    return tuple(filter(None, chains))  # All are there, or else an interruption or an error has been raised.
