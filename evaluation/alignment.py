"""Checking that two corpora hold the same text, and that a column has something to score."""

import numpy as np

from gramzoo.corpora import Column, Corpus, Vocabulary


def lined_up(gold: Corpus, predicted: Corpus) -> tuple[Corpus, Corpus]:
    """Both corpora without empty sentences; or an error that names their first difference."""
    gold, predicted = (corpus[corpus.lengths > 0] for corpus in (gold, predicted))
    forms = gold.column("form"), predicted.column("form")
    vocabulary = Vocabulary.of(forms[0].types)
    shared = min(gold.size, predicted.size)
    words = [vocabulary.encode(column)[:shared] for column in forms]
    opens = [np.isin(np.arange(shared), corpus.offsets) for corpus in (gold, predicted)]
    for word in np.flatnonzero((words[0] != words[1]) | (opens[0] != opens[1]))[:1]:
        here, there = predicted.locate(word), gold.locate(word)
        if words[0][word] == words[1][word]:
            raise ValueError(f"{here}: the sentence boundary before this word differs from that at {there}")
        expected, found = (column.types[column.ids[word]] for column in forms)
        raise ValueError(f"{here}: the word is {found!r}, but {there} has {expected!r}")
    if gold.size != predicted.size:
        longer, shorter = (gold, predicted) if gold.size > shared else (predicted, gold)
        raise ValueError(f"{longer.locate(shared)}: {shorter.name} ends before this word")
    return gold, predicted


def filled(corpus: Corpus, name: str) -> Column:
    column = corpus.column(name)
    if column.is_blank:
        raise ValueError(f"{corpus.name}: the {name.upper()} column is all _, so there is nothing to score")
    return column
