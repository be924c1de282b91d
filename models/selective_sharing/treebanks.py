"""Source treebanks, checked against the target's text and reduced to tags and heads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gramzoo.corpora import Corpus, Vocabulary
from gramzoo.corpora.heads import is_word, read_heads, remove_words
from gramzoo.corpora.ragged import positions
from gramzoo.models.parser import Parser, Tagged, require_same_tags
from gramzoo.structures.compiled import Ints
from gramzoo.structures.dependency import Valence
from gramzoo.structures.structure import Tables


@dataclass(frozen=True, eq=False)
class SourceTrees:
    """Trees without their punctuation. They may have crossing arcs or several roots."""

    tagged: Tagged
    heads: Ints

    @classmethod
    def of(cls, corpus: Corpus) -> "SourceTrees":
        heads = remove_words(read_heads(corpus), corpus.offsets, is_word(corpus))
        return cls(Tagged.of(corpus), heads)

    def counts(self, tags: Vocabulary, **tables: Any) -> Tables:
        """How often the trees use each cell of the tables of a ``Valence`` with these arguments."""
        return Valence(self.tagged.lengths, tags.encode(self.tagged.tags), len(tags) + 1, **tables).count(self.heads)

    @property
    def arc_lengths(self) -> Ints:
        """Of the arcs between words."""
        return np.abs(self.heads - 1 - positions(self.tagged.lengths))[self.heads > 0]


def source_treebanks(parser: Parser[Any, Any], sources: Mapping[str, Corpus], target: Corpus) -> list[SourceTrees]:
    """The sentences of each source that a parser would train on."""
    treebanks = []
    for code, corpus in sources.items():
        if not len(corpus):
            raise ValueError(f"the source {code!r} is empty; a saved run keeps only the names of its sources")
        treebanks.append(SourceTrees.of(parser.usable(corpus)))
        require_same_tags(corpus, target, role="the source ")
    return treebanks


def usual_length(treebanks: list[SourceTrees]) -> float:
    """The mean length of the arcs, but never so near 1 that only chains would be as short."""
    lengths = np.concatenate([treebank.arc_lengths for treebank in treebanks])
    return max(float(lengths.sum()) / max(len(lengths), 1), 1.5)
