"""Several methods on one model and corpus, each given the same time."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from gramzoo.corpora.files import PathLike, write_text
from gramzoo.evaluation.accuracy import accuracy
from gramzoo.evaluation.diagnosis import mixing
from gramzoo.evaluation.picture import Picture, drawing
from gramzoo.inference import Result, fit
from gramzoo.inference.backend import Backend
from gramzoo.inference.cluster import Client, map_jobs, send_code_of
from gramzoo.inference.export import groups
from gramzoo.inference.methods import EVERYWHERE, method_named
from gramzoo.inference.summary import settings
from gramzoo.programs.checks import require_count, require_positive
from gramzoo.programs.model import Model

_SHARES = (1 / 16, 1 / 4, 1)
"""Each method is fitted afresh on these shares of the budget, since a sampler plans its warm-up for its length."""


@dataclass(frozen=True)
class Trial:
    """One fit. A figure is ``None`` where it has no meaning."""

    method: str
    seed: int
    budget: float
    steps: int
    seconds: float
    accuracy: float | None
    held_out_log_likelihood: float | None
    """Per word."""
    ess_per_second: float | None
    """The bulk effective sample size of the statistic that mixes worst, among those that all samplers record."""


@dataclass(frozen=True)
class Comparison:
    """What ``compare`` returns. Print it for a table."""

    trials: tuple[Trial, ...]

    def _column(self, method: str, budget: float, name: str) -> list[float]:
        figures = (getattr(trial, name) for trial in self.trials if (trial.method, trial.budget) == (method, budget))
        return [figure for figure in figures if figure is not None]

    @property
    def _methods(self) -> list[str]:
        return list(dict.fromkeys(trial.method for trial in self.trials))

    def __str__(self) -> str:
        """The full budget's figures, as mean and standard deviation over seeds."""
        budget = max(trial.budget for trial in self.trials)
        styles = {
            "steps": ",.0f",
            "seconds": ".1f",
            "accuracy": ".1f",
            "held_out_log_likelihood": ".3f",
            "ess_per_second": ".1f",
        }
        rows = [["method", "steps", "seconds", "accuracy", "held-out / word", "ESS / second"]]
        for method in self._methods:
            rows.append(
                [method, *(_spread(self._column(method, budget, name), style) for name, style in styles.items())]
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
        )

    def write_csv(self, path: PathLike) -> None:
        """Every trial, the shorter ones too."""
        text = io.StringIO()
        writer = csv.DictWriter(text, [field.name for field in fields(Trial)], lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(asdict, self.trials))
        write_text(path, text.getvalue())

    def plot(self) -> Picture:
        """Accuracy and held-out likelihood against time: a dot for each trial, and a line through their means."""
        titles = {"accuracy": "accuracy (%)", "held_out_log_likelihood": "held-out log-likelihood per word"}
        names = [name for name in titles if any(getattr(trial, name) is not None for trial in self.trials)] or ["steps"]
        budgets = sorted({trial.budget for trial in self.trials})
        with drawing(4.5 * len(names), 3.4) as figure:
            for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
                for method in self._methods:
                    times, figures = (
                        np.array([self._column(method, b, key) for b in budgets]) for key in ("seconds", name)
                    )
                    (line,) = axes.plot(times.mean(axis=1), figures.mean(axis=1), label=method)
                    axes.plot(times.ravel(), figures.ravel(), ".", color=line.get_color(), alpha=0.5)
                axes.set(xscale="log", xlabel="seconds", ylabel=titles.get(name, name))
                axes.xaxis.set_major_formatter("{x:g}")
                axes.xaxis.set_minor_formatter("")
            axes.legend()
        return Picture(figure)


def _spread(figures: list[float], style: str) -> str:
    if not figures:
        return "-"
    return f"{np.mean(figures):{style}}" + (f" ± {np.std(figures, ddof=1):{style}}" if len(figures) > 1 else "")


def compare(
    model: Model[Any, Any],
    corpus: Any,
    methods: Sequence[Backend[Any] | str] = EVERYWHERE,
    *,
    test: Any = None,
    budget: float = 5.0,
    seeds: int = 3,
    report: Callable[[Trial], None] | None = None,
    client: Client | None = None,
) -> Comparison:
    """Fit a model under each method for about ``budget`` seconds, with each seed.

    Accuracy is on ``test``, or else on the training text, if it has gold annotation. The held-out likelihood needs
    ``test``. Effective sample sizes are given only if all the samplers have one posterior. A short timed pilot turns
    the budget into a number of steps, so that, unlike a fit, a comparison is not exactly repeatable. With the
    ``client`` of a Dask cluster, fits run side by side, each on one thread of a worker.
    """
    require_positive("budget", budget)
    require_count("seeds", seeds)
    backends = [
        method_named(method) if isinstance(method, str) else method
        for method in ([methods] if isinstance(methods, str) else methods)
    ]
    names = [backend.name for backend in backends]
    labels = [
        name if names.count(name) == 1 else settings(backend) for name, backend in zip(names, backends, strict=True)
    ]
    if not labels or len(set(labels)) < len(labels):
        raise ValueError("give at least one method, and none twice")
    samplers = [backend for backend in backends if backend.sampler]
    one_posterior = len({bool(getattr(backend, "resample", False)) for backend in samplers}) == 1
    # Collapsed and blocked Gibbs record the same log joint. Other samplers' is the density of other variables.
    ignored = () if len({backend.name for backend in samplers}) == 1 else ("log_joint",)

    def pace(backend: Backend[Any]) -> tuple[float, float]:
        return _pace(model, corpus, backend, budget)

    def attempt(plan: tuple[str, Backend[Any], float, int, int]) -> Trial:
        label, backend, seconds, steps, seed = plan
        result = fit(model, corpus, backend, steps=steps, seed=seed, progress=False)
        held_out = None
        if test is not None and model.generative:
            held_out = float(result.log_likelihood(test).sum() / model.lengths(model.corpus_of(test)).sum())
        ess = _ess_per_second(result, ignored) if backend.sampler and one_posterior else None
        scored = accuracy(result, corpus if test is None else test)
        return Trial(label, seed, seconds, steps, result.seconds, scored, held_out, ess)

    if client is not None:
        send_code_of(model, *backends)
    # Timed fits must not share cores, so on this machine they take turns.
    each: Any = map if client is None else partial(map_jobs, client=client)
    plans = [
        (label, backend, seconds, max(_fewest_steps(backend), round((seconds - overhead) / per_step)), seed)
        for label, backend, (overhead, per_step) in zip(labels, backends, each(pace, backends), strict=True)
        for seconds in (share * budget for share in _SHARES)
        for seed in range(seeds)
    ]
    trials = []
    for trial in each(attempt, plans):
        trials.append(trial)
        if report:
            report(trial)
    return Comparison(tuple(trials))


def _fewest_steps(backend: Backend[Any]) -> int:
    return 2 + (getattr(backend, "warmup", None) or 0)


def _pace(model: Model[Any, Any], corpus: Any, backend: Backend[Any], budget: float) -> tuple[float, float]:
    """Seconds before the first step, and for each step, from pilots that double until they can be timed."""

    def seconds(steps: int) -> float:
        return fit(model, corpus, backend, steps=steps, progress=False).seconds

    fewest = steps = _fewest_steps(backend)
    shortest = taken = min(seconds(fewest), seconds(fewest))  # The first may compile.
    while taken < shortest + budget / 4:
        steps *= 2
        taken = seconds(steps)
    per_step = (taken - shortest) / (steps - fewest)
    return shortest - fewest * per_step, per_step


def _ess_per_second(result: Result, ignored: Sequence[str]) -> float | None:
    posterior = groups(result)["posterior"]
    rows = [mixing(name, draws.to_numpy().astype(float)) for name, draws in posterior.items() if name not in ignored]
    sizes = [row.bulk_ess for row in rows if row.bulk_ess is not None]
    return min(sizes) / result.seconds if sizes else None
