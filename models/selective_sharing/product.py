"""Parsing with the product of the discriminative parser and the generative one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import read_heads, with_heads, word_counts
from gramzoo.programs.prediction import Decoding, ProgramPredictor
from gramzoo.programs.tracing import Observation
from gramzoo.structures.compiled import Floats
from gramzoo.structures.dependency import Valence

_LIKENESS, _SHARES = (0.55, 0.85), (0.65, 0.2)
_HALVING_HEADS = 100

_LONGEST_SUMMED = 200
"""Sums over the trees of much longer sentences underflow, and take minutes in logarithms."""


def suitable_share(likeness: Floats | None, labelled_heads: int) -> float:
    """The generative model adapts to the text, so it counts for more the less any source is like the target.

    Labels adapt the discriminative parser, and take that need away.
    """
    least = min(_SHARES)
    wanted = least if likeness is None else float(np.interp(likeness.max(), _LIKENESS, _SHARES))
    return round(least + (wanted - least) / (1 + labelled_heads / _HALVING_HEADS), 2)


@dataclass(frozen=True, eq=False)
class ProductPredictor(ProgramPredictor):
    """A tree scores ``share`` of its score under the program, and the rest of its arcs' discriminative scores."""

    arc_scores: Callable[[Corpus], Floats]
    share: float

    def predict(self, corpus: Corpus, decoding: Decoding) -> Corpus:
        long = word_counts(corpus) > _LONGEST_SUMMED
        if not long.any():
            return super().predict(corpus, decoding)
        heads, in_long = np.zeros(corpus.size, np.int64), np.repeat(long, corpus.lengths)
        heads[in_long] = read_heads(super().predict(corpus[long], "best"))
        if not in_long.all():
            heads[~in_long] = read_heads(super().predict(corpus[~long], decoding))
        return with_heads(corpus, heads)

    def _observe(self, corpus: Corpus) -> list[Observation]:
        observations = super()._observe(corpus)
        trees = cast("Valence", observations[0].structure)
        own = 0.0 if trees.offsets is None else trees.offsets
        trees = trees.with_offsets(self.share * own + (1 - self.share) * self.arc_scores(corpus))
        return [
            replace(seen, structure=trees, potentials={key: self._scaled(own) for key, own in seen.potentials.items()})
            for seen in observations
        ]

    def _scaled(self, table: Floats) -> Floats:
        """What is forbidden stays so, even at a share of zero."""
        return np.multiply(self.share, table, out=table.copy(), where=np.isfinite(table))

    def log_likelihood(self, corpus: Corpus) -> Floats:
        """The discriminative parser is conditional on the text, so only the program has a say."""
        return ProgramPredictor(self.model, self.inventory, self.chains).log_likelihood(corpus)
