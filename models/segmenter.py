"""Word segmentation with a Dirichlet process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gramzoo.corpora import Corpus
from gramzoo.models.lengths import require_lengths
from gramzoo.models.word_finder import Alphabet, WordFinder, as_words, lines_of
from gramzoo.programs import Defaults, Model, Namespace
from gramzoo.programs.checks import require_chance, require_choice, require_count, require_positive
from gramzoo.programs.model import Sentences
from gramzoo.programs.process import Cache
from gramzoo.programs.sites import Values
from gramzoo.structures.segmentation import Characters, WordModel
from gramzoo.structures.segmentation.analyses import Segmentations
from gramzoo.structures.segmentation.characters import split_characters

_WORDS_SHOWN = 30
_LONGEST_WORD = 100
_PRIOR = ("concentration", "bigram_concentration", "stop")

_SETTINGS: dict[tuple[str, int], dict[str, Any]] = {
    ("paper", 1): {"concentration": 20.0, "stop": 0.5, "length_penalty": 0.0},
    ("paper", 2): {"concentration": 3000.0, "bigram_concentration": 100.0, "stop": 0.2, "length_penalty": 0.0},
    ("spelling", 1): {"concentration": 1000.0, "length_penalty": 0.5},
    ("spelling", 2): {"concentration": 1000.0, "bigram_concentration": 100.0, "length_penalty": 0.0},
}


@dataclass(frozen=True, kw_only=True)
class Segmenter(Model[Alphabet, Segmentations]):
    """An utterance is words drawn from a cache and written without spaces:

        P(word) = (count in the cache + concentration x base) / (total in the cache + concentration)

    With ``order`` 2, each word has a cache of the words after it, whose base is the cache above. The characters are
    observed, and the boundaries are not (Goldwater, Griffiths and Johnson 2009).

    In the ``paper`` variant the base draws characters uniformly, and ends a word with the probability ``stop``; its
    order is 1 unless given. In ``spelling`` the base learns how long words are and which characters begin and end
    them, Gibbs resamples the concentrations, and the order is 2 unless given.

    >>> from gramzoo.corpora.synthetic import synthetic
    >>> from gramzoo.inference import fit
    >>> fit(Segmenter(), synthetic(300), steps=40).predict(["thedogsawthecat."]).sentences()
    [['the', 'dog', 'saw', 'the', 'cat', '.']]
    """

    variant: str = "spelling"
    order: int | None = None
    concentration: float | None = None
    bigram_concentration: float | None = None
    stop: float | None = None
    longest: int = 12
    """The most characters in a word."""
    length_penalty: float | None = None
    """Scales a constant bias against long words, with which the model is no longer normalised."""
    candidates: int = 50_000
    """For methods other than Gibbs, the most repeated strings to consider beside single characters."""

    variants = ("spelling", "paper")
    inventory_type = Alphabet
    unit = "characters"

    def program(self, p: Namespace, text: Segmentations) -> None:
        prior = {name: getattr(self, name) for name in _PRIOR if getattr(self, name) is not None}
        words = p.process("words", text, **prior)
        p.observe("characters", text, words=words)

    def __post_init__(self) -> None:
        super().__post_init__()
        order = (1 if self.variant == "paper" else 2) if self.order is None else self.order
        require_choice("order", order, (1, 2))
        usual = {"order": order, **_SETTINGS[self.variant, order]}
        for name in _PRIOR:
            if name not in usual and getattr(self, name) is not None:
                raise ValueError(f"{name} has no effect in the {self.variant} variant of order {order}")
        for name, value in usual.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)  # So that a run states all its settings.
            check = require_chance if name == "stop" else require_positive
            if name in _PRIOR:
                check(name, getattr(self, name))
        require_positive("length_penalty", self.length_penalty, or_zero=True)
        require_count("longest", self.longest, most=_LONGEST_WORD)
        require_count("candidates", self.candidates, least=0)

    @property
    def _word_model(self) -> WordModel:
        return WordModel(self.order or 1, self.longest, self.variant == "spelling", self.length_penalty or 0.0)

    @property
    def defaults(self) -> Defaults:
        anneal = 1.0 if self.order == 2 else 5.0 if self.variant == "paper" else 2.0
        return Defaults(steps={"gibbs": 100, "svi": 50}, anneal=anneal, resample=self.variant != "paper")

    @property
    def generative(self) -> bool:
        return not self.length_penalty

    @property
    def labelled(self) -> bool:
        return True

    def check_method(self, method: str) -> None:
        if self.order == 2 and method != "gibbs":
            raise ValueError(f"the bigram segmenter runs under gibbs, not {method}; order 1 runs under em, svi and cd")

    def serialise(self, predicted: Corpus) -> str:
        return "".join(f"{line}\n" for line in lines_of(predicted))

    def corpus_of(self, sentences: Sentences) -> Corpus:
        """Lines or lists of words as sentences of characters, so that no space is left to learn from."""
        corpus = as_words(super().corpus_of(sentences) if isinstance(sentences, str) else sentences)
        return Corpus.from_tokens(map(split_characters, lines_of(corpus))).replace(name=corpus.name)

    def prepare(self, corpus: Corpus) -> tuple[Alphabet, Segmentations]:
        require_lengths(corpus, self._word_model.longest_utterance, self.unit)
        text = Characters.of(lines_of(corpus))
        return Alphabet(text.alphabet), Segmentations(text, self._word_model, self.candidates)

    def predictor(self, inventory: Alphabet, chains: Sequence[Values]) -> WordFinder:
        return WordFinder(self._word_model, inventory, Cache.pooled("words", chains))

    def describe(self, inventory: Alphabet, values: Values) -> list[str]:
        lexicon = self.predictor(inventory, [values]).lexicon()
        return [f"The commonest words: {' '.join(list(lexicon)[:_WORDS_SHOWN])}"]
