"""Scores for dependency trees, and whether two parsers' scores differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import is_word, read_heads, remove_words, word_counts
from gramzoo.corpora.ragged import Ints, firsts, kept_offsets, positions
from gramzoo.evaluation.alignment import filled, lined_up


@dataclass(frozen=True)
class HeadScores:
    """Percentages over words."""

    sentences: int
    words: int
    directed: float
    undirected: float
    """A word also counts if its gold head is predicted as its dependent."""


class Tally(NamedTuple):
    """Counts for each scored sentence."""

    words: Ints
    directed: Ints
    undirected: Ints


def tally_heads(gold: Corpus, predicted: Corpus, max_length: int | None = None, punctuation: bool = False) -> Tally:
    gold, predicted = lined_up(gold, predicted)
    truth, guess = read_heads(gold), read_heads(predicted)
    if not punctuation:
        filled(gold, "upos")
    kept = np.ones(gold.size, bool) if punctuation else is_word(gold)
    truth, guess = (remove_words(heads, gold.offsets, kept) for heads in (truth, guess))
    offsets = kept_offsets(gold.offsets, kept)
    reversed_arc = (truth > 0) & (guess[firsts(offsets) + truth - 1] == positions(np.diff(offsets)) + 1)
    lengths = word_counts(gold)
    scored = (np.diff(offsets) > 0) & (lengths <= (max_length or np.inf))
    if not scored.any():
        raise ValueError(f"{gold.name} has no sentence to score{f' of at most {max_length} words' * bool(max_length)}")
    marks = np.ones(len(truth), bool), truth == guess, (truth == guess) | reversed_arc
    return Tally(*(np.diff(kept_offsets(offsets, mark))[scored] for mark in marks))


def score_heads(
    gold: Corpus, predicted: Corpus, max_length: int | None = None, punctuation: bool = False
) -> HeadScores:
    """Attachment accuracy. Unless ``punctuation`` is set, what the gold tags call punctuation is removed from both
    trees, and its dependents move up to its head. ``max_length`` never counts punctuation.

    >>> gold = Corpus.from_tokens([["dogs", "bark", "!"]], upos=[["NOUN", "VERB", "PUNCT"]], head=[[2, 0, 2]])
    >>> score_heads(gold, Corpus.from_tokens([["dogs", "bark", "!"]], head=[[0, 1, 1]]))
    HeadScores(sentences=1, words=2, directed=0.0, undirected=50.0)
    """
    tally = tally_heads(gold, predicted, max_length, punctuation)
    words, directed, undirected = (int(counts.sum()) for counts in tally)
    return HeadScores(len(tally.words), words, 100 * directed / words, 100 * undirected / words)


@dataclass(frozen=True)
class Difference:
    """One parser's directed accuracy less another's, in points, with a 95% interval and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def paired_bootstrap(
    gold: Corpus,
    predicted: Corpus,
    other: Corpus,
    max_length: int | None = None,
    punctuation: bool = False,
    resamples: int = 10_000,
    seed: int = 0,
) -> Difference:
    """Compare two parses of one text by resampling its sentences (Koehn 2004)."""
    ours, theirs = (tally_heads(gold, parse, max_length, punctuation) for parse in (predicted, other))
    return bootstrap([(ours.words, ours.directed - theirs.directed)], resamples, seed)


def bootstrap(texts: Sequence[tuple[Ints, Ints]], resamples: int = 10_000, seed: int = 0) -> Difference:
    """The mean over texts of gains per hundred words, from each text's words and gains by sentence."""
    random, draws = np.random.default_rng(seed), np.zeros(resamples)
    for words, gains in texts:
        # Sentences with the same two counts are interchangeable, which makes a resample one small multinomial.
        kinds, sizes = np.unique([words, gains], axis=1, return_counts=True)
        totals = random.multinomial(len(words), sizes / len(words), resamples) @ kinds.T
        draws += 100 * totals[:, 1] / totals[:, 0] / len(texts)
    observed = np.mean([100 * gains.sum() / words.sum() for words, gains in texts])
    rarer_side = min(np.count_nonzero(draws <= 0), np.count_nonzero(draws >= 0))
    low, high = np.percentile(draws, [2.5, 97.5])
    return Difference(float(observed), float(low), float(high), min(1.0, 2 * (int(rarer_side) + 1) / (resamples + 1)))
