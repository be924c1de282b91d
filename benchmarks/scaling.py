"""Time and memory as the corpus or the chain grows, and what workers gain. Linux only; needs gramzoo[dask].

A larger corpus is the usual one repeated, so its vocabulary does not grow. Each fit has a process of its own.
"""

import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from timing import best_time

from gramzoo.corpora import read
from gramzoo.inference import EM, CoordinateDescent, Gibbs, fit
from gramzoo.inference.cluster import worker_threads
from gramzoo.inference.problem import Problem
from gramzoo.inference.shards import spreader
from gramzoo.models import DMV, TSG, BayesianHMM, ConvexMST, Segmenter, SelectiveSharing
from gramzoo.structures.threads import use_threads

_ENGLISH, _DEVELOPMENT = "ud/en/train.conllu.gz", "ud/en/dev.conllu.gz"


def _selective_sharing(data: Path) -> SelectiveSharing:
    sources = {code: read(data / f"ud/{code}/dev.conllu.gz") for code in ("de", "es", "sv")}
    return SelectiveSharing(variant="paper", language="en", sources=sources, wals=data / "wals", max_length=40)


MODELS = {
    "HMM": (lambda data: BayesianHMM(17), _ENGLISH),
    "DMV": (lambda data: DMV(max_length=20), _ENGLISH),
    "Convex-MST": (lambda data: ConvexMST(max_length=20), _ENGLISH),
    "selective sharing": (_selective_sharing, _DEVELOPMENT),
    "TSG": (lambda data: TSG(), "constituency/gum/train.ptb.gz"),
    "unigram segmenter": (lambda data: Segmenter(order=1), "segmentation/br-phono.txt"),
}

GROWTH = [
    ("HMM", "em", 10, (1, 10, 100)),
    ("HMM", "gibbs", 10, (1, 10, 100)),
    ("DMV", "em", 10, (1, 10)),
    ("Convex-MST", "cd", 10, (1, 10)),
    ("selective sharing", "em", 3, (1, 10)),
    ("TSG", "gibbs", 4, (1, 10)),
    ("unigram segmenter", "gibbs", 10, (1, 10)),
]
"""The model, the method, the steps, and the multiples of the corpus."""

LONG_CHAINS = [("HMM", 0.01, (2_000, 20_000)), ("TSG", 0.01, (300, 3_000)), ("unigram segmenter", 0.02, (300, 3_000))]

SHARDED = [
    ("HMM", EM(), 50),
    ("HMM", Gibbs(collapsed=False), 50),
    ("DMV", EM(), 10),
    ("Convex-MST", CoordinateDescent(), 5),
]


def _setting(data: Path, name: str, times: float) -> tuple:
    make, file = MODELS[name]
    model = make(data)
    corpus = model.usable(model.read(data / file))
    return model, corpus[np.arange(max(20, int(times * len(corpus)))) % len(corpus)]


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _fit(data: Path, name: str, method: str, steps: int, times: float) -> tuple[int, float, float]:
    """Words, seconds, and the peak memory beyond what the libraries and the corpus take."""
    model, corpus = _setting(data, name, times)
    fit(model, corpus[:20], method, steps=2, chains=1, progress=False)  # Loads the kernels.
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    before, began = _megabytes("VmRSS"), time.perf_counter()
    fit(model, corpus, method, steps=steps, chains=1, progress=False)
    return corpus.size, time.perf_counter() - began, _megabytes("VmHWM") - before


def _alone(function: Callable, *arguments: object) -> tuple:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _loopback_bytes() -> int:
    return int(re.search(r"\blo:\s*(\d+)", Path("/proc/net/dev").read_text())[1])


def _sharded(client: object, model: object, corpus: object, method: object) -> str:
    """A step on W workers takes serial + parallel / W + W x handling, since the client deals with each in turn."""
    problem, random = Problem(model, model.prepare(corpus)[1]), np.random.default_rng(0)
    method = method.resolve(problem, 1000)
    start = problem.start(random)
    state = method.init(problem, start, random)

    def step() -> None:
        nonlocal state
        state = method.step(problem, state, random)[0]

    structure, potentials = start.target.structure, start.target.potentials
    question = {
        "em": lambda: structure.expected_counts(potentials),
        "gibbs": lambda: structure.tally(potentials, random),
        "cd": lambda: structure.best(potentials),
    }[method.name]
    with use_threads(1):
        local = best_time(step, 3)
        parallel = min(local, best_time(question, 3))
        problem.spread = spreader(client, worker_threads(client))
        step()
        before = _loopback_bytes()
        two = best_time(step, 4)
        moved = (_loopback_bytes() - before) / 4
    serial = local - parallel
    handling = max(0.001, (two - serial - parallel / 2) / 2)
    gains = {workers: local / (serial + parallel / workers + workers * handling) for workers in range(1, 101)}
    most = max(gains, key=gains.__getitem__)
    return (
        f"{local / two:.2f} times one thread, {moved / 1e6:.2f} MB a step over loopback. "
        f"W workers: {serial:.3f} + {parallel:.3f} / W + {handling:.3f} W seconds, "
        f"so {gains[100]:.1f} times for 100 and at best {gains[most]:.1f} for {most}"
    )


def report(data: Path, scale: float = 1.0) -> list[list[str]]:
    """A ``scale`` below 1 shrinks every corpus and chain, for a quick look."""
    from distributed import Client, LocalCluster

    rows = [["Fit", "Words", "Steps", "Result"]]
    for name, method, steps, multiples in GROWTH:
        for times in multiples:
            words, seconds, peak = _alone(_fit, data, name, method, steps, scale * times)
            outcome = f"{seconds:.2f} s, {1e6 * seconds / words:.2f} µs a word, {peak:,.0f} MB"
            rows.append([f"{name}, {method}, {times} x", f"{words:,}", str(steps), outcome])
    for name, times, lengths in LONG_CHAINS:
        for steps in (max(2, int(scale * length)) for length in lengths):
            words, seconds, peak = _alone(_fit, data, name, "gibbs", steps, times)
            rows.append([f"{name}, gibbs, long", f"{words:,}", f"{steps:,}", f"{seconds:.2f} s, {peak:,.0f} MB"])
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **private) as cluster, Client(cluster) as client:
        for name, method, times in SHARDED:
            model, corpus = _setting(data, name, scale * times)
            outcome = _sharded(client, model, corpus, method)
            rows.append([f"{name}, {method.name}, two workers", f"{corpus.size:,}", "1", outcome])
    return rows
