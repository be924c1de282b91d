"""Dependency trees in a corpus: reading heads, setting punctuation aside, and attaching it again.

Heads are as in CoNLL: one for each word, counted from 1 within the sentence, with 0 for the root.
"""

from itertools import pairwise

import numpy as np

from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.ragged import Ints, Mask, firsts, kept_offsets, positions
from gramzoo.corpora.tagsets import PUNCTUATION, UD_TO_UDT, standard_case
from gramzoo.corpora.vocabulary import BLANK, Column

UNKNOWN = -1
"""The head of a word whose HEAD is ``_``."""


def upos(corpus: Corpus) -> Column:
    """The coarse tags, with universal ones in capitals however they were typed."""
    return corpus.column("upos").respelled(standard_case)


def coarsened(corpus: Corpus) -> Corpus:
    """A copy with UD's tags mapped onto the twelve of udt."""
    tags = upos(corpus)
    return corpus.annotated(upos=Column([UD_TO_UDT.get(tag, tag) for tag in tags.types], tags.ids))


def is_word(corpus: Corpus) -> Mask:
    """Whether each token is something other than punctuation."""
    return ~upos(corpus).isin(PUNCTUATION)


def word_counts(corpus: Corpus) -> Ints:
    """Each sentence's length without punctuation."""
    return np.diff(kept_offsets(corpus.offsets, is_word(corpus)))


def read_heads(corpus: Corpus) -> Ints:
    """The HEAD column as numbers. Every word must lead up to a root; a sentence may have several."""
    if corpus.column("head").is_blank:
        raise ValueError(f"{corpus.name} has no trees: the HEAD column is all _")
    return _checked_heads(corpus, np.zeros(corpus.size, bool))


def known_heads(corpus: Corpus) -> Ints:
    """The heads of a partly annotated corpus with punctuation removed, and ``UNKNOWN`` where HEAD is ``_``.

    A word under punctuation moves up to that mark's head, or is unknown if that is.

    >>> tags = [["NOUN", "PUNCT", "VERB", "PUNCT", "NOUN"]]
    >>> known_heads(Corpus.from_tokens(tags, upos=tags, head=[[2, 3, "_", "_", 4]])).tolist()
    [2, -1, -1]
    """
    blank, kept = corpus.column("head").isin([BLANK]), is_word(corpus)
    heads = _checked_heads(corpus, blank)
    unknown = blank | np.append(blank & ~kept, False)[_nearest(heads, corpus.offsets, kept | blank)]
    return np.where(unknown[kept], UNKNOWN, remove_words(heads, corpus.offsets, kept))


def _checked_heads(corpus: Corpus, skipped: Mask) -> Ints:
    """The HEAD column as numbers, with the skipped words under the root."""
    column = corpus.column("head")
    numbers = np.array([int(cell) if cell.isdecimal() and len(cell) < 10 else -1 for cell in column.types], np.int64)
    heads = np.where(skipped, 0, numbers[column.ids])
    for word in np.flatnonzero((heads < 0) | (heads > np.repeat(corpus.lengths, corpus.lengths)))[:1]:
        found = column.types[column.ids[word]]
        raise ValueError(f"{corpus.locate(word)}: HEAD must be 0 or the ID of a word of the sentence, not {found!r}")
    for word in np.flatnonzero(_nearest(heads, corpus.offsets, np.zeros(len(heads), bool)) >= 0)[:1]:
        raise ValueError(f"{corpus.locate(word)}: the heads above this word form a cycle")
    return heads


def _nearest(heads: Ints, offsets: Ints, kept: Mask) -> Ints:
    """The flat position of each word's nearest kept ancestor, or -1 for the root, by doubling the stride."""
    above = np.append(np.where(heads > 0, firsts(offsets) + heads - 1, -1), -1)
    kept = np.append(kept, True)
    for _ in range(int(np.diff(offsets).max(initial=0)).bit_length()):
        above = np.where(kept[above], above, above[above])
    return above[:-1]


def remove_words(heads: Ints, offsets: Ints, kept: Mask) -> Ints:
    """The heads of the kept words, renumbered. Dependents of a removed word move up to its head."""
    above = _nearest(heads, offsets, kept)
    numbers = kept.cumsum() - np.repeat(kept_offsets(offsets, kept)[:-1], np.diff(offsets))
    return np.where(above < 0, 0, numbers[above])[kept]


def restore_words(heads: Ints, offsets: Ints, kept: Mask) -> Ints:
    """Heads for all tokens, from a tree over the kept ones. No crossing arc is added.

    A mark between two words joins the phrase that it sets off, as UD's commas do. One at either end joins the
    root. A sentence of nothing but marks hangs from its first.
    """
    inner = kept_offsets(offsets, kept)
    numbers = (positions(np.diff(offsets)) + 1)[kept]
    restored = np.zeros(len(kept), np.int64)
    restored[kept] = np.where(heads > 0, numbers[firsts(inner) + heads - 1], 0)
    tokens, flags = restored.tolist(), kept.tolist()
    for first, end in pairwise(offsets.tolist()):
        if not all(flags[first:end]):
            tokens[first:end] = _with_marks(tokens[first:end], flags[first:end])
    return np.array(tokens, np.int64)


def _with_marks(heads: list[int], kept: list[bool]) -> list[int]:
    words = [number for number, flag in enumerate(kept, 1) if flag]
    if not words:
        return [0] + [1] * (len(heads) - 1)
    root = next(word for word in words if not heads[word - 1])
    for before, after in pairwise([0, *words, len(heads) + 1]):
        if after - before > 1:
            host = _set_off(heads, before, after) if before and after <= len(heads) else root
            heads[before : after - 1] = [host] * (after - before - 1)
    return heads


def _set_off(heads: list[int], before: int, after: int) -> int:
    """The dependent of the shortest arc that leaves a phrase beside the gap and spans the gap."""
    left, right = before, after
    while 0 < heads[left - 1] <= before:
        left = heads[left - 1]
    while heads[right - 1] >= after:
        right = heads[right - 1]
    return min((word for word in (left, right) if heads[word - 1]), key=lambda word: abs(heads[word - 1] - word))


def with_heads(corpus: Corpus, heads: Ints) -> Corpus:
    """A copy with these heads, the relations ``root`` and ``dep``, and no enhanced dependencies."""
    return corpus.annotated(
        head=Column([str(number) for number in range(heads.max(initial=0) + 1)], heads),
        deprel=Column(["dep", "root"], (heads == 0).astype(np.int32)),
        deps=Column.blank(corpus.size),
    )


def with_word_heads(corpus: Corpus, heads: Ints) -> Corpus:
    """The same from a tree over the words alone, to which punctuation is attached."""
    return with_heads(corpus, restore_words(heads, corpus.offsets, is_word(corpus)))
