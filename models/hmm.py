"""The Bayesian hidden Markov model."""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.models.bases import Base, check_base, supplied
from gramzoo.models.lexicon import Lexicon
from gramzoo.models.tagger import Tagger, Text
from gramzoo.programs import Defaults, Namespace
from gramzoo.programs.model import require_positive
from gramzoo.programs.sites import Values

START = "<start>"
"""The row of a transition base that holds the first tag of a sentence."""

_PER_TRANSITION = 0.1
_PER_DICTIONARY_WORD = 1.0
_PER_WORD = 0.01


@dataclass(frozen=True)
class BayesianHMM(Tagger):
    """Each tag is drawn given the tag before it, and each word given its tag, both from caches:

        P(outcome | context) = (count in the cache + concentration x base) / (total in the cache + concentration)

    This is the bigram tagger of Knight (2009), "Bayesian Inference with Tears". Over a finite vocabulary each
    cache is a Dirichlet row.

    Concentrations are totals. By default they come to 0.1 for each transition, and for each word that a tag may
    emit to 1 with a dictionary and 0.01 without. A base is "uniform", a dict of weights, or "estimated": the
    model is then fitted under the uniform base, and again with the normalised counts of that fit as its base.

    >>> from gramzoo.corpora import TagDictionary
    >>> from gramzoo.inference import fit
    >>> dictionary = TagDictionary.of({"the": "DET", "dog": "NOUN", "ends": "VERB", "run": ["NOUN", "VERB"]})
    >>> text = [["the", "dog", "ends"], ["the", "run", "ends"]] * 5
    >>> fit(BayesianHMM(dictionary=dictionary), text, "em").predict([["the", "run"]]).sentences("upos")
    [['DET', 'NOUN']]
    """

    _: KW_ONLY
    transition_concentration: float | None = None
    emission_concentration: float | None = None
    transition_base: Base = "uniform"
    emission_base: Base = "uniform"

    def program(self, p: Namespace, text: Text) -> None:
        transition_concentration, emission_concentration, shares = self._concentrations(text)
        transition_concentration = p.hyperparameter("transition_concentration", transition_concentration)
        emission_concentration = p.hyperparameter("emission_concentration", emission_concentration)

        start = p.rows("start", transition_concentration, text.bases["start"])
        transition = p.rows("transition", transition_concentration, text.bases["transition"])
        emission = p.rows("emission", emission_concentration * p.array(shares), text.bases["emission"])
        p.observe("words", text.chains, start=start, transition=transition, emission=emission)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("transition_concentration", "emission_concentration"):
            if getattr(self, name) is not None:
                require_positive(name, getattr(self, name))
        for name in ("transition_base", "emission_base"):
            check_base(name, getattr(self, name))

    @property
    def defaults(self) -> Defaults:
        return Defaults(method="gibbs", steps={"gibbs": 2000}, anneal=2.0)

    def _concentrations(self, text: Text) -> tuple[float, float, float | np.ndarray]:
        """Both concentrations, and each tag's multiple of the second: open classes need more than closed ones."""
        transition = self.transition_concentration or _PER_TRANSITION * text.chains.states
        if self.emission_concentration:
            return transition, self.emission_concentration, 1.0
        breadth = text.breadth.mean()
        return (
            transition,
            (_PER_DICTIONARY_WORD if self.dictionary else _PER_WORD) * breadth,
            text.breadth / breadth,
        )

    def prepare(self, corpus: Corpus) -> tuple[Lexicon, Text]:
        lexicon, text = super().prepare(corpus)
        tags, uniform = lexicon.tags, np.vstack([text.bases["start"], text.bases["transition"]])
        transition = supplied("transition_base", self.transition_base, (START, *tags), tags, uniform)
        emission = supplied("emission_base", self.emission_base, tags, lexicon.outcomes, text.bases["emission"])
        return lexicon, replace(
            text, bases={"start": transition[0], "transition": transition[1:], "emission": emission}
        )

    def revise(self, data: Text, values: Values) -> Text | None:
        bases = {
            "start": self.transition_base,
            "transition": self.transition_base,
            "emission": self.emission_base,
        }
        estimates = {name: np.exp(values[name]) for name, base in bases.items() if base == "estimated"}
        if data.estimated or not estimates:
            return None
        return replace(data, bases={**data.bases, **estimates}, estimated=True)
