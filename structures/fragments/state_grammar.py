"""The grammar that a chain's counts of hidden states imply, and the posterior that it gives a forest of parses."""

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel
from gramzoo.structures.fragments.rules import RULE, Rules
from gramzoo.structures.fragments.states import StateTable, from_child
from gramzoo.structures.hypergraph import HEAD, LEFT, NONE
from gramzoo.structures.vectors import WIDTH, aligned, aligned_zeros, load, repeated, store, summed

_UNUSED_STATE = 1e-3


class StateGrammar:
    """Made from the ``cells`` and ``counts`` of ``StateSampler.counts``, or from their mean over one chain's draws.

    Each choice is smoothed with ``smoothing`` more observations of the same choice made in any state.
    """

    def __init__(self, rules: Rules, states: int, cells: Ints, counts: Floats, smoothing: float = 3.0) -> None:
        self.table = StateTable.zeros(rules, states)
        """For a rule, its probability in each state over that in the PCFG; for a child's state, its probability."""
        table = self.table.cells[:, :states]
        table[np.divmod(cells, states)] = counts
        uses, pairs = table[: len(rules)], table[len(rules) :].reshape(-1, states, states)

        def by_label(values: Floats) -> Floats:
            sums = np.zeros((rules.labels, states))
            np.add.at(sums, rules.parents, values)
            return sums / sums.sum(axis=1, keepdims=True)

        usual = by_label(uses + _UNUSED_STATE)
        has_child = np.arange(2) < rules.arities[:, None]
        owners, children = np.nonzero(has_child)[0], np.column_stack([rules.lefts, rules.rights])[has_child]
        in_any_state = (pairs.sum(axis=2) + usual[children]) / (rules.counts[owners, None] + 1)
        pairs += smoothing * in_any_state[:, :, None]
        pairs /= uses[owners, None, :] + smoothing
        # By Bayes's rule, P(rule | state) / P(rule) = P(state | rule) / P(state), all given the label.
        uses += smoothing * usual[rules.parents]
        uses /= rules.counts[:, None] + smoothing
        uses /= by_label(uses * rules.counts[:, None])[rules.parents]

    def posteriors(self, forest: Ints, shares: Floats) -> Floats:
        """The probability of each edge of a top-down forest, whose items are numbered from its goal, 0.

        ``shares`` has each edge's probability under the PCFG, given its head. Sums are then ratios to the PCFG's,
        which need no scaling. Should one overflow all the same, the result is not finite.
        """
        items, states, used = int(forest[:, HEAD].max()) + 1, self.table.states, np.empty(len(forest))
        sums = aligned_zeros(items, states), aligned_zeros(items, states), aligned(2 * len(forest), states)
        _inside_outside(forest, shares, self.table, *sums, used)
        return used


@bare_kernel
def _inside_outside(
    forest: Ints, shares: Floats, table: StateTable, below: Floats, outside: Floats, sides: Floats, used: Floats
) -> None:
    cells, children, states = table
    for edge in range(len(forest) - 1, -1, -1):
        head, rule = forest[edge, HEAD], forest[edge, RULE]
        for column in range(0, states, WIDTH):
            weight = load(cells, rule, column) * repeated(shares[edge])
            for side in range(2):
                child, given = forest[edge, LEFT + side], repeated(1.0)
                if child != NONE:
                    given = from_child(cells, children[rule] + side * states, states, below, child, column)
                store(sides, 2 * edge + side, column, given)
                weight = weight * given
            store(below, head, column, load(below, head, column) + weight)
    outside[0, 0] = 1.0 / below[0, 0] if below[0, 0] < np.inf else np.nan
    for edge in range(len(forest)):
        head, rule, total = forest[edge, HEAD], forest[edge, RULE], repeated(0.0)
        for column in range(0, states, WIDTH):
            weight = load(cells, rule, column) * repeated(shares[edge]) * load(outside, head, column)
            left, right = load(sides, 2 * edge, column), load(sides, 2 * edge + 1, column)
            total = total + weight * left * right
            # From here on, a side holds the weight of everything but its child.
            store(sides, 2 * edge, column, weight * right)
            store(sides, 2 * edge + 1, column, weight * left)
        used[edge] = summed(total)
        for side in range(2):
            child = forest[edge, LEFT + side]
            for state in range(states if child != NONE else 0):
                row, total = children[rule] + side * states + state, repeated(0.0)
                for column in range(0, states, WIDTH):
                    total = total + load(sides, 2 * edge + side, column) * load(cells, row, column)
                outside[child, state] += summed(total)
