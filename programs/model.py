"""What every model provides: settings, a program, and the way from a corpus to numbers and back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

import numpy as np

from gramzoo.corpora import conll
from gramzoo.corpora.corpus import UNNAMED, Corpus, as_corpus
from gramzoo.corpora.files import PathLike, write_text
from gramzoo.corpora.formats import as_batches, read, read_batches
from gramzoo.corpora.plain_text import untokenised_word
from gramzoo.corpora.tokenizer import Tokenizer
from gramzoo.corpora.treebank import Treebank
from gramzoo.programs.checks import require_choice, require_count
from gramzoo.programs.namespace import Namespace
from gramzoo.programs.prediction import Decoding, Predictor, ProgramPredictor
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Observation
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.structure import Tables

Inventory = TypeVar("Inventory")
Data = TypeVar("Data")

Counts = Mapping[str, Tables]
"""For each observation, how often each of its potentials is used."""

Sentences = Corpus | Treebank | Sequence[Sequence[str]]
"""What a model can be given as text."""

Dimensions = Mapping[str, Mapping[str, Sequence[str]]]
"""For each site, the name and the labels of each axis."""

STATE_DIMENSIONS = ("tag", "next_tag")
"""Axes that run over states, and so are aligned across chains unless a model is ``labelled``."""


@dataclass(frozen=True)
class Defaults:
    """How a model would like to be fitted and read, as plain data. Keys are the names of methods."""

    method: str = "gibbs"
    steps: Mapping[str, int] = field(default_factory=dict)
    anneal: float = 1.0
    resample: bool = False
    decoding: Decoding = "marginal"


@dataclass(frozen=True, kw_only=True)
class Model(ABC, Generic[Inventory, Data]):
    """A model is a frozen dataclass of settings. Fitting never changes it.

    The *inventory* is what it notes about the training text, such as the vocabulary. It is a dataclass too, and
    is saved with a run. *Data* is a corpus as the program takes it: structures, bases, features.
    """

    variant: str = "paper"
    max_length: int | None = None
    """Longer sentences are left out of training, never out of prediction."""
    tokenizer: Tokenizer | None = None
    """Divides plain text into sentences and words. It is saved with a run, so that prediction reads as fitting did."""

    variants: ClassVar[tuple[str, ...]] = ("paper",)
    inventory_type: ClassVar[type]
    unit: ClassVar[str] = "words"
    """What the lengths of sentences count."""

    def __post_init__(self) -> None:
        require_choice("variant", self.variant, self.variants)
        if self.max_length is not None:
            require_count("max_length", self.max_length)
        if not isinstance(self.tokenizer, Tokenizer | None):
            raise ValueError("make the tokenizer with gramzoo.corpora.Tokenizer")

    @abstractmethod
    def program(self, p: Namespace, data: Data) -> None:
        """The generative story, or the energy. It is run at every step, so costly work belongs in the data."""

    @abstractmethod
    def prepare(self, corpus: Corpus) -> tuple[Inventory, Data]:
        """Take stock of a training corpus, and encode it."""

    def predictor(self, inventory: Inventory, chains: Sequence[Values]) -> Predictor:
        """What analyses new text. This one runs the program on it, and needs the next three methods."""
        return ProgramPredictor(self, inventory, chains)

    def encode(self, inventory: Inventory, corpus: Corpus) -> Data:
        """Encode any other corpus, for prediction."""
        raise self._lacks("encode")

    def annotate(self, inventory: Inventory, corpus: Corpus, assignment: Ints) -> Corpus:
        """Write an analysis of each sentence into a copy of the corpus."""
        raise self._lacks("annotate")

    def probabilities(self, corpus: Corpus, marginals: Floats) -> list[Floats]:
        """Cut a structure's marginals into one table for each sentence."""
        raise self._lacks("probabilities")

    def _lacks(self, method: str) -> ValueError:
        return ValueError(f"to predict, {type(self).__name__} must define {method}, or a predictor of its own")

    @property
    def defaults(self) -> Defaults:
        return Defaults()

    @property
    def generative(self) -> bool:
        """Whether the program is a normalised distribution over text, so that text has a likelihood."""
        return True

    @property
    def normalised(self) -> bool:
        """The same for the program as it is fitted, where prediction adds to it."""
        return self.generative

    @property
    def labelled(self) -> bool:
        """Whether parameters mean the same in every chain, so that chains can be pooled."""
        return False

    def check_method(self, method: str) -> None:
        """Refuse a method under which these settings cannot work, naming those under which they do."""

    def read(self, *paths: PathLike, format: str | None = None) -> Corpus:
        """Files to learn from, or to score against."""
        return read(*paths, format=format, tokenizer=self.tokenizer)

    def batches(self, path: PathLike, format: str | None = None) -> Iterator[Corpus]:
        """A file to predict for, a part at a time."""
        return read_batches(path, format, self.tokenizer)

    def serialise(self, predicted: Corpus) -> str:
        """Predictions in the model's output format. The texts of batches, joined, are the text of the whole."""
        return conll.serialise(predicted)

    def write(self, predicted: Corpus | Iterable[Corpus], path: PathLike) -> None:
        """Batches are written as they come. A file is replaced only once all of them have."""
        write_text(path, map(self.serialise, as_batches(predicted)))

    def corpus_of(self, sentences: Sentences) -> Corpus:
        """Text, however it was given, as the corpus that this model works on."""
        if self.tokenizer and isinstance(sentences, str):
            return Corpus.from_tokens(self.tokenizer(sentences))
        corpus = as_corpus(sentences.sentences() if isinstance(sentences, Treebank) else sentences)
        if self.tokenizer and (word := untokenised_word(corpus)):
            raise ValueError(
                f"{corpus.name} has words such as {word!r}, so it was read without the model's tokenizer; "
                "read it with model.read"
            )
        return corpus

    def lengths(self, corpus: Corpus) -> Ints:
        """Sentence lengths as ``max_length`` counts them."""
        return corpus.lengths

    def usable(self, sentences: Sentences) -> Corpus:
        """The sentences to train on."""
        if isinstance(sentences, Corpus) and sentences.tokenizer not in (None, self.tokenizer):
            raise ValueError(
                f"{sentences.name} was tokenised, so give the model tokenizer={sentences.tokenizer} too; "
                "a run then reads new text in the same way"
            )
        corpus = self.corpus_of(sentences)
        lengths = self.lengths(corpus)
        kept = (lengths > 0) & (lengths <= (self.max_length or np.inf))
        if not len(corpus) and corpus.name != UNNAMED:
            raise ValueError(f"{corpus.name} has no sentences here; a saved run holds no corpus, so read it again")
        if not kept.any():
            limit = f" of at most {self.max_length} {self.unit}" if lengths.any() else ""
            raise ValueError(f"{corpus.name} has no sentences{limit} to train on")
        return corpus if kept.all() else corpus[kept]

    def start(self, data: Data) -> Values:
        """Starting values for any sites that should not start at the centre of their prior."""
        return {}

    def revise(self, data: Data, values: Values) -> Data | None:
        """Data with a prior estimated from fitted values, to be fitted in turn; ``None`` when there is no more."""
        return None

    def adapt(self, inventory: Inventory, data: Data, values: Values) -> Values:
        """Extend fitted values to whatever in the data was unseen in training."""
        return values

    def statistics(self, data: Data, counts: Counts) -> dict[str, float]:
        """Numbers to record at each step of a sampler. They must not depend on how states are numbered."""
        return {}

    def labels(self, inventory: Inventory) -> Sequence[str]:
        """The names of the tags that the model assigns or reads."""
        return ()

    def dimensions(self, inventory: Inventory) -> Dimensions:
        """Names for the axes of exported tables."""
        return {}

    def symbols(self, corpus: Corpus) -> Sequence[Sequence[str]] | None:
        """What ``generate`` makes of each sentence, for predictive checks; ``None`` to have none."""
        return None

    def describe(self, inventory: Inventory, values: Values) -> list[str]:
        """Lines that show a reader what was learned."""
        return []

    def generate(self, inventory: Inventory, observation: Observation, random: np.random.Generator) -> Corpus:
        """New annotated sentences under an observation's potentials."""
        raise ValueError(f"{type(self).__name__} does not generate text")
