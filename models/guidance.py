"""Prior knowledge about trees, for parsers that see none: rules, short arcs, and function words as leaves."""

from dataclasses import dataclass, field
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import upos
from gramzoo.corpora.rules import BUILT_IN, Rules, fitting_rules
from gramzoo.corpora.tagsets import family
from gramzoo.models.examples import Examples, ExampleUse
from gramzoo.models.parser import Parser, Tagged, TagSet
from gramzoo.programs.model import Data, require_choice, require_positive
from gramzoo.programs.sites import Values
from gramzoo.structures.compiled import Floats

_UD_FUNCTION_WORDS = ("ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ")
_UDT_FUNCTION_WORDS = ("CONJ", "DET", "PRT")


@dataclass(frozen=True, eq=False)
class Guidance(TagSet):
    """What was chosen to suit the training text's tags."""

    rules: Rules
    function_words: tuple[str, ...]
    examples: ExampleUse | None = field(default=None, kw_only=True)


Guided = TypeVar("Guided", bound=Guidance)


class Biases(NamedTuple):
    rule: float
    length: float
    leaf: float


@dataclass(frozen=True, kw_only=True)
class GuidedParser(Parser[Guided, Data], Generic[Guided, Data]):
    """A parser whose arcs get constant bonuses. A bias left unset takes the variant's value, and 0 turns it off."""

    variant: str = "guided"
    rules: Rules | str | None = None
    """"ud", "udt", "none" or your own; by default the built-in set that fits the corpus's tags."""
    rule_bias: float | None = None
    """Added to an arc that is a rule."""
    length_bias: float | None = None
    """Taken from an arc for each word of its length."""
    leaf_bias: float | None = None
    """Taken from an arc whose head is a function word."""
    examples: Corpus | None = None
    """Tagged sentences with some or all of their heads, and HEAD ``_`` elsewhere. All are used, however long."""
    example_weight: float | None = None
    """How many times each example counts; by default so many that together they weigh as much as the text."""

    variants = ("guided", "paper")
    variant_biases: ClassVar[dict[str, tuple[float, float, float]]]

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
        return Examples.of(self.examples, text, self.example_weight, projective)

    @property
    def biases(self) -> Biases:
        """As given, or else as the variant has them. Naming rules turns their bias on."""
        rule, length, leaf = self.variant_biases[self.variant]
        if self.rules is not None:
            rule = 0.0 if self.rules == "none" else rule or self.variant_biases["guided"][0]
        pairs = (self.rule_bias, rule), (self.length_bias, length), (self.leaf_bias, leaf)
        return Biases(*(default if given is None else given for given, default in pairs))

    def choose_guidance(self, corpus: Corpus) -> tuple[Rules, tuple[str, ...]]:
        tags = upos(corpus).used()
        rules = fitting_rules(self.rules if self.biases.rule else "none", tags, corpus.name)
        is_udt = family(tags) == "udt" or rules == BUILT_IN["udt"]
        function_words = _UDT_FUNCTION_WORDS if is_udt else _UD_FUNCTION_WORDS
        if self.leaf_bias and set(function_words).isdisjoint(tags):
            raise ValueError(f"leaf_bias has no effect: {corpus.name} has none of the tags {' '.join(function_words)}")
        return rules, function_words

    def describe(self, inventory: Guided, values: Values) -> list[str]:
        biases = ", ".join(f"{name} {bias:g}" for name, bias in self.biases._asdict().items())
        examples = [str(inventory.examples)] if inventory.examples else []
        return [f"Rules: {inventory.rules.name}. Biases: {biases}.", *examples]

    def bonuses(self, guidance: Guidance, tagged: Tagged) -> Floats:
        """The constant score of each candidate arc."""
        tags = tagged.tags.types
        is_function_word = np.array([*(tag in guidance.function_words for tag in tags), False])
        rule, length, leaf = self.biases
        table = rule * guidance.rules.table(tags) - leaf * is_function_word[:, None]
        return tagged.by_tags(table) - length * tagged.distances
