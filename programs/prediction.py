"""Putting fitted values to use on new text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy.special import logsumexp

from gramzoo.corpora.corpus import Corpus
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Observation, Trace
from gramzoo.structures.compiled import Floats

if TYPE_CHECKING:
    from gramzoo.programs.model import Model

Decoding = Literal["marginal", "best"]


class Predictor(ABC):
    """A model with the values of one or more chains. ``Result`` says what each question means."""

    @abstractmethod
    def predict(self, corpus: Corpus, decoding: Decoding) -> Corpus: ...

    @abstractmethod
    def log_likelihood(self, corpus: Corpus) -> Floats: ...

    def probabilities(self, corpus: Corpus) -> list[Floats]:
        raise ValueError("this model's analyses are no choice for each word, so it has no table of probabilities")


@dataclass(frozen=True, eq=False)
class ProgramPredictor(Predictor):
    """Runs the program itself on the new text, once for each chain, and asks the structure that it observes."""

    model: "Model[Any, Any]"
    inventory: Any
    chains: Sequence[Values]

    def predict(self, corpus: Corpus, decoding: Decoding) -> Corpus:
        observations = self._observe(corpus)
        structure, tables = observations[0].structure, [seen.potentials for seen in observations]
        if decoding == "best":
            assignment = structure.best({key: _mean([table[key] for table in tables]) for key in tables[0]})[1]
        else:
            assignment = structure.decode(_marginals(observations))
        return self.model.annotate(self.inventory, corpus, assignment)

    def probabilities(self, corpus: Corpus) -> list[Floats]:
        return self.model.probabilities(corpus, _marginals(self._observe(corpus)))

    def log_likelihood(self, corpus: Corpus) -> Floats:
        totals = [seen.structure.log_partition(seen.potentials) for seen in self._observe(corpus)]
        return logsumexp(totals, axis=0) - np.log(len(totals))

    def _observe(self, corpus: Corpus) -> list[Observation]:
        model, inventory = self.model, self.inventory
        data = model.encode(inventory, corpus)
        return [Trace(model.program, data, model.adapt(inventory, data, values)).target for values in self.chains]


def _mean(tables: list[Floats]) -> Floats:
    return sum(tables[1:], tables[0]) / len(tables) if len(tables) > 1 else tables[0]


def _marginals(observations: list[Observation]) -> Floats:
    return _mean([seen.structure.marginals(seen.potentials) for seen in observations])
