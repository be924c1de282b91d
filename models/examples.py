"""A few sentences in which some or all heads are known, as observations for a parser."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import UNKNOWN, is_word, known_heads
from gramzoo.corpora.ragged import kept_offsets, positions
from gramzoo.models.parser import Tagged, require_same_tags
from gramzoo.structures.compiled import Floats
from gramzoo.structures.dependency import NonProjective, Projective, arc_cells

_FEWEST = 50
"""Fewer labelled words than this do not weigh more each, or one sentence would overrule the text."""


@dataclass(frozen=True)
class ExampleUse:
    """What became of the labelled sentences."""

    sentences: int
    heads: int
    freed: int
    """Heads that were treated as unknown, because no tree of the parser's kind has them along with the others."""
    weight: float

    def __str__(self) -> str:
        freed = f" {self.freed:,} more cross other arcs or are further roots, and count as unknown." * bool(self.freed)
        return f"Labelled: {self.heads:,} heads in {self.sentences:,} sentences, of weight {self.weight:.4g}.{freed}"


@dataclass(frozen=True, eq=False)
class Examples:
    """The sentences that have a known head, and the arcs that their annotation leaves open."""

    corpus: Corpus
    tagged: Tagged
    offsets: Floats
    """For each candidate arc, minus infinity if the annotation rules it out, else zero."""
    use: ExampleUse

    @classmethod
    def of(
        cls, labelled: Corpus, text: Corpus, weight: float | None = None, projective: bool = True, share: float = 1.0
    ) -> Self:
        """Without a ``weight``, the examples together weigh ``share`` times the text, and each counts at least once.

        Where no single-rooted tree of the wanted kind has all of a sentence's heads, the most that one has are kept.

        >>> tags = [["DET", "NOUN", "VERB", "PUNCT"]]
        >>> labelled = Corpus.from_tokens(tags, upos=tags, head=[[2, "_", "_", "_"]])
        >>> Examples.of(labelled, labelled).offsets.reshape(3, 3)[:, 0]
        array([-inf,   0., -inf])
        """
        require_same_tags(labelled, text)
        words = kept_offsets(labelled.offsets, is_word(labelled))
        corpus = labelled[np.diff(kept_offsets(words, known_heads(labelled) != UNKNOWN)) > 0]
        if not len(corpus):
            raise ValueError(f"{labelled.name} has no labels: no word has a HEAD, punctuation aside")
        tagged, heads = Tagged.of(corpus), known_heads(corpus)

        rows, dependents = tagged.arcs
        numbers = np.where(rows == dependents, 0, positions(tagged.lengths)[rows] + 1)
        annotated = numbers == heads[dependents]
        closest = (Projective if projective else NonProjective)(tagged.lengths).best({"arcs": 1.0 * annotated})[1]
        kept = annotated[arc_cells(tagged.lengths, closest)]

        weight = (
            max(1.0, share * np.count_nonzero(is_word(text)) / max(len(heads), _FEWEST)) if weight is None else weight
        )
        use = ExampleUse(len(corpus), int(kept.sum()), int(annotated.sum() - kept.sum()), float(weight))
        return cls(corpus, tagged, np.where(kept[dependents] & ~annotated, -np.inf, 0.0), use)
