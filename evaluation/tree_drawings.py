"""Pictures of bracketed trees and of fragments."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes

from gramzoo.corpora.treebank import Step, Treebank
from gramzoo.evaluation.picture import BLUE, INCHES_PER_LETTER, ORANGE, Picture, drawing, text_width
from gramzoo.models.tsg_parser import Fragment

_INCHES_PER_LEVEL = 0.42
_LETTERS_PER_ROW, _GAP = 100, 2
_MOST_NODES, _MOST_INCHES = 2000, 100


@dataclass
class _Node:
    name: str
    depth: int
    start: float
    is_word: bool = False
    centre: float = 0.0
    children: list["_Node"] = field(default_factory=list)


@dataclass(frozen=True)
class _Layout:
    """One tree's nodes, placed in letters across and in levels down."""

    nodes: list[_Node]
    width: float
    levels: int
    caption: str


def _lay_out(trees: Treebank, tree: int, caption: str) -> _Layout:
    """Leaves go side by side, and a parent above its children. A label wider than they are pushes them apart."""
    nodes: list[_Node] = []
    unclosed: list[tuple[_Node, int]] = []
    edge = 0.0
    for step, name in trees.walk(tree):
        if step is not Step.CLOSE:
            node = _Node(name, len(unclosed), edge, step is Step.WORD)
            if unclosed:
                unclosed[-1][0].children.append(node)
            nodes.append(node)
            unclosed.append((node, len(nodes)))
        if step is not Step.OPEN:
            node, first_below = unclosed.pop()
            half = (text_width(node.name) + _GAP) / 2
            middle = (node.children[0].centre + node.children[-1].centre) / 2 if node.children else node.start
            node.centre = max(middle, node.start + half)
            for below in nodes[first_below:]:
                below.centre += node.centre - middle
            edge = max(edge + (node.centre - middle) * bool(node.children), node.centre + half)
    return _Layout(nodes, max(edge, len(caption) + _GAP), 1 + max(node.depth for node in nodes), caption)


def _draw(axes: Axes, layout: _Layout, left: float, top: float) -> None:
    if layout.caption:
        axes.text(left + layout.nodes[0].centre, top - 0.55, layout.caption, ha="center", size=8, color="0.4")
    for node in layout.nodes:
        x, y = left + node.centre, top + node.depth
        colour = BLUE if node.is_word else "black" if node.children else ORANGE
        axes.text(x, y, node.name, ha="center", va="center", color=colour)
        for child in node.children:
            axes.plot([x, left + child.centre], [y + 0.22, y + 0.76], color="0.5", linewidth=0.8)


def _draw_all(trees: Sequence[tuple[Treebank, int, str]]) -> Picture:
    if not trees:
        raise ValueError("there is nothing to draw")
    if sum(bank.offsets[tree + 1] - bank.offsets[tree] for bank, tree, _ in trees) > _MOST_NODES:
        raise ValueError(f"a picture holds at most {_MOST_NODES:,} nodes; draw fewer or smaller trees")
    placed, left, top, right, bottom = [], 0.0, 0.0, 0.0, 0.0
    for layout in (_lay_out(*tree) for tree in trees):
        if left and left + layout.width > _LETTERS_PER_ROW:
            left, top = 0.0, bottom + 0.8
        placed.append((layout, left, top))
        right, bottom = max(right, left + layout.width), max(bottom, top + layout.levels)
        left += layout.width + _GAP
    above = 1.0 if any(caption for _, _, caption in trees) else 0.4
    size = right * INCHES_PER_LETTER + 0.2, (bottom - 0.5 + above) * _INCHES_PER_LEVEL
    if max(size) > _MOST_INCHES:
        raise ValueError(f"the picture would be over {_MOST_INCHES} inches long; draw fewer or smaller trees")
    with drawing(*size) as figure:
        axes = figure.subplots()
        axes.set(xlim=(0, right), ylim=(bottom - 0.5, -above))
        axes.axis("off")
        for place in placed:
            _draw(axes, *place)
    return Picture(figure)


def draw_trees(trees: Treebank) -> Picture:
    """Some trees, such as ``result.predict(sentences).trees``, with their words in blue."""
    return _draw_all([(trees, tree, "") for tree in range(len(trees))])


def draw_fragments(fragments: Sequence[Fragment]) -> Picture:
    """Fragments, such as ``result.predictor.fragments(20)``, under their counts, with open nodes in orange."""
    return _draw_all([(fragment.tree, 0, f"{fragment.count:,.1f}") for fragment in fragments])
