"""A bounded set of candidate fragments, and all the ways to cut a treebank into them."""

import numpy as np

from gramzoo.structures.compiled import Ints
from gramzoo.structures.fragments.matching import index_fragments, match
from gramzoo.structures.fragments.rules import RULE, RuleTrees
from gramzoo.structures.hypergraph import LEFT, NONE, OUTCOME, RIGHT, Tilings
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import offsets_of, ranges


class _Occurrences:
    """The fragments of one size that fit at each node. The last node stands for a missing child."""

    def __init__(self, nodes: Ints, fragments: Ints, node_count: int) -> None:
        self.fragments = fragments[np.argsort(nodes, kind="stable")]
        self.sizes = np.bincount(nodes, minlength=node_count + 1)
        self.starts = offsets_of(self.sizes)[:-1]


def _combine(nodes: Ints, left: _Occurrences, right: _Occurrences) -> Ints:
    """Rows of node, left fragment and right fragment, for each pair of fragments that fit at a node's children."""
    lefts, rights = nodes[:, LEFT], nodes[:, RIGHT]
    pairs = left.sizes[lefts] * right.sizes[rights]
    node = np.repeat(np.arange(len(nodes)), pairs)
    first, second = np.divmod(ranges(np.zeros_like(pairs), pairs), right.sizes[rights[node]])
    return np.stack(
        [node, left.fragments[left.starts[lefts[node]] + first], right.fragments[right.starts[rights[node]] + second]]
    )


def candidate_fragments(
    trees: RuleTrees, limit: int = 50_000, largest: int = 6, fewest: int = 2, whole_trees: bool = False
) -> Outcomes:
    """Every one-level rule, at most ``limit`` repeated fragments, and with ``whole_trees`` every tree.

    Repeated fragments have up to ``largest`` rules and occur at least ``fewest`` times. They are grown from smaller
    ones, and each size keeps its commonest. The counts say how often each candidate occurs, and candidates with the
    same root are neighbours, in the order of the labels.
    """
    rules, nodes, node_count = trees.rules, trees.nodes, len(trees.nodes)
    children = np.stack([rules.lefts, rules.rights], axis=1).tolist()
    # Fragment 0, of size 0, is the frontier: it fits everywhere.
    spellings: list[list[int]] = [[]]
    counts: list[int] = []
    by_size = [_Occurrences(np.arange(node_count + 1), np.zeros(node_count + 1, dtype=np.int64), node_count)]
    for size in range(1, largest + 1):
        node, left, right = np.hstack([_combine(nodes, by_size[n], by_size[size - 1 - n]) for n in range(size)])
        shape = (len(rules), len(spellings), len(spellings))
        keys = np.ravel_multi_index((nodes[node, RULE], left, right), shape)
        distinct, which, frequencies = np.unique(keys, return_inverse=True, return_counts=True)
        kept = np.argsort(-frequencies, kind="stable")
        if size > 1:
            share = (limit + len(rules) - len(counts)) // (largest + 1 - size)
            kept = kept[frequencies[kept] >= fewest][:share]
        numbers = np.zeros(len(distinct), dtype=np.int64)
        numbers[kept] = len(spellings) + np.arange(len(kept))
        for rule, *parts in np.transpose(np.unravel_index(distinct[kept], shape)).tolist():
            labelled = [pair for pair in zip(parts, children[rule], strict=True) if 0 <= pair[1] < rules.labels]
            spellings.append([rule, *(symbol for part, label in labelled for symbol in spellings[part] or [~label])])
        counts += frequencies[kept].tolist()
        found = numbers[which] > 0
        by_size.append(_Occurrences(node[found], numbers[which][found], node_count))

    candidates = Outcomes.of(spellings[1:], counts)
    if whole_trees:
        both = Outcomes.total([candidates, trees.fragments(np.zeros(node_count, dtype=np.int8))])
        candidates = both.with_counts(np.append(candidates.counts, both.counts[len(candidates) :]))
    return candidates.select(np.argsort(rules.roots(candidates), kind="stable"))


def tree_cuts(trees: RuleTrees, candidates: Outcomes) -> Tilings:
    """The structure of all cuts of each tree into distinct candidates. Its positions are the labelled nodes."""
    table, slots = index_fragments(trees.rules, candidates.with_counts(np.ones(len(candidates))))
    edges = match(trees.nodes, 0, len(trees.nodes), table, False)
    numbers = np.full(len(table), NONE, dtype=np.int32)
    numbers[slots] = np.arange(len(candidates))
    edges[:, OUTCOME] = numbers[edges[:, OUTCOME]]
    return Tilings("fragments", edges, trees.offsets[:-1], trees.offsets, np.zeros(len(candidates)))
