"""What all taggers share: the way from a corpus to chains, and from tags back into the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from gramzoo.corpora import Column, Corpus, TagDictionary, Vocabulary
from gramzoo.models.lexicon import Lexicon
from gramzoo.programs.model import Counts, Dimensions, Model, require_count
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Observation
from gramzoo.structures.chains import Chains
from gramzoo.structures.compiled import Floats, Ints

MOST_STATES = 2000
MOST_EMISSIONS = 100_000_000
_WORDS_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Text:
    """A corpus as a tagger's program takes it."""

    chains: Chains
    allowed: NDArray[np.bool_]
    """Which tag may emit which word, of shape (tags, words)."""
    breadth: Floats
    """The number of words that each tag may emit."""
    bases: Mapping[str, Floats]
    """For "start", "transition" and "emission": uniform over what is allowed, unless the model sets others."""
    unseen: Sequence[str]
    """The words of the columns after the lexicon's; none in training."""
    estimated: bool = False


@dataclass(frozen=True)
class Tagger(Model[Lexicon, Text]):
    """A model that tags words, given either a number of ``states`` or a tag ``dictionary``.

    A subclass writes ``program``, which observes ``text.chains`` and has its emission rows in a site "emission".
    """

    states: int | None = None
    dictionary: TagDictionary | None = None

    inventory_type = Lexicon

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.states is None) == (self.dictionary is None):
            raise ValueError(f"give a number of states or a dictionary{', not both' * (self.states is not None)}")
        if self.dictionary is None:
            require_count("states", self.states, most=MOST_STATES)
        elif isinstance(self.dictionary, TagDictionary):
            require_count("the dictionary's number of tags", len(self.dictionary.tags), most=MOST_STATES)
        else:
            raise ValueError("make the dictionary with TagDictionary.of, .read or .from_corpus")

    @property
    def labelled(self) -> bool:
        return self.dictionary is not None

    def labels(self, inventory: Lexicon) -> Sequence[str]:
        return inventory.tags

    def prepare(self, corpus: Corpus) -> tuple[Lexicon, Text]:
        forms = corpus.column("form")
        words = Vocabulary.of(forms.used())
        tags = self.dictionary.tags.items if self.dictionary else tuple(f"C{n + 1}" for n in range(self.states or 0))
        if len(tags) * len(words) > MOST_EMISSIONS:
            raise ValueError(f"{len(tags):,} tags x {len(words):,} distinct words is more than {MOST_EMISSIONS:,}")
        if self.dictionary and self.dictionary.entries.keys().isdisjoint(words.items):
            raise ValueError(f"the dictionary has none of the words of {corpus.name}")
        lexicon = Lexicon(tags, words, np.bincount(words.encode(forms)))
        return lexicon, self.encode(lexicon, corpus)

    def encode(self, inventory: Lexicon, corpus: Corpus) -> Text:
        forms, known, states = corpus.column("form"), len(inventory.words), len(inventory.tags)
        numbers = inventory.words.numbers(forms.types)
        new = np.flatnonzero((numbers == known) & (np.bincount(forms.ids, minlength=len(numbers)) > 0))
        numbers[new] = known + 1 + np.arange(len(new))
        unseen = [forms.types[number] for number in new.tolist()]
        allowed = np.ones((states, known + 1 + len(new)), bool, order="F")  # Chains read this order fastest.
        if self.dictionary:
            allowed[:, :known] = self.dictionary.allowed(inventory.words.items).T
            allowed[:, known + 1 :] = self.dictionary.allowed(unseen).T
        breadth, uniform = allowed.sum(axis=1, dtype=np.float64), np.full((states, states), 1 / states)
        bases = {"start": uniform[0], "transition": uniform, "emission": allowed / breadth[:, None]}
        chains = Chains(numbers[forms.ids], corpus.offsets, *allowed.shape)
        return Text(chains, allowed, breadth, bases, unseen)

    def adapt(self, inventory: Lexicon, data: Text, values: Values) -> Values:
        emission = inventory.extend(values["emission"], data.unseen)
        emission[~data.allowed] = -np.inf
        return {**values, "emission": emission}

    def annotate(self, inventory: Lexicon, corpus: Corpus, assignment: Ints) -> Corpus:
        filled = self.dictionary.column if self.dictionary else "xpos"
        columns = dict.fromkeys(("upos", "xpos"), Column.blank(corpus.size))
        columns[filled] = Column(inventory.tags, assignment)
        return corpus.annotated({"tags": filled if self.dictionary else "classes"}, **columns)

    def probabilities(self, corpus: Corpus, marginals: Floats) -> list[Floats]:
        return [marginals[first:end] for first, end in pairwise(corpus.offsets.tolist())]

    def statistics(self, data: Text, counts: Counts) -> dict[str, float]:
        tables = next(iter(counts.values()))
        uses = tables["start"] + tables["transition"].sum(axis=0)
        return {
            "occupied_states": float((uses >= 0.5).sum()),
            "effective_states": float(np.exp(entr(uses / uses.sum()).sum())),
        }

    def generate(self, inventory: Lexicon, observation: Observation, random: np.random.Generator) -> Corpus:
        assert isinstance(observation.structure, Chains)
        chains, tags = observation.structure.generate(observation.potentials, random)
        corpus = Corpus.from_column(Column(inventory.outcomes, chains.words), chains.offsets)
        return self.annotate(inventory, corpus, tags)

    def dimensions(self, inventory: Lexicon) -> Dimensions:
        tags = {"tag": inventory.tags}
        return {
            "start": tags,
            "transition": {**tags, "next_tag": inventory.tags},
            "emission": {**tags, "word": inventory.outcomes},
        }

    def symbols(self, corpus: Corpus) -> Sequence[Sequence[str]]:
        return corpus.sentences()

    def describe(self, inventory: Lexicon, values: Values) -> list[str]:
        words, width = inventory.words.items, max(map(len, inventory.tags))
        lines = []
        if self.dictionary:
            listed = [word in self.dictionary.entries for word in words]
            share = inventory.frequencies[listed].sum() / inventory.frequencies.sum()
            lines.append(f"The dictionary lists {share:.1%} of the text's words; the rest may take any tag.")
        lines.append("The most probable words of each tag:")
        likeliest = inventory.likeliest(values["emission"], _WORDS_SHOWN)
        return lines + [
            f"  {tag:<{width}}  {' '.join(top)}" for tag, top in zip(inventory.tags, likeliest, strict=True)
        ]
