"""A fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gramzoo.corpora.corpus import Corpus
from gramzoo.inference.backend import Backend
from gramzoo.inference.draws import Draws
from gramzoo.inference.export import to_arviz
from gramzoo.inference.provenance import Provenance
from gramzoo.inference.summary import summarise
from gramzoo.programs.checks import require_choice
from gramzoo.programs.model import Model, Sentences
from gramzoo.programs.prediction import Decoding, Predictor
from gramzoo.structures.compiled import Floats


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
    """Its analysis of the training text, or of a sample of it, if there are other chains to compare with."""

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
    provenance: Provenance | None = None
    """The hashes of its data, its settings and the versions of the libraries. The oldest runs have none."""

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
        return self.predictor.predict(self.model.corpus_of(sentences), decoding)

    def probabilities(self, sentences: Sentences) -> list[Floats]:
        """For each sentence, a row for each word with the posterior probability of each choice for it."""
        return self.predictor.probabilities(self.model.corpus_of(sentences))

    def log_likelihood(self, sentences: Sentences) -> Floats:
        """Each sentence's log-probability at the fitted values, with its analyses summed out."""
        if not self.model.generative:
            raise ValueError(
                f"this {type(self.model).__name__} is not a distribution over text, so it gives no likelihood"
            )
        return self.predictor.log_likelihood(self.model.corpus_of(sentences))

    def summary(self) -> str:
        return summarise(self)

    def to_arviz(self, tables: bool = False) -> Any:
        """A sampler's chains in the container that the installed ArviZ works on.

        With ``tables``, the posterior has the kept parameter tables too, aligned across chains, and is thinned to
        the draws at which they were kept.
        """
        return to_arviz(self, tables)

    @cached_property
    def predictor(self) -> Predictor:
        """The model with its fitted values. Some offer more than the methods here, such as a grammar's fragments."""
        return self.model.predictor(self.inventory, [chain.values for chain in self.predictors])
