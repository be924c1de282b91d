"""A sampler's chains in the groups that ArviZ expects."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gramzoo.inference.alignment import state_orders
from gramzoo.inference.draws import Draws
from gramzoo.programs.model import STATE_DIMENSIONS

if TYPE_CHECKING:
    from gramzoo.inference.result import Result

SAMPLER_STATISTICS = ("temperature", "acceptance", "acceptance_rate", "diverging", "energy", "n_steps", "step_size")
"""Records that describe the sampler and not the posterior."""


def groups(result: "Result") -> dict[str, Any]:
    """xarray datasets by group. ``posterior`` has only what does not depend on the numbering of states."""
    if not result.method.sampler:
        raise ValueError(f"{result.method.name} draws no samples; its steps are in result.best.history")
    history = {name: np.stack([chain.history[name] for chain in result.chains]) for name in result.best.history}
    warmup = history.pop("warmup")[0]
    statistics = {
        "lp": history["log_joint"],
        **{name: history.pop(name) for name in SAMPLER_STATISTICS if name in history},
    }
    datasets = {
        prefix + group: _dataset(
            np.arange(steps.sum()), {name: (values[:, steps], {}) for name, values in part.items()}
        )
        for prefix, steps in (("", ~warmup), ("warmup_", warmup))
        for group, part in (("posterior", history), ("sample_stats", statistics))
        if steps.any()
    }
    if draws := [chain.draws for chain in result.chains if chain.draws]:
        if draws[0].tables:
            datasets["posterior_tables"] = _dataset(draws[0].numbers, _aligned_tables(result, draws))
        if likelihoods := [own.log_likelihood for own in draws if own.log_likelihood is not None]:
            sentences = {"sentence": np.arange(result.sentences)}
            datasets["log_likelihood"] = _dataset(draws[0].numbers, {"text": (np.stack(likelihoods), sentences)})
    return datasets


def _aligned_tables(result: "Result", draws: list[Draws]) -> dict[str, tuple[np.ndarray, Any]]:
    named, orders, tables = result.model.dimensions(result.inventory), state_orders(result), {}
    for name in draws[0].tables:
        values = np.stack([own.tables[name] for own in draws])
        dimensions: Mapping[str, Sequence[Any]] = named.get(name, {})
        if tuple(map(len, dimensions.values())) != values.shape[2:]:
            dimensions = {f"{name}_dim_{axis}": range(size) for axis, size in enumerate(values.shape[2:])}
        for axis, dimension in enumerate(dimensions, 1):
            if orders and dimension in STATE_DIMENSIONS:
                values = np.stack([own.take(order, axis) for own, order in zip(values, orders, strict=True)])
        tables[name] = values, dimensions
    return tables


def _dataset(numbers: np.ndarray, variables: dict[str, tuple[np.ndarray, Any]]) -> Any:
    import xarray  # Slow to load, and only samplers' exports need it.

    chains = len(next(iter(variables.values()))[0])
    coordinates = {name: list(labels) for _, dimensions in variables.values() for name, labels in dimensions.items()}
    return xarray.Dataset(
        {name: (("chain", "draw", *dimensions), values) for name, (values, dimensions) in variables.items()},
        coords={"chain": np.arange(chains), "draw": numbers, **coordinates},
        attrs={"inference_library": "gramzoo"},
    )


def to_arviz(result: "Result", tables: bool) -> Any:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # ArviZ announces its next version.
        import arviz
    import xarray

    datasets = groups(result)
    if tables and "posterior_tables" in datasets:
        kept = datasets.pop("posterior_tables")
        datasets["posterior"] = datasets["posterior"].sel(draw=kept["draw"]).assign(kept)
        datasets["sample_stats"] = datasets["sample_stats"].sel(draw=kept["draw"])
    if arviz.__version__.startswith("0."):
        exported = arviz.InferenceData()
        exported.add_groups(datasets)
        return exported
    return xarray.DataTree.from_dict(datasets)
