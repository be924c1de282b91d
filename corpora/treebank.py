"""Bracketed trees as flat arrays. Nothing recurses, so a tree may be of any depth."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora.ragged import Ints, kept_offsets, offsets_of, ranges
from gramzoo.corpora.vocabulary import canonical

ROOT = "ROOT"
"""The label given to an unlabelled outer bracket."""

NAME = re.compile(r"[^\s()]+(?:[\u00a0\u202f][^\s()]+)*")
"""A word between brackets. As in plain text, a no-break space inside it is part of it."""


class Step(Enum):
    """What a left-to-right walk meets in a tree."""

    OPEN = 0
    WORD = 1
    CLOSE = 2


Walk = Iterable[tuple[Step, str]]


def escape(token: str) -> str:
    """Spell a word or label so that it can stand between brackets."""
    return "_".join(NAME.findall(token.replace("(", "-LRB-").replace(")", "-RRB-")))


def canonical_leaf(word: str) -> str:
    """The spelling under which trees' words are compared: canonical, with ``(`` as ``-LRB-`` and any space as ``_``."""
    return canonical("_".join(escape(word).split()))


@dataclass(frozen=True, eq=False)
class Treebank:
    """Trees in preorder: tree ``t`` is the nodes ``offsets[t]:offsets[t + 1]``.

    Node ``n`` has ``arities[n]`` children and is called ``(labels + words)[symbols[n]]``. A label with no
    children is the open end of a fragment. ``skipped`` holds the places, among all the trees that were read, of
    those left out for having no words.
    """

    labels: tuple[str, ...]
    words: tuple[str, ...]
    symbols: Ints
    arities: Ints
    offsets: Ints
    skipped: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"Treebank({len(self):,} trees, {self.lengths.sum():,} words, {len(self.labels):,} labels)"

    @property
    def is_word(self) -> NDArray[np.bool_]:
        """For each node, whether it is a word."""
        return self.symbols >= len(self.labels)

    @property
    def lengths(self) -> Ints:
        """The number of words in each tree."""
        return np.diff(kept_offsets(self.offsets, self.is_word))

    def nodes(self, tree: int) -> Iterator[tuple[str, int, bool]]:
        """The name and the number of children of each node in preorder, and whether it is a word."""
        span, first_word = slice(self.offsets[tree], self.offsets[tree + 1]), len(self.labels)
        for symbol, arity in zip(self.symbols[span].tolist(), self.arities[span].tolist(), strict=True):
            if symbol < first_word:
                yield self.labels[symbol], arity, False
            else:
                yield self.words[symbol - first_word], 0, True

    def walk(self, tree: int) -> Iterator[tuple[Step, str]]:
        """A tree's opening brackets, words and closing brackets, each with its name."""
        labels: list[str] = []
        waiting: list[int] = []
        for name, arity, is_word in self.nodes(tree):
            if waiting:
                waiting[-1] -= 1
            if is_word:
                yield Step.WORD, name
            else:
                yield Step.OPEN, name
                labels.append(name)
                waiting.append(arity)
            while waiting and not waiting[-1]:
                waiting.pop()
                yield Step.CLOSE, labels.pop()

    def sentences(self) -> list[list[str]]:
        """The words of each tree, as given."""
        return [[name for name, _, is_word in self.nodes(tree) if is_word] for tree in range(len(self))]

    def select(self, trees: Sequence[int] | Ints) -> "Treebank":
        """Some of the trees, in the order asked for, over unchanged labels and words."""
        chosen = np.asarray(trees, dtype=np.int64)
        sizes = np.diff(self.offsets)[chosen]
        offsets = offsets_of(sizes)
        nodes = ranges(self.offsets[:-1][chosen], sizes)
        return Treebank(self.labels, self.words, self.symbols[nodes], self.arities[nodes], offsets)

    def with_words(self, tokens: Iterable[str]) -> "Treebank":
        """The same trees over other words, given in order for the whole treebank."""
        numbers: dict[str, int] = {}
        symbols = self.symbols.copy()
        symbols[self.is_word] = [numbers.setdefault(word, len(numbers)) + len(self.labels) for word in tokens]
        return replace(self, words=tuple(numbers), symbols=symbols)

    def to_nltk(self) -> list[Any]:
        """Each tree as an ``nltk.Tree``."""
        from nltk import Tree

        stack: list[list[Any]] = [[]]
        for tree in range(len(self)):
            for step, name in self.walk(tree):
                if step is Step.OPEN:
                    stack.append(Tree(name, []))
                else:
                    finished = name if step is Step.WORD else stack.pop()
                    stack[-1].append(finished)
        return stack[0]

    @staticmethod
    def from_nltk(trees: Iterable[Any]) -> "Treebank":
        """Convert ``nltk.Tree`` objects as they are: function tags and empty elements stay."""
        return Treebank.from_walks(map(_walk_nltk, trees))

    @staticmethod
    def from_walks(walks: Iterable[Walk]) -> "Treebank":
        """Build one tree from each walk, leaving out every node that covers no word."""
        builder = TreebankBuilder()
        for walk in walks:
            builder.add_walk(walk)
        return builder.finish()


def _walk_nltk(tree: Any) -> Walk:
    pending = [(tree, False)]
    while pending:
        node, entered = pending.pop()
        if isinstance(node, str):
            yield Step.WORD, node
        elif entered:
            yield Step.CLOSE, ""
        else:
            yield Step.OPEN, str(node.label()) or ROOT
            pending.append((node, True))
            pending.extend((child, False) for child in reversed(node))


class TreebankBuilder:
    """Collects trees one at a time, numbering labels and words as they first appear."""

    def __init__(self) -> None:
        self._labels: dict[str, int] = {}
        self._words: dict[str, int] = {}
        self._symbols: list[int] = []  # Until the labels have been counted, word w is stored as ~w.
        self._arities: list[int] = []
        self._offsets = [0]
        self._skipped: list[int] = []

    def add_nodes(self, nodes: Iterable[tuple[str, int, bool]]) -> None:
        """Add a tree in the form that ``Treebank.nodes`` gives."""
        labels, words = self._labels, self._words
        for name, arity, is_word in nodes:
            self._symbols.append(
                ~words.setdefault(name, len(words)) if is_word else labels.setdefault(name, len(labels))
            )
            self._arities.append(arity)
        if len(self._symbols) > self._offsets[-1]:
            self._offsets.append(len(self._symbols))
        else:
            self._skipped.append(len(self._offsets) - 1 + len(self._skipped))

    def add_walk(self, walk: Walk) -> None:
        """Add a tree in the form that ``Treebank.walk`` gives, without the nodes that cover no word."""
        nodes: list[Any] = []
        unclosed: list[Any] = [["", 0, False]]
        for step, name in walk:
            if step is Step.OPEN:
                unclosed.append([name, 0, False])
                nodes.append(unclosed[-1])
            elif step is Step.WORD:
                nodes.append((name, 0, True))
                unclosed[-1][1] += 1
            elif unclosed.pop()[1]:
                unclosed[-1][1] += 1
            else:
                nodes.pop()
        self.add_nodes(nodes)

    def finish(self) -> Treebank:
        """The trees added so far."""
        symbols = np.array(self._symbols, dtype=np.int32)
        return Treebank(
            tuple(self._labels),
            tuple(self._words),
            np.where(symbols < 0, len(self._labels) + ~symbols, symbols),
            np.array(self._arities, dtype=np.int32),
            np.array(self._offsets, dtype=np.int64),
            tuple(self._skipped),
        )
