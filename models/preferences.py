"""Graded preferences among arcs: further rules, the side on which a head lies, and what an arc seldom crosses.

They are one table for all languages. Each weight is a multiple of its bias. The weights are those under which the
trees of sixteen UD development files, or for udt's own five of its files, are likeliest, rounded.
``benchmarks/preference_weights.py`` finds them again.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np

from gramzoo.corpora.rules import ROOT
from gramzoo.models.parser import Tagged
from gramzoo.models.word_order import NOUNS, EstimatedOrder
from gramzoo.structures.compiled import Floats, Ints, bare_kernel
from gramzoo.structures.dependency import LEFT, RIGHT


class When(IntEnum):
    """A fact about an arc in its sentence. An arc from the root has the facts of its word as a head."""

    ALWAYS = 0
    ADJACENT = 1
    ACROSS_PUNCTUATION = 2
    ACROSS_VERB = 3
    ACROSS_AUXILIARY = 4
    ACROSS_ADPOSITION = 5
    ACROSS_SUBORDINATOR = 6
    ACROSS_COORDINATOR = 7
    HEAD_BEFORE_NOUN = 8
    HEAD_BESIDE_AUXILIARY = 9
    HEAD_INTRODUCED = 10
    """A conjunction comes before the head, with no verb or punctuation between them."""
    HEAD_AFTER_A_VERB = 11


_CROSSED = {
    When.ACROSS_VERB: ("VERB",),
    When.ACROSS_AUXILIARY: ("AUX",),
    When.ACROSS_ADPOSITION: ("ADP",),
    When.ACROSS_SUBORDINATOR: ("SCONJ",),
    When.ACROSS_COORDINATOR: ("CCONJ", "CONJ"),
}

ANY = "*"


class Preference(NamedTuple):
    """A weight for arcs from any of some tags to any of some others."""

    weight: float
    heads: str
    dependents: str
    when: When = When.ALWAYS
    first: Literal["head", "dependent"] | None = None
    """The word that should come first. An arc that has them the other way round loses the weight."""
    like: str | None = None
    """The part of the ``EstimatedOrder`` that multiplies the weight, and so may reverse it."""


_NOUN = " ".join(NOUNS)
_NOMINAL = "NOUN PROPN PRON NUM SYM X"

FURTHER_RULES = {
    "ud": (
        Preference(-1.5, ROOT, "NOUN PROPN PRON"),
        Preference(-0.4, ROOT, ANY, When.HEAD_INTRODUCED),
        # Predicates with a copula.
        Preference(0.8, "ADJ", "NOUN PROPN PRON AUX CCONJ SCONJ ADJ VERB ADP PART"),
        Preference(-0.7, "ADJ", "NOUN PROPN PRON AUX CCONJ SCONJ ADJ VERB ADP PART", When.HEAD_BEFORE_NOUN),
        Preference(0.2, _NOUN, "PRON AUX ADV PART SCONJ"),
        Preference(0.1, "ADJ NOUN", ANY, When.HEAD_BESIDE_AUXILIARY),
        # Relative clauses, other complements, names, and phrases without a noun.
        Preference(0.6, _NOUN, "VERB"),
        Preference(0.6, "VERB", "ADJ NUM X SYM INTJ"),
        Preference(0.4, "PROPN", "PROPN", When.ADJACENT),
        Preference(-0.8, "PROPN", "NOUN"),
        Preference(0.5, "NUM X SYM ADV", "ADP NUM ADV X"),
    ),
    "udt": (
        Preference(1.5, ROOT, "VERB"),
        Preference(0.8, "NOUN", "ADP"),
        Preference(0.4, "NOUN", "VERB PRON PRT"),
        Preference(1.1, "VERB", "ADJ NUM X PRT CONJ"),
    ),
}
"""What goes with each built-in set of rules."""

_SHARED_ORDER = (
    Preference(1.0, _NOUN, "DET", first="dependent", like="determiner"),
    Preference(0.5, _NOUN, "ADJ", first="dependent", like="adjective"),
    Preference(0.2, _NOUN, "NUM", first="dependent", like="numeral"),
    Preference(0.4, _NOUN, _NOUN, first="head", like="marker"),
    Preference(0.2, _NOUN, _NOUN, When.ADJACENT, first="dependent", like="adjective"),
    Preference(0.2, ANY, "VERB", first="head", like="marker"),
    Preference(0.2, "VERB", _NOMINAL, first="head", like="verb"),
    Preference(-0.1, ROOT, ANY, When.HEAD_AFTER_A_VERB, like="marker"),
)

ORDER = {
    "ud": (
        *_SHARED_ORDER,
        Preference(0.9, ANY, "ADP", first="dependent", like="adposition"),
        Preference(0.5, ANY, "SCONJ", first="dependent", like="subordinator"),
        Preference(0.4, ANY, "AUX", first="dependent", like="auxiliary"),
        Preference(0.2, "VERB", f"{_NOMINAL} ADV", first="dependent"),
        # In every language UD heads a coordination or a name by its first member.
        Preference(0.7, ANY, "CCONJ", first="dependent"),
        Preference(0.1, ANY, ANY, When.ACROSS_COORDINATOR, first="head"),
        Preference(0.2, ANY, "VERB", first="head"),
        Preference(0.5, "PROPN", "PROPN", first="head"),
    ),
    "udt": (
        *_SHARED_ORDER,
        Preference(0.6, "ADP", ANY, first="head", like="adposition"),
        Preference(0.2, ANY, "ADP", first="head", like="adposition"),
    ),
}
"""For each scheme of annotation."""

BOUNDARIES = (
    Preference(-1.0, ANY, ANY, When.ACROSS_PUNCTUATION),
    Preference(0.5, ANY, "VERB", When.ACROSS_PUNCTUATION),
    Preference(-0.4, ANY, ANY, When.ACROSS_VERB),
    Preference(-0.3, _NOUN, ANY, When.ACROSS_AUXILIARY),
    Preference(-0.8, ANY, "ADJ ADP DET NUM", When.ACROSS_ADPOSITION),
    Preference(-0.5, ANY, f"{_NOMINAL} ADJ ADV AUX", When.ACROSS_SUBORDINATOR),
)


def preference_table(preferences: Iterable[Preference], tags: Sequence[str], order: EstimatedOrder | None) -> Floats:
    """Summed weights by [head, dependent, the dependent's side, fact]. The last head is the root."""

    def among(names: str) -> list[bool]:
        return [*(names == ANY or tag in names.split() for tag in tags), names == ROOT]

    table = np.zeros((len(tags) + 1, len(tags), 2, len(When)))
    for weight, heads, dependents, when, first, like in preferences:
        sides = np.full(2, weight * (getattr(order, like) if like else 1.0))
        if first:
            sides[LEFT if first == "head" else RIGHT] *= -1
        table[..., when] += np.outer(among(heads), among(dependents)[:-1])[..., None] * sides
    return table


def preference_scores(table: Floats, text: Tagged) -> Floats:
    """Each candidate arc's total under a ``preference_table`` over the text's ``tags.types``."""
    crossed = _as_bits({when: text.tags.isin(tags) for when, tags in _CROSSED.items()})
    scores = np.empty(int((text.lengths**2).sum()))
    _score_arcs(text.lengths, text.tags.ids.astype(np.int64), text.opens, crossed, _head_facts(text), table, scores)
    return scores


def _head_facts(text: Tagged) -> Ints:
    """For each word, the facts of any arc that it heads, as bits."""
    opens, closes, has = text.opens, np.roll(text.opens, -1), text.tags.isin
    verb, positions = has(["VERB"]), np.arange(len(opens))

    def since(found: np.ndarray, fresh: np.ndarray) -> np.ndarray:
        """Whether an earlier word is ``found``, looking back only as far as the last ``fresh`` one."""
        earlier = found.cumsum() - found
        return earlier > earlier[np.maximum.accumulate(positions * fresh)]

    facts = {
        When.ALWAYS: np.ones_like(opens),
        When.HEAD_BEFORE_NOUN: np.roll(has(NOUNS), -1) & ~closes,
        When.HEAD_BESIDE_AUXILIARY: (np.roll(has(["AUX"]), 1) & ~opens) | (np.roll(has(["AUX"]), -1) & ~closes),
        When.HEAD_INTRODUCED: since(has(["SCONJ", "CCONJ"]), opens | np.roll(verb, 1)),
        When.HEAD_AFTER_A_VERB: since(verb, text.starts),
    }
    return _as_bits(facts)


def _as_bits(facts: dict[When, np.ndarray]) -> Ints:
    return np.sum([holds.astype(np.int64) << when for when, holds in facts.items()], axis=0)


@bare_kernel
def _score_arcs(
    lengths: Ints, tags: Ints, opens: np.ndarray, crossed: Ints, head_facts: Ints, table: Floats, scores: Floats
) -> None:
    first, cell = 0, 0
    for length in lengths:
        for head in range(first, first + length):
            scores[cell + head - first] = _total(table[-1, tags[head], LEFT], head_facts[head])
            for side, step, end in ((LEFT, -1, first - 1), (RIGHT, 1, first + length)):
                facts = head_facts[head] | 1 << When.ADJACENT.value
                for word in range(head + step, end, step):
                    if opens[max(word, word - step)]:
                        facts |= 1 << When.ACROSS_PUNCTUATION.value
                    scores[cell + word - first] = _total(table[tags[head], tags[word], side], facts)
                    facts = facts & ~(1 << When.ADJACENT.value) | crossed[word]
            cell += length
        first += length


@bare_kernel
def _total(weights: Floats, facts: int) -> float:
    total = 0.0
    for fact in range(len(weights)):
        total += weights[fact] * (facts >> fact & 1)
    return total
