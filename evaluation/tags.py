"""Scores for tags and for induced classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora import Corpus, Vocabulary
from gramzoo.corpora.dictionary import TagColumn
from gramzoo.corpora.heads import upos
from gramzoo.corpora.vocabulary import BLANK
from gramzoo.evaluation.alignment import filled, lined_up


@dataclass(frozen=True)
class TagScores:
    """Percentages over all words, punctuation included, that have a gold tag."""

    column: str
    """The gold column."""
    words: int
    accuracy: float | None
    """``None`` for induced classes, whose names mean nothing."""
    many_to_one: float
    one_to_one: float
    """Under the best matching of classes to tags, not the greedy one."""
    v_measure: float


def score_tags(
    gold: Corpus, predicted: Corpus, column: TagColumn | None = None, max_length: int | None = None
) -> TagScores:
    """Score the column that the tagger filled. ``column`` chooses the gold tags; for classes it is UPOS.

    >>> gold = Corpus.from_tokens([["dogs", "chase", "cats", "."]], upos=[["NOUN", "VERB", "NOUN", "PUNCT"]])
    >>> guess = Corpus.from_tokens([["dogs", "chase", "cats", "."]], upos=[["NOUN", "NOUN", "NOUN", "PUNCT"]])
    >>> score_tags(gold, guess).accuracy
    75.0
    """
    gold, predicted = lined_up(gold, predicted)
    note = predicted.notes.get("tags")
    induced = note == "classes"
    gold_column: str
    if induced:
        gold_column, predicted_column = column or "upos", "xpos"
    else:
        in_upos = set(predicted.column("upos").used()) - {BLANK}
        usual = note if note in ("upos", "xpos") else "upos" if in_upos else "xpos"
        gold_column = predicted_column = column or usual
    columns = filled(gold, gold_column), filled(predicted, predicted_column)
    if gold_column == "upos":
        columns = upos(gold), columns[1] if induced else upos(predicted)
    scored = ~columns[0].isin([BLANK]) & np.repeat(gold.lengths <= (max_length or np.inf), gold.lengths)
    if not scored.any():
        raise ValueError(f"{gold.name} has no tagged sentence of at most {max_length} words")
    tags = Vocabulary.of([*columns[0].types, *columns[1].types])
    truth, guess = (tags.encode(column)[scored] for column in columns)
    table = _contingency(truth, guess)
    accuracy = None if induced else 100 * float((truth == guess).mean())
    many_to_one = 100 * float(table.max(axis=0).sum())
    return TagScores(gold_column, len(truth), accuracy, many_to_one, _one_to_one(table), _v_measure(table))


def _contingency(truth: np.ndarray, guess: np.ndarray) -> NDArray[np.float64]:
    """The share of words with each gold tag (rows) and each predicted one (columns)."""
    rows, columns = (np.unique_inverse(tags).inverse_indices for tags in (truth, guess))
    height, width = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width) / len(truth)


def _one_to_one(table: NDArray[np.float64]) -> float:
    favourites = table.argmax(axis=0)
    if len(set(favourites.tolist())) == len(favourites):  # As for any good tagger: no two classes want one tag.
        return 100 * float(table.max(axis=0).sum())
    from scipy.optimize import linear_sum_assignment  # Loading it takes longer than all the rest of the command.

    return 100 * float(table[linear_sum_assignment(table, maximize=True)].sum())


def _v_measure(table: NDArray[np.float64]) -> float:
    """The harmonic mean of homogeneity and completeness (Rosenberg and Hirschberg 2007)."""
    if table.size == 1:
        return 100.0
    parts = table.sum(axis=1), table.sum(axis=0), table[table > 0]
    tags, classes, joint = (-float(shares @ np.log(shares)) for shares in parts)
    return max(0.0, 200 * (tags + classes - joint) / (tags + classes))
