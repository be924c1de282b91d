"""A language's word order, estimated from the tags of unparsed text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from gramzoo.corpora.ragged import Mask
from gramzoo.models.parser import Tagged

NOUNS = ("NOUN", "PROPN")

_SENTENCE_EDGE = 5
"""How much more the edge of a sentence says than a punctuation mark, which may be a hyphen or a closing quote."""

_VERB_FINAL_SHARE = 0.4
"""Where more sentences than this end in a verb, heads are presumed to come last."""


@dataclass(frozen=True)
class EstimatedOrder:
    """For each kind of word, from 1 if it comes before its phrase's main word to -1 if it comes after.

    >>> from gramzoo.corpora.synthetic import WordOrder, synthetic
    >>> order = EstimatedOrder.of(Tagged.of(synthetic(200, order=WordOrder("SOV", adposition_first=False))))
    >>> order.adposition < -0.5 < 0.5 < order.adjective
    True
    """

    adposition: float
    marker: float
    """Adpositions and particles together, which tells which way noun phrases and clauses branch."""
    subordinator: float
    auxiliary: float
    verb: float
    determiner: float
    adjective: float
    numeral: float

    @classmethod
    def of(cls, text: Tagged) -> Self:
        """A function word that opens stretches of text more often than it closes them comes first in its phrase.
        A modifier that stands before a noun more often than after one comes before its noun.
        """
        opens, closes = text.opens, np.roll(text.opens, -1)
        starts, ends = text.starts, np.roll(text.starts, -1)
        is_noun, sentences = text.tags.isin(NOUNS), int(starts.sum())
        verb_final = np.count_nonzero(text.tags.isin(["VERB", "AUX"]) & ends) / max(1, sentences)
        verb = float(np.clip(5 * (_VERB_FINAL_SHARE - verb_final), -1, 1))

        def count(tags: Collection[str], places: Mask) -> int:
            return int(np.count_nonzero(text.tags.isin(tags) & places))

        def by_edges(*tags: str) -> float:
            first, last = (
                count(tags, stretch) + (_SENTENCE_EDGE - 1) * count(tags, sentence)
                for stretch, sentence in ((opens, starts), (closes, ends))
            )
            # A kind of word that is seldom at any edge follows the verbs.
            presumed = sentences / 4 + 5
            return float(np.tanh(4 * (first - last + presumed * verb) / (first + last + presumed)))

        def by_nouns(*tags: str) -> float:
            before, after = count(tags, np.roll(is_noun, -1) & ~closes), count(tags, np.roll(is_noun, 1) & ~opens)
            return float(np.tanh(3 * (before - after) / (before + after + 5)))

        return cls(
            adposition=by_edges("ADP"),
            marker=by_edges("ADP", "PART", "PRT"),
            subordinator=by_edges("SCONJ"),
            auxiliary=by_edges("AUX"),
            verb=verb,
            determiner=by_nouns("DET"),
            adjective=by_nouns("ADJ"),
            numeral=by_nouns("NUM"),
        )

    def __str__(self) -> str:
        leanings = ", ".join(f"{name} {leaning:+.1f}" for name, leaning in vars(self).items())
        return f"Word order, from +1 for first to -1 for last: {leanings}."
