"""Updates of a finite discrete site. The score is linear in its one-hot vectors, so one gradient scores all options."""

import numpy as np
from scipy import special

from gramzoo.inference.blocks.block import Block, Guide
from gramzoo.inference.blocks.gradients import Scorer, torch_alone, with_gradient
from gramzoo.inference.blocks.rows import SCATTER
from gramzoo.programs.dirichlet import log_normalised
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Choice, Values, one_hot
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats


class ChoiceBlock(Block):
    """The site is drawn by Gibbs, maximised by coordinate descent, and has a mean field under EM and SVI."""

    def __init__(self, scorer: Scorer, first: Trace, name: str, site: Choice) -> None:
        if (site.probabilities < 0).any() or not np.allclose(site.probabilities.sum(axis=-1), 1.0):
            raise ValueError(f"the choice {name!r} needs probabilities that sum to one")
        self.names, self._name, self._scorer, self._prior = [name], name, scorer, site.probabilities
        self._require_linear(first)

    def _require_linear(self, first: Trace) -> None:
        random = np.random.default_rng(0)
        values = {name: site.draw(random) for name, site in first.sites.items()}
        counts = {
            name: {key: np.isfinite(table) * random.random(table.shape) for key, table in seen.potentials.items()}
            for name, seen in first.observations.items()
        }
        slopes = [self._scores({**values, self._name: random.random(self._prior.shape)}, counts) for _ in range(2)]
        if not np.allclose(slopes[0], slopes[1], rtol=1e-9, atol=1e-9):
            raise ValueError(f"the program is not linear in the choice {self._name!r}; write choice @ table")

    def _scores(self, values: Values, counts: Counts) -> Floats:
        with torch_alone():
            score = self._scorer.given(values, counts)
            return with_gradient(lambda choice: score({self._name: choice}), values[self._name])[1]

    def _posterior(self, trace: Trace, counts: Counts) -> Floats:
        return special.softmax(log_normalised(self._prior) + self._scores(trace.values, counts), axis=-1)

    def scatter(self, trace: Trace, random: np.random.Generator) -> Values:
        """A start that is certain would be confirmed by weights fitted to it, so this one stays uncertain."""
        weights = trace.values[self._name] * random.lognormal(0.0, SCATTER, self._prior.shape)
        return {self._name: weights / weights.sum(axis=-1, keepdims=True)}

    def maximize(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        return {self._name: one_hot(self._posterior(trace, counts))}

    def ascend(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        return {self._name: self._posterior(trace, counts)}

    def log_prior(self, trace: Trace, prior: bool) -> float:
        """Minus the divergence from the prior, which for a one-hot vector is its log-probability."""
        return -float(special.rel_entr(trace.values[self._name], self._prior).sum())

    def draw(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        return {self._name: Choice(self._posterior(trace, counts)).draw(random)}

    def approximate(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Guide:
        field = self.ascend(trace, counts, prior=True)
        return Guide(field, field)

    def divergence(self, trace: Trace, counts: Counts) -> float:
        return -self.log_prior(trace, prior=True)
