"""Binarised trees and their fragments, spelled as sequences of one-level rules.

A fragment is its rules in preorder, with ``~label`` (that is, ``-1 - label``) for each node on its frontier. A whole
tree is a fragment with no frontier.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import gammaln

from gramzoo.structures.compiled import Floats, Ints, kernel
from gramzoo.structures.hypergraph import COLUMNS, HEAD, LEFT, NONE, OUTCOME, POSITION, RIGHT
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import offsets_of

RULE = OUTCOME
"""Trees and parse forests are hypergraphs, top-down, whose edges have a rule as their outcome."""


class Trees(Protocol):
    """Trees in preorder, as a ``Treebank`` holds them: symbols from ``len(labels)`` up are words."""

    @property
    def labels(self) -> Sequence[str]: ...
    @property
    def symbols(self) -> Ints: ...
    @property
    def arities(self) -> Ints: ...
    @property
    def offsets(self) -> Ints: ...


class Preorder(NamedTuple):
    """The arrays of some trees or fragments: ``Treebank(labels, words, *preorder)`` names their symbols."""

    symbols: Ints
    arities: Ints
    offsets: Ints


@dataclass(frozen=True, eq=False)
class Rules:
    """The one-level rules of a binarised treebank, with their counts. ``vars(rules)`` can be saved as arrays.

    Rule ``r`` rewrites ``parents[r]`` as ``lefts[r]`` and ``rights[r]``. With no right child (-1), the left one is
    a label or a word. ``longest_chain`` is the most unary rules over labels that the trees stack on one another.
    """

    parents: Ints
    lefts: Ints
    rights: Ints
    counts: Floats
    labels: int
    root: int
    longest_chain: int

    def __post_init__(self) -> None:
        for name in ("labels", "root", "longest_chain"):  # Saved numbers come back as arrays with no axes.
            object.__setattr__(self, name, int(getattr(self, name)))

    def __len__(self) -> int:
        return len(self.parents)

    @property
    def arities(self) -> Ints:
        """The number of labelled children of each rule: 0 for a word."""
        return (self.lefts < self.labels).astype(np.int64) + (self.rights != NONE)

    def pcfg_base(self) -> Floats:
        """The log-probability of each rule in the treebank's own PCFG."""
        return np.log(self.counts / np.bincount(self.parents, self.counts)[self.parents])

    def poisson_base(self, mean: float = 2.0) -> Floats:
        """The log-probability of each rule as Knight draws it: a Poisson number of uniformly chosen symbols.

        The number is conditioned on being at least one, since a node without children would be on the frontier.
        """
        if not mean > 0:
            raise ValueError(f"the mean number of children must be above 0, not {mean}")
        children, symbols = np.maximum(self.arities, 1), self.lefts.max() + 1
        return children * np.log(mean / symbols) - gammaln(children + 1) - np.log(np.expm1(mean))

    def as_fragments(self) -> Outcomes:
        """Each rule as a fragment of one level, with its count."""
        rows = zip(self.lefts.tolist(), self.rights.tolist(), self.arities.tolist(), strict=True)
        return Outcomes.of(
            ([rule, ~left, ~right][: 1 + arity] for rule, (left, right, arity) in enumerate(rows)), self.counts
        )

    def roots(self, fragments: Outcomes) -> Ints:
        """The root label of each fragment, which is the restaurant that serves it."""
        return self.parents[fragments.symbols[fragments.offsets[:-1]]]

    def log_base(self, fragments: Outcomes, base: Floats, stop: float | Floats) -> Floats:
        """The base log-probability of each fragment given its root.

        Rules have the log-probabilities ``base``, and a node below the root is on the frontier with the
        probability ``stop``, which is one number or one for each label.
        """
        stops = np.broadcast_to(stop, self.labels)
        expand = np.log1p(-stops)
        terms = np.concatenate([base + expand[self.parents], np.log(stops)[::-1]])
        return fragments.sum_over(terms[fragments.symbols]) - expand[self.roots(fragments)]

    def spell(self, fragments: Outcomes) -> Preorder:
        """Fragments or whole trees as labels and words."""
        is_rule = fragments.symbols >= 0
        rules = np.where(is_rule, fragments.symbols, 0)
        has_word = is_rule & (self.lefts[rules] >= self.labels)
        places = offsets_of(1 + has_word)
        symbols, arities = np.zeros((2, places[-1]), dtype=np.int32)
        symbols[places[:-1]] = np.where(is_rule, self.parents[rules], ~fragments.symbols)
        symbols[places[:-1][has_word] + 1] = self.lefts[rules[has_word]]
        arities[places[:-1]] = np.where(is_rule, 1 + (self.rights[rules] != NONE), 0)
        return Preorder(symbols, arities, places[fragments.offsets])


@dataclass(frozen=True, eq=False)
class RuleTrees:
    """A binarised treebank as rules. Tree ``t`` is the labelled nodes ``offsets[t]:offsets[t + 1]``, in preorder.

    Row ``n`` of ``nodes`` is the hypergraph edge that builds node ``n`` from its children by its rule.
    """

    rules: Rules
    nodes: Ints
    offsets: Ints

    @staticmethod
    def of(trees: Trees) -> "RuleTrees":
        """Read the rules off trees in which each node has one word, or one or two labelled children."""
        if len(trees.offsets) < 2:
            raise ValueError("there is no tree with words to learn from")
        labels, is_label = len(trees.labels), trees.symbols < len(trees.labels)
        inner, rights = np.flatnonzero(is_label), _right_children(trees.arities)[is_label]
        roots, binary = trees.symbols[trees.offsets[:-1]], rights != NONE
        if (
            not np.isin(trees.arities[inner], (1, 2)).all()
            or not (is_label[inner[binary] + 1] & is_label[rights[binary]]).all()
            or (roots != roots[0]).any()
        ):
            raise ValueError("the trees must be binarised first")
        children = trees.symbols[inner + 1], np.where(binary, trees.symbols[rights], NONE)
        shape = (labels, int(trees.symbols.max()) + 1, labels + 1)
        keys = np.ravel_multi_index((trees.symbols[inner], children[0], children[1] + 1), shape)
        distinct, node_rules, counts = np.unique(keys, return_inverse=True, return_counts=True)
        rule_parents, rule_lefts, rule_rights = np.unravel_index(distinct, shape)

        numbers = offsets_of(is_label.astype(np.int64))
        nodes = np.empty((len(inner), COLUMNS), dtype=np.int32)
        nodes[:, HEAD] = nodes[:, POSITION] = np.arange(len(inner))
        nodes[:, LEFT] = np.where(is_label[inner + 1], numbers[inner + 1], NONE)
        nodes[:, RIGHT] = np.where(binary, numbers[rights], NONE)
        nodes[:, RULE] = node_rules
        chain_ends = np.flatnonzero(binary | (nodes[:, LEFT] == NONE))
        longest_chain = np.diff(chain_ends, prepend=-1).max() - 1
        rules = Rules(
            rule_parents.copy(),
            rule_lefts.copy(),
            rule_rights - 1,
            counts.astype(float),
            labels,
            roots[0],
            longest_chain,
        )
        return RuleTrees(rules, nodes, numbers[trees.offsets])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def fragments(self, split: Ints) -> Outcomes:
        """The distinct fragments, with counts, left by cutting above every root and each node flagged in ``split``."""
        flags = np.array(split, dtype=np.int8)
        flags[self.offsets[:-1]] = 1
        symbols, offsets = _spell_fragments(self.nodes, self.rules.parents, flags, int(flags.sum()))
        return Outcomes(symbols, offsets, np.ones(len(offsets) - 1)).merged()


@kernel
def _right_children(arities: Ints) -> Ints:
    rights, ends = np.full(len(arities), NONE), np.empty(len(arities), dtype=np.int64)
    for node in range(len(arities) - 1, -1, -1):
        end = node + 1
        for child in range(arities[node]):
            if child == 1:
                rights[node] = end
            end = ends[end]
        ends[node] = end
    return rights


@kernel
def _spell_fragments(nodes: Ints, parents: Ints, split: Ints, fragments: int) -> tuple[Ints, Ints]:
    symbols = np.empty(len(nodes) + fragments, dtype=np.int32)
    offsets, pending = np.zeros(fragments + 1, dtype=np.int64), np.empty(len(nodes) + 1, dtype=np.int32)
    size = written = 0
    for root in range(len(nodes)):
        if not split[root]:
            continue
        pending[0], waiting = root, 1
        while waiting:
            waiting -= 1
            node = pending[waiting]
            if split[node] and node != root:
                symbols[size] = ~parents[nodes[node, RULE]]
            else:
                symbols[size] = nodes[node, RULE]
                for child in (nodes[node, RIGHT], nodes[node, LEFT]):
                    pending[waiting] = child
                    waiting += child != NONE
            size += 1
        written += 1
        offsets[written] = size
    return symbols[:size], offsets
