"""Whether a fit can be trusted, in figures and in plain words."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gramzoo.inference import Result
from gramzoo.inference.alignment import agreement
from gramzoo.inference.export import groups

Status = Literal[
    "mixed", "few draws", "drifting", "stuck", "diverging", "one chain", "constant", "converged", "unfinished"
]

_MIXED, _APART = 1.01, 1.1
_ESS_PER_CHAIN = 100
"""With R-hat under 1.01, what Vehtari et al. (2021) ask for."""

_TABLE_APART = 1.5
"""The worst of hundreds of cells, on thinned draws, is far above 1.01 by chance alone."""

_FEWEST_DRAWS = 8

_DRAWS_TO_SETTLE, _TIMES_FURTHER = 50, 5
"""Chains have settled apart if, over so many draws, they are so much further from each other than they wander."""

_VERDICTS: dict[Status, tuple[str, str]] = {
    "mixed": ("The chains agree with each other, and have enough effective draws.", "None needed."),
    "few draws": ("There are too few effective draws to be sure.", "Fit again with four times the --steps."),
    "drifting": (
        "The chains are drifting or moving slowly, and have not yet covered the posterior.",
        "Fit again with more --steps, which also lengthens the warm-up.",
    ),
    "stuck": (
        "Each chain has settled, but in different modes. Predictions can be useful; probabilities are too confident.",
        "More steps seldom help. Use more --chains, a less sparse prior, or with gibbs a higher --anneal.",
    ),
    "diverging": (
        "Some trajectories diverged, so the draws may be biased.",
        "Raise --acceptance, or use --method gibbs.",
    ),
    "one chain": ("A single chain cannot show convergence.", "Fit again with --chains 4."),
    "constant": (
        "Nothing that was recorded ever changed, so mixing cannot be judged.",
        "Unless the text has only one analysis, the sampler is frozen: use a less sparse prior, or --collapsed.",
    ),
    "converged": ("The fit converged.", "None needed."),
    "unfinished": ("The fit ran out of steps before it converged.", "Fit again with more --steps."),
}


@dataclass(frozen=True)
class Mixing:
    """One recorded statistic. Figures are ``None`` where they cannot be computed."""

    name: str
    mean: float
    constant: bool
    r_hat: float | None = None
    bulk_ess: float | None = None
    tail_ess: float | None = None


@dataclass(frozen=True)
class Diagnosis:
    """What ``diagnose`` returns. Print it for the figures, the verdict and the remedy."""

    status: Status
    verdict: str
    remedy: str
    statistics: tuple[Mixing, ...] = ()
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        width = max((len(row.name) for row in self.statistics), default=0)
        table = [f"{'':{width}} {'mean':>14} {'R-hat':>8} {'bulk ESS':>9} {'tail ESS':>9}"] if self.statistics else []
        for name, mean, *rest in self.rows():
            table.append(f"{name:{width}} {mean:>14} {rest[0]:>8} {rest[1]:>9} {rest[2]:>9}".rstrip())
        lines = [*table, *[""] * bool(table), *self.notes, f"Verdict: {self.verdict}", f"Remedy: {self.remedy}"]
        return "\n".join(lines)

    def rows(self) -> list[list[str]]:
        """The statistics as text: name, mean, R-hat, bulk ESS and tail ESS."""
        return [
            [row.name, f"{row.mean:,.6g}"]
            + (
                ["constant", "", ""]
                if row.constant
                else [_show(row.r_hat, ".3f"), *(_show(n, ",.0f") for n in (row.bulk_ess, row.tail_ess))]
            )
            for row in self.statistics
        ]


def _show(figure: float | None, style: str) -> str:
    return "-" if figure is None else format(figure, style)


def diagnose(result: Result) -> Diagnosis:
    """Judge a sampler by rank-normalised R-hat and effective sample sizes, and an optimiser by how it stopped."""
    status, statistics, notes = _judge_sampler(result) if result.method.sampler else _judge_optimiser(result)
    if (shared := agreement(result)) is not None:
        kind = "chains" if result.method.sampler else "restarts"
        notes.append(f"On a sample of the text, any two {kind} agree on at least {shared.min():.1%} of the choices.")
    return Diagnosis(status, *_VERDICTS[status], statistics, tuple(notes))


def _judge_optimiser(result: Result) -> tuple[Status, tuple[Mixing, ...], list[str]]:
    best, objective = result.best, result.method.objective
    history = best.history[objective]
    notes = [f"The {objective} went from {history[0]:,.8g} to {history[-1]:,.8g} in {len(history):,} steps."]
    if "duality_gap" in best.history:
        notes.append(
            f"The duality gap is {best.final('duality_gap'):.2g}: the energy is at most that above its minimum."
        )
    elif len(result.chains) == 1:
        notes.append("An optimum may be only local. Restarts, with --chains, would show it.")
    else:
        notes.append(f"The worst restart reached {min(chain.final(objective) for chain in result.chains):,.8g}.")
    return "converged" if best.converged else "unfinished", (), notes


def _judge_sampler(result: Result) -> tuple[Status, tuple[Mixing, ...], list[str]]:
    exported, notes = groups(result), []
    traces = {str(name): values.to_numpy().astype(float) for name, values in exported["posterior"].items()}
    statistics = tuple(mixing(name, draws) for name, draws in traces.items())
    moving = [row for row in statistics if not row.constant]
    apart = [row.name for row in moving if (row.r_hat or 0) > _APART]
    divergences = int(np.sum(exported["sample_stats"].get("diverging", 0)))
    if divergences:
        notes.append(f"{divergences:,} trajectories diverged.")
    tables = _tables_apart(result, exported)
    notes += [f"The chains' aligned {name} tables differ." for name in tables]
    notes += [f"{row.name} is frozen at a different value in each chain." for row in moving if row.r_hat == np.inf]
    if any(row.r_hat == np.inf for row in moving) and hasattr(result.model, "temperature"):
        notes.append("A higher --temperature would let the chains move.")

    status: Status
    if len(result.chains) == 1:
        status = "one chain"
    elif traces["log_joint"].shape[1] < _FEWEST_DRAWS:
        status = "few draws"
    elif apart or tables:
        status = (
            "stuck" if any(map(_settled_apart, [*(traces[name] for name in apart), *tables.values()])) else "drifting"
        )
    elif not moving:
        status = "constant"
    elif divergences:
        status = "diverging"
    else:
        least = _ESS_PER_CHAIN * len(result.chains)
        sizes = [size for row in moving for size in (row.bulk_ess, row.tail_ess) if size is not None]
        status = "mixed" if max(row.r_hat or 1 for row in moving) <= _MIXED and min(sizes) >= least else "few draws"
    return status, statistics, notes


def _settled_apart(draws: np.ndarray) -> bool:
    """For (chains, draws, ...): whether the gap between chains dwarfs each one's wandering, from quarter to quarter."""
    if draws.shape[1] < _DRAWS_TO_SETTLE:
        return False
    quarters = np.stack([part.mean(axis=1) for part in np.array_split(draws, 4, axis=1)])
    wandering = np.sqrt(quarters.var(axis=0, ddof=1).mean(axis=0)).max()
    return bool(np.ptp(draws.mean(axis=1), axis=0).max() > _TIMES_FURTHER * wandering)


def _tables_apart(result: Result, exported: dict[str, Any]) -> dict[str, np.ndarray]:
    """Modes can be alike in every statistic and still differ in their tables. Returns the cells that differ."""
    tables = exported.get("posterior_tables")
    if tables is None or tables.sizes["chain"] < 2 or tables.sizes["draw"] < _DRAWS_TO_SETTLE:
        return {}
    apart = {}
    for name in sorted(tables.keys() & result.model.dimensions(result.inventory).keys()):
        draws = tables[name].to_numpy()
        within, between = draws.var(axis=1).mean(axis=0), draws.mean(axis=1).var(axis=0, ddof=1)
        differing = between > (_TABLE_APART**2 - 1) * within + 1e-3  # The constant excuses cells too small to matter.
        if differing.any():
            apart[name] = draws[:, :, differing]
    return apart


def mixing(name: str, draws: np.ndarray) -> Mixing:
    """ArviZ's diagnostics of one statistic, given as (chains, draws)."""
    constant = draws.shape[1] > 1 and bool(np.ptp(draws) <= 1e-10 * np.abs(draws).max())
    if constant or draws.shape[1] < _FEWEST_DRAWS:
        return Mixing(name, float(draws.mean()), constant)
    with warnings.catch_warnings(action="ignore"):  # ArviZ announces its next version, and divides by zero variances.
        import arviz
        import xarray

        def figure(function: Callable[..., Any], **options: Any) -> float | None:
            value = float(function(xarray.Dataset({"x": (("chain", "draw"), draws)}), **options)["x"])
            return None if np.isnan(value) else value

        with _uncompiled(arviz):
            r_hat = None if len(draws) == 1 else figure(arviz.rhat) if np.ptp(draws, axis=1).any() else np.inf
            sizes = figure(arviz.ess, method="bulk"), figure(arviz.ess, method="tail", prob=(0.05, 0.95))
    return Mixing(name, float(draws.mean()), False, r_hat, *sizes)


@contextmanager
def _uncompiled(arviz: Any) -> Iterator[None]:
    """ArviZ 0.23 would compile a variance in every process, which takes far longer than all the figures."""
    compiles = arviz.__version__.startswith("0.") and arviz.Numba.numba_flag
    if compiles:
        arviz.Numba.disable_numba()
    try:
        yield
    finally:
        if compiles:
            arviz.Numba.enable_numba()
