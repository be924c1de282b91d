"""A harder built-in corpus, with the features of real text that make it difficult to analyse.

Words have a long tail, and the commonest have rare second tags. Number, case and tense are not shown by the tags. Verbs
and nouns choose their prepositions, and some phrases are fixed. So no model of the zoo is the true one.
"""

import random
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from gramzoo.corpora.brackets import parse_trees
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.story_words import FRAMES, SLIPS, WORDS
from gramzoo.corpora.synthetic import WordOrder
from gramzoo.corpora.treebank import Treebank

LANGUAGES = {
    "Anglo": WordOrder(),
    "Boreal": WordOrder(genitive_first=False),
    "Coastal": WordOrder(genitive_first=False, adjective_first=False),
    "Delta": WordOrder(genitive_first=False, adjective_first=False, demonstrative_first=False, numeral_first=False),
    "Erg": WordOrder("VSO", genitive_first=False, adjective_first=False),
    "Fell": WordOrder("SOV", adposition_first=False, adjective_first=False, demonstrative_first=False),
    "Glen": WordOrder("SOV", adposition_first=False, adjective_first=False, numeral_first=False),
    "Highland": WordOrder("SOV", adposition_first=False),
}
"""Invented languages, no two with the same order. Their words are English, so that anyone can read them."""

_DEEPEST = 2


@dataclass(eq=False)
class _Node:
    """A phrase, or a tagged word. Among a phrase's parts, the one without a role is its head."""

    label: str
    role: str = ""
    parts: tuple["_Node", ...] = ()
    word: str = ""

    def brackets(self) -> str:
        label = "." if self.label == "PUNCT" else self.label
        return f"({label} {self.word or ' '.join(part.brackets() for part in self.parts)})"

    def spine(self) -> tuple["_Node", list["_Node"]]:
        """The head word, and its dependents from the innermost outwards."""
        if self.word:
            return self, []
        centre = next(place for place, part in enumerate(self.parts) if not part.role)
        head, inner = self.parts[centre].spine()
        return head, [*inner, *reversed(self.parts[:centre]), *self.parts[centre + 1 :]]

    def ordered(self, order: WordOrder, above: "_Node | None" = None) -> list[tuple["_Node", "_Node | None"]]:
        """Each word with its head, as a language orders them."""
        head, dependents = self.spine()
        if order.clause[1] == "S":  # The subject stands between the verb and its object.
            dependents.sort(key=lambda dependent: dependent.role not in ("auxiliary", "subject"))
        words, early = [(head, above)], _early_roles(order)
        for dependent in dependents:
            phrase = dependent.ordered(order, head)
            words = phrase + words if dependent.role in early else words + phrase
        return words


@cache
def _early_roles(order: WordOrder) -> set[str]:
    """The roles that come before their heads."""
    verb_first = order.clause.index("V") < order.clause.index("O")
    early = {
        "opener": True,
        "subject": order.clause.index("S") < order.clause.index("V"),
        "complement": not verb_first,
        "auxiliary": verb_first,
        "marker": verb_first,
        "adposition": order.adposition_first,
        "modifier": not order.adposition_first,
        "genitive": order.genitive_first,
        "adjective": order.adjective_first,
        "determiner": order.demonstrative_first,
        "numeral": order.numeral_first,
    }
    return {role for role, first in early.items() if first}


@cache
def _zipf(size: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, size + 1)))


class _Teller:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)

    def maybe(self, probability: float) -> bool:
        return self.dice.random() < probability

    def pick(self, options: list[str]) -> str:
        return self.dice.choices(options, cum_weights=_zipf(len(options)))[0]

    def word(self, kind: str, role: str = "") -> _Node:
        """From one of the lists, whose name starts with its tag."""
        return _Node(kind.split()[0], role, word=self.pick(SLIPS if self.maybe(0.002) else WORDS[kind]))

    def sometimes(self, probability: float, kind: str, role: str) -> list[_Node]:
        return [self.word(kind, role)] if self.maybe(probability) else []

    def nominal(self, role: str, depth: int) -> _Node:
        if self.maybe(0.55 if role == "subject" else 0.12):
            pronoun = "PRON subject" if role == "subject" else "PRON object"
            return _Node("NP", role, (self.word(pronoun if self.maybe(0.75) else "PROPN"),))
        if self.maybe(0.03):
            quoted = self.word("NOUN sign"), self.word(self.pick(["X", "SYM"]), "afterthought")
            return _Node("NP", role, (_Node("DET", "determiner", word="the"), *quoted))
        plural = self.maybe(0.3)
        if self.maybe(0.06):
            parts = [_Node("NP", "genitive", (self.word("PROPN"), _Node("PART", "afterthought", word="'s")))]
        else:
            parts = self.sometimes(0.5 if plural else 1, "DET plural" if plural else "DET singular", "determiner")
        parts += self.sometimes(0.3 * plural, "NUM", "numeral") + self.sometimes(0.3, "ADJ", "adjective")
        parts += self.sometimes(0.1, "NOUN singular", "genitive")
        if depth < _DEEPEST and not plural and self.maybe(0.25):
            noun, adposition = self.pick(FRAMES["noun"]).split()
            parts += _Node("NOUN", word=noun), self.oblique("modifier", adposition, depth + 1)
        else:
            parts.append(self.word("NOUN plural" if plural else "NOUN singular"))
        if parts[0].role == "determiner" and parts[0].word == "a" and parts[1].word[0] in "aeiou":
            parts[0].word = "an"
        return _Node("NP", role, tuple(parts))

    def oblique(self, role: str, adposition: str, depth: int) -> _Node:
        return _Node("PP", role, (_Node("ADP", "adposition", word=adposition), self.nominal("", depth)))

    def predicate(self, role: str, depth: int, infinitive: bool = False) -> _Node:
        if infinitive:
            parts = [_Node("PART", "auxiliary", word="to")]
        elif parts := self.sometimes(0.25, "AUX", "auxiliary"):
            parts += self.sometimes(0.2, "PART", "auxiliary")
        forms, *frame = self.pick(FRAMES["verb" if depth < _DEEPEST else "plain verb"]).split()
        verb = _Node("VERB", word=forms.split("/")[0 if parts else -1])
        parts += *self.sometimes(0.08, "ADV", "opener"), verb, *(self.complement(slot, depth) for slot in frame)
        if self.maybe(0.15):
            parts.append(self.oblique("complement", self.pick(WORDS["ADP"]), depth + 1))
        return _Node("VP", role, (*parts, *self.sometimes(0.08, "ADV", "complement")))

    def complement(self, slot: str, depth: int) -> _Node:
        if slot == "NP":
            return self.nominal("complement", depth)
        if slot == "VP":
            return self.predicate("complement", depth + 1, infinitive=True)
        if slot == "S":
            return self.subordinate("that", depth)
        if slot.endswith("+"):
            return self.oblique("complement", slot[:-1], depth + 1)
        *article, noun = slot.split("_")
        determiner = (_Node("DET", "determiner", word=word) for word in article)
        return _Node("NP", "complement", (*determiner, _Node("NOUN", word=noun)))

    def subordinate(self, conjunction: str, depth: int) -> _Node:
        clause = _Node("S", parts=(self.nominal("subject", depth + 1), self.predicate("", depth + 1)))
        return _Node("SBAR", "complement", (_Node("SCONJ", "marker", word=conjunction), clause))

    def sentence(self) -> _Node:
        parts = self.sometimes(0.03, "INTJ", "opener") + self.sometimes(0.05, "CCONJ", "opener")
        parts += self.nominal("subject", 0), self.predicate("", 0)
        if self.maybe(0.1):
            parts.append(self.subordinate(self.pick(WORDS["SCONJ"]), 0))
        return _Node("S", parts=(*parts, _Node("PUNCT", "afterthought", word=self.pick(WORDS["PUNCT"]))))


def _told(sentences: int, seed: int) -> list[_Node]:
    teller = _Teller(seed)
    return [teller.sentence() for _ in range(sentences)]


def stories(sentences: int = 2000, seed: int = 0, order: WordOrder | None = None) -> Corpus:
    """Generated sentences with their true UPOS tags and heads. One seed gives the same sentences in every order.

    >>> english, verb_last = (stories(1, order=LANGUAGES[name]).sentences()[0] for name in ("Anglo", "Highland"))
    >>> english != verb_last and sorted(english) == sorted(verb_last)
    True
    """
    told = [sentence.ordered(order or WordOrder()) for sentence in _told(sentences, seed)]
    numbers = {word: number for words in told for number, (word, _) in enumerate(words, 1)}
    return Corpus.from_tokens(
        ([word.word for word, _ in words] for words in told),
        upos=([word.label for word, _ in words] for words in told),
        head=([numbers[head] if head else 0 for _, head in words] for words in told),
    ).replace(name="the built-in stories")


def story_trees(sentences: int = 2000, seed: int = 0) -> Treebank:
    """The sentences of ``stories``, in English order, as bracketed trees.

    >>> story_trees(3).sentences() == stories(3).sentences()
    True
    """
    return parse_trees("".join(f"(ROOT {sentence.brackets()})" for sentence in _told(sentences, seed)))


def story_languages(sentences: int = 600) -> dict[str, Corpus]:
    """A treebank for each of ``LANGUAGES``. Each has its own sentences, so they are not translations."""
    return {
        name: stories(sentences, seed, order).replace(name=f"the built-in stories in {name}")
        for seed, (name, order) in enumerate(LANGUAGES.items())
    }
