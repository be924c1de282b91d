"""A sampler's chains in the groups that ArviZ expects."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import xarray

    from gramzoo.inference.result import Result


def groups(result: "Result") -> dict[str, "xarray.Dataset"]:
    """Statistics that do not depend on the numbering of states. Annealed steps all lie in the warm-up groups."""
    import xarray  # Slow to load, and only samplers' exports need it.

    if not result.method.sampler:
        raise ValueError(f"{result.method.name} draws no samples; its steps are in result.best.history")
    history = {name: np.stack([chain.history[name] for chain in result.chains]) for name in result.best.history}
    warmup, temperature = history.pop("warmup")[0], history.pop("temperature")
    statistics = {"lp": history["log_joint"], "temperature": temperature}
    return {
        prefix + group: xarray.Dataset(
            {name: (("chain", "draw"), values[:, steps]) for name, values in variables.items()},
            coords={"chain": np.arange(len(result.chains)), "draw": np.arange(steps.sum())},
            attrs={"inference_library": "gramzoo"},
        )
        for prefix, steps in (("", ~warmup), ("warmup_", warmup))
        for group, variables in (("posterior", history), ("sample_stats", statistics))
        if steps.any()
    }


def to_arviz(result: "Result") -> Any:
    import arviz
    import xarray

    datasets: dict[str, Any] = groups(result)
    if arviz.__version__.startswith("0."):
        return arviz.InferenceData(**datasets)
    return xarray.DataTree.from_dict(datasets)
