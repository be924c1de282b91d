"""The selective-sharing parser."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
from scipy import special

from gramzoo.corpora import Corpus
from gramzoo.corpora.typology import UNKNOWN, stated_order
from gramzoo.models.examples import Examples, ExampleUse
from gramzoo.models.parser import Parser, Tagged, TagSet, familiar, length_factor, training_tags
from gramzoo.models.selective_sharing.contexts import Habits, Words
from gramzoo.models.selective_sharing.discriminative import Lessons, likeness_to
from gramzoo.models.selective_sharing.features import TEMPLATES, ArcFeatures
from gramzoo.models.selective_sharing.product import ProductPredictor, suitable_share
from gramzoo.models.selective_sharing.profiles import Profiles, Stated, check_codes, word_orders
from gramzoo.models.selective_sharing.treebanks import SourceTrees, source_treebanks, usual_length
from gramzoo.models.tree_growth import grow_corpus, pick
from gramzoo.programs import Defaults, Namespace
from gramzoo.programs.checks import require_choice, require_count, require_positive
from gramzoo.programs.model import Counts, Dimensions
from gramzoo.programs.prediction import Predictor
from gramzoo.programs.regression import Regression
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Observation
from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency import LEFT, RIGHT
from gramzoo.structures.dependency.short_arcs import ShortArcs
from gramzoo.structures.observed import Observed, Weighted

Typology = Literal["observed", "latent", "none"]

_LEFT_ONLY = np.array([[1.0], [0.0]])
"""Ordering features fire for the left side, so a weight is the log-odds that it adds to the left."""

_ARC_WEIGHTS = "/arc weights"
_LATENT_FEATURES = 4
_LONGEST_STUDIED, _MOST_STUDIED = 50, 60_000
_MOST_CELLS = 2_000_000
"""Of the table of directions by head, dependent and profile, which every gradient builds."""


@dataclass(frozen=True, eq=False)
class Languages(TagSet):
    """The target language, then the sources."""

    names: tuple[str, ...]
    profiles: Profiles
    habits: Habits | None = None
    examples: ExampleUse | None = None
    share: float = 1.0
    """The generative model's exponent that suits these languages."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """The program's data: the target's text, and the trees that are known."""

    languages: Languages
    text: ShortArcs
    treebanks: Observed | None = None
    """This and the rest are needed only for fitting."""
    examples: Weighted | None = None
    lessons: Lessons | None = None


@dataclass(frozen=True, kw_only=True)
class SelectiveSharing(Parser[Languages, Evidence]):
    """A head draws its number of dependents, and their tags, in the same way in every language. Each dependent then
    goes left or right by the language's typology, and those on a side fall in any order (Naseem, Barzilay and
    Globerson 2012).

    The trees of the ``sources`` are observed. The text that is fitted is in ``language``, and its trees are latent.

    That is the variant "paper". The default, "product", multiplies it when parsing by a discriminative parser that
    sees the words around each arc, and shares its weights by the same typology. Under every method those weights are
    a point estimate, by stochastic gradient.

    >>> from gramzoo.inference import fit
    >>> def phrases(*tags, head=(0, 0)):
    ...     return Corpus.from_tokens([tags] * 20, upos=[tags] * 20, head=[head] * 20)
    >>> sources = {"en": phrases("ADP", "NOUN", head=(2, 0)), "ja": phrases("NOUN", "ADP", head=(0, 1))}
    >>> model = SelectiveSharing(language="ko", sources=sources, typology="latent")
    >>> fit(model, phrases("NOUN", "ADP")).predict(phrases("NOUN", "ADP")[0]).sentences("head")
    [['0', '1']]
    """

    variant: str = "product"
    language: str
    """An ISO 639 code, or ``wals:ID``."""
    sources: Mapping[str, Corpus]
    typology: Typology = "observed"
    wals: str | None = None
    """A CLDF folder; by default the public release, downloaded once."""
    features: Stated = field(default_factory=dict)
    """By language, values that override WALS's: ``{"ko": {"adposition": "Postpositions", "clause": "unknown"}}``."""
    latent_features: int | None = None
    """By default 4."""
    learn_from_text: bool = True
    length_factor: bool = True
    """When parsing, weight each arc by one over its length. Text then has no likelihood."""
    length_bound: float | None = None
    """Under EM and SVI, the most that the text's arcs may average; by default as in the sources, and 0 for no bound."""
    most_dependents: int = 8
    precision: float = 10.0
    """Of the Normal prior on each weight of the generative model."""
    examples: Corpus | None = None
    """Sentences of the target language in which some or all heads are known."""
    generative_share: float | None = None
    """In the product, the generative model's exponent, by default from 0.2 to 0.65; the other has the rest of 1."""
    arc_features: tuple[str, ...] | None = None
    """The discriminative parser's groups of features; by default all, but "words" only with ``examples``."""

    variants = ("product", "paper")
    inventory_type = Languages

    def program(self, p: Namespace, data: Evidence) -> None:
        tags, profiles = data.languages.classes, data.languages.profiles

        # Selection is the same in all languages.
        root = p.rows("root", tags, _uniform(tags))
        number = p.rows("number", 1.0, _uniform(tags, self.most_dependents + 1))  # [head, dependents]
        selection = p.log_softmax(p.weights("selection", (tags, tags), self.precision))  # [head, dependent]

        # Ordering is shared by the languages that have a trait.
        weights = p.weights("ordering", (tags, tags, len(profiles.traits)), self.precision)
        leftwards = (weights @ p.array(profiles.has.T))[:, None]  # [head, 1, dependent, profile]
        direction = p.log_softmax(leftwards * p.array(_LEFT_ONLY[..., None]), axis=1)
        typology = p.choice("typology", profiles.prior)  # [language, profile]
        attach = selection[:, None, :, None] + direction @ typology.T  # [head, side, dependent, language]

        # The dependents on each side come in any order.
        total, log_orders = _sides(self.most_dependents)
        p.observe("text", data.text, root=root, size=number[:, total] + p.array(log_orders), attach=attach[..., 0])
        if data.examples:  # As in the sources, a head with too many dependents counts as having the most.
            size = number[:, total] + p.array(np.maximum(log_orders, 0.0))
            p.observe("examples", data.examples, root=root, size=size, attach=attach[..., 0])
        if data.treebanks:
            p.observe("treebanks", data.treebanks, root=root, number=number, attach=attach[..., 1:])

    def regressions(self, data: Evidence, values: Values, random: np.random.Generator) -> dict[str, Regression]:
        """The discriminative parser takes each language's typology as the program has it."""
        has = values["typology"] @ data.languages.profiles.has
        return {_ARC_WEIGHTS: data.lessons.regression(has, random)} if data.lessons else {}

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wals is not None:
            object.__setattr__(self, "wals", os.fspath(self.wals))
        require_choice("typology", self.typology, get_args(Typology))
        require_count("most_dependents", self.most_dependents, most=30)
        require_positive("precision", self.precision)
        if not self.sources or not all(isinstance(corpus, Corpus) for corpus in self.sources.values()):
            raise ValueError("sources must give a corpus of trees for at least one language code")
        check_codes((self.language, *self.sources), self.features)
        for name, typology in (("wals", "observed"), ("features", "observed"), ("latent_features", "latent")):
            if getattr(self, name) not in (None, {}) and self.typology != typology:
                raise ValueError(f"{name} is for the typology {typology}, not {self.typology}")
        if self.latent_features is not None:
            require_count("latent_features", self.latent_features, most=10)
        if self.length_bound and not 1 < self.length_bound <= 1000:
            raise ValueError(f"length_bound must be above 1 and at most 1000, or 0 for none, not {self.length_bound}")
        if not self.learn_from_text and (self.typology == "latent" or self.length_bound is not None):
            needy = "latent typology" if self.typology == "latent" else "a length bound"
            raise ValueError(f"{needy} works only by learning from the text")
        if not isinstance(self.examples, Corpus | None):
            raise ValueError("the examples must be a corpus; gramzoo.corpora.read makes one from a file")
        self._check_product()

    def _check_product(self) -> None:
        for name in ("generative_share", "arc_features"):
            if getattr(self, name) is not None and self.variant != "product":
                raise ValueError(f"{name} is for the variant product, not {self.variant}")
        share = self.generative_share
        if share is not None and not (isinstance(share, int | float) and 0 <= share < 1):
            raise ValueError(f"generative_share must be at least 0 and below 1, not {share!r}")
        if self.arc_features is not None and (isinstance(self.arc_features, str) or not self.arc_features):
            raise ValueError(f"arc_features must list some of {', '.join(TEMPLATES)}")
        for group in self.arc_features or ():
            require_choice("a group of arc features", group, list(TEMPLATES))
            if group == "habits" and not self.learn_from_text:
                raise ValueError("the arc features of habits work only by learning from the text")

    def _share(self, languages: Languages) -> float:
        return languages.share if self.generative_share is None else self.generative_share

    @property
    def _groups(self) -> list[str]:
        if self.arc_features:
            return [group for group in TEMPLATES if group in self.arc_features]
        useful = {"habits": self.learn_from_text, "words": self.examples is not None}
        return [group for group in TEMPLATES if useful.get(group, True)]

    @property
    def defaults(self) -> Defaults:
        steps = {"em": 50, "cd": 50, "svi": 10, "gibbs": 200}
        return Defaults(method="em", steps=steps, decoding="best" if self.variant == "paper" else "marginal")

    def check_method(self, method: str) -> None:
        if self.length_bound and method not in ("em", "svi"):
            raise ValueError(f"a length bound is on an expectation, so it is for the method em or svi, not {method}")
        unknown = any(UNKNOWN in stated_order(order).values() for order in self.features.values())
        if method == "cd" and unknown and not self.learn_from_text:
            raise ValueError(
                "with no text to learn from, cd would pick unknown features by chance; use em, svi or gibbs"
            )

    @property
    def normalised(self) -> bool:
        return True  # The length factor and the discriminative parser are only for parsing.

    @property
    def generative(self) -> bool:
        return not self.length_factor

    def prepare(self, corpus: Corpus) -> tuple[Languages, Evidence]:
        studied = corpus if self.variant == "paper" else _excerpt(corpus, self.lengths(corpus))
        tagged, treebanks = Tagged.of(studied), source_treebanks(self, self.sources, corpus)
        if not self.learn_from_text:
            tagged = Tagged.of(Corpus.from_tokens([[]]))
        examples = None if self.examples is None else Examples.of(self.examples, studied)
        tags = training_tags(corpus, *self.sources.values(), *([examples.corpus] if examples else []))
        languages = Languages(tags, *self._typology(), examples=examples.use if examples else None)
        if languages.classes**2 * len(languages.profiles.has) > _MOST_CELLS:
            raise ValueError(
                f"{len(tags)} tags and {len(languages.profiles.has):,} possible word orders make too large a model; "
                "use fewer tags, or fewer latent or unknown features"
            )
        bound = usual_length(treebanks) if self.length_bound is None else self.length_bound or np.inf
        text, labelled = self._trees(languages, tagged).within(bound), None
        if examples:
            labelled = Weighted(
                self._trees(languages, examples.tagged).with_offsets(examples.offsets), examples.use.weight
            )
        lessons = self._lessons(languages, corpus, examples) if self.variant == "product" else None
        if lessons:
            share = suitable_share(lessons.likeness, examples.use.heads if examples else 0)
            languages = replace(languages, habits=lessons.habits, share=share)
        return languages, Evidence(languages, text, self._observed(languages, treebanks), labelled, lessons)

    def _lessons(self, languages: Languages, corpus: Corpus, examples: Examples | None) -> Lessons:
        tags, sources = languages.tags, list(map(self.usable, self.sources.values()))
        likeness = likeness_to(sources, corpus, tags) if self.learn_from_text else None
        habits = Habits.of(Words(corpus, tags)) if "habits" in self._groups else None
        return Lessons(tags, languages.profiles.traits, self._groups, sources, examples, likeness, habits)

    def predictor(self, inventory: Languages, chains: Sequence[Values]) -> Predictor:
        if self.variant == "paper":
            return super().predictor(inventory, chains)
        weights = np.mean([values[_ARC_WEIGHTS] for values in chains], axis=0)

        def arc_scores(corpus: Corpus) -> Floats:
            words = Words(corpus, inventory.tags)
            return ArcFeatures(words, inventory.habits, self._groups, weights.shape[1]).scores(weights)

        return ProductPredictor(self, inventory, chains, arc_scores, self._share(inventory))

    def encode(self, inventory: Languages, corpus: Corpus) -> Evidence:
        tagged = familiar(corpus, inventory.tags)
        offsets = length_factor(tagged.lengths) if self.length_factor else None
        return Evidence(inventory, self._trees(inventory, tagged).with_offsets(offsets))

    def _typology(self) -> tuple[tuple[str, ...], Profiles]:
        codes = (self.language, *self.sources)
        if self.typology != "observed":
            latent = (self.latent_features or _LATENT_FEATURES) if self.typology == "latent" else 0
            return codes, Profiles.latent(len(codes), latent)
        orders = word_orders(codes, self.features, self.wals)
        return tuple(orders), Profiles.observed(list(orders.values()))

    def _trees(self, languages: Languages, tagged: Tagged) -> ShortArcs:
        classes, sizes = languages.tags.encode(tagged.tags), _sides(self.most_dependents)[0].shape
        return ShortArcs(tagged.lengths, classes, languages.classes, sizes=sizes)

    def _observed(self, languages: Languages, treebanks: list[SourceTrees]) -> Observed:
        """A source's head with more dependents than the limit counts as having that many, and all its arcs count."""
        total = _sides(self.most_dependents)[0]
        counts = [treebank.counts(languages.tags, sizes=total.shape) for treebank in treebanks]
        root, size, attach = (np.stack([own[name] for own in counts], -1) for name in ("root", "size", "attach"))
        number = np.tensordot(size.sum(-1), np.eye(self.most_dependents + 1)[total])
        return Observed({"root": root.sum(-1), "number": number, "attach": attach})

    def statistics(self, data: Evidence, counts: Counts) -> dict[str, float]:
        arcs, sizes = counts["text"]["attach"].sum(axis=(0, 2)), counts["text"]["size"].sum(axis=0)
        if not arcs.any():
            return {}
        return {"leftward_share": arcs[LEFT] / arcs.sum(), "leaf_share": sizes[0, 0] / sizes.sum()}

    def dimensions(self, inventory: Languages) -> Dimensions:
        shared, profiles = super().dimensions(inventory), inventory.profiles
        numbers = [str(number) for number in range(self.most_dependents + 1)]
        shared = {**shared, "number": {"head": shared["selection"]["head"], "dependents": numbers}}
        if self.typology == "latent":  # Each chain numbers latent features in its own way, so their axes get no names.
            return shared
        return {
            **shared,
            "ordering": {**shared["selection"], "trait": [": ".join(trait) for trait in profiles.traits]},
            "typology": {"language": inventory.names, "profile": [str(number) for number in range(len(profiles.has))]},
        }

    def generate(self, inventory: Languages, observation: Observation, random: np.random.Generator) -> Corpus:
        root, size, attach = (observation.potentials[name] for name in ("root", "size", "attach"))

        def dependents(head: int) -> tuple[list[int], list[int]]:
            # With all dependents on one side there is one order, so that column is the distribution of their number.
            drawn = [pick(attach[head].ravel(), random) for _ in range(pick(size[head, :, 0], random))]
            sides, tags = np.divmod(np.array(drawn, int), inventory.classes)
            return tags[sides == LEFT].tolist(), tags[sides == RIGHT].tolist()

        return grow_corpus(inventory.tags.items, len(observation.structure), lambda: pick(root, random), dependents)

    def describe(self, inventory: Languages, values: Values) -> list[str]:
        target, *sources = inventory.names
        groups, share = ", ".join(self._groups), self._share(inventory)
        product = f"Arc features: {groups}; a point estimate. Generative share: {share:g}."
        return [
            f"Target: {target}. Sources: {', '.join(sources)}.",
            *([str(inventory.examples)] if inventory.examples else []),
            *([product] if self.variant == "product" else []),
            *inventory.profiles.describe(values["typology"][0]),
        ]


def _uniform(*shape: int) -> Floats:
    return np.full(shape, 1 / shape[-1])


def _sides(most: int) -> tuple[Ints, Floats]:
    """By [left, right]: the number of dependents, and the log of how many orders of drawing give one sequence.

    The tables reach one past the limit, because a head with still more is scored by their edge, which forbids it.
    """
    left, right = np.indices((most + 2, most + 2))
    total = left + right
    return np.minimum(total, most), np.where(total <= most, np.log(special.comb(total, left)), -np.inf)


def _excerpt(corpus: Corpus, lengths: Ints) -> Corpus:
    """Short sentences, evenly thinned: sums over all of a large text would take nearly the whole fit."""
    short = np.flatnonzero(lengths <= max(_LONGEST_STUDIED, lengths.min()))
    return corpus[short[:: -(-int(lengths[short].sum()) // _MOST_STUDIED)]]
