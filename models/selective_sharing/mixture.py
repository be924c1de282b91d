"""A baseline for transfer that knows no typology: a mixture of the source languages' own grammars."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.models.parser import Parser, Tagged, TagSet, familiar, length_factor, training_tags
from gramzoo.models.selective_sharing.treebanks import source_treebanks
from gramzoo.programs import Defaults, Namespace
from gramzoo.programs.dirichlet import log_normalised
from gramzoo.structures.dependency import Valence

_VALENCES = 2
_PSEUDO_COUNT = 0.1


@dataclass(frozen=True, eq=False)
class Grammars(TagSet):
    """The mixture's inventory."""

    tables: dict[str, np.ndarray]
    """The tables of each source's dependency model with valence, as [..., outcome, source]."""


@dataclass(frozen=True, kw_only=True)
class SourceMixture(Parser[Grammars, tuple[Grammars, Valence]]):
    """Each distribution of the target's dependency model with valence is a mixture of the sources' versions of it.
    Only the coefficients are learned from the text (after Cohen, Das and Smith 2011).
    """

    sources: Mapping[str, Corpus]
    length_factor: bool = True

    inventory_type = Grammars

    def program(self, p: Namespace, data: tuple[Grammars, Valence]) -> None:
        grammars, trees = data
        mixed = {}
        for name, table in grammars.tables.items():
            coefficients = p.log_softmax(p.weights(name, (*table.shape[:-2], 1, table.shape[-1]), precision=1.0))
            mixed[name] = p.logsumexp(coefficients + p.array(table))[..., 0]
        p.observe("text", trees, **mixed)

    @property
    def defaults(self) -> Defaults:
        return Defaults(method="em", steps={"em": 20}, decoding="best")

    @property
    def generative(self) -> bool:
        return not self.length_factor

    def prepare(self, corpus: Corpus) -> tuple[Grammars, tuple[Grammars, Valence]]:
        tagged, tags = Tagged.of(corpus), training_tags(corpus, *self.sources.values())
        counts = [own.counts(tags, valences=_VALENCES) for own in source_treebanks(self, self.sources, corpus)]
        tables = {name: [log_normalised(own[name] + _PSEUDO_COUNT) for own in counts] for name in counts[0]}
        grammars = Grammars(tags, {name: np.stack(versions, axis=-1) for name, versions in tables.items()})
        return grammars, (grammars, _trees(grammars, tagged))

    def encode(self, inventory: Grammars, corpus: Corpus) -> tuple[Grammars, Valence]:
        tagged = familiar(corpus, inventory.tags)
        offsets = length_factor(tagged.lengths) if self.length_factor else None
        return inventory, _trees(inventory, tagged).with_offsets(offsets)


def _trees(grammars: Grammars, tagged: Tagged) -> Valence:
    return Valence(tagged.lengths, grammars.tags.encode(tagged.tags), grammars.classes, valences=_VALENCES)
