"""Finding every way in which known fragments cover a tree, or a whole forest of parses.

One count table indexes the fragments. It holds each whole fragment, each *part* (what lies under a node inside a
fragment), and each *prefix* (a rule with the part under its left child). A frontier node has the key 0.
"""

from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.count_table import CountTable, add, count_of, empty_table, extend, find, with_room
from gramzoo.structures.fragments.rules import RULE, Rules
from gramzoo.structures.hypergraph import HEAD, LEFT, NONE, OUTCOME, POSITION, RIGHT, empty_edges, put_edge, with_rows
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.restaurant import Prior, positive

# Outcomes of the edges that place no known fragment, beside NONE for those that only build a part.
BASE_RULE, FROM_BASE, STOP, EXPAND = -2, -3, -4, -5


class Process(NamedTuple):
    """The prior in the form that kernels read: two arrays by rule, then four by label."""

    parents: Ints
    base: Floats
    concentration: Floats
    log_concentration: Floats
    log_stop: Floats
    log_expand: Floats

    @staticmethod
    def of(rules: Rules, base: Floats, prior: Prior) -> "Process":
        """Check ``concentration`` and ``stop`` in the prior, and give each label its own."""
        concentration = np.full(rules.labels, positive(prior, "concentration"))
        stop = np.full(rules.labels, positive(prior, "stop", below=1))
        return Process(rules.parents, base, concentration, np.log(concentration), np.log(stop), np.log1p(-stop))


@bare_kernel
def prefix_key(rule: int, left: int) -> int:
    """The key of a rule and the part under its left child."""
    return extend(np.int64(rule), left)  # type: ignore[arg-type]


@bare_kernel
def fragment_key(rule: int, left: int, right: int) -> int:
    """The key of a fragment, from its top rule and the keys of the parts under it. As a part, it has ``~key``."""
    return extend(prefix_key(rule, left), right)


@bare_kernel
def index_node(table: CountTable, rule: int, left: int, right: int, is_root: bool, change: float) -> int:
    """Enter one node of a fragment in the index, or take it out, and return the key of what lies under it."""
    key = fragment_key(rule, left, right)
    add(table, key if is_root else ~key, change)
    if left:
        add(table, prefix_key(rule, left), change)
    return key


def index_fragments(rules: Rules, fragments: Outcomes) -> tuple[CountTable, Ints]:
    """An index of distinct fragments with positive counts, and the slot at which it holds each."""
    return _index_fragments(fragments.symbols, fragments.offsets, fragments.counts, rules.arities)


@kernel
def _index_fragments(symbols: Ints, offsets: Ints, counts: Floats, arities: Ints) -> tuple[CountTable, Ints]:
    table = empty_table()
    keys, stack = np.empty(len(counts), dtype=np.int64), np.empty(len(symbols), dtype=np.int64)
    for fragment in range(len(counts)):
        start, end = offsets[fragment], offsets[fragment + 1]
        table = with_room(table, 2 * (end - start))
        height = 0
        for index in range(end - 1, start - 1, -1):
            rule, key = symbols[index], 0
            if rule >= 0:
                left = stack[height - 1] if arities[rule] > 0 else 0
                right = stack[height - 2] if arities[rule] > 1 else 0
                height -= arities[rule]
                key = index_node(table, rule, left, right, index == start, counts[fragment])
            stack[height] = key
            height += 1
        keys[fragment] = stack[0]
    for fragment in range(len(counts)):
        keys[fragment] = find(table, keys[fragment])
    return table, keys


@bare_kernel
def _part_number(keys: Ints, first: int, parts: int, key: int) -> int:
    """Where a key is among ``keys[first:parts]``; it is appended if it is new."""
    for part in range(first, parts):
        if keys[part] == key:
            return part
    keys[parts] = key
    return parts


@kernel
def match(forest: Ints, first_item: int, items: int, table: CountTable, back_off: bool) -> Ints:
    """The hypergraph of all derivations of the trees in a forest.

    The forest has the items from ``first_item`` on, top-down, with the edges of each item side by side. In the
    result, item ``i`` says that a fragment starts at the forest's item ``first_item + i``. An edge's position is the
    row of the forest that it came from, and its outcome the slot of the fragment that it places, if any. With
    ``back_off``, any fragment can also be built rule by rule from the base (Cohn and Blunsom 2010).
    """
    # After the items that start a fragment come those inside a base fragment, those either way, and the parts.
    in_base, either, in_part = items, 2 * items, 3 * items
    edges, size = empty_edges(8 * len(forest)), 0
    keys, parts = np.empty(len(edges), dtype=np.int64), 0
    # The last entries serve a missing child, which has no parts.
    first_part, end_part = np.zeros(items + 1, dtype=np.int64), np.zeros(items + 1, dtype=np.int64)
    for row in range(len(forest) - 1, -1, -1):
        head, rule = forest[row, HEAD] - first_item, forest[row, RULE]
        left, right = max(forest[row, LEFT] - first_item, NONE), max(forest[row, RIGHT] - first_item, NONE)
        if row == len(forest) - 1 or forest[row + 1, HEAD] != forest[row, HEAD]:
            first_part[head] = parts
        # On each side, the choice just before the child's first part stands for leaving it on the frontier.
        for left_part in range(first_part[left] - 1, end_part[left]):
            left_key, left_item = 0, left
            if left_part >= first_part[left]:
                left_key, left_item = keys[left_part], in_part + left_part
                if not count_of(table, prefix_key(rule, left_key)):
                    continue
            needed = size + 2 * (end_part[right] - first_part[right]) + 6
            if needed > len(edges):
                edges = with_rows(edges, needed)
                keys = np.concatenate((keys, np.empty(len(edges) - len(keys), dtype=np.int64)))
            for right_part in range(first_part[right] - 1, end_part[right]):
                right_key, right_item = 0, right
                if right_part >= first_part[right]:
                    right_key, right_item = keys[right_part], in_part + right_part
                key = fragment_key(rule, left_key, right_key)
                slot = find(table, key)
                if table[slot]["count"]:
                    size = put_edge(edges, size, head, left_item, right_item, row, slot)
                if count_of(table, ~key):
                    part = _part_number(keys, first_part[head], parts, key)
                    parts = max(parts, part + 1)
                    size = put_edge(edges, size, in_part + part, left_item, right_item, row, NONE)
        end_part[head] = parts
        if back_off:
            left, right = (NONE if left == NONE else either + left), (NONE if right == NONE else either + right)
            size = put_edge(edges, size, in_base + head, left, right, row, BASE_RULE)
            if row == 0 or forest[row - 1, HEAD] != forest[row, HEAD]:
                size = put_edge(edges, size, head, in_base + head, NONE, row, FROM_BASE)
                size = put_edge(edges, size, either + head, head, NONE, row, STOP)
                size = put_edge(edges, size, either + head, in_base + head, NONE, row, EXPAND)
    return edges[:size]


@kernel
def weigh(edges: Ints, forest: Ints, table: CountTable, totals: Floats, process: Process) -> Floats:
    """The log-weights that make a derivation from ``match`` as likely as the restaurants would, counts frozen."""
    weights = np.zeros(len(edges))
    for row in range(len(edges)):
        outcome, rule = edges[row, OUTCOME], forest[edges[row, POSITION], RULE]
        label = process.parents[rule]
        if outcome >= 0 or outcome == FROM_BASE:
            share = table[outcome]["count"] if outcome >= 0 else process.concentration[label]
            weights[row] = np.log(share / (totals[label] + process.concentration[label]))
        elif outcome == BASE_RULE:
            weights[row] = process.base[rule]
        elif outcome == STOP:
            weights[row] = process.log_stop[label]
        elif outcome == EXPAND:
            weights[row] = process.log_expand[label]
    return weights
