"""What all dependency parsers share: tags without punctuation on the way in, whole trees on the way out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

import numpy as np

from gramzoo.corpora import Column, Corpus, Vocabulary
from gramzoo.corpora.heads import is_word, upos, with_word_heads, word_counts
from gramzoo.corpora.ragged import Mask, kept_offsets, positions
from gramzoo.corpora.rules import Rules
from gramzoo.corpora.tagsets import PUNCTUATION, UNIVERSAL, describe_tags, family, same_tag_set
from gramzoo.corpora.vocabulary import BLANK
from gramzoo.programs.model import Data, Dimensions, Model
from gramzoo.structures.compiled import Floats, Ints, bare_kernel
from gramzoo.structures.dependency import arc_lengths, arc_words

MOST_TAGS = 100
_FEW_WORDS = 30
"""So little text can be mostly unseen tags by chance."""

LONGEST_SENTENCE = 1500
"""Time grows with the cube of the length, and memory with its square."""


@dataclass(frozen=True, eq=False)
class TagSet:
    """The start of every parser's inventory. Tables have one more class than there are tags, for any other tag."""

    tags: Vocabulary

    @property
    def classes(self) -> int:
        return len(self.tags) + 1


@dataclass(frozen=True, eq=False)
class Tagged:
    """Sentences as a parser sees them: tags, with punctuation left out."""

    tags: Column
    lengths: Ints
    opens: Mask
    """Whether each word begins its sentence or follows punctuation."""

    @classmethod
    def of(cls, corpus: Corpus) -> "Tagged":
        tags, kept = require_tags(corpus), is_word(corpus)
        lengths = word_counts(corpus)
        corpus.require_at_most(LONGEST_SENTENCE, lengths)
        opens = np.roll(~kept, 1)
        opens[corpus.offsets[:-1][corpus.lengths > 0]] = True
        return cls(Column(tags.types, tags.ids[kept]), lengths, opens[kept])

    @property
    def starts(self) -> Mask:
        """Whether each word begins its sentence."""
        return positions(self.lengths) == 0

    @cached_property
    def arcs(self) -> tuple[Ints, Ints]:
        """The positions of each candidate arc's head and dependent, which are equal for an arc from the root."""
        return arc_words(self.lengths)

    @property
    def distances(self) -> Ints:
        return arc_lengths(self.lengths)

    def by_tags(self, table: np.ndarray) -> Floats:
        """Look each candidate arc up in a [head, dependent] table over ``tags.types``, whose last row is the root's."""
        scores = np.empty(int((self.lengths**2).sum()))
        _look_up(self.lengths, self.tags.ids.astype(np.int64), np.array(table, np.float64, order="C"), scores)
        return scores

    def matches(self, rules: Rules) -> Floats:
        """One for each candidate arc that is a rule, else zero."""
        return self.by_tags(rules.table(self.tags.types))


@bare_kernel
def _look_up(lengths: Ints, tags: Ints, table: Floats, scores: Floats) -> None:
    first, cell = 0, 0
    for length in lengths:
        for head in range(first, first + length):
            for word in range(first, first + length):
                scores[cell] = table[-1 if head == word else tags[head], tags[word]]
                cell += 1
        first += length


Tags = TypeVar("Tags", bound=TagSet)


@dataclass(frozen=True)
class Parser(Model[Tags, Data], Generic[Tags, Data]):
    """A model that finds single-rooted trees over a sentence's UPOS tags. Punctuation is attached afterwards."""

    inventory_type: ClassVar[type] = TagSet

    @property
    def labelled(self) -> bool:
        return True

    def labels(self, inventory: Tags) -> Sequence[str]:
        return inventory.tags.items

    def lengths(self, corpus: Corpus) -> Ints:
        return word_counts(corpus)

    def symbols(self, corpus: Corpus) -> Sequence[Sequence[str]]:
        return [
            [tag for tag in tags if tag not in PUNCTUATION]
            for tags in corpus.annotated(upos=upos(corpus)).sentences("upos")
        ]

    def dimensions(self, inventory: Tags) -> Dimensions:
        classes = (*inventory.tags.items, "other")
        head, dependent, side = {"head": classes}, {"dependent": classes}, {"side": ("left", "right")}
        decision = {**head, **side, "has_dependent": ("no", "yes"), "choice": ("stop", "continue")}
        return {
            "root": dependent,
            "attach": head | side | dependent,
            "decision": decision,
            "selection": head | dependent,
        }

    def annotate(self, inventory: Tags, corpus: Corpus, assignment: Ints) -> Corpus:
        return with_word_heads(corpus, assignment)

    def probabilities(self, corpus: Corpus, marginals: Floats) -> list[Floats]:
        """Row d, column h: the probability that token d + 1 has the head h. Rows of punctuation are all zero."""
        tables, cell, kept = [], 0, is_word(corpus)
        for first, length in zip(corpus.offsets.tolist(), corpus.lengths.tolist(), strict=False):
            words = np.flatnonzero(kept[first : first + length])
            arcs = marginals[cell : cell + len(words) ** 2].reshape(len(words), len(words))
            table = np.zeros((length, length + 1))
            table[np.ix_(words, words + 1)] = arcs.T
            table[words, 0], table[words, words + 1] = arcs.diagonal(), 0.0
            tables.append(table)
            cell += arcs.size
        return tables


def require_tags(corpus: Corpus) -> Column:
    tags = upos(corpus)
    untagged = (np.diff(kept_offsets(corpus.offsets, ~tags.isin([BLANK]))) == 0) & (corpus.lengths > 0)
    if untagged.any():
        first = corpus.offsets[untagged.argmax()]
        where = corpus.name if tags.is_blank else f"{corpus.locate(first)}: this sentence"
        raise ValueError(
            f"{where} has no tags in its UPOS column; tag it first, with "
            "'gramzoo fit hmm TEXT --dictionary WORDS --out TAGGER' and 'gramzoo predict TAGGER TEXT'"
        )
    return tags


def require_same_tags(other: Corpus, text: Corpus, role: str = "") -> None:
    """Refuse a corpus that is to be learned from beside the text, but has another set of tags."""
    tags, wanted = require_tags(other).used(), upos(text).used()
    if not same_tag_set(tags, wanted):
        raise ValueError(f"{role}{other.name} has {describe_tags(tags)}, but {text.name} has {describe_tags(wanted)}")


def length_factor(lengths: Ints) -> Floats:
    """For each candidate arc of sentences so long, the log of one over its length; zero from the root."""
    return -np.log(np.maximum(arc_lengths(lengths), 1))


def training_tags(*corpora: Corpus) -> Vocabulary:
    """The tags of some corpora, other than punctuation."""
    for corpus in corpora:
        if set(PUNCTUATION) <= set(upos(corpus).used()):
            raise ValueError(f"{corpus.name} mixes UD tags with udt tags; 'gramzoo coarsen' maps UD onto udt")
    tags = Vocabulary.of({tag for corpus in corpora for tag in upos(corpus).used()} - {BLANK, *PUNCTUATION})
    if len(tags) > MOST_TAGS:
        raise ValueError(f"{corpora[0].name} has {len(tags):,} tags in its UPOS column, and the limit is {MOST_TAGS}")
    return tags


def familiar(corpus: Corpus, known: Vocabulary) -> Tagged:
    """A corpus to be parsed, refused if its tags are mostly unseen or are those of the other universal set."""
    tagged, used = Tagged.of(corpus), upos(corpus).used()
    words = len(tagged.tags.ids)
    excused = UNIVERSAL if words <= _FEW_WORDS and family(known.items) != "other" else frozenset()
    mostly_unseen = 2 * np.count_nonzero(~tagged.tags.isin({*known.items, *excused})) > words
    if mostly_unseen or (words > _FEW_WORDS and {family(used), family(known.items)} == {"ud", "udt"}):
        raise ValueError(f"{corpus.name} has {describe_tags(used)}, but the model learned {describe_tags(known.items)}")
    return tagged
