"""Brute force for chains, sharing no code with the kernels."""

from itertools import pairwise, product

import numpy as np


def tagging_scores(words, potentials):
    """The score of every tagging of one sentence."""
    start, transition, emission = (potentials[name] for name in ("start", "transition", "emission"))
    return {
        tags: sum(start[tag] for tag in tags[:1])
        + sum(transition[pair] for pair in pairwise(tags))
        + sum(emission[pair] for pair in zip(tags, words, strict=True))
        for tags in product(range(len(start)), repeat=len(words))
    }


def cache_probability(sentences, taggings, pseudo_counts):
    """Knight's product over words of (count + pseudo-count) / (total + concentration), taken literally."""
    caches = {name: np.array(table, float) for name, table in pseudo_counts.items()}
    probability = 1.0
    for words, tags in zip(sentences, taggings, strict=True):
        for position, (word, tag) in enumerate(zip(words, tags, strict=True)):
            before = caches["transition"][tags[position - 1]] if position else caches["start"]
            for row, outcome in ((before, tag), (caches["emission"][tag], word)):
                probability *= row[outcome] / row.sum()
                row[outcome] += 1
    return probability
