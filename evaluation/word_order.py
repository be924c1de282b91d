"""What a selective-sharing run has learned about word order."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gramzoo.corpora.tagsets import standard_case
from gramzoo.inference import Result
from gramzoo.models.selective_sharing.model import Languages
from gramzoo.programs.checks import require_choice

if TYPE_CHECKING:
    from gramzoo.evaluation.picture import Picture

_LEFT_COLOUR, _RIGHT_COLOUR = "#2a6f97", "#c8553d"


class OrderingWeight(NamedTuple):
    """What a value of a feature adds to the log-odds that the dependent is left of the head."""

    head: str
    dependent: str
    feature: str
    value: str
    weight: float


def _languages(result: Result) -> Languages:
    if not isinstance(result.inventory, Languages):
        raise ValueError(f"only a selective-sharing run has a typology, and this is a {type(result.model).__name__}")
    return result.inventory


def pooled(result: Result, site: str) -> np.ndarray:
    """A site's mean over the chains that predict. Each numbers latent features differently, so those are not pooled."""
    latent = getattr(result.model, "typology", None) == "latent"
    return np.mean([chain.values[site] for chain in ([result.best] if latent else result.predictors)], axis=0)


def word_order(result: Result) -> dict[str, dict[str, float]]:
    """The posterior probability of each value of each of the target's features, the likeliest first."""
    return _languages(result).profiles.posterior(pooled(result, "typology")[0])


def ordering_weights(result: Result, head: str | None = None, dependent: str | None = None) -> list[OrderingWeight]:
    """The ordering weights, highest first; all of them, or those of one head tag or dependent tag."""
    languages = _languages(result)
    tags, wanted = languages.tags.items, [standard_case(tag) if tag else None for tag in (head, dependent)]
    for role, tag in zip(("the head", "the dependent"), wanted, strict=True):
        if tag:
            require_choice(role, tag, tags)
    weights = [
        OrderingWeight(tags[above], tags[below], *languages.profiles.traits[trait], float(weight))
        for (above, below, trait), weight in np.ndenumerate(pooled(result, "ordering")[:-1, :-1])
        if wanted[0] in (None, tags[above]) and wanted[1] in (None, tags[below])
    ]
    return sorted(weights, key=lambda each: -each.weight)


def extremes(weights: Sequence[OrderingWeight], count: int) -> list[OrderingWeight]:
    """The first and the last ``count`` of some ranked weights."""
    return [*weights[:count], *weights[max(count, len(weights) - count) :]]


def weights_table(weights: Sequence[OrderingWeight]) -> str:
    width = max(len(_arc(each)) for each in weights)
    return "\n".join(f"{each.weight:+7.2f}  {_arc(each):<{width}}  {each.feature}: {each.value}" for each in weights)


def plot_weights(weights: Sequence[OrderingWeight]) -> "Picture":
    """Ranked weights as bars."""
    from gramzoo.evaluation.picture import Picture, drawing  # Matplotlib is slow to load, and tables do without.

    arcs = {_arc(each) for each in weights}
    labels = [f"{_arc(each)}, " * (len(arcs) > 1) + f"{each.feature}: {each.value}" for each in weights]
    with drawing(8, 1.2 + 0.26 * len(weights)) as figure:
        axes = figure.subplots()
        colours = [_LEFT_COLOUR if each.weight > 0 else _RIGHT_COLOUR for each in weights]
        bars = axes.barh(range(len(weights)), [each.weight for each in weights], color=colours, tick_label=labels)
        axes.bar_label(bars, fmt="%+.2f", padding=3, fontsize="small")
        axes.axvline(0.0, color="black", linewidth=0.8)
        axes.margins(x=0.15, y=0.02)
        axes.invert_yaxis()
        title = "Ordering weights" + (f": {arcs.pop()}" if len(arcs) == 1 else "")
        axes.set(title=title, xlabel="added to the log-odds that the dependent comes first")
    return Picture(figure)


def _arc(weight: OrderingWeight) -> str:
    return f"{weight.dependent} left of {weight.head}"
