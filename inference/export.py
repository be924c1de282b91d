"""A sampler's chains in the groups that ArviZ expects."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gramzoo.inference.alignment import state_orders
from gramzoo.inference.draws import Draws
from gramzoo.programs.model import STATE_DIMENSIONS

if TYPE_CHECKING:
    from gramzoo.inference.result import Result

SAMPLER_STATISTICS = ("temperature", "acceptance", "acceptance_rate", "diverging", "energy", "n_steps", "step_size")
"""Records that describe the sampler and not the posterior."""


_ATTRIBUTES = {"inference_library": "gramzoo"}


class _Group(NamedTuple):
    variables: dict[str, tuple[tuple[str, ...], np.ndarray]]
    coordinates: dict[str, np.ndarray]


def groups(result: "Result") -> dict[str, Any]:
    """xarray datasets by group. ``posterior`` has only what does not depend on the numbering of states."""
    import xarray  # Slow to load, and only samplers' exports need it.

    return {name: xarray.Dataset(*group, attrs=_ATTRIBUTES) for name, group in _groups(result).items()}


def netcdf(result: "Result") -> bytes:
    """The groups as a file. It is made in memory, because HDF5 can crash the process when a disk fills."""
    import h5netcdf  # xarray would write the same, but takes longer to load than a small fit does to run.
    import h5py

    content = io.BytesIO()
    with h5netcdf.File(content, "w") as file:
        for name, (variables, coordinates) in _groups(result).items():
            group = file.create_group(name)
            group.attrs.update(_ATTRIBUTES)
            group.dimensions = {axis: len(labels) for axis, labels in coordinates.items()}
            for axis, labels in coordinates.items():
                kind = h5py.string_dtype() if labels.dtype.kind == "U" else labels.dtype
                group.create_variable(axis, (axis,), kind, labels.astype(kind))
            for variable, (axes, values) in variables.items():
                flags = values.dtype == bool  # netCDF has none; this is how xarray marks them.
                saved = group.create_variable(variable, axes, data=values.astype(np.int8) if flags else values)
                saved.attrs.update({"dtype": "bool"} if flags else {})
    return content.getvalue()


def _groups(result: "Result") -> dict[str, _Group]:
    if not result.method.sampler:
        raise ValueError(f"{result.method.name} draws no samples; its steps are in result.best.history")
    history = {name: np.stack([chain.history[name] for chain in result.chains]) for name in result.best.history}
    warmup = history.pop("warmup")[0]
    statistics = {
        "lp": history["log_joint"],
        **{name: history.pop(name) for name in SAMPLER_STATISTICS if name in history},
    }
    datasets = {
        prefix + group: _group(np.arange(steps.sum()), {name: (values[:, steps], {}) for name, values in part.items()})
        for prefix, steps in (("", ~warmup), ("warmup_", warmup))
        for group, part in (("posterior", history), ("sample_stats", statistics))
        if steps.any()
    }
    if draws := [chain.draws for chain in result.chains if chain.draws]:
        if draws[0].tables:
            datasets["posterior_tables"] = _group(draws[0].numbers, _aligned_tables(result, draws))
        if likelihoods := [own.log_likelihood for own in draws if own.log_likelihood is not None]:
            sentences = {"sentence": np.arange(result.sentences)}
            datasets["log_likelihood"] = _group(draws[0].numbers, {"text": (np.stack(likelihoods), sentences)})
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


def _group(numbers: np.ndarray, variables: dict[str, tuple[np.ndarray, Any]]) -> _Group:
    chains = len(next(iter(variables.values()))[0])
    labels = {name: np.array(own) for _, dimensions in variables.values() for name, own in dimensions.items()}
    return _Group(
        {name: (("chain", "draw", *dimensions), values) for name, (values, dimensions) in variables.items()},
        {"chain": np.arange(chains), "draw": numbers, **labels},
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
