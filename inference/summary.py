"""A fitted model in words."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gramzoo.inference.result import Chain, Result


def summarise(result: "Result") -> str:
    method = result.method
    lines = [
        f"model   {settings(result.model)}",
        f"method  {settings(method)}, seed {result.seed}, {result.seconds:.1f} s",
        f"text    {result.sentences:,} sentences, {result.words:,} {result.model.unit}",
    ]
    for number, chain in enumerate(result.chains, 1):
        objective = f"{method.objective.replace('_', ' ')} {chain.final(method.objective):,.8g}"
        if "duality_gap" in chain.history:
            objective += f", duality gap {chain.final('duality_gap'):.2g}"
        used = ", predicts" if len(result.chains) > 1 and chain in result.predictors else ""
        kind = "chain" if method.sampler else "start"
        lines.append(f"{kind} {number} {_ending(chain)}, {'mean ' * method.sampler}{objective}{used}")
    learned = result.model.describe(result.inventory, result.values)
    if learned and len(result.predictors) > 1:
        learned = [f"From chain {result.chains.index(result.best) + 1} alone:", *learned]
    return "\n".join([*lines, "", *learned] if learned else lines)


def settings(holder: Any) -> str:
    """A model or method as the call that makes it, leaving out what is unset and shortening tables."""
    given = {field.name: getattr(holder, field.name) for field in fields(holder)}
    shown = [
        f"{name}={f'<table of {len(value):,}>' if isinstance(value, Mapping) else repr(value)}"
        for name, value in given.items()
        if value is not None
    ]
    return f"{type(holder).__name__}({', '.join(shown)})"


def _ending(chain: "Chain") -> str:
    steps = len(next(iter(chain.history.values())))
    if "warmup" in chain.history:
        warmup = int(chain.history["warmup"].sum())
        return f"{steps - warmup:,} draws after {warmup:,} warm-up steps"
    return f"converged in {steps:,} steps" if chain.converged else f"not converged after {steps:,} steps"
