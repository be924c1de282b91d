"""One chain over two explanations of the same trees: their fragments, and their nodes' hidden states."""

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.fragments.rules import Rules
from gramzoo.structures.fragments.sampler import FragmentSampler
from gramzoo.structures.fragments.states import StateSampler
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.restaurant import Likelihood, Prior, Restaurant


class RefinedSampler(Restaurant):
    """Given the trees, cuts and states are independent, so their log joints add up. Only the cuts are heated.

    After the fragments, the outcomes list the cells of the table of states, each as one symbol beyond the rules.
    """

    def __init__(self, fragments: FragmentSampler, states: StateSampler) -> None:
        self.fragments, self.states = fragments, states

    def sweep(self, prior: Prior, temperature: float, random: np.random.Generator) -> None:
        self.fragments.sweep(prior, temperature, random)
        self.states.sweep(random)

    def log_joint(self, prior: Prior) -> float:
        return self.fragments.log_joint(prior) + self.states.log_joint

    def likelihoods(self, prior: Prior, random: np.random.Generator) -> dict[str, Likelihood]:
        return self.fragments.likelihoods(prior, random)

    def outcomes(self) -> Outcomes:
        cells, counts = self.states.counts()
        symbols = (cells + len(self.states.trees.rules)).astype(np.int32)
        return Outcomes.total([self.fragments.outcomes(), Outcomes(symbols, np.arange(len(cells) + 1), counts)])

    def boundaries(self) -> Ints:
        return self.fragments.boundaries()

    def statistics(self) -> dict[str, float]:
        """Those of the fragments, with the lower of the two rates of acceptance."""
        found = self.fragments.statistics()
        return {**found, "acceptance": min(found["acceptance"], self.states.acceptance)}


def fragments_among(outcomes: Outcomes, rules: Rules) -> Outcomes:
    """The outcomes that are fragments."""
    return outcomes.select(outcomes.symbols[outcomes.offsets[:-1]] < len(rules))


def cells_among(outcomes: Outcomes, rules: Rules) -> tuple[Ints, Floats]:
    """The other outcomes, as ``StateSampler.counts`` gave them."""
    cells = outcomes.symbols[outcomes.offsets[:-1]] - len(rules)
    return cells[cells >= 0], outcomes.counts[cells >= 0]
