"""A baseline for transfer: one discriminative parser of tags, trained on all the source treebanks together."""

from collections.abc import Sequence

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import with_word_heads
from gramzoo.models.arc_features import feature_codes
from gramzoo.models.parser import Tagged, training_tags
from gramzoo.models.selective_sharing.treebanks import SourceTrees
from gramzoo.structures.dependency import Projective, arc_cells

_PASSES = 3
_BATCH = 50


def direct_transfer(sources: Sequence[Corpus], text: Corpus, seed: int = 0) -> Corpus:
    """Parse tagged text by multi-source delexicalised transfer (after McDonald, Petrov and Hall 2011).

    The parser is an averaged perceptron over projective trees, with Convex-MST's features of an arc.

    >>> source = Corpus.from_tokens([["a", "b", "c"]], upos=[["NOUN", "VERB", "NOUN"]], head=[[2, 0, 2]])
    >>> direct_transfer([source], source).sentences("head")
    [['2', '0', '2']]
    """
    tags, tagged, random = training_tags(text, *sources), Tagged.of(text), np.random.default_rng(seed)
    pooled, batches = Corpus.joined(sources), []
    for sentences in np.array_split(random.permutation(len(pooled)), -(-len(pooled) // _BATCH)):
        trees = SourceTrees.of(pooled[sentences])
        batches.append((trees.tagged.lengths, feature_codes(trees.tagged, tags), trees.heads))
    wanted = feature_codes(tagged, tags)
    weights, lateness = np.zeros((2, 1 + max(codes.max(initial=0) for codes in (wanted, *(own[1] for own in batches)))))
    for number, (lengths, codes, truth) in enumerate(batches * _PASSES):
        guess = Projective(lengths).best({"arcs": weights[codes].sum(axis=1)})[1]
        for heads, sign in ((truth, 1.0), (guess, -1.0)):
            features = codes[arc_cells(lengths, heads)[guess != truth]].ravel()
            np.add.at(weights, features, sign)
            np.add.at(lateness, features, sign * number)
    averaged = weights - lateness / (len(batches) * _PASSES)  # An update counts for the training that came after it.
    heads = Projective(tagged.lengths).best({"arcs": averaged[wanted].sum(axis=1)})[1]
    return with_word_heads(text, heads)
