"""Source treebanks, checked against the target's text and reduced to tags and heads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gramzoo.corpora import Corpus, Vocabulary
from gramzoo.corpora.heads import firsts, is_word, read_heads, remove_words, upos
from gramzoo.corpora.tagsets import describe_tags, same_tag_set
from gramzoo.models.parser import Parser, Tagged
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency import Valence
from gramzoo.structures.structure import Tables


@dataclass(frozen=True, eq=False)
class Treebank:
    """Trees without their punctuation. They may have crossing arcs or several roots."""

    tagged: Tagged
    heads: Ints

    @classmethod
    def of(cls, corpus: Corpus) -> "Treebank":
        heads = remove_words(read_heads(corpus), corpus.offsets, is_word(corpus))
        return cls(Tagged.of(corpus), heads)

    def counts(self, tags: Vocabulary, **tables: Any) -> Tables:
        """How often the trees use each cell of the tables of a ``Valence`` with these arguments."""
        return Valence(self.tagged.lengths, tags.encode(self.tagged.tags), len(tags) + 1, **tables).count(self.heads)

    @property
    def arc_lengths(self) -> Ints:
        """Of the arcs between words."""
        positions = np.arange(len(self.heads)) - firsts(np.cumsum([0, *self.tagged.lengths])) + 1
        return np.abs(self.heads - positions)[self.heads > 0]


def source_treebanks(parser: Parser[Any, Any], sources: Mapping[str, Corpus], target: Corpus) -> list[Treebank]:
    """The sentences of each source that a parser would train on."""
    treebanks, wanted = [], upos(target).used()
    for code, corpus in sources.items():
        if not len(corpus):
            raise ValueError(f"the source {code!r} is empty; a saved run keeps only the names of its sources")
        treebanks.append(Treebank.of(parser.usable(corpus)))
        if not same_tag_set(found := upos(corpus).used(), wanted):
            raise ValueError(
                f"the source {corpus.name} has {describe_tags(found)}, but {target.name} has {describe_tags(wanted)}"
            )
    return treebanks


def usual_length(treebanks: list[Treebank]) -> float:
    """The mean length of the arcs, but never so near 1 that only chains would be as short."""
    lengths = np.concatenate([treebank.arc_lengths for treebank in treebanks])
    return max(float(lengths.sum()) / max(len(lengths), 1), 1.5)


def length_factor(tagged: Tagged) -> Floats:
    """For each candidate arc, the log of one over its length; zero from the root."""
    return -np.log(np.maximum(tagged.distances, 1))
