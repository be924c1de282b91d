"""The Bayesian hidden Markov model."""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.models.bases import Base, check_base, supplied
from gramzoo.models.lexicon import UNSEEN, Lexicon
from gramzoo.models.tagger import Tagger, Text
from gramzoo.models.ties import Untied
from gramzoo.models.word_types import TRAITS
from gramzoo.programs import Defaults, Namespace
from gramzoo.programs.checks import require_choice, require_positive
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

    That is ``variant="paper"``, the bigram tagger of Knight (2009), "Bayesian Inference with Tears". Over a finite
    vocabulary each cache is a Dirichlet row.

    In the default variant, "types", a word that is not listed has one tag wherever it occurs. The tag also emits
    the word's ``traits``: its "shape", "ending", "beginning" and "frequency". Only collapsed Gibbs keeps that tie
    exactly. The other methods relax it, and are much less accurate.

    Concentrations are totals. By default they come to 0.1 for each transition and to 1 for each listed word that a
    tag may emit; docs/tagger.md has the rest. A base is "uniform", a dict of weights, or "estimated": the
    model is then fitted under the uniform base, and again with the normalised counts of that fit as its base.

    >>> from gramzoo.corpora import TagDictionary
    >>> from gramzoo.inference import fit
    >>> dictionary = TagDictionary.of({"the": "DET", "dog": "NOUN", "ends": "VERB", "run": ["NOUN", "VERB"]})
    >>> text = [["the", "dog", "ends"], ["the", "run", "ends"]] * 5
    >>> fit(BayesianHMM(dictionary=dictionary), text, "em").predict([["the", "run"]]).sentences("upos")
    [['DET', 'NOUN']]
    """

    _: KW_ONLY
    variant: str = "types"
    transition_concentration: float | None = None
    emission_concentration: float | None = None
    transition_base: Base = "uniform"
    emission_base: Base = "uniform"
    traits: tuple[str, ...] | None = None

    variants = ("types", "paper")

    def program(self, p: Namespace, text: Text) -> None:
        transition_concentration, emission_concentration, shares = self._concentrations(text)
        transition_concentration = p.hyperparameter("transition_concentration", transition_concentration)
        emission_concentration = p.hyperparameter("emission_concentration", emission_concentration)

        start = p.rows("start", transition_concentration, text.bases["start"])
        transition = p.rows("transition", transition_concentration, text.bases["transition"])
        emission = p.rows("emission", emission_concentration * p.array(shares), text.bases["emission"])
        # What each word type draws once: its tag, and then its spelling. The paper's model has none of this.
        traits = {name: p.rows(name, prior.concentration, prior.base) for name, prior in text.traits.items()}
        p.observe("words", text.chains, start=start, transition=transition, emission=emission, **traits)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("transition_concentration", "emission_concentration"):
            if getattr(self, name) is not None:
                require_positive(name, getattr(self, name))
        for name in ("transition_base", "emission_base"):
            check_base(name, getattr(self, name))
        if self.traits is not None and self.variant == "paper":
            raise ValueError("the paper's model has no traits; they are for the variant 'types'")
        for trait in self.traits or ():
            require_choice("a trait", trait, TRAITS)

    @property
    def defaults(self) -> Defaults:
        return Defaults(method="gibbs", steps={"gibbs": 2000 if self.variant == "paper" else 500}, anneal=2.0)

    def _concentrations(self, text: Text) -> tuple[float, float, float | np.ndarray]:
        """Both concentrations, and each tag's multiple of the second: open classes need more than closed ones."""
        transition = self.transition_concentration or _PER_TRANSITION * text.chains.states
        if self.emission_concentration:
            return transition, self.emission_concentration, 1.0
        breadth = text.breadth.mean()
        return (
            transition,
            (_PER_DICTIONARY_WORD if self.dictionary or self.variant == "types" else _PER_WORD) * breadth,
            text.breadth / breadth,
        )

    def prepare(self, corpus: Corpus) -> tuple[Lexicon, Text]:
        if self.variant == "paper":
            lexicon, text = super().prepare(corpus)
            return lexicon, self._with_bases(lexicon, text)
        untied = Untied.of(*self._take_stock(corpus), self.dictionary, self._labels, self.states)
        if self.traits is not None and untied.listed.all():
            raise ValueError("every word is listed, so traits would have no effect")
        # A list is mostly of common words, so frequency would only tell listed words from the rest.
        usual = [trait for trait in TRAITS if trait != "frequency" or not untied.listed.any()]
        text = self._with_bases(untied.lexicon, untied.text)
        return untied.tie(text, usual if self.traits is None else self.traits, named_only=self.labelled)

    def _with_bases(self, lexicon: Lexicon, text: Text) -> Text:
        tags, uniform = lexicon.tags, np.vstack([text.bases["start"], text.bases["transition"]])
        marks = lexicon.punctuation or ()
        transition = supplied("transition_base", self.transition_base, (START, *tags), tags, uniform, marks)
        emission = supplied(
            "emission_base", self.emission_base, tags, lexicon.outcomes, text.bases["emission"], [UNSEEN]
        )
        return replace(text, bases={"start": transition[0], "transition": transition[1:], "emission": emission})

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
