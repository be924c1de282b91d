"""The best non-projective tree with a single root (Chu and Liu 1965; Edmonds 1967), in quadratic time.

An arc from the root is treated as infinitely worse than any other. A group of words then takes one only when
no other arc enters it, so the result has as few root arcs as possible, and the best score among such trees.
"""

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, inlined, kernel

_NONE = -1


@inlined
def _contract(arcs: Floats, length: int, incoming: Floats, links: Ints) -> int:
    """Give every node its best head, merging each cycle into a new node; return the number of nodes.

    Nodes are the words and then the cycles. ``incoming[node, head]`` is the best score of an arc from a word,
    or from the root in column ``length``; once the node has chosen, it is relative to that choice.
    """
    chosen, group, first_member, next_member = links[0], links[1], links[2], links[3]
    for word in range(length):
        for head in range(length):
            incoming[word, head] = arcs[head * length + word]
        incoming[word, length], incoming[word, word] = incoming[word, word], -np.inf
        group[word] = word

    node, nodes = 0, length
    while node < nodes:
        best, peak = length, -np.inf
        for head in range(length):
            if incoming[node, head] > peak:
                best, peak = head, incoming[node, head]
        chosen[node] = best
        if best < length:
            for head in range(length + 1):
                incoming[node, head] -= peak
            # Nodes choose in order, so the walk ends at a later node, at the root, or back here.
            ancestor = group[best]
            while ancestor < node and chosen[ancestor] < length:
                ancestor = group[chosen[ancestor]]
            if ancestor == node:
                for head in range(length + 1):
                    incoming[nodes, head] = incoming[node, head]
                first_member[nodes], next_member[node] = node, _NONE
                member = group[best]
                while member != node:
                    for head in range(length + 1):
                        incoming[nodes, head] = max(incoming[nodes, head], incoming[member, head])
                    first_member[nodes], next_member[member] = member, first_member[nodes]
                    member = group[chosen[member]]
                member = first_member[nodes]
                while member != _NONE:
                    for word in range(length):
                        group[word] = nodes if group[word] == member else group[word]
                    member = next_member[member]
                for word in range(length):
                    incoming[nodes, word] = -np.inf if group[word] == nodes else incoming[nodes, word]
                nodes += 1
        node += 1
    return nodes


@inlined
def _expand(length: int, nodes: int, incoming: Floats, links: Ints) -> None:
    """Open the cycles, latest first: the member that gains most takes the cycle's head for its own."""
    chosen, first_member, next_member = links[0], links[2], links[3]
    for cycle in range(nodes - 1, length - 1, -1):
        head = chosen[cycle]
        entry = member = first_member[cycle]
        while member != _NONE:
            if incoming[member, head] > incoming[entry, head]:
                entry = member
            member = next_member[member]
        chosen[entry] = head


@kernel
def best_trees(
    sentences: Ints, word_starts: Ints, cell_starts: Ints, arcs: Floats, scores: Floats, heads: Ints
) -> None:
    """Write the best trees of ``sentences``, which go longest first; with no tree, a score is ``-inf``."""
    longest = word_starts[sentences[0] + 1] - word_starts[sentences[0]]
    incoming, links = np.empty((2 * longest, longest + 1)), np.empty((4, 2 * longest), np.int64)
    for sentence in sentences:
        start, length = word_starts[sentence], word_starts[sentence + 1] - word_starts[sentence]
        cells = arcs[cell_starts[sentence] : cell_starts[sentence + 1]]
        _expand(length, _contract(cells, length, incoming, links), incoming, links)
        score, roots = 0.0, 0
        for word in range(length):
            head = links[0, word]
            roots += head == length
            heads[start + word] = 0 if head == length else head + 1
            score += cells[(word if head == length else head) * length + word]
        scores[sentence] = score if roots == 1 else -np.inf
