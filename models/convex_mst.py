"""Convex-MST, alone or tied to a second language."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import coarsened
from gramzoo.corpora.tagsets import describe_tags, family
from gramzoo.models.arc_features import feature_codes, feature_matrix, occurring
from gramzoo.models.guidance import Biases, Guidance, GuidedParser
from gramzoo.models.parser import Tagged, familiar, require_same_tags, require_tags, training_tags
from gramzoo.programs import Defaults, Namespace, dot, squared
from gramzoo.programs.checks import require_choice, require_positive
from gramzoo.programs.energy import Affine, Energy, Latent
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Values
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency import NonProjective, Projective
from gramzoo.structures.indicators import Indicators

Regularizer = Literal["weights", "edges", "trees"]

STRENGTHS = (10.0, 5.0, 1.0, 0.5, 0.1, 0.05, 0.01, 0.005, 0.001, 0.0001)
"""The grid from which Jiang, Han and Tu (2019) choose a strength."""


@dataclass(frozen=True, eq=False)
class Features(Guidance):
    """Convex-MST's inventory."""

    codes: np.ndarray
    """The features that have a weight: one index for both languages."""


@dataclass(frozen=True, eq=False)
class Language:
    """One language's candidate arcs."""

    trees: Projective | NonProjective
    features: Indicators
    bonuses: Floats
    distances: Ints
    words: int
    examples: "Language | None" = None
    """Sentences whose trees are held to their annotation."""
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Languages:
    """The program's data: the text to be parsed, and any source that it is tied to."""

    target: Language
    source: Language | None = None
    source_weights: Floats | None = None
    """In transfer, the source's finished model."""
    postponed_target: Language | None = None
    """In transfer, the real target, while the source takes its place to be fitted first."""


@dataclass(frozen=True, kw_only=True)
class ConvexMST(GuidedParser[Features, Languages]):
    """Find trees y that a linear model can predict from the arcs' features X, and that follow the rules u:

        minimise over w and y   (|y - Xw|^2 / 2 - rule_bias u.y) / words + ridge |w|^2 / 2

    Coordinate descent lets y range over the convex hull of trees, which makes the problem convex (Grave and
    Elhadad 2015). Other methods keep whole trees, under the density exp(-words x energy / temperature). The
    variants "graded" and "guided" add their other biases to the rules' bonus.

    With tagged text of a ``source`` language, a ``regularizer`` of some ``strength`` pulls the two models'
    weights, arc scores or trees together (Jiang, Han and Tu 2019). The source is fitted first and then held
    fixed, unless ``joint`` is set. Its trees are never read.

    >>> from gramzoo.corpora.synthetic import synthetic
    >>> from gramzoo.inference import fit
    >>> text = Corpus.from_tokens([["the", "dog", "left", "."]], upos=[["DET", "NOUN", "VERB", "PUNCT"]])
    >>> fit(ConvexMST(), synthetic(100)).predict(text).sentences("head")
    [['2', '3', '0', '3']]
    """

    ridge: float = 0.001
    projective: bool = True
    temperature: float = 0.02
    source: Corpus | None = None
    regularizer: Regularizer | None = None
    strength: float | None = None
    joint: bool = False

    inventory_type = Features
    variant_biases = {  # noqa: RUF012
        "graded": Biases(rule=0.6, length=0.012, leaf=0.4, order=0.6, boundary=0.4),
        "guided": Biases(rule=0.3, length=0.01, leaf=1.0),
        "paper": Biases(rule=0.1, length=0.0, leaf=0.0),
    }

    def program(self, p: Namespace, languages: Languages) -> None:
        target, source = languages.target, languages.source
        with p.energy(scale=target.words / self.temperature) as energy:
            weights, trees = self._monolingual(energy, target, prefix="")
            if source is None:
                return
            if languages.source_weights is None:
                source_weights, source_trees = self._monolingual(energy, source, prefix="source_")
                pulled = [("", target, trees, source_weights), ("source_", source, source_trees, weights)]
            else:
                source_weights = Affine((), languages.source_weights)
                pulled = [("", target, trees, source_weights)]

            strength, difference = self.strength or 0.0, weights - source_weights
            if self.regularizer == "weights":
                energy.add("w_reg", strength * squared(difference) / 2)
            elif self.regularizer == "edges":
                for prefix, language in (("", target), ("source_", source)):
                    energy.add(
                        prefix + "e_reg", strength * squared(language.features @ difference) / (4 * language.words)
                    )
            else:
                for prefix, language, its_trees, teacher in pulled:
                    disagreement = squared(its_trees - language.features @ teacher)
                    energy.add(prefix + "t_reg", strength * disagreement / (2 * language.words))

    def _monolingual(self, energy: Energy, language: Language, prefix: str) -> tuple[Affine, Latent]:
        weights = energy.weights(prefix + "weights", language.features.shape[1], self.ridge)

        def explain(text: Language, prefix: str) -> Latent:
            trees, share = energy.latent(prefix + "trees", text.trees), text.weight / language.words
            energy.add(prefix + "loss", share * squared(trees - text.features @ weights) / 2)
            energy.add(prefix + "rules", -share * dot(text.bonuses, trees))
            return trees

        trees = explain(language, prefix)
        if language.examples:
            explain(language.examples, prefix + "example_")
        return weights, trees

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("ridge", self.ridge)
        require_positive("temperature", self.temperature)
        bilingual = [setting is not None for setting in (self.source, self.regularizer, self.strength)]
        if (any(bilingual) or self.joint) and not all(bilingual):
            raise ValueError(
                "a bilingual model needs all three of source, regularizer and strength "
                "(--source, --regularizer, and --strength or --development)"
            )
        if self.source is not None:
            if not isinstance(self.source, Corpus):
                raise ValueError("the source must be a corpus; gramzoo.corpora.read makes one from a file")
            require_choice("regularizer", self.regularizer, get_args(Regularizer))
            require_positive("strength", self.strength, or_zero=True)

    @property
    def defaults(self) -> Defaults:
        return Defaults(method="cd", steps={"em": 50, "svi": 20, "gibbs": 200}, decoding="best")

    @property
    def generative(self) -> bool:
        return False

    def prepare(self, corpus: Corpus) -> tuple[Features, Languages]:
        source = None if self.source is None else self.usable(in_tags_of(self.source, corpus))
        examples = self.read_examples(corpus, self.projective)
        corpora = [each for each in (corpus, source, examples.corpus if examples else None) if each is not None]
        texts, tags = [Tagged.of(each) for each in corpora], training_tags(*corpora)
        codes = [feature_codes(tagged, tags) for tagged in texts]
        order, use = self.estimate_order(texts[0]), examples.use if examples else None
        features = Features(tags, *self.choose_guidance(corpus), occurring(tags, *codes), order=order, examples=use)
        target = self._language(features, texts[0], codes[0])
        if examples:
            labelled = self._language(features, texts[-1], codes[-1])
            trees = labelled.trees.with_offsets(examples.offsets)
            target = replace(target, examples=replace(labelled, trees=trees, weight=examples.use.weight))
        if source is None:
            return features, Languages(target)
        its_own = replace(features, order=self.estimate_order(texts[1]), examples=None)
        other = self._language(its_own, texts[1], codes[1])
        return features, Languages(target, other) if self.joint else Languages(other, postponed_target=target)

    def revise(self, data: Languages, values: Values) -> Languages | None:
        target = data.postponed_target
        return Languages(target, data.target, values["weights"]) if target else None

    def encode(self, inventory: Features, corpus: Corpus) -> Languages:
        tagged = familiar(corpus, inventory.tags)
        return Languages(self._language(inventory, tagged, feature_codes(tagged, inventory.tags)))

    def _language(self, inventory: Features, tagged: Tagged, codes: Ints) -> Language:
        return Language(
            (Projective if self.projective else NonProjective)(tagged.lengths),
            feature_matrix(codes, inventory.codes, inventory.tags),
            self.bonuses(inventory, tagged),
            tagged.distances.astype(np.int16),
            max(1, int(tagged.lengths.sum())),
        )

    def statistics(self, data: Languages, counts: Counts) -> dict[str, float]:
        arcs = max(1, data.target.words - len(data.target.trees))
        return {"mean_arc_length": float(counts["trees"]["arcs"] @ data.target.distances) / arcs}

    def describe(self, inventory: Features, values: Values) -> list[str]:
        tags = describe_tags(inventory.tags.items)
        return [*super().describe(inventory, values), f"{len(inventory.codes):,} features over {tags}."]


def in_tags_of(source: Corpus, target: Corpus) -> Corpus:
    """A source whose tags are the target's. UD tags map onto the twelve of udt; no other pair of sets does."""
    tags, wanted = require_tags(source), require_tags(target).used()
    if (family(tags.used()), family(wanted)) == ("ud", "udt"):
        return coarsened(source)
    require_same_tags(source, target)
    return source
