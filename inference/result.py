"""A fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp

from gramzoo.corpora.corpus import Corpus, as_corpus
from gramzoo.inference.backend import Backend
from gramzoo.inference.draws import Draws
from gramzoo.inference.export import to_arviz
from gramzoo.inference.summary import summarise
from gramzoo.programs.model import Decoding, Model, require_choice
from gramzoo.programs.tracing import Observation, Trace
from gramzoo.structures.compiled import Floats

Sentences = Corpus | Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class Chain:
    """One chain of a sampler, or one restart of an optimiser."""

    values: dict[str, np.ndarray]
    """What it predicts with, by site: for a sampler the posterior mean. Rows are log-probabilities."""
    history: dict[str, np.ndarray]
    """Each statistic at each step."""
    converged: bool
    draws: Draws | None = None
    analysis: np.ndarray | None = None
    """Its best analysis of a sample of the training text, if there are other chains to compare with."""

    def final(self, statistic: str) -> float:
        """A statistic's last value or, for a sampler, its mean after warm-up."""
        values = self.history[statistic]
        return float(values[~self.history["warmup"]].mean() if "warmup" in self.history else values[-1])


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What ``fit`` returns. Print it for a summary.

    A sampler pools its chains if parameters mean the same in all of them. Otherwise, and for optimisers, the
    chain with the best objective predicts alone.
    """

    model: Model[Any, Any]
    inventory: Any
    method: Backend[Any]
    seed: int
    chains: tuple[Chain, ...]
    sentences: int
    words: int
    seconds: float

    def __repr__(self) -> str:
        return self.summary()

    @property
    def best(self) -> Chain:
        return max(self.chains, key=lambda chain: chain.final(self.method.objective))

    @property
    def values(self) -> dict[str, np.ndarray]:
        """The best chain's values."""
        return self.best.values

    @property
    def predictors(self) -> tuple[Chain, ...]:
        return self.chains if self.method.sampler and self.model.labelled else (self.best,)

    @property
    def labels(self) -> Sequence[str]:
        """The tags, in the order of the parameter tables and of a tagger's ``probabilities``."""
        return self.model.labels(self.inventory)

    def predict(self, sentences: Sentences, decoding: Decoding | None = None) -> Corpus:
        """A copy of the sentences with the model's analysis in it.

        ``decoding`` is "marginal", for the most choices expected to be right, or "best", for the single most
        probable analysis (Viterbi). By default it is the model's choice.
        """
        decoding = decoding or self.model.defaults.decoding
        require_choice("decoding", decoding, ["marginal", "best"])
        corpus = as_corpus(sentences)
        observations = self._observe(corpus)
        structure, tables = observations[0].structure, [seen.potentials for seen in observations]
        if decoding == "best":
            assignment = structure.best({key: _mean([table[key] for table in tables]) for key in tables[0]})[1]
        else:
            assignment = structure.decode(_marginals(observations))
        return self.model.annotate(self.inventory, corpus, assignment)

    def probabilities(self, sentences: Sentences) -> list[Floats]:
        """For each sentence, a row for each word with the posterior probability of each choice for it."""
        corpus = as_corpus(sentences)
        return self.model.probabilities(corpus, _marginals(self._observe(corpus)))

    def log_likelihood(self, sentences: Sentences) -> Floats:
        """Each sentence's log-probability at the fitted values, with its analyses summed out."""
        if not self.model.generative:
            raise ValueError(
                f"this {type(self.model).__name__} is not a distribution over text, so it gives no likelihood"
            )
        totals = [seen.structure.log_partition(seen.potentials) for seen in self._observe(as_corpus(sentences))]
        return logsumexp(totals, axis=0) - np.log(len(totals))

    def summary(self) -> str:
        return summarise(self)

    def to_arviz(self, tables: bool = False) -> Any:
        """A sampler's chains in the container that the installed ArviZ works on.

        With ``tables``, the posterior has the kept parameter tables too, aligned across chains, and is thinned to
        the draws at which they were kept.
        """
        return to_arviz(self, tables)

    def _observe(self, corpus: Corpus) -> list[Observation]:
        model, inventory = self.model, self.inventory
        data = model.encode(inventory, corpus)
        return [Trace(model.program, data, model.adapt(inventory, data, c.values)).target for c in self.predictors]


def _mean(tables: list[Floats]) -> Floats:
    return sum(tables[1:], tables[0]) / len(tables) if len(tables) > 1 else tables[0]


def _marginals(observations: list[Observation]) -> Floats:
    return _mean([seen.structure.marginals(seen.potentials) for seen in observations])
