"""What all taggers share: the way from a corpus to chains, and from tags back into the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from gramzoo.corpora import Column, Corpus, TagDictionary, Vocabulary
from gramzoo.corpora.dictionary import TagColumn
from gramzoo.corpora.vocabulary import canonical
from gramzoo.models.lexicon import Lexicon
from gramzoo.models.tag_choices import known_tags, listed_tags, plausible_tags, tag_set
from gramzoo.models.word_types import coverage, without_new_capitals
from gramzoo.programs.checks import require_count
from gramzoo.programs.model import Counts, Dimensions, Model
from gramzoo.programs.sites import Rows, Values
from gramzoo.programs.tracing import Observation
from gramzoo.structures.chains import Chains
from gramzoo.structures.chains.tied import UNKNOWN, with_known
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
    traits: Mapping[str, Rows] = field(default_factory=dict)
    """Where the chains tie word types, a prior for the tags' sizes and for each trait of a type."""

    @classmethod
    def of(cls, chains: Chains, weights: np.ndarray, unseen: Sequence[str] = ()) -> "Text":
        """With each tag's emission base in proportion to its row of weights."""
        breadth, uniform = weights.sum(axis=1, dtype=np.float64), np.full((len(weights),) * 2, 1 / len(weights))
        bases = {"start": uniform[0], "transition": uniform, "emission": weights / breadth[:, None]}
        return cls(chains, weights > 0, breadth, bases, unseen)


@dataclass(frozen=True)
class Tagger(Model[Lexicon, Text]):
    """A model that tags words, given a number of ``states`` or a tag ``dictionary``, or ``examples`` alone.

    ``examples`` are sentences with tags, or ``_`` where unknown, in the dictionary's column or else in ``column``.

    A subclass writes ``program``, which observes ``text.chains`` and has its emission rows in a site "emission".
    """

    states: int | None = None
    dictionary: TagDictionary | None = None
    _: KW_ONLY
    examples: Corpus | None = None
    column: TagColumn | None = None

    inventory_type = Lexicon

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.states is not None and self.dictionary is not None:
            raise ValueError("give a number of states or a dictionary, not both")
        if self.states is None and self.dictionary is None and self.examples is None:
            raise ValueError("give a number of states or a dictionary, or some examples")
        if self.states is not None:
            require_count("states", self.states, most=MOST_STATES)
        if not isinstance(self.dictionary, TagDictionary | None):
            raise ValueError("make the dictionary with TagDictionary.of, .read or .from_corpus")
        if not isinstance(self.examples, Corpus | None):
            raise ValueError("make the examples with gramzoo.corpora.read or Corpus.from_tokens")
        if self.dictionary:
            require_count("the dictionary's number of tags", len(self.dictionary.tags), most=MOST_STATES)
        if self.column and (self.examples is None or self.dictionary):
            raise ValueError("column is for examples without a dictionary; a dictionary has its own")

    @property
    def labelled(self) -> bool:
        return self.states is None

    def labels(self, inventory: Lexicon) -> Sequence[str]:
        return inventory.tags

    @property
    def _column(self) -> TagColumn:
        return self.dictionary.column if self.dictionary else self.column or "upos"

    def prepare(self, corpus: Corpus) -> tuple[Lexicon, Text]:
        lexicon, corpus, known = self._take_stock(corpus)
        text = self.encode(lexicon, corpus)
        if self.examples is None:
            return lexicon, text
        allowed = text.allowed.copy(order="F")
        allowed[known[known != UNKNOWN], text.chains.words[known != UNKNOWN]] = True
        return lexicon, Text.of(with_known(text.chains, known), allowed)

    def _take_stock(self, corpus: Corpus) -> tuple[Lexicon, Corpus, Ints]:
        """The lexicon, the text followed by any examples, and the known tag of each of its words."""
        used = map(canonical, corpus.column("form").used())
        if self.dictionary and self.dictionary.entries.keys().isdisjoint(used):
            raise ValueError(f"the dictionary has none of the words of {corpus.name}")
        tags, known = tag_set(self.states, self.dictionary, self._labels), np.full(corpus.size, UNKNOWN)
        if self.examples is not None:
            corpus = Corpus.joined([corpus, self.examples])
            known = np.concatenate([known, known_tags(self.examples, self._column, tags)])
        forms = corpus.column("form")
        words = Vocabulary.of(forms.used())
        require_count("the number of tags", len(tags), most=MOST_STATES)
        if len(tags) * len(words) > MOST_EMISSIONS:
            raise ValueError(f"{len(tags):,} tags x {len(words):,} distinct words is more than {MOST_EMISSIONS:,}")
        return Lexicon(tags, words, np.bincount(words.encode(forms))), corpus, known

    @cached_property
    def _labels(self) -> TagDictionary | None:
        """The words of the examples, with the tags that they have there."""
        if self.examples is None:
            return None
        if not len(self.examples):
            raise ValueError(f"{self.examples.name} has no sentences here; a saved run holds none, so read it again")
        if self.examples.column(self._column).is_blank:
            raise ValueError(
                f"{self.examples.name}: the {self._column.upper()} column is all _, so nothing is labelled"
            )
        return TagDictionary.from_corpus(self.examples, self._column)

    def encode(self, inventory: Lexicon, corpus: Corpus) -> Text:
        forms, known = corpus.column("form"), len(inventory.words)
        if inventory.punctuation is not None:
            forms = without_new_capitals(forms, corpus.offsets, inventory.words, self.dictionary)
        numbers = inventory.words.numbers(forms.types)
        new = np.flatnonzero((numbers == known) & (np.bincount(forms.ids, minlength=len(numbers)) > 0))
        numbers[new] = known + 1 + np.arange(len(new))
        unseen = [forms.types[number] for number in new.tolist()]
        allowed = listed_tags(self.dictionary, [*inventory.outcomes, *unseen], inventory.tags)
        unlisted = allowed.sum(axis=0) == 0
        allowed[:, unlisted] = True
        if inventory.punctuation is not None:
            plausible = plausible_tags(unseen, inventory.tags, inventory.punctuation)
            allowed[:, known + 1 :] &= plausible | ~unlisted[known + 1 :]
        return Text.of(Chains(numbers[forms.ids], corpus.offsets, *allowed.shape), allowed, unseen)

    def adapt(self, inventory: Lexicon, data: Text, values: Values) -> Values:
        emission, new = inventory.extend(values["emission"], data.unseen), np.s_[:, len(inventory.outcomes) :]
        emission[new][~data.allowed[new]] = -np.inf
        return {**values, "emission": emission}

    def annotate(self, inventory: Lexicon, corpus: Corpus, assignment: Ints) -> Corpus:
        filled = self._column if self.labelled else "xpos"
        columns = dict.fromkeys(("upos", "xpos"), Column.blank(corpus.size))
        columns[filled] = Column(inventory.tags, assignment)
        return corpus.annotated({"tags": filled if self.labelled else "classes"}, **columns)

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
            "size": tags,
            **{name: {**tags, f"{name}_value": values} for name, values in inventory.traits.items()},
        }

    def symbols(self, corpus: Corpus) -> Sequence[Sequence[str]]:
        return corpus.sentences()

    def describe(self, inventory: Lexicon, values: Values) -> list[str]:
        lines, width = [], max(map(len, inventory.tags))
        if self.dictionary:
            running, distinct = coverage(self.dictionary, inventory)
            lines.append(
                f"The dictionary lists {running:.1%} of the text's words, and {distinct:.1%} of distinct ones."
            )
        lines.append("The most probable words of each tag:")
        likeliest = inventory.likeliest(values["emission"], _WORDS_SHOWN)
        return lines + [
            f"  {tag:<{width}}  {' '.join(top)}" for tag, top in zip(inventory.tags, likeliest, strict=True)
        ]
