"""A treebank's derivations, as a program observes them."""

from typing import Self

import numpy as np

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.fragments.cuts import candidate_fragments, tree_cuts
from gramzoo.structures.fragments.refined import RefinedSampler, fragments_among
from gramzoo.structures.fragments.rules import RuleTrees
from gramzoo.structures.fragments.sampler import FragmentSampler
from gramzoo.structures.fragments.states import StateSampler
from gramzoo.structures.hypergraph import Tilings
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.restaurant import Prior, Restaurant
from gramzoo.structures.unbounded import Unbounded


class Derivations(Unbounded):
    """Every way to cut known trees into fragments. A fragment's context is its root label.

    ``base`` has a log-probability for each rule. The candidates are those of ``candidate_fragments``. A sampler
    starts with each node split with the probability ``initial_split``. With more than one of ``states``, it
    also draws a hidden state for each node.
    """

    has_blocked_sampler = True

    def __init__(
        self, trees: RuleTrees, base: Floats, limit: int, whole_trees: bool, initial_split: float, states: int = 1
    ) -> None:
        self.trees, self.base, self.initial_split = trees, base, initial_split
        self.limit, self.whole_trees, self.states = limit, whole_trees, states
        self.contexts = trees.rules.labels

    def __len__(self) -> int:
        return len(self.trees)

    def restaurant(self, random: np.random.Generator, blocked: bool) -> Restaurant:
        cuts = FragmentSampler(self.trees, self.base, random, blocked=blocked, initial_split=self.initial_split)
        return RefinedSampler(cuts, StateSampler(self.trees, self.states, random)) if self.states > 1 else cuts

    def over(self, outcomes: Outcomes) -> Self | None:
        return super().over(fragments_among(outcomes, self.trees.rules))

    def find_candidates(self) -> Outcomes:
        return candidate_fragments(self.trees, self.limit, whole_trees=self.whole_trees)

    def tile(self, candidates: Outcomes) -> Tilings:
        return tree_cuts(self.trees, candidates)

    def log_base(self, outcomes: Outcomes, prior: Prior) -> Floats:
        return self.trees.rules.log_base(outcomes, self.base, prior["stop"])

    def contexts_of(self, outcomes: Outcomes) -> Ints:
        return self.trees.rules.roots(outcomes)
