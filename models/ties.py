"""Giving each word type one tag, unless a list or an example says that it has several."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gramzoo.corpora import Column, Corpus, TagDictionary
from gramzoo.corpora.word_classes import shape
from gramzoo.models.lexicon import Lexicon
from gramzoo.models.tag_choices import listed_tags, plausible_tags, punctuation_tags
from gramzoo.models.tagger import Text
from gramzoo.models.word_types import headwords, traits
from gramzoo.programs.sites import Rows
from gramzoo.structures.chains import Chains
from gramzoo.structures.chains.tied import UNKNOWN, TiedChains, with_known
from gramzoo.structures.compiled import Floats, Ints

_UNLISTED = 0.001
"""The weight in an emission base of a word that no list has, where a listed word has 1."""

_PER_VALUE = 0.7
_PER_LISTED_TYPE = 5.0
"""Pseudo-counts for a trait's value: in every tag, and for each listed type that has both the tag and the value."""

_PER_UNLISTED_TYPE = 10.0
"""The weight of a list's estimate of the tags' sizes. Under a weak one, words drift into closed classes."""


@dataclass(frozen=True, eq=False)
class Untied:
    """A training text with the tags that its words allow, before the model has set its bases."""

    lexicon: Lexicon
    text: Text
    known: Ints
    headwords: Column
    """For each word of the lexicon, the type that it belongs to."""
    listed: np.ndarray

    @classmethod
    def of(
        cls,
        lexicon: Lexicon,
        corpus: Corpus,
        known: Ints,
        dictionary: TagDictionary | None,
        labels: TagDictionary | None,
        states: int | None,
    ) -> Self:
        words, tokens = lexicon.words.items, lexicon.words.encode(corpus.column("form"))
        heads = headwords(words, tokens, corpus.offsets, dictionary.entries if dictionary else ())
        named = _with_labels(dictionary, labels, dict(zip(words, heads, strict=True)))
        entries = named.entries if named else {}
        keys = [word if word in entries else head for word, head in zip(words, heads, strict=True)]
        punctuation = punctuation_tags(lexicon.tags, named, sum(shape(k) == "." and k not in entries for k in keys))
        tags = (*lexicon.tags, *(tag for tag in punctuation if tag not in lexicon.tags))[:states]
        punctuation = tuple(tag for tag in punctuation if tag in tags)

        allowed = listed_tags(named, keys, tags)
        if "X" in tags and named and named.column == "upos" and "NOUN" in tags:
            # X means "other". With few words of its own, it would be free to take over a common one.
            allowed[tags.index("X"), allowed.sum(axis=0) > 1] = False
        allowed[known[known != UNKNOWN], tokens[known != UNKNOWN]] = True
        listed = allowed.sum(axis=0) > 0
        weights = np.full((len(tags), len(words) + 1), 1.0 if named else _UNLISTED, order="F")
        weights[:, :-1] = np.where(listed, allowed, _UNLISTED * plausible_tags(keys, tags, punctuation))
        text = Text.of(Chains(tokens, corpus.offsets, *weights.shape), weights)
        found = np.array([key in dictionary.entries for key in keys]) if dictionary else None
        return cls(
            replace(lexicon, tags=tags, punctuation=punctuation, listed=found), text, known, Column.of(heads), listed
        )

    def tie(self, text: Text, wanted: Collection[str], named_only: bool) -> tuple[Lexicon, Text]:
        """Forms of one type share a tag if ``text``'s base gives them the same choice of tags.

        ``named_only`` says that every tag is the list's, so that the list can tell how open each one is.
        """
        if self.listed.all():
            return self.lexicon, replace(text, chains=with_known(text.chains, self.known))
        allowed = text.bases["emission"][:, :-1] > 0
        tied = np.flatnonzero(~self.listed | (allowed.sum(axis=0) == 1))
        keys = np.column_stack([self.headwords.ids, np.packbits(allowed, axis=0).T])[tied]
        _, firsts, members = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        types = np.full(len(self.listed), -1)
        types[tied] = members

        spellings = [self.headwords.types[number] for number in keys[firsts, 0].tolist()]
        found = traits(spellings, np.bincount(members, self.lexicon.frequencies[tied]))
        found = {name: values for name, values in found.items() if name in wanted}
        groups, anchors = types[text.chains.words], tied[self.listed[tied]]
        values = {name: column.ids for name, column in found.items()}
        chains = TiedChains(text.chains, np.where(groups < 0, self.known, UNKNOWN), groups, values)

        pseudo_counts = {"size": self._sizes(allowed) if named_only else np.full(len(allowed), _PER_VALUE)}
        for name, column in found.items():
            pseudo_counts[name] = np.full((len(allowed), len(column.types)), _PER_VALUE, order="F")
            np.add.at(pseudo_counts[name].T, column.ids[types[anchors]], _PER_LISTED_TYPE * allowed[:, anchors].T)
        priors = {name: Rows(t.sum(axis=-1), t / t.sum(axis=-1, keepdims=True)) for name, t in pseudo_counts.items()}
        lexicon = replace(self.lexicon, traits={name: tuple(column.types) for name, column in found.items()})
        return lexicon, replace(text, chains=chains, traits=priors)

    def _sizes(self, allowed: np.ndarray) -> Floats:
        """Unlisted words are rare, so they are most like the list's rare words, and the more so for an open class."""
        choices = allowed[:, self.listed] / allowed[:, self.listed].sum(axis=0)
        openness = (choices @ self.lexicon.frequencies[self.listed] ** -0.5) ** 1.5
        return _PER_UNLISTED_TYPE * np.count_nonzero(~self.listed) * openness / openness.sum() + _UNLISTED


def _with_labels(
    dictionary: TagDictionary | None, labels: TagDictionary | None, heads: Mapping[str, str]
) -> TagDictionary | None:
    """Each label is added to the entry of its word or, if that has none, to its headword's."""
    if not labels:
        return dictionary
    entries = dict(dictionary.entries if dictionary else {})
    for word, tags in labels.entries.items():
        key = word if dictionary and word in dictionary.entries else heads[word]
        entries[key] = (*entries.get(key, ()), *tags)
    return TagDictionary.of(entries, labels.column)
