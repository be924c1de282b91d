"""Pictures of what a model is and of what it has learned."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import is_word, read_heads, remove_words
from gramzoo.evaluation.picture import BLUE, INCHES_PER_LETTER, ORANGE, Picture, drawing, text_width
from gramzoo.inference import Result
from gramzoo.models import Segmenter
from gramzoo.models.parser import Parser
from gramzoo.models.tagger import Tagger
from gramzoo.programs import Model, Trace
from gramzoo.programs.checks import require_count
from gramzoo.programs.sites import Hyperparameter

_FAINTEST_ARC = 0.05
_INCHES_PER_LEVEL, _CORNER = 0.2, 0.12


class _Arc(NamedTuple):
    head: int
    """Counted from 1, with 0 for the root."""
    word: int
    """Counted from 0."""
    probability: float = 1.0
    label: str = ""
    wrong: bool = False


def draw_arcs(result: Result, sentence: Corpus) -> Picture:
    """One tagged sentence with an arrow from each possible head, as dark as it is probable."""
    if not isinstance(result.model, Parser) or len(sentence) != 1:
        raise ValueError("draw_arcs needs a parser's result and one sentence, such as corpus[0]")
    table = result.probabilities(sentence)[0].clip(max=1.0)
    likely = np.argwhere(table >= _FAINTEST_ARC).tolist()
    return _draw(sentence, [_Arc(head, word, table[word, head], f"{table[word, head]:.0%}") for word, head in likely])


def draw_heads(sentence: Corpus, gold: Corpus | None = None) -> Picture:
    """One sentence's tree, with an arrow from each head to its dependent. Punctuation is left unattached.

    Given the ``gold`` sentence, the arcs that it does not have are dashed and orange.
    """
    if len(sentence) != 1 or (gold is not None and gold.sentences() != sentence.sentences()):
        raise ValueError("draw_heads needs one sentence, such as corpus[0], and a gold tree must be of the same words")
    kept = is_word(sentence if gold is None else gold)
    words = np.flatnonzero(kept)
    found, wanted = (
        np.append(0, words + 1)[remove_words(read_heads(tree), tree.offsets, kept)]
        for tree in (sentence, sentence if gold is None else gold)
    )
    arcs = zip(found.tolist(), words.tolist(), wanted.tolist(), strict=True)
    return _draw(sentence, [_Arc(head, word, wrong=head != right) for head, word, right in arcs])


def _draw(sentence: Corpus, arcs: Sequence[_Arc]) -> Picture:
    (words,), (tags,) = sentence.sentences(), sentence.sentences("upos")
    letters = [max(text_width(word), text_width(tag)) + 2 for word, tag in zip(words, tags, strict=True)]
    widths = np.array(letters) * INCHES_PER_LETTER
    places = widths.cumsum() - widths / 2
    heights = _heights(arcs)
    top = 0.3 + max(heights.values(), default=0.1)
    with drawing(widths.sum(), top + 0.6) as figure:
        axes = figure.subplots()
        axes.set(xlim=(0, widths.sum()), ylim=(-0.45, top + 0.15))
        axes.axis("off")
        for place, form, tag in zip(places, words, tags, strict=True):
            axes.text(place, -0.17, form, ha="center", size=10)
            axes.text(place, -0.35, tag, ha="center", size=8, color="0.4")
        for arc in arcs:
            head, word, probability, label, wrong = arc
            end = places[word]
            if head:
                start, height = places[head - 1] + 0.08 * np.sign(word + 1 - head), heights[arc]
                path = _arch(start, end, height)
            else:
                start, height, label = end, top - 0.1, f"root {label}".strip()
                path = Path([(end, height), (end, 0)])
            arrow = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9, linewidth=0.5 + 0.8 * probability)
            arrow.set(color=ORANGE if wrong else BLUE, linestyle="--" if wrong else "-", alpha=0.1 + 0.9 * probability)
            axes.add_patch(arrow)
            axes.text((start + end) / 2, height + 0.03, label, ha="center", size=7, color="0.3")
    return Picture(figure)


def _heights(arcs: Sequence[_Arc]) -> dict[_Arc, float]:
    """Each arc between words goes one level above the shorter ones that it overlaps."""
    spans = {arc: sorted((arc.head - 1, arc.word)) for arc in arcs if arc.head}
    heights: dict[_Arc, float] = {}
    for arc, (left, right) in sorted(spans.items(), key=lambda pair: pair[1][1] - pair[1][0]):
        below = (height for other, height in heights.items() if spans[other][0] < right and left < spans[other][1])
        heights[arc] = max(below, default=0.06) + _INCHES_PER_LEVEL
    return heights


def _arch(start: float, end: float, height: float) -> Path:
    """Up, across and down, with rounded corners."""
    bend, shoulder = _CORNER * np.sign(end - start), height - _CORNER
    up = [(start, 0), (start, shoulder), (start, height), (start + bend, height)]
    down = [(end - bend, height), (end, height), (end, shoulder), (end, 0)]
    return Path(up + down, [Path.MOVETO, *[Path.LINETO, Path.CURVE3, Path.CURVE3] * 2, Path.LINETO])


def draw_boundaries(result: Result, line: str) -> Picture:
    """The probability of a space between each two characters of a line. Dots mark any spaces that the line has."""
    if not isinstance(result.model, Segmenter) or not isinstance(line, str) or not line.split():
        raise ValueError("draw_boundaries needs a segmenter's result and one line of text")
    words = result.model.corpus_of(line.split())
    characters, starts = words.column("form").tolist(), result.probabilities([line])[0]
    with drawing(1.2 + 0.2 * len(characters), 1.8) as figure:
        axes = figure.subplots()
        axes.bar(np.arange(1, len(characters)) - 0.5, starts[1:], width=0.35, color=BLUE)
        if len(words) > 1:
            axes.plot(words.offsets[1:-1] - 0.5, np.full(len(words) - 1, 1.1), "o", color=ORANGE, markersize=4)
        axes.set_xticks(range(len(characters)), characters, size=11)
        axes.tick_params(axis="x", length=0)
        axes.set(xlim=(-0.8, len(characters) - 0.2), ylim=(0, 1.2), yticks=(0, 0.5, 1), ylabel="P(space)")
    return Picture(figure)


def draw_transitions(result: Result, words: int = 5) -> Picture:
    """A tagger's transition probabilities as a heat map, with each tag's most probable words beside its row."""
    if not isinstance(result.model, Tagger) or not {"start", "transition"} <= result.values.keys():
        raise ValueError("draw_transitions needs the result of a tagger with start and transition rows")
    require_count("words", words)
    tags, values = list(result.labels), result.values
    table = np.exp(np.vstack([values["start"], values["transition"]]))
    lines = ["  ".join(likely) for likely in result.inventory.likeliest(values["emission"], words)]
    with drawing(
        2 + INCHES_PER_LETTER * max(map(text_width, lines)) + 0.24 * len(tags), 1.8 + 0.24 * len(tags)
    ) as figure:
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
