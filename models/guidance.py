"""Prior knowledge about trees, for parsers that see none: rules, short arcs, leaves, word order, boundaries."""

from dataclasses import dataclass, field
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import upos
from gramzoo.corpora.rules import BUILT_IN, Rules, fitting_rules
from gramzoo.corpora.tagsets import describe_tags, family
from gramzoo.models.examples import Examples, ExampleUse
from gramzoo.models.parser import Parser, Tagged, TagSet
from gramzoo.models.preferences import BOUNDARIES, FURTHER_RULES, ORDER, preference_scores, preference_table
from gramzoo.models.word_order import EstimatedOrder
from gramzoo.programs.checks import require_choice, require_positive
from gramzoo.programs.model import Data
from gramzoo.programs.sites import Values
from gramzoo.structures.compiled import Floats

_UD_FUNCTION_WORDS = ("ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ")
_UDT_FUNCTION_WORDS = ("CONJ", "DET", "PRT")

_EXAMPLE_SHARE = 4.0

_HALF_LIFE = 200
"""The number of known heads at which the graded variant halves the biases that labels can stand in for."""


@dataclass(frozen=True, eq=False)
class Guidance(TagSet):
    """What was chosen to suit the training text's tags."""

    rules: Rules
    function_words: tuple[str, ...]
    order: EstimatedOrder | None = field(default=None, kw_only=True)
    examples: ExampleUse | None = field(default=None, kw_only=True)


Guided = TypeVar("Guided", bound=Guidance)


class Biases(NamedTuple):
    """The size of each constant bonus; ``GuidedParser`` says what each is for."""

    rule: float
    length: float
    leaf: float
    order: float = 0.0
    boundary: float = 0.0


@dataclass(frozen=True, kw_only=True)
class GuidedParser(Parser[Guided, Data], Generic[Guided, Data]):
    """A parser whose arcs get constant bonuses. A bias left unset takes the variant's value, and 0 turns it off.

    The variant "guided" has rules, short arcs and leaves. "graded" adds word order, boundaries and, to a built-in set
    of rules, further ones of various weights.
    """

    variant: str = "graded"
    rules: Rules | str | None = None
    """"ud", "udt", "none" or your own; by default the built-in set that fits the corpus's tags."""
    rule_bias: float | None = None
    """Added to an arc that is a rule."""
    length_bias: float | None = None
    """Taken from an arc for each word of its length."""
    leaf_bias: float | None = None
    """Taken from an arc whose head is a function word."""
    order_bias: float | None = None
    """For an arc that points as the word order estimated from the text suggests, and against one that does not."""
    boundary_bias: float | None = None
    """Taken from an arc that crosses punctuation, and in part from one that crosses into another phrase."""
    examples: Corpus | None = None
    """Tagged sentences with some or all of their heads, and HEAD ``_`` elsewhere. All are used, however long."""
    example_weight: float | None = None
    """How many times each example counts; by default so many that together they weigh four times the text."""

    variants = ("graded", "guided", "paper")
    variant_biases: ClassVar[dict[str, Biases]]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.rules, Rules | None):
            require_choice("rules", self.rules, list(BUILT_IN))
        if self.rules == "none" and self.rule_bias:
            raise ValueError("rule_bias has no effect without rules")
        if self.rules not in (None, "none") and self.rule_bias == 0:
            raise ValueError("rules have no effect with a rule_bias of 0")
        for name, bias in self.biases._asdict().items():
            require_positive(f"{name}_bias", bias, or_zero=True)
        if not isinstance(self.examples, Corpus | None):
            raise ValueError("the examples must be a corpus; gramzoo.corpora.read makes one from a file")
        if self.example_weight is not None:
            require_positive("example_weight", self.example_weight)
            if self.examples is None:
                raise ValueError("a weight for labelled sentences has no effect without any")

    def read_examples(self, text: Corpus, projective: bool = True) -> Examples | None:
        if self.examples is None:
            return None
        if not len(self.examples):
            self.usable(self.examples)  # Says why there are none.
        return Examples.of(self.examples, text, self.example_weight, projective, _EXAMPLE_SHARE)

    @property
    def biases(self) -> Biases:
        """As given, or else as the variant has them. Naming rules turns their bias on."""
        return self.biases_beside(None)

    def biases_beside(self, examples: ExampleUse | None) -> Biases:
        """In the graded variant, what is presumed about tags gives way as more heads are known."""
        usual = self.variant_biases[self.variant]
        if self.rules is not None:
            rule = usual.rule or self.variant_biases["guided"].rule
            usual = usual._replace(rule=0.0 if self.rules == "none" else rule)
        if examples and self.variant == "graded":
            left = _HALF_LIFE / (_HALF_LIFE + examples.heads)
            usual = usual._replace(rule=left * usual.rule, leaf=left * usual.leaf, order=left * usual.order)
        given = self.rule_bias, self.length_bias, self.leaf_bias, self.order_bias, self.boundary_bias
        return Biases(*(default if bias is None else bias for bias, default in zip(given, usual, strict=True)))

    def estimate_order(self, tagged: Tagged) -> EstimatedOrder | None:
        is_universal = family(tagged.tags.used()) != "other"
        return EstimatedOrder.of(tagged) if self.biases.order and is_universal else None

    def choose_guidance(self, corpus: Corpus) -> tuple[Rules, tuple[str, ...]]:
        tags = upos(corpus).used()
        rules = fitting_rules(self.rules if self.biases.rule else "none", tags, corpus.name)
        is_udt = family(tags) == "udt" or rules == BUILT_IN["udt"]
        function_words = _UDT_FUNCTION_WORDS if is_udt else _UD_FUNCTION_WORDS
        if self.leaf_bias and set(function_words).isdisjoint(tags):
            raise ValueError(f"leaf_bias has no effect: {corpus.name} has none of the tags {' '.join(function_words)}")
        if self.order_bias and family(tags) == "other":
            raise ValueError(f"order_bias needs universal tags, but {corpus.name} has {describe_tags(tags)}")
        return rules, function_words

    def describe(self, inventory: Guided, values: Values) -> list[str]:
        named = self.biases_beside(inventory.examples)._asdict()
        biases = ", ".join(f"{name} {bias:.3g}" for name, bias in named.items())
        found = [str(part) for part in (inventory.order, inventory.examples) if part]
        return [f"Rules: {inventory.rules.name}. Biases: {biases}.", *found]

    def bonuses(self, guidance: Guidance, tagged: Tagged) -> Floats:
        """The constant score of each candidate arc."""
        tags = tagged.tags.types
        is_function_word = np.array([*(tag in guidance.function_words for tag in tags), False])
        rule, length, leaf, order, boundary = self.biases_beside(guidance.examples)
        table = rule * guidance.rules.table(tags) - leaf * is_function_word[:, None]
        scores = tagged.by_tags(table) - length * tagged.distances

        scheme = "udt" if guidance.function_words == _UDT_FUNCTION_WORDS else "ud"
        further = rule if self.variant == "graded" and guidance.rules == BUILT_IN[scheme] else 0.0
        groups = (
            (further, FURTHER_RULES[scheme]),
            (order if guidance.order else 0.0, ORDER[scheme]),
            (boundary, BOUNDARIES),
        )
        tables = [bias * preference_table(group, tags, guidance.order) for bias, group in groups if bias]
        return scores + preference_scores(np.sum(tables, axis=0), tagged) if tables else scores
