"""A built-in synthetic corpus: English words, in sentences made by a small grammar whose analyses are known."""

import random
from dataclasses import dataclass, field
from typing import Literal

from gramzoo.corpora.brackets import parse_trees
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.treebank import Treebank

# Within a tag, earlier words are commoner. Many words have a second, rare tag, as in real text.
_WORDS = {
    "NOUN": "dog child river teacher boat garden farmer song bird village book letter friend road fish light "
    "horse window story walk bridge market watch paint stone cook basket plant visit answer well can back",
    "VERB": "saw found liked carried heard followed painted watched opened left made helped crossed called "
    "visit answer watch cook paint walk plant like book fish light open clean back near",
    "ADJ": "old small green quiet young long bright heavy clean open light kind left near fast painted",
    "ADV": "often slowly never again soon well quietly fast back long that by in",
    "ADP": "in with near by from under behind like after",
    "DET": "the a that this every some her",
    "PRON": "she they we it he someone her that this one some",
    "NUM": "two three one five ten",
    "AUX": "will can must might",
    "PROPN": "Ada Omar Mei Tariq Ines Kofi",
    "SCONJ": "because that while after like",
    "PUNCT": ". !",
}


@dataclass(frozen=True)
class WordOrder:
    """Where a synthetic language puts things. The defaults are those of English."""

    clause: Literal["SVO", "SOV", "VSO", "VOS", "OVS", "OSV"] = "SVO"
    adposition_first: bool = True
    genitive_first: bool = True
    adjective_first: bool = True
    demonstrative_first: bool = True
    numeral_first: bool = True

    def features(self) -> dict[str, str]:
        """The same in the terms of WALS, as ``SelectiveSharing`` takes a language's ``features``."""
        nominal = {
            name: f"{name.title()}-Noun" if getattr(self, f"{name}_first") else f"Noun-{name.title()}"
            for name in ("genitive", "adjective", "demonstrative", "numeral")
        }
        adposition = "Prepositions" if self.adposition_first else "Postpositions"
        return {"clause": self.clause, "adposition": adposition, **nominal}


@dataclass(eq=False)
class _Phrase:
    tag: str
    before: list["_Phrase"] = field(default_factory=list)
    after: list["_Phrase"] = field(default_factory=list)

    def attach(self, dependent: "_Phrase", first: bool) -> None:
        """Put a dependent outside all earlier ones on its side."""
        if first:
            self.before.insert(0, dependent)
        else:
            self.after.append(dependent)

    def words(self, head: "_Phrase | None" = None) -> list[tuple["_Phrase", "_Phrase | None"]]:
        """Each word of the phrase, in order, with its head."""
        left, right = ([w for phrase in side for w in phrase.words(self)] for side in (self.before, self.after))
        return [*left, (self, head), *right]


@dataclass
class _Grammar:
    order: WordOrder
    dice: random.Random

    def maybe(self, probability: float) -> bool:
        return self.dice.random() < probability

    def word(self, tag: str) -> str:
        words = _WORDS[tag].split()
        return self.dice.choices(words, [1 / rank for rank in range(1, len(words) + 1)])[0]

    def nominal(self, depth: int) -> _Phrase:
        if self.maybe(0.3):
            return _Phrase("PRON" if self.maybe(0.7) else "PROPN")
        noun, order = _Phrase("NOUN"), self.order
        while self.maybe(0.3):
            noun.attach(_Phrase("ADJ"), order.adjective_first)
        if self.maybe(0.12):
            noun.attach(_Phrase("NUM"), order.numeral_first)
        if self.maybe(0.75):
            noun.attach(_Phrase("DET"), order.demonstrative_first)
        elif self.maybe(0.4):
            noun.attach(_Phrase("PROPN"), order.genitive_first)
        if depth < 2 and self.maybe(0.12):
            noun.attach(self.oblique(depth + 1), not order.adposition_first)
        return noun

    def oblique(self, depth: int) -> _Phrase:
        phrase = self.nominal(depth)
        phrase.attach(_Phrase("ADP"), self.order.adposition_first)
        return phrase

    def clause(self, depth: int) -> _Phrase:
        verb, places = _Phrase("VERB"), self.order.clause
        object_first = places.index("O") < places.index("V")
        for tag, probability in (("ADV", 0.2), ("AUX", 0.3)):
            if self.maybe(probability):
                verb.attach(_Phrase(tag), tag == "ADV" or not object_first)
        for role in sorted("SO", key=lambda role: abs(places.index(role) - places.index("V"))):
            if role == "S" or self.maybe(0.7):
                verb.attach(self.nominal(depth), places.index(role) < places.index("V"))
        if self.maybe(0.35):
            verb.attach(self.oblique(depth + 1), object_first)
        if not depth and self.maybe(0.15):
            subordinate = self.clause(depth + 1)
            subordinate.attach(_Phrase("SCONJ"), not object_first)
            verb.attach(subordinate, object_first)
        return verb


def synthetic(sentences: int = 600, seed: int = 0, order: WordOrder | None = None) -> Corpus:
    """Generated sentences with their true UPOS tags and heads. They are synthetic: no result on them is news.

    >>> synthetic(3).lengths.size
    3
    """
    grammar = _Grammar(order or WordOrder(), random.Random(seed))
    forms, tags, heads = [], [], []
    for _ in range(sentences):
        root = grammar.clause(0)
        root.attach(_Phrase("PUNCT"), first=False)
        words = root.words()
        numbers = {word: number for number, (word, _) in enumerate(words, 1)}
        forms.append([grammar.word(word.tag) for word, _ in words])
        tags.append([word.tag for word, _ in words])
        heads.append([numbers[head] if head else 0 for _, head in words])
    return Corpus.from_tokens(forms, upos=tags, head=heads).replace(name="the synthetic corpus")


def synthetic_trees(sentences: int = 600, seed: int = 0) -> Treebank:
    """The sentences of ``synthetic``, in English order, as bracketed trees.

    >>> synthetic_trees(3).sentences() == synthetic(3).sentences()
    True
    """
    corpus = synthetic(sentences, seed)
    rows = zip(*(corpus.sentences(column) for column in ("form", "upos", "head")), strict=True)
    return parse_trees("".join(f"(ROOT {_constituent(row[2].index('0'), *row)})" for row in rows))


def _constituent(word: int, forms: list[str], tags: list[str], heads: list[str]) -> str:
    """The brackets of the phrase that a word heads."""
    members = [other for other, head in enumerate(heads) if other == word or int(head) == word + 1]
    leaf = f"({'.' if tags[word] == 'PUNCT' else tags[word]} {forms[word]})"
    parts = [leaf if other == word else _constituent(other, forms, tags, heads) for other in members]
    introduced = tags[members[0]] in ("ADP", "SCONJ") and members[0] != word
    if tags[word] == "VERB":
        subject, end = 1 + introduced, len(parts) - (tags[members[-1]] == "PUNCT")
        phrase = f"(S {parts[subject - 1]} (VP {' '.join(parts[subject:end])}) {' '.join(parts[end:])})"
        return f"(SBAR {parts[0]} {phrase})" if introduced else phrase
    if tags[word] in ("NOUN", "PRON", "PROPN"):
        phrase = f"(NP {' '.join(parts[introduced:])})"
        return f"(PP {parts[0]} {phrase})" if introduced else phrase
    return leaf


def synthetic_dictionary() -> dict[str, list[str]]:
    """Every tag that the grammar can give each word."""
    entries: dict[str, list[str]] = {}
    for tag, words in _WORDS.items():
        for word in words.split():
            entries.setdefault(word, []).append(tag)
    return entries
