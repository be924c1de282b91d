"""Which tags a tagger has, and which of them each word may take."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora import Corpus, TagDictionary
from gramzoo.corpora.dictionary import TagColumn
from gramzoo.corpora.tagsets import describe_tags, family, same_tag_set, standard_case
from gramzoo.corpora.vocabulary import BLANK, canonical
from gramzoo.corpora.word_classes import shape
from gramzoo.structures.chains.tied import UNKNOWN
from gramzoo.structures.compiled import Ints

_STATES_PER_PUNCTUATION_CLASS = 12
_FEWEST_STATES_WITH_ONE = 4


def tag_set(states: int | None, dictionary: TagDictionary | None, labels: TagDictionary | None) -> tuple[str, ...]:
    """The tags of the dictionary and of the labelled words, and numbered classes to make up any ``states``."""
    if dictionary and labels and not same_tag_set(dictionary.tags.items, labels.tags.items):
        ours, theirs = describe_tags(dictionary.tags.items), describe_tags(labels.tags.items)
        raise ValueError(f"the dictionary has {ours}, but the labelled sentences have {theirs}")
    named = sorted({tag for source in (dictionary, labels) if source for tag in source.tags.items})
    if states and states < len(named):
        raise ValueError(f"the labelled sentences have {len(named)} tags, so {states} states are too few")
    spare = [name for number in range(states or 0) if (name := f"C{number + 1}") not in named]
    return (*named, *spare)[:states]


def known_tags(examples: Corpus, column: TagColumn, tags: Sequence[str]) -> Ints:
    """For each word of some partly labelled sentences, the number of its tag."""
    cells, numbers = examples.column(column), {**{tag: number for number, tag in enumerate(tags)}, BLANK: UNKNOWN}
    names = [standard_case(tag) if column == "upos" else tag for tag in map(canonical, cells.types)]
    return np.array([numbers.get(name, UNKNOWN) for name in names])[cells.ids]


def listed_tags(dictionary: TagDictionary | None, words: Sequence[str], tags: Sequence[str]) -> NDArray[np.bool_]:
    """Of shape (tags, words): whether the dictionary has the pair."""
    listed = np.zeros((len(tags), len(words)), bool, order="F")  # Chains read this order fastest.
    if dictionary:
        rows = [tags.index(tag) for tag in dictionary.tags.items]
        found = np.array([canonical(word) in dictionary.entries for word in words], bool)
        listed[rows] = dictionary.allowed(words).T & found
    return listed


def punctuation_tags(tags: Sequence[str], named: TagDictionary | None, marks: int) -> tuple[str, ...]:
    """The tags to keep for punctuation, of which the text has ``marks`` kinds that no list covers.

    Left to itself, induction spends several classes on it. A word list seldom has any, so the tag may be new.
    """
    if named is None:
        wanted = max(1, len(tags) // _STATES_PER_PUNCTUATION_CLASS) * (len(tags) >= _FEWEST_STATES_WITH_ONE)
        return tuple(tags[len(tags) - min(wanted, marks) :])
    own, spare = named.tags.items, [tag for tag in tags if tag not in named.tags.items]
    universal = "NOUN" in own and family(own) != "other"
    for usual in ("PUNCT", "."):
        if usual in own and universal:
            return (usual,)
    of_words = {tag for word, tags in named.entries.items() if shape(word) != "." for tag in tags}
    if not universal and (found := tuple(tag for tag in own if tag not in of_words)):
        return found
    wanted = marks or (universal and not spare)  # New text may have punctuation although this has none.
    return (*spare, "." if "PRT" in own else "PUNCT")[:1] * bool(wanted)


def plausible_tags(words: Sequence[str], tags: Sequence[str], punctuation: Sequence[str]) -> NDArray[np.bool_]:
    """Of shape (tags, words), for words that no list has: punctuation apart from the rest, and figures as NUM."""
    marks, reserved = np.array([shape(word) == "." for word in words], bool), np.isin(tags, punctuation)
    allowed = (reserved[:, None] == marks) | (reserved.all() or not reserved.any())
    if "NUM" in tags:
        figures = np.array([shape(word) == "9" and not any(map(str.isalpha, word)) for word in words], bool)
        allowed[:, figures] = (np.array(tags) == "NUM")[:, None]
    return allowed
