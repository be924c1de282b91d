"""A learned tree-substitution grammar, and generating trees from it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.fragments.matching import Process
from gramzoo.structures.fragments.rules import Preorder, Rules
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import sum_by
from gramzoo.structures.restaurant import Prior

_ATTEMPTS = 1000


@dataclass(frozen=True, eq=False)
class Grammar:
    """Distinct fragments with counts, backed off to a base distribution.

    A fragment has the probability (count + concentration x base) / (total + concentration), where the total counts
    the fragments with its root. ``base`` has a log-probability for each rule, and ``prior`` holds ``concentration``
    and ``stop``. With no fragments and the treebank's own base, this is the treebank PCFG.
    """

    rules: Rules
    fragments: Outcomes
    base: Floats
    prior: Prior

    @staticmethod
    def pcfg(rules: Rules) -> "Grammar":
        """The treebank PCFG: each rule has its relative frequency."""
        return Grammar(rules, Outcomes.of([]), rules.pcfg_base(), {"concentration": 1.0, "stop": 0.5})

    @property
    def process(self) -> Process:
        """The base and the prior, for kernels."""
        return Process.of(self.rules, self.base, self.prior)

    @property
    def totals(self) -> Floats:
        """The summed counts of the fragments under each root label."""
        return sum_by(self.rules.roots(self.fragments), self.fragments.counts, self.rules.labels)

    def log_probabilities(self) -> Floats:
        """The log-probability of each fragment, given its root."""
        roots, concentration = self.rules.roots(self.fragments), self.process.concentration
        masses = concentration[roots] * np.exp(self.rules.log_base(self.fragments, self.base, self.prior["stop"]))
        with np.errstate(divide="ignore"):
            return np.log((self.fragments.counts + masses) / (self.totals + concentration)[roots])

    def generate(self, trees: int, random: np.random.Generator, max_nodes: int = 1000) -> Preorder:
        """Draw binarised trees of at most ``max_nodes`` labelled nodes. The base draws only rules that were seen."""
        rules, process, totals = self.rules, self.process, self.totals
        fragments = self.fragments.sequences()
        draw_fragment = _drawer(rules.roots(self.fragments), self.fragments.counts, random)
        draw_rule = _drawer(rules.parents, np.exp(self.base), random)
        arities = rules.arities

        def attempt() -> list[int] | None:
            tree: list[int] = []
            pending = [(~rules.root, False)]  # A rule or an open label, and whether the base is making it.
            while pending and len(tree) <= max_nodes:
                symbol, in_base = pending.pop()
                label = ~symbol
                if symbol >= 0:
                    tree.append(symbol)
                elif (in_base and random.random() >= np.exp(process.log_stop[label])) or (
                    random.random() * (totals[label] + process.concentration[label]) >= totals[label]
                ):
                    tree.append(rule := draw_rule(label))
                    children = (rules.lefts[rule], rules.rights[rule])[: arities[rule]]
                    pending.extend((~child, True) for child in reversed(children))
                else:
                    pending.extend((part, False) for part in reversed(fragments[draw_fragment(label)]))
            return tree if len(tree) <= max_nodes else None

        def draw_tree() -> list[int]:
            for _ in range(_ATTEMPTS):
                if tree := attempt():
                    return tree
            raise ValueError(f"the grammar gave no tree of at most {max_nodes} nodes in {_ATTEMPTS} attempts")

        return rules.spell(Outcomes.of(draw_tree() for _ in range(trees)))


def _drawer(labels: Ints, weights: Floats, random: np.random.Generator) -> Callable[[int], int]:
    """A function that draws one of the entries with a given label, in proportion to their weights."""
    groups: dict[int, tuple[Ints, Floats]] = {}

    def draw(label: int) -> int:
        if label not in groups:
            groups[label] = np.flatnonzero(labels == label), np.cumsum(weights[labels == label])
        members, sums = groups[label]
        return int(members[np.searchsorted(sums, random.random() * sums[-1], side="right")])

    return draw
