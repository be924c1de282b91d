"""Pictures of what a model is and of what it has learned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from gramzoo.corpora import Corpus
from gramzoo.evaluation.picture import Picture, drawing
from gramzoo.inference import Result
from gramzoo.models.parser import Parser
from gramzoo.models.tagger import Tagger
from gramzoo.programs import Model, Trace
from gramzoo.programs.model import require_count
from gramzoo.programs.sites import Hyperparameter

_FAINTEST_ARC = 0.05
_INCHES_PER_LETTER = 0.085


def draw_arcs(result: Result, sentence: Corpus) -> Picture:
    """One tagged sentence with an arrow from each possible head, as dark as it is probable."""
    if not isinstance(result.model, Parser) or len(sentence) != 1:
        raise ValueError("draw_arcs needs a parser's result and one sentence, such as corpus[0]")
    (words,), (tags,), (table,) = sentence.sentences(), sentence.sentences("upos"), result.probabilities(sentence)
    widths = (
        np.array([max(len(word), len(tag)) + 2 for word, tag in zip(words, tags, strict=True)]) * _INCHES_PER_LETTER
    )
    places = widths.cumsum() - widths / 2
    arcs = [(head, word) for word, head in np.argwhere(table >= _FAINTEST_ARC).tolist()]
    top = 0.5 + max((_height(head, word) for head, word in arcs if head), default=0.0)
    with drawing(widths.sum(), top + 0.6) as figure:
        axes = figure.subplots()
        axes.set(xlim=(0, widths.sum()), ylim=(-0.45, top + 0.15))
        axes.axis("off")
        for place, form, tag in zip(places, words, tags, strict=True):
            axes.text(place, -0.05, form, ha="center", va="top", size=10)
            axes.text(place, -0.25, tag, ha="center", va="top", size=8, color="0.4")
        for head, word in arcs:
            end, probability = places[word], min(1.0, float(table[word, head]))
            if head:
                start, height = places[head - 1] + 0.06 * np.sign(word + 1 - head), _height(head, word)
                path = Path([(start, 0), (start, height * 4 / 3), (end, height * 4 / 3), (end, 0)], [1, 4, 4, 4])
            else:
                start, height = end, top - 0.1
                path = Path([(end, height), (end, 0)])
            style = {"color": "C0" if head else "C3", "alpha": 0.1 + 0.9 * probability, "linewidth": 0.6 + probability}
            axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9, **style))  # type: ignore[arg-type]
            axes.text((start + end) / 2, height + 0.02, f"{probability:.0%}", ha="center", size=7, color="0.3")
    return Picture(figure)


def _height(head: int, word: int) -> float:
    """Leftward arcs are a little higher, so that the two directions between a pair do not hide each other."""
    return 0.3 * abs(head - 1 - word) ** 0.7 + 0.13 * (head > word)


def draw_transitions(result: Result, words: int = 5) -> Picture:
    """A tagger's transition probabilities as a heat map, with each tag's most probable words beside its row."""
    if not isinstance(result.model, Tagger) or not {"start", "transition"} <= result.values.keys():
        raise ValueError("draw_transitions needs the result of a tagger with start and transition rows")
    require_count("words", words)
    tags, values = list(result.labels), result.values
    table = np.exp(np.vstack([values["start"], values["transition"]]))
    lines = ["  ".join(likely) for likely in result.inventory.likeliest(values["emission"], words)]
    with drawing(2 + _INCHES_PER_LETTER * max(map(len, lines)) + 0.24 * len(tags), 1.8 + 0.24 * len(tags)) as figure:
        axes = figure.subplots()
        image = axes.imshow(table, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(tags)), tags, rotation=90)
        axes.set_yticks(range(len(table)), ["(start)", *tags])
        axes.set(xlabel="next tag", ylabel="tag")
        for row, line in enumerate(lines, 1):
            axes.text(len(tags) - 0.2, row, line, va="center")
        figure.colorbar(image, location="top", shrink=0.6, label="probability of the transition")
    return Picture(figure)


def draw_program(model: Model[Any, Any], corpus: Corpus | Sequence[Sequence[str]]) -> Picture:
    """A program's graph: hyperparameters, then parameters, then the observed text with its analyses summed out."""
    data = model.prepare(model.usable(corpus))[1]
    trace = Trace(model.program, data, random=np.random.default_rng(0))
    fixed = [name for name, site in trace.sites.items() if isinstance(site, Hyperparameter)]
    layers = [layer for layer in (fixed, [n for n in trace.sites if n not in fixed], [*trace.observations]) if layer]
    with drawing(2.0 * max(map(len, layers)), 1.1 * len(layers)) as figure:
        axes = figure.subplots()
        axes.set(xlim=(0, 1), ylim=(len(layers) - 0.5, -0.5))
        axes.axis("off")
        nodes = {}
        for depth, layer in enumerate(layers):
            for number, name in enumerate(layer):
                site = trace.sites.get(name)
                kind = type(site or trace.observations[name].structure).__name__
                shape = " x ".join(map(str, np.shape(trace.values[name]))) if site else ""
                box = {
                    "boxstyle": "square" if name in fixed else "round",
                    "pad": 0.5,
                    "fc": "white" if site else "0.85",
                }
                place = (number + 0.5) / len(layer), depth
                nodes[name] = axes.text(*place, f"{name}\n{kind} {shape}".strip(), ha="center", va="center", bbox=box)
        for parent in trace.sites:
            for child in _children(model, data, trace, parent):
                ends = {"patchA": nodes[parent].get_bbox_patch(), "patchB": nodes[child].get_bbox_patch()}
                arrow = {"arrowstyle": "-|>", "color": "0.3", **ends}
                axes.annotate("", nodes[child].get_position(), nodes[parent].get_position(), arrowprops=arrow, zorder=4)
    return Picture(figure)


def _children(model: Model[Any, Any], data: Any, trace: Trace, parent: str) -> list[str]:
    """The sites and observations that change when one site's value does."""
    value = trace.values[parent]
    nudged = value * np.random.default_rng(1).uniform(0.5, 0.9, np.shape(value))
    other = Trace(model.program, data, {**trace.values, parent: nudged})

    def inputs(run: Trace) -> dict[str, list[Any]]:
        priors = {name: [getattr(site, "concentration", 0)] for name, site in run.sites.items()}
        return priors | {name: [*seen.potentials.values()] for name, seen in run.observations.items()}

    after = inputs(other)
    return [name for name, before in inputs(trace).items() if not all(map(np.array_equal, before, after[name]))]
