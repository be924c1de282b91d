"""Right binarisation of trees, and its exact undoing.

``(NP DT JJ NN)`` becomes ``(NP DT (@NP|DT JJ NN))``. The *bar* node ``@NP|DT`` stands for the rest of an NP whose
last child was a DT. With parent labels, an NP under an S is ``NP^S``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from gramzoo.corpora.treebank import ROOT, Step, Treebank, TreebankBuilder, Walk

BAR = "@"

# Labels that contain the marks themselves are percent-encoded, so that every treebank comes back unchanged.
_MARKS = str.maketrans({"%": "%25", "@": "%40", "^": "%5E", "|": "%7C"})


@dataclass
class _Parent:
    """A node that is still receiving children."""

    label: str
    annotated: str
    arity: int
    seen: int = 0
    sibling: str = ""


def binarise(treebank: Treebank, siblings: int = 1, parents: bool = False) -> Treebank:
    """Give every node one word, or one or two labelled children, and every tree the same top label.

    Bars remember ``siblings`` (0 or 1) children to their left; ``parents`` adds each phrase's parent to its label.
    A word with siblings gets a bar of its own, and so does each tree if their top labels differ.
    """
    if siblings not in (0, 1):
        raise ValueError(f"bars remember 0 or 1 siblings, not {siblings}")
    encoded = replace(treebank, labels=tuple(label.translate(_MARKS) for label in treebank.labels))
    top = [(BAR, 1, False)] if len(set(treebank.symbols[treebank.offsets[:-1]].tolist())) > 1 else []
    builder = TreebankBuilder()
    for tree in range(len(treebank)):
        builder.add_nodes([*top, *_binary_nodes(list(encoded.nodes(tree)), siblings, parents)])
    return replace(builder.finish(), skipped=treebank.skipped)


def _binary_nodes(nodes: list[tuple[str, int, bool]], siblings: int, parents: bool) -> Iterator[tuple[str, int, bool]]:
    unfinished: list[_Parent] = []
    for index, (name, arity, is_word) in enumerate(nodes):
        annotated = name
        if unfinished:
            parent = unfinished[-1]
            if 0 < parent.seen < parent.arity - 1:
                yield f"{BAR}{parent.annotated}{f'|{parent.sibling}' if siblings else ''}", 2, False
            if is_word and parent.arity > 1:
                yield f"{BAR}{BAR}{name}", 1, False
            if parents and not is_word and not (arity == 1 and nodes[index + 1][2]):
                annotated = f"{name}^{parent.label}"
            parent.seen += 1
            parent.sibling = BAR if is_word else name
            if parent.seen == parent.arity:
                unfinished.pop()
        yield annotated, min(arity, 2), is_word
        if arity:
            unfinished.append(_Parent(name, annotated, arity))


def plain_labels(labels: Sequence[str]) -> dict[str, str]:
    """What each label that is no bar was before binarisation."""
    return {label: unquote(label.partition("^")[0]) for label in labels if label[0] != BAR}


def unbinarise(treebank: Treebank) -> Treebank:
    """Remove bars and parent labels. A bar on top of several trees, as a failed parse leaves, becomes ``ROOT``."""
    plain = plain_labels(treebank.labels)

    def walk(tree: int) -> Walk:
        kept = [
            (step, name if step is Step.WORD else plain[name])
            for step, name in treebank.walk(tree)
            if step is Step.WORD or name in plain
        ]
        return kept if _is_one_tree(kept) else [(Step.OPEN, ROOT), *kept, (Step.CLOSE, ROOT)]

    return replace(Treebank.from_walks(map(walk, range(len(treebank)))), skipped=treebank.skipped)


def _is_one_tree(walk: list[tuple[Step, str]]) -> bool:
    depth = 0
    for step, _ in walk[:-1]:
        depth += (step is Step.OPEN) - (step is Step.CLOSE)
        if not depth:
            return False
    return depth > 0
