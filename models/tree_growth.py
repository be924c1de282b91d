"""Generating sentences from a grammar in which each head chooses its dependents."""

from collections.abc import Callable, Sequence

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.structures.compiled import Floats

Dependents = Callable[[int], tuple[Sequence[int], Sequence[int]]]
"""Draws the classes of a head's left and right dependents, each in the order of the sentence."""

LONGEST = 60
"""Longer sentences are drawn again, since a grammar from the prior may never stop."""

_ATTEMPTS = 10_000


def pick(log_probabilities: Floats, random: np.random.Generator) -> int:
    return int(np.argmax(log_probabilities + random.gumbel(size=len(log_probabilities))))


def grow_corpus(tags: Sequence[str], sentences: int, root: Callable[[], int], dependents: Dependents) -> Corpus:
    """Trees whose words are their tags. The class after the last tag is written as ``_``."""
    trees = [_grow(root, dependents) for _ in range(sentences)]
    names = [[(*tags, "_")[tag] for tag in classes] for classes, _ in trees]
    return Corpus.from_tokens(names, upos=names, head=[heads for _, heads in trees])


def _grow(root: Callable[[], int], dependents: Dependents) -> tuple[list[int], list[int]]:
    for _ in range(_ATTEMPTS):
        classes, parents, order = [root()], [-1], [0]
        for node, tag in enumerate(classes):  # The list grows as it is read.
            left, right = dependents(tag)
            new, place = list(range(len(classes), len(classes) + len(left) + len(right))), order.index(node)
            order[place : place + 1] = [*new[: len(left)], node, *new[len(left) :]]
            classes += [*left, *right]
            parents += [node] * len(new)
            if len(classes) > LONGEST:
                break
        else:
            numbers = {-1: 0, **{node: number for number, node in enumerate(order, 1)}}
            return [classes[node] for node in order], [numbers[parents[node]] for node in order]
    raise ValueError(f"this grammar almost never ends a sentence within {LONGEST} words")
