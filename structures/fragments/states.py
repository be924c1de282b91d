"""Latent symbol refinement: each node of a known tree has one of a few hidden states, which say what kind of phrase or
word it is (Matsuzaki, Miyao and Tsujii 2005).

A node draws its rule given its label and state, and then each child's state given the rule and its own state. With
the children independent, a node costs the square of the number of states and not the cube. A root has the state 0.
All these choices have symmetric Dirichlet priors, which the sampler integrates out.
"""

from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, choose, inlined, kernel
from gramzoo.structures.fragments.rules import RULE, Rules, RuleTrees
from gramzoo.structures.hypergraph import LEFT, NONE
from gramzoo.structures.ragged import offsets_of, sum_by
from gramzoo.structures.vectors import WIDTH, aligned, aligned_zeros, load, repeated, store, summed

RULE_MASS = 1.0
"""The prior's weight on each rule, spread over the states of its parent."""

CHILD_MASS = 2.0
"""The prior's weight on a child's states together."""

MOST_CELLS = 1 << 28


class StateTable(NamedTuple):
    """Numbers about rules, with a column for each state of the parent.

    Row ``r`` of ``cells`` is about rule ``r``. Row ``children[r] + side * states + y`` is about its child on that
    side having the state ``y``. Columns are padded with zeros to whole vectors.
    """

    cells: Floats
    children: Ints
    states: int

    @staticmethod
    def zeros(rules: Rules, states: int) -> "StateTable":
        children = len(rules) + states * offsets_of(rules.arities)
        if children[-1] * states > MOST_CELLS:
            raise ValueError(
                f"{len(rules):,} rules with {states} states need {children[-1] * states:,} counts, "
                f"and the limit is {MOST_CELLS:,}; use fewer states"
            )
        return StateTable(aligned_zeros(children[-1], states), children, states)


class _Counts(NamedTuple):
    """A ``StateTable`` of counts, with each label's total in each state, and the prior's share of that total."""

    table: StateTable
    totals: Floats
    masses: Floats
    parents: Ints


class StateSampler:
    """Redraws the states of a whole tree from the counts of the others, with a Metropolis-Hastings correction."""

    def __init__(self, trees: RuleTrees, states: int, random: np.random.Generator) -> None:
        self.trees, rules = trees, trees.rules
        self.states = random.integers(states, size=len(trees.nodes), dtype=np.int8)
        """The state of each labelled node, in preorder."""
        self.states[trees.offsets[:-1]] = 0
        masses = RULE_MASS / states * sum_by(rules.parents, np.ones(len(rules)), rules.labels)
        table = StateTable.zeros(rules, states)
        self._counts = _Counts(table, aligned_zeros(rules.labels, states), masses, rules.parents)
        self.log_joint = _move(trees.nodes, 0, len(trees.nodes), self.states, self._counts, 1.0)
        """The log-probability of the trees together with their states."""
        self.acceptance = 1.0

    def sweep(self, random: np.random.Generator) -> None:
        trees = self.trees
        below = aligned(np.diff(trees.offsets).max(), self._counts.table.states)
        gain, self.acceptance = _sweep(trees.nodes, trees.offsets, self.states, self._counts, below, random)
        self.log_joint += gain

    def counts(self) -> tuple[Ints, Floats]:
        """The cells of an unpadded ``StateTable`` that are in use, numbered row by row, and their counts."""
        cells, _, states = self._counts.table
        rows, columns = np.divmod(np.flatnonzero(cells > 0), cells.shape[1])
        return rows * states + columns, cells[rows, columns]


@inlined
def from_child(cells: Floats, row: int, states: int, below: Floats, child: int, column: int) -> float:
    """A vector over the parent's states: the rows about a child, weighted by the child's row of ``below``."""
    total = repeated(0.0)
    for state in range(states):
        total = total + load(cells, row + state, column) * repeated(below[child, state])
    return total


@bare_kernel
def _move(nodes: Ints, start: int, end: int, chosen: Ints, counts: _Counts, change: float) -> float:
    """Add nodes one by one, remove them, or with no change leave the counts frozen; return their log-probability."""
    (cells, children, states), totals, masses, parents = counts
    total, product, own = 0.0, 1.0, min(change, 0.0)  # A node that is being removed does not count itself.
    for node in range(start, end):
        rule, state = nodes[node, RULE], chosen[node]
        uses, label = cells[rule, state] + own, parents[rule]
        above, beneath = uses + RULE_MASS / states, totals[label, state] + own + masses[label]
        for side in range(2):
            if nodes[node, LEFT + side] != NONE:
                row = children[rule] + side * states + chosen[nodes[node, LEFT + side]]
                above *= cells[row, state] + own + CHILD_MASS / states
                beneath *= uses + CHILD_MASS
                cells[row, state] += change
        cells[rule, state] += change
        totals[label, state] += change
        product *= above / beneath
        if product < 1e-200:
            total, product = total + np.log(product), 1.0
    return total + np.log(product)


@bare_kernel
def _sum_up(nodes: Ints, start: int, end: int, counts: _Counts, is_state: Floats, below: Floats) -> None:
    """For each node of a tree, the probability of what is under it given each state, scaled to sum to one."""
    (cells, children, states), totals, masses, parents = counts
    for node in range(end - 1, start - 1, -1):
        rule, total = nodes[node, RULE], repeated(0.0)
        for column in range(0, states, WIDTH):
            uses = load(cells, rule, column)
            above = uses + load(is_state, 0, column) * repeated(RULE_MASS / states)
            beneath = load(totals, parents[rule], column) + repeated(masses[parents[rule]])
            for side in range(2):
                child = nodes[node, LEFT + side]
                if child != NONE:
                    seen = from_child(cells, children[rule] + side * states, states, below, child - start, column)
                    above = above * (seen + repeated(CHILD_MASS / states))
                    beneath = beneath * (uses + repeated(CHILD_MASS))
            above = above / beneath
            store(below, node - start, column, above)
            total = total + above
        scale = repeated(1.0 / summed(total))
        for column in range(0, states, WIDTH):
            store(below, node - start, column, load(below, node - start, column) * scale)


@bare_kernel
def _draw_down(nodes: Ints, start: int, end: int, chosen: Ints, table: StateTable, below: Floats, luck: Floats) -> None:
    cells, children, states = table
    for node in range(start, end):
        for side in range(2):
            child = nodes[node, LEFT + side]
            if child != NONE:
                row, weights, total = children[nodes[node, RULE]] + side * states, below[child - start], 0.0
                for state in range(states):
                    weights[state] *= cells[row + state, chosen[node]] + CHILD_MASS / states
                    total += weights[state]
                chosen[child] = choose(weights, states, total * luck[child - start])


@kernel
def _sweep(
    nodes: Ints, offsets: Ints, chosen: Ints, counts: _Counts, below: Floats, random: np.random.Generator
) -> tuple[float, float]:
    """Return the change in the log joint, and the share of the proposals that were accepted."""
    is_state, luck, previous = np.zeros((1, below.shape[1])), np.empty(len(below)), np.empty(len(below), np.int8)
    for state in range(counts.table.states):
        is_state[0, state] = 1.0
    gain, rejected = 0.0, 0
    for tree in range(len(offsets) - 1):
        start, end = offsets[tree], offsets[tree + 1]
        for node in range(start, end):
            previous[node - start], luck[node - start] = chosen[node], random.random()
        before = _move(nodes, start, end, chosen, counts, -1.0)
        proposal_odds = _move(nodes, start, end, chosen, counts, 0.0)
        _sum_up(nodes, start, end, counts, is_state, below)
        _draw_down(nodes, start, end, chosen, counts.table, below, luck)
        proposal_odds -= _move(nodes, start, end, chosen, counts, 0.0)
        after = _move(nodes, start, end, chosen, counts, 1.0)
        if random.standard_exponential() >= before - after - proposal_odds:
            gain += after - before
            continue
        rejected += 1
        _move(nodes, start, end, chosen, counts, -1.0)
        for node in range(start, end):
            chosen[node] = previous[node - start]
        _move(nodes, start, end, chosen, counts, 1.0)
    return gain, 1.0 - rejected / (len(offsets) - 1)
